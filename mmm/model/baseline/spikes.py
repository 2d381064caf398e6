"""Brief spikes in the target that steady budgets chase.

Where there are many, they hide each other from a search for episodes, and media takes them all. So they are
found without a model.
"""

from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.dataset import DAYS_PER_YEAR, Calendar

_SPIKE_SDS, _CHASED_SDS = 2.5, 3.0
_FEWEST = 4
_LUMPY = 1.5  # the median of small counts lies well below their mean
_SLIP_DAYS = 7  # by which a yearly sale may move


class Spikes(NamedTuple):
    sizes: Floats
    """(rows,): each row's spike, or 0."""
    calm: float
    """The SD of ordinary rows about their neighbours."""
    is_chasing: Mask
    """(series,): whether that spend rises with the spikes."""


def find_spikes(target: Floats, steady_spend: Floats, reach: int, least_sd: float = 0.0) -> Spikes:
    """`steady_spend` is (series, rows), in logs. A row's neighbours are those within `reach`."""
    reach = min(max(reach, 2), len(target) - 1)
    above = _above_the_neighbours(np.vstack([target, steady_spend]), reach)
    usual = 1.4826 * np.median(np.abs(above), axis=1) + 1e-9
    usual[0] = max(usual[0], _LUMPY * least_sd)
    is_spike = above[0] > _SPIKE_SDS * usual[0]
    scores = np.clip(above[1:] / usual[1:, None], -_CHASED_SDS, _CHASED_SDS)[:, is_spike].sum(axis=1)
    is_chasing = (scores > _CHASED_SDS * np.sqrt(is_spike.sum())) & (is_spike.sum() >= _FEWEST)
    # A sale seldom fills whole rows. Its first and last days are too slight to stand out, but are chased too.
    is_near = np.convolve(is_spike, np.ones(3), "same") > 0
    return Spikes(np.maximum(above[0], 0) * is_near, float(usual[0]), is_chasing)


def carried_forward(sizes: Floats, rows: Ints, calendar: Calendar) -> Floats:
    """(the calendar's rows,): the `sizes` on their `rows`, and after them what most years had at that season.

    A sale keeps its season but not its week, so what comes back is spread over the weeks round it.
    """
    column = np.zeros(len(calendar))
    column[rows] = sizes
    width = 2 * round(_SLIP_DAYS / calendar.period_days) + 1
    spread = np.convolve(column, np.full(width, 1 / width), "same")
    year = DAYS_PER_YEAR / calendar.period_days
    for row in range(rows[-1] + 1, len(column)):
        earlier = np.arange(row - year, rows[0] - 0.5, -year).round().astype(np.int64)
        seen = np.sort(spread[earlier[earlier <= rows[-1]]])
        column[row] = seen[(len(seen) - 1) // 2] if len(seen) > 1 else 0.0
    return column


def _above_the_neighbours(series: Floats, reach: int) -> Floats:
    padded = np.pad(series, ((0, 0), (reach, reach)), "reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis=1)
    return series - np.median(np.delete(windows, reach, axis=2), axis=2)
