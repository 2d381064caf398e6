"""What a lift test would measure: the response under planned spend, less that under tested spend."""

from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.kernels.adstock import adstock, lag_weights
from mmm.kernels.algebra import dot
from mmm.kernels.compiler import kernel, step
from mmm.kernels.response import Kinds
from mmm.kernels.saturation import saturate


class LiftTerms(NamedTuple):
    """The tests, cut into one term for each market and channel that they cover."""

    bounds: Ints
    """(markets, channels, 2): the first term of each, and one past its last."""
    spans: Ints
    """(terms, 4): the test, the first changed row, the first measured row, and one past the last."""
    changes: Floats
    """(terms, 2, rows from the first changed): what the planned arm and the tested arm add to the media."""
    extras: Floats
    """Likewise, but only in the row itself: these don't carry over."""
    weights: Floats
    """(terms, rows from the first changed): how much of each row's difference the test measures."""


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
    first, stop = terms.spans[term, 1], terms.spans[term, 3]
    rows, skipped = stop - first, terms.spans[term, 2] - first
    changed, response = scratch[0][:rows], scratch[1]
    lost = 0.0
    for arm in range(2):
        adstock(adstock_kind, shape, weights, terms.changes[term, arm][:rows], changed)
        for row in range(skipped, rows):
            level = changed[row] + stock[first + row] + weights[0] * terms.extras[term, arm, row]
            # What rounding leaves of a stock that was all withheld would still get a response.
            changed[row] = level if level > 1e-12 * stock[first + row] else 0.0
        saturate(saturation_kind, shape, changed[skipped:], response)
        lost += (1 - 2 * arm) * dot(terms.weights[term][skipped:rows], response)
    return lost
