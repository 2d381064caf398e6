"""What a lift test would measure: the response that is lost when its spend is switched off."""

from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.kernels.adstock import adstock, lag_weights
from mmm.kernels.compiler import kernel, step
from mmm.kernels.response import Kinds
from mmm.kernels.saturation import saturate

WITHHELD_MEDIA, SAME_ROW_EXTRA, WITHHELD_STOCK_SHARE, ROW_WEIGHT = range(4)


class LiftTerms(NamedTuple):
    """The tests, cut into one term for each market and channel that they cover."""

    bounds: Ints
    """(markets, channels, 2): the first term of each, and one past its last."""
    spans: Ints
    """(terms, 3): the test, the first row and the number of rows."""
    profiles: Floats
    """(terms, 4, longest span), by the constants above."""


def unit_lifts(
    kinds: Kinds, shapes: Floats, media: Floats, terms: LiftTerms, market: int, channel: int, tests: int
) -> Floats:
    """One channel's part of each test's lift (sets, tests), for a coefficient of 1."""
    lifts = np.zeros((len(shapes), tests))
    first, stop = terms.bounds[market, channel]
    if stop > first:
        scratch = np.empty((6, len(media)))
        _lifts_of_all(*kinds, np.array(shapes, order="C"), media, terms, first, stop, scratch, lifts)
    return lifts


@kernel
def _lifts_of_all(
    adstock_kind: int,
    saturation_kind: int,
    shapes: Floats,
    media: Floats,
    terms: LiftTerms,
    first: int,
    stop: int,
    scratch: Floats,
    lifts: Floats,
) -> None:
    weights, stock = scratch[0], scratch[1]
    for index in range(len(shapes)):
        shape = shapes[index]
        reach = lag_weights(adstock_kind, shape, weights)
        adstock(adstock_kind, shape, weights[:reach], media, stock)
        for term in range(first, stop):
            lifts[index, terms.spans[term, 0]] += lost_response(
                adstock_kind, saturation_kind, shape, weights[:reach], stock, terms, term, scratch[2:]
            )


@step
def lost_response(
    adstock_kind: int,
    saturation_kind: int,
    shape: Floats,
    weights: Floats,
    stock: Floats,
    terms: LiftTerms,
    term: int,
    scratch: Floats,
) -> float:
    """One term's lift, given the channel's stock over all rows. `scratch` is (3, rows)."""
    first, rows = terms.spans[term, 1], terms.spans[term, 2]
    profile = terms.profiles[term]
    full, reduced = stock[first : first + rows], scratch[0][:rows]
    with_spend, without_spend = scratch[1], scratch[2]
    adstock(adstock_kind, shape, weights, profile[WITHHELD_MEDIA][:rows], reduced)
    for row in range(rows):
        kept = full[row] * (1.0 - profile[WITHHELD_STOCK_SHARE, row])
        reduced[row] = kept - reduced[row] - weights[0] * profile[SAME_ROW_EXTRA, row]
    saturate(saturation_kind, shape, full, with_spend)
    saturate(saturation_kind, shape, reduced, without_spend)
    lost = 0.0
    for row in range(rows):
        lost += profile[ROW_WEIGHT, row] * (with_spend[row] - without_spend[row])
    return lost
