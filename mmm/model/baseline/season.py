"""Smooth patterns that repeat every year, and in daily data every week."""

import math

import numpy as np

from mmm.arrays import Floats
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block
from mmm.model.baseline.terms import Term

SEASON_BLOCK = "season"
_WEEKDAY = Block("weekday", size=1.0)
_GROWTH = Block("growth", size=0.03, doubt=1.2)
_SEASON_ROUGHNESS = (2.5, 1.2)
# Years of data, and the season's size. Until a pattern has repeated, it may as well be drift.
_SEASON_SIZES = ((1.0, 1.8), (0.08, 0.3))
_FEWEST_YEARS = 0.9
_GROWING_HARMONICS = 2
_HARMONICS = {"daily": 10, "weekly": 10, "monthly": 5, "quarterly": 2}
_RIDGE_HARMONICS = 4


def season_columns(setting: BaselineSetting, sizes: Floats) -> list[BaselineColumn]:
    columns = _yearly(setting, sizes) if setting.years_fitted >= _FEWEST_YEARS else []
    if setting.calendar.frequency == "daily":
        for name, _, wave in waves(setting.calendar.starts.astype(np.float64) / 7, 3):
            columns.append(
                BaselineColumn(Term(f"weekday {name}", "weekday", _WEEKDAY.name), _WEEKDAY, wave * sizes)
            )
    return columns


def _yearly(setting: BaselineSetting, sizes: Floats) -> list[BaselineColumn]:
    years, settings = setting.years, setting.config.baseline
    size = float(np.interp(setting.years_fitted, *_SEASON_SIZES)) * settings.flexibility
    mean, sd = _SEASON_ROUGHNESS
    block = Block(SEASON_BLOCK, size, 1.0, (mean / math.sqrt(settings.flexibility), sd))
    columns = []
    for name, order, wave in waves(years, _HARMONICS[setting.calendar.frequency]):
        in_ridge = order <= max(_RIDGE_HARMONICS * settings.flexibility, 1)
        term = Term(f"season {name}", "season", block.name, in_ridge=in_ridge)
        columns.append(BaselineColumn(term, block, wave * sizes, math.log(order)))
    # The swing may also widen or narrow in a way that the business's size doesn't explain.
    for name, order, wave in waves(years, _GROWING_HARMONICS if settings.trend else 0):
        term = Term(f"season growth {name}", "season", _GROWTH.name, in_ridge=False)
        columns.append(
            BaselineColumn(term, _GROWTH, wave * (years - years[setting.dataset.window].mean()) / order)
        )
    return columns


def waves(cycles: Floats, harmonics: int) -> list[tuple[str, int, Floats]]:
    return [
        (f"{wave.__name__} {order}", order, wave(2 * np.pi * order * cycles))
        for order in range(1, harmonics + 1)
        for wave in (np.sin, np.cos)
    ]
