"""The one response function: adstock, then saturation, with the modifiers at their stages."""

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.kernels.algebra import add_scaled, copy
from mmm.kernels.compiler import kernel, one_of, step
from mmm.kernels.elementary import fast_exp
from mmm.transforms.layout import (
    ADSTOCKS,
    KIND,
    MODIFIERS,
    NO_PROFILES,
    PLACE,
    PROFILE,
    REACH,
    SATURATIONS,
    Layout,
    Profiles,
    Stages,
)
from mmm.transforms.transform import Reach

_lag_weights = one_of([each.lag_weights for each in ADSTOCKS.values()])
spread = one_of([each.spread for each in ADSTOCKS.values()])
saturate = one_of([each.saturate for each in SATURATIONS.values()])
_add_logs = one_of([each.add_logs for each in MODIFIERS.values()])
_MEDIA, _CURVE, _EFFECT = map(int, Reach)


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
    assert shapes.shape[1] >= len(layout.parameters), "the kernel would read past each shape"
    first, stop, _ = rows.indices(len(media))
    responses = np.empty((len(shapes), max(stop - first, 0)))
    series, anchored = np.array(media[:stop], np.float64), np.array(levels, np.int64)
    if len(profiles.uses) and (beyond := stop - profiles.values.shape[1]) > 0:
        # Carryover can outlast the horizon.
        profiles = profiles._replace(values=np.pad(profiles.values, ((0, 0), (0, beyond)), "edge"))
    weights, scratch = np.empty(lags), np.empty((2, stop))
    _respond_all(
        layout.stages, shapes, series, profiles, anchored, carryover_only, weights, scratch, responses
    )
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
    scratch: Floats,
    responses: Floats,
) -> None:
    first, stock, counted = len(media) - responses.shape[1], scratch[0], scratch[1]
    for index in range(len(shapes)):
        shape = shapes[index]
        weigh(shape, profiles, 0, media, counted)
        carry_over(stages, shape, weights, counted, stock)
        for level in range(len(anchored)):
            shape[anchored[level]] *= peak(stock[first:])
        if carryover_only:
            add_scaled(-weights[0], counted, stock)
        respond(stages, shape, profiles, first, stock[first:], responses[index])


@step
def weigh(shape: Floats, profiles: Profiles, first: int, media: Floats, counted: Floats) -> None:
    """Fill in what the `media` of the rows from `first` on counts for."""
    if _log_factors(shape, profiles, first, _MEDIA, _MEDIA, counted[: len(media)]):
        for row in range(len(media)):
            counted[row] = media[row] * fast_exp(counted[row])
    else:
        copy(media, counted)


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
    logs = response[: len(stock)]
    if _log_factors(shape, profiles, first, _CURVE, _CURVE, logs):
        _scale(-1.0, logs, stock)
    saturate(stages.saturation, shape[stages.saturation_place :], stock, response)
    if _log_factors(shape, profiles, first, _CURVE, _EFFECT, stock):
        _scale(1.0, stock, response)


@step
def _log_factors(shape: Floats, profiles: Profiles, first: int, low: int, high: int, logs: Floats) -> bool:
    """Of the modifiers whose reach is from `low` to `high`. False, with `logs` untouched, if none acts."""
    acts = False
    for index in range(len(profiles.uses)):
        use = profiles.uses[index]
        if low <= use[REACH] <= high and shape[use[PLACE]] != 0.0:
            for row in range(0 if acts else len(logs)):
                logs[row] = 0.0
            profile = profiles.values[use[PROFILE]][first : first + len(logs)]
            _add_logs(use[KIND], shape[use[PLACE] :], profile, logs)
            acts = True
    return acts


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
