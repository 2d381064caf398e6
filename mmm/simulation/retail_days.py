"""A shop's year: the days on which its demand peaks. Most move between weeks from year to year."""

from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats
from mmm.simulation.randomness import Streams, log_uniform


class _Peak(NamedTuple):
    day_in: Callable[[int], date]
    chance: float  # that a shop has it
    lift: tuple[float, float]  # on its best day
    days_before: tuple[float, float]  # over which it builds
    days_after: tuple[float, float]
    wander: int = 0  # days by which the shop itself moves it


def black_friday(year: int) -> date:
    return _weekday_from(date(year, 11, 23), 4)


def _weekday_from(first: date, weekday: int) -> date:
    return first + timedelta((weekday - first.weekday()) % 7)


def _before_easter(year: int) -> date:
    return (pd.Timestamp(year, 1, 1) + pd.offsets.Easter()).date() - timedelta(3)


_PEAKS = {
    "black friday": _Peak(black_friday, 1.0, (1.0, 6.0), (1, 8), (4, 6)),
    "christmas": _Peak(lambda year: date(year, 12, 19), 0.8, (0.4, 2.0), (10, 28), (3, 6)),
    "after christmas": _Peak(lambda year: date(year, 12, 28), 0.5, (-0.5, -0.2), (3, 5), (7, 25)),
    "easter": _Peak(_before_easter, 0.5, (0.3, 1.2), (5, 16), (2, 5)),
    "mother's day": _Peak(lambda year: _weekday_from(date(year, 5, 5), 3), 0.35, (0.3, 1.5), (5, 12), (2, 4)),
    "summer sale": _Peak(lambda year: date(year, 7, 10), 0.5, (0.4, 2.0), (1, 2), (3, 16), wander=14),
    "back to school": _Peak(lambda year: date(year, 8, 25), 0.25, (0.2, 0.7), (10, 25), (5, 12), wander=5),
}


def retail_demand(days: Days, streams: Streams) -> Floats:
    """The factor on each day's demand. A peak's height differs from year to year."""
    years = pd.DatetimeIndex(days[[0, -1]]).year
    demand = np.ones(len(days))
    for name, peak in _PEAKS.items():
        rng = streams.generator(name)
        if rng.random() >= peak.chance:
            continue
        height = log_uniform(rng, 1 + peak.lift[0], 1 + peak.lift[1])
        span = [-rng.uniform(*peak.days_before), 0, rng.uniform(*peak.days_after)]
        for year in range(years[0] - 1, years[1] + 1):
            best_day = np.datetime64(peak.day_in(year)) + rng.integers(-peak.wander, peak.wander + 1)
            nearness = np.interp((days - best_day).astype(np.float64), span, [0, 1, 0])
            demand *= 1 + (height ** rng.lognormal(0, 0.15) - 1) * nearness
    return demand
