"""The size of the business over time. Seasons, events, noise and media's effect can scale with it."""

import numpy as np

from mmm.arrays import Floats
from mmm.model.baseline.blocks import BaselineSetting

_BLOCK_DAYS = 28
_KNOT_YEARS = 0.25
_STIFFNESS = 0.3  # the ridge penalty on each change in the yearly rate of growth
_USUAL_MISS = 0.05  # of a block's log, which that penalty suits. Small counts miss by more
_FLOOR = 0.05  # of the mean, so that a month without sales has a log
_TREND_LASTS = 0.15  # of the time for which it was seen
# The largest size over the smallest: growth is ignored below the first, and taken in full above the second.
_MATERIAL = (1.25, 1.6)


def business_size(setting: BaselineSetting, market: int) -> Floats:
    """(the horizon's rows,): a smooth path, about 1 where most was sold; all 1 for a steady business."""
    dataset, years = setting.dataset, setting.years
    fitted = np.flatnonzero(dataset.fitted[market])
    starts = np.arange(0, len(fitted), dataset.calendar.periods_in(_BLOCK_DAYS))
    if dataset.is_net[market] or len(starts) < 6:
        return np.ones(len(years))
    lengths = np.diff(starts, append=len(fitted))
    means = np.add.reduceat(dataset.target[market, fitted], starts) / lengths
    logs = np.log(np.maximum(means, _FLOOR * means.mean()))
    first, last = years[fitted[[0, -1]]]
    knots = np.arange(last - 2 * _KNOT_YEARS, first + _KNOT_YEARS, -_KNOT_YEARS) - first
    times = faded(np.maximum(years, first), first, last) - first
    trend = np.vstack([np.ones(len(years)), times, np.maximum(times - knots[:, None], 0)])
    harmonics = 2 * np.pi * np.arange(1, 4 if last - first > 1.8 else 1)[:, None] * years
    design = np.vstack([trend, np.sin(harmonics), np.cos(harmonics)])[:, fitted]
    design = np.add.reduceat(design, starts, axis=1) / lengths
    penalties = np.r_[0, 0.01, np.full(len(design) - 2, _STIFFNESS)]
    if by_chance := dataset.counting_variances[market]:
        penalties *= 1 + 1 / (by_chance * lengths.max() * _USUAL_MISS**2)
    weights = lengths / lengths.max()
    for _ in range(4):  # peaks and closures count for less each time
        solved = np.linalg.solve(design * weights @ design.T + np.diag(penalties), design @ (weights * logs))
        misses = np.abs(logs - solved @ design)
        weights = lengths / lengths.max() / np.maximum(misses / max(2 * np.median(misses), 0.02), 1)
    path = solved[: len(trend)] @ trend
    size = np.exp((path - path[fitted].max()) * np.interp(np.ptp(path[fitted]), np.log(_MATERIAL), (0, 1)))
    return size * size[fitted].sum() / (size[fitted] ** 2).sum()


def faded(years: Floats, first: float, last: float) -> Floats:
    """Time that slows to a stop after the data's `last` date: no trend goes on for ever."""
    lasting = _TREND_LASTS * (last - first)
    return np.minimum(years, last) - lasting * np.expm1(-np.maximum(years - last, 0) / lasting)
