"""What a lift test would measure: the response under planned spend, less that under tested spend."""

from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.kernels.algebra import dot
from mmm.kernels.compiler import kernel, step
from mmm.transforms.layout import Layout, Profiles, Stages
from mmm.transforms.response import carry_over, respond, spread, weigh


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
    layout: Layout,
    shapes: Floats,
    media: Floats,
    profiles: Profiles,
    terms: LiftTerms,
    cell: tuple[int, int],
    tests: int,
) -> Floats:
    """The part of each test's lift (sets, tests) in one market and channel, for a coefficient of 1."""
    lifts, scratch = np.zeros((len(shapes), tests)), np.empty((4, len(media)))
    shapes = np.array(shapes, order="C")
    _lifts_of_all(layout.stages, shapes, media, profiles, terms, terms.bounds[cell], scratch, lifts)
    return lifts


@kernel
def _lifts_of_all(
    stages: Stages,
    shapes: Floats,
    media: Floats,
    profiles: Profiles,
    terms: LiftTerms,
    bounds: Ints,
    scratch: Floats,
    lifts: Floats,
) -> None:
    weights, stock = scratch[0], scratch[1]
    for index in range(len(shapes)):
        weigh(shapes[index], profiles, 0, media, scratch[2])
        reach = carry_over(stages, shapes[index], weights, scratch[2], stock)
        count_lifts(
            stages, shapes[index], profiles, weights[:reach], stock, terms, bounds, scratch[2:], lifts[index]
        )


@step
def count_lifts(
    stages: Stages,
    shape: Floats,
    profiles: Profiles,
    weights: Floats,
    stock: Floats,
    terms: LiftTerms,
    bounds: Ints,
    scratch: Floats,
    lifts: Floats,
) -> None:
    """Fill in the `lifts` of one cell's terms, given its stock over all rows. `scratch` is (2, rows)."""
    for term in range(bounds[0], bounds[1]):
        test, first, measured = terms.spans[term, 0], terms.spans[term, 1], terms.spans[term, 2]
        rows, skipped = terms.spans[term, 3] - first, measured - first
        changed, response = scratch[0][:rows], scratch[1]
        lifts[test] = 0.0
        for arm in range(2):
            weigh(shape, profiles, first, terms.changes[term, arm][:rows], response)
            spread(stages.adstock, shape, weights, response[:rows], changed)
            weigh(shape, profiles, first, terms.extras[term, arm][:rows], response)
            for row in range(skipped, rows):
                level = changed[row] + stock[first + row] + weights[0] * response[row]
                # What rounding leaves of a stock that was all withheld would still get a response.
                changed[row] = level if level > 1e-12 * stock[first + row] else 0.0
            respond(stages, shape, profiles, measured, changed[skipped:], response)
            lifts[test] += (1 - 2 * arm) * dot(terms.weights[term][skipped:rows], response)
