"""A channel's column, from its values."""

import numpy as np

from mmm.arrays import Floats
from mmm.consensus.kernels.state import AT_PEAK, AT_TYPICAL, SHAPE, Columns, Media, Observed
from mmm.kernels.algebra import dot
from mmm.kernels.compiler import step
from mmm.transforms.layout import Profiles, Stages
from mmm.transforms.lift import LiftTerms, count_lifts
from mmm.transforms.response import carry_over, peak, respond, saturate, weigh
from mmm.transforms.transform import natural

_NUDGE = 1.01


@step
def build_column(
    media: Media,
    observed: Observed,
    terms: LiftTerms,
    columns: Columns,
    values: Floats,
    market: int,
    channel: int,
    slot: int,
    scratch: Floats,
) -> bool:
    """Fill in a slot. False if these values leave the channel no response in the window."""
    codes, shape = media.stages[channel], columns.shapes[market, slot]
    stages = Stages(codes[0], codes[1], codes[2])
    profiles = Profiles(media.profiles[market], media.uses[channel])
    series, present = media.series[market, channel], media.present[market]
    weights, stock, response = scratch[0][: len(series)], scratch[1][: len(series)], scratch[2]
    for place in range(len(shape)):
        shape[place] = media.units[channel, place] * natural(
            media.scales[channel, place], values[SHAPE + place]
        )
    weigh(shape, profiles, 0, series, response)
    reach = carry_over(stages, shape, weights, response[: len(series)], stock)
    inside = stock[media.first : media.first + len(present)]
    # The stock-weighted mean stock is where a channel typically operates, whether flighted or always on.
    typical = dot(inside, inside) / dot(present, inside)
    for place in range(len(shape)):
        if media.anchors[channel, place] == AT_PEAK:
            shape[place] *= peak(inside)
        elif media.anchors[channel, place] == AT_TYPICAL:
            shape[place] *= typical * media.level_factors[market, channel]
    rise = _rise_in_returns(stages, shape, typical, scratch[3], scratch[4])
    columns.shape_scores[market, slot] = -0.5 * (media.steadiness[market, channel] * rise) ** 2
    for place in range(len(shape)):
        columns.shape_scores[market, slot] -= media.costs[market, channel, place] * (shape[place] != 0.0)

    sums, tests = columns.sums[market, slot], len(observed.measured)
    for index in range(len(sums)):
        sums[index] = 0.0
    bounds = terms.bounds[market, channel]
    count_lifts(stages, shape, profiles, weights[:reach], stock, terms, bounds, scratch[3:], sums)
    respond(stages, shape, profiles, media.first, inside, response)
    total = dot(present, response)
    if not 1e-100 < total < np.inf:
        return False
    columns.coefficients[market, slot] = unit = 1.0 / total
    for test in range(tests):
        sums[test] *= unit * observed.lifts[market, test]
    column, rows, count = columns.raw[market, slot], media.rows[market], observed.counts[market]
    for block in range(len(sums) - tests):
        within = 0.0
        for row in range(block * media.block_rows, min((block + 1) * media.block_rows, count)):
            column[row] = response[rows[row]] * unit
            within += column[row]
        sums[tests + block] = within
    return True


@step
def _rise_in_returns(stages: Stages, shape: Floats, level: float, stock: Floats, response: Floats) -> float:
    """How far the marginal return at a level of stock exceeds the average return, as a share of it."""
    stock[0], stock[1] = level, level * _NUDGE
    saturate(stages.saturation, shape[stages.saturation_place :], stock[:2], response)
    return max((response[1] / response[0] - _NUDGE) / (_NUDGE - 1.0), 0.0)
