"""Carryover. A `shape` holds a channel's four parameters; the first two are the adstock's."""

import math

from mmm.arrays import Floats
from mmm.kernels.compiler import step
from mmm.kernels.elementary import fast_exp, fast_log

NO_ADSTOCK, GEOMETRIC, WEIBULL_CDF, WEIBULL_PDF = range(4)
# Lags whose weight is below this share of the largest are left out of the convolution.
_NEGLIGIBLE = 1e-14


@step
def lag_weights(kind: int, shape: Floats, weights: Floats) -> int:
    """Fill in the weight of each lag, and return how many matter. Geometric decay needs only the first."""
    weights[0] = 1.0
    if kind < WEIBULL_CDF or shape[0] <= 0.0 or shape[1] <= 0.0:
        return 1
    if kind == WEIBULL_CDF:
        return _weibull_cdf(shape[0], shape[1], weights)
    return _weibull_pdf(shape[0], shape[1], weights)


@step
def adstock(kind: int, shape: Floats, weights: Floats, media: Floats, stock: Floats) -> None:
    """Spread `media` over later rows, into `stock`. `weights` are the lags that matter."""
    rows = len(media)
    if kind == GEOMETRIC:
        theta = shape[0]
        level = 0.0
        for row in range(rows):
            level = media[row] + theta * level
            stock[row] = level
        return
    for row in range(rows):
        stock[row] = 0.0
    for lag in range(min(len(weights), rows)):
        weight = weights[lag]
        later = stock[lag:]
        for row in range(rows - lag):
            later[row] += weight * media[row]


@step
def _weibull_cdf(shape: float, scale: float, weights: Floats) -> int:
    """Each lag keeps the Weibull survival share of the one before."""
    for lag in range(1, len(weights)):
        weights[lag] = weights[lag - 1] * math.exp(-fast_exp(shape * fast_log(lag / scale)))
        if weights[lag] < _NEGLIGIBLE:
            return lag
    return len(weights)


@step
def _weibull_pdf(shape: float, scale: float, weights: Floats) -> int:
    """The density at 1, 2, ..., stretched to run from 0 to 1."""
    lags = len(weights)
    # In logs and relative to the peak, because a steep or narrow density underflows.
    for lag in range(lags):
        log_time = fast_log((lag + 1.0) / scale)
        weights[lag] = (shape - 1.0) * log_time - fast_exp(shape * log_time)
    peak = weights[0]
    for lag in range(lags):
        peak = weights[lag] if weights[lag] > peak else peak
    # The density has one mode, so it is lowest at an end.
    floor = fast_exp(min(weights[0], weights[lags - 1]) - peak)
    if floor > 1.0 - _NEGLIGIBLE:
        weights[0] = 1.0
        return 1
    for lag in range(lags):
        stretched = (fast_exp(weights[lag] - peak) - floor) / (1.0 - floor)
        weights[lag] = stretched if stretched > _NEGLIGIBLE else 0.0
    while weights[lags - 1] == 0.0:
        lags -= 1
    return lags
