"""Carryover that fades at a changing rate, or peaks after a delay, as Robyn defines it."""

import math
from dataclasses import replace

from mmm.arrays import Floats
from mmm.kernels.algebra import add_scaled
from mmm.kernels.compiler import step
from mmm.kernels.elementary import fast_exp, fast_log
from mmm.transforms.transform import Adstock, Parameter

# Lags whose weight is below this share of the largest are left out of the convolution.
_NEGLIGIBLE = 1e-14

_SHAPE = Parameter(
    "shape", "Weibull shape.", mean=0.0, sd=0.6, shared_sd=0.5, searched=(0.5, 2.0), allows="non_negative"
)
_SCALE = Parameter(
    "scale",
    "Weibull scale, in periods.",
    mean=math.log(14.0),
    sd=0.8,
    shared_sd=0.4,
    searched={"daily": (1.0, 45.0), "weekly": (0.5, 8.0), "monthly": (0.3, 3.0), "quarterly": (0.2, 1.5)},
    allows="non_negative",
    in_days=True,
)


@step
def _survival_weights(parameters: Floats, weights: Floats) -> int:
    """Each lag keeps the Weibull survival share of the one before."""
    shape, scale = parameters[0], parameters[1]
    weights[0] = 1.0
    if shape <= 0.0 or scale <= 0.0:
        return 1
    for lag in range(1, len(weights)):
        weights[lag] = weights[lag - 1] * math.exp(-fast_exp(shape * fast_log(lag / scale)))
        if weights[lag] < _NEGLIGIBLE:
            return lag
    return len(weights)


@step
def _density_weights(parameters: Floats, weights: Floats) -> int:
    """The density at 1, 2, ..., stretched to run from 0 to 1."""
    shape, scale, lags = parameters[0], parameters[1], len(weights)
    if shape <= 0.0 or scale <= 0.0:
        weights[0] = 1.0
        return 1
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


@step
def convolve(parameters: Floats, weights: Floats, media: Floats, stock: Floats) -> None:
    rows = len(media)
    for row in range(rows):
        stock[row] = 0.0
    for lag in range(min(len(weights), rows)):
        add_scaled(weights[lag], media[: rows - lag], stock[lag:])


CDF = Adstock("weibull_cdf", (_SHAPE, _SCALE), _survival_weights, convolve)
PDF = Adstock(
    "weibull_pdf",
    (replace(_SHAPE, mean=0.6, sd=0.5, searched=(1.0, 5.0)), _SCALE),
    _density_weights,
    convolve,
)
