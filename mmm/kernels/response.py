"""The one response function, adstock then saturation, for a batch of parameter sets."""

import numpy as np

from mmm.arrays import Floats
from mmm.kernels.adstock import adstock, lag_weights
from mmm.kernels.compiler import kernel, step
from mmm.kernels.saturation import HALF_SATURATION, saturate

Kinds = tuple[int, int]
"""A channel's kind of adstock and of saturation."""


def unit_response(
    kinds: Kinds, shapes: Floats, media: Floats, lags: int, rows: slice, *, carryover_only: bool = False
) -> Floats:
    """The response (sets, rows) to one channel's `media`, for `shapes` (sets, 4) and a coefficient of 1.

    `lags` is the length of the fitted data, over which Weibull weights are defined.
    """
    return _respond(kinds, np.array(shapes, order="C"), media, lags, rows, False, carryover_only)


def anchored_response(kinds: Kinds, shapes: Floats, media: Floats, rows: slice) -> tuple[Floats, Floats]:
    """As `unit_response`, for shapes whose half-saturation is gamma: a share of the peak stock in `rows`.

    Also returns the shapes with the half-saturation in the media's units.
    """
    absolute = np.array(shapes, order="C")
    return _respond(kinds, absolute, media, len(media), rows, True, False), absolute


def _respond(
    kinds: Kinds, shapes: Floats, media: Floats, lags: int, rows: slice, anchor: bool, carryover_only: bool
) -> Floats:
    first, stop, _ = rows.indices(len(media))
    response = np.empty((len(shapes), max(stop - first, 0)))
    series = np.array(media[:stop], dtype=np.float64)
    _respond_all(
        *kinds, shapes, series, first, anchor, carryover_only, np.empty(lags), np.empty(stop), response
    )
    return response


@kernel
def _respond_all(
    adstock_kind: int,
    saturation_kind: int,
    shapes: Floats,
    media: Floats,
    first: int,
    anchor: bool,
    carryover_only: bool,
    weights: Floats,
    stock: Floats,
    response: Floats,
) -> None:
    for index in range(len(shapes)):
        shape = shapes[index]
        reach = lag_weights(adstock_kind, shape, weights)
        adstock(adstock_kind, shape, weights[:reach], media, stock)
        if anchor:
            shape[HALF_SATURATION] *= peak(stock[first:])
        if carryover_only:
            for row in range(len(media)):
                stock[row] -= weights[0] * media[row]
        saturate(saturation_kind, shape, stock[first:], response[index])


@step
def peak(stock: Floats) -> float:
    """The largest value, or 1 where there is none to scale by."""
    largest = 0.0
    for row in range(len(stock)):
        largest = stock[row] if stock[row] > largest else largest
    return largest if largest > 0.0 else 1.0
