"""The one response function: adstock, then saturation, then the modifiers."""

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.kernels.algebra import add_scaled
from mmm.kernels.compiler import kernel, one_of, step
from mmm.kernels.elementary import fast_exp
from mmm.transforms.layout import ADSTOCKS, SATURATIONS, Layout, Stages
from mmm.transforms.modifiers import NO_PROFILES, Profiles

_lag_weights = one_of([each.lag_weights for each in ADSTOCKS.values()])
spread = one_of([each.spread for each in ADSTOCKS.values()])
saturate = one_of([each.saturate for each in SATURATIONS.values()])


def unit_response(
    layout: Layout,
    shapes: Floats,
    media: Floats,
    lags: int,
    rows: slice,
    profiles: Profiles = NO_PROFILES,
    *,
    carryover_only: bool = False,
) -> Floats:
    """The response (sets, rows) to one channel's `media`, for `shapes` (sets, places) and a coefficient of 1.

    `lags` is the length of the fitted data, over which Weibull weights are defined.
    """
    return _respond_to(layout, np.array(shapes, order="C"), media, lags, rows, profiles, [], carryover_only)


def anchored_response(layout: Layout, shapes: Floats, media: Floats, rows: slice) -> tuple[Floats, Floats]:
    """As `unit_response`, without modifiers, for shapes whose levels are shares of the peak stock in `rows`.

    Also returns the shapes with those levels in the media's units.
    """
    absolute = np.array(shapes, order="C")
    levels = [place for place, parameter in enumerate(layout.parameters) if parameter.level]
    return _respond_to(layout, absolute, media, len(media), rows, NO_PROFILES, levels, False), absolute


def _respond_to(
    layout: Layout,
    shapes: Floats,
    media: Floats,
    lags: int,
    rows: slice,
    profiles: Profiles,
    levels: list[int],
    carryover_only: bool,
) -> Floats:
    first, stop, _ = rows.indices(len(media))
    responses = np.empty((len(shapes), max(stop - first, 0)))
    series, anchored = np.array(media[:stop], np.float64), np.array(levels, np.int64)
    if len(profiles.logs) and stop > profiles.logs.shape[1]:
        # Carryover can outlast the horizon.
        profiles = profiles._replace(
            logs=np.pad(profiles.logs, ((0, 0), (0, stop - profiles.logs.shape[1])), "edge")
        )
    weights, stock = np.empty(lags), np.empty(stop)
    _respond_all(layout.stages, shapes, series, profiles, anchored, carryover_only, weights, stock, responses)
    return responses


@kernel
def _respond_all(
    stages: Stages,
    shapes: Floats,
    media: Floats,
    profiles: Profiles,
    anchored: Ints,
    carryover_only: bool,
    weights: Floats,
    stock: Floats,
    responses: Floats,
) -> None:
    first = len(media) - responses.shape[1]
    for index in range(len(shapes)):
        shape = shapes[index]
        carry_over(stages, shape, weights, media, stock)
        for level in range(len(anchored)):
            shape[anchored[level]] *= peak(stock[first:])
        if carryover_only:
            add_scaled(-weights[0], media, stock)
        respond(stages, shape, profiles, first, stock[first:], responses[index])


@step
def carry_over(stages: Stages, shape: Floats, weights: Floats, media: Floats, stock: Floats) -> int:
    """Fill in the lags' `weights` and the `stock`. Returns how many of the weights `spread` needs."""
    reach = _lag_weights(stages.adstock, shape, weights)
    spread(stages.adstock, shape, weights[:reach], media, stock)
    return reach


@step
def respond(
    stages: Stages, shape: Floats, profiles: Profiles, first: int, stock: Floats, response: Floats
) -> None:
    """The response to the `stock` of the rows from `first` on. The stock is overwritten."""
    powers, rows = shape[stages.modifiers_place :], len(stock)
    for modifier in range(len(profiles.logs)):
        if profiles.stretches[modifier]:
            _scale(-powers[modifier], profiles.logs[modifier][first : first + rows], stock)
    saturate(stages.saturation, shape[stages.saturation_place :], stock, response)
    for modifier in range(len(profiles.logs)):
        _scale(powers[modifier], profiles.logs[modifier][first : first + rows], response)


@step
def _scale(power: float, logs: Floats, values: Floats) -> None:
    for row in range(len(logs)):
        values[row] *= fast_exp(power * logs[row])


@step
def peak(stock: Floats) -> float:
    """The largest value, or 1 where there is none to scale by."""
    largest = 0.0
    for row in range(len(stock)):
        largest = stock[row] if stock[row] > largest else largest
    return largest if largest > 0.0 else 1.0
