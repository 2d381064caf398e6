"""The intercept, a slope, and a slow drift."""

import math

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import DAYS_PER_YEAR
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block
from mmm.model.baseline.size import faded
from mmm.model.baseline.terms import Term

INTERCEPT = Term("intercept", "intercept", "intercept")
_SLOPE = Block("slope", size=1.0, standardised=True)
_RUN_IN = Block("run_in", size=0.2, doubt=1.5)
_SLOW_RUN_IN = Block("run_in", size=0.25)
_DRIFT_SIZE, _DRIFT_ROUGHNESS = 0.3, (3.5, 0.9)
_DRIFT_CORNER = 0.37  # cycles a year; with a roughness of 4, a Matern-3/2 with a length of nine months
_LEAD_IN_YEARS = 0.5
FASTEST_DRIFT = 2.0  # cycles a year; anything faster is left to the persistent noise
_MOST_DRIFT_WAVES = 40
_RUN_INS = ((7, _RUN_IN), (21, _RUN_IN), (110, _SLOW_RUN_IN))
# The ridge fit has no smoothness prior, so it gets only the waves that are too slow to mimic a campaign.
_RIDGE_CYCLES = 0.5


def intercept_column(setting: BaselineSetting) -> BaselineColumn:
    return BaselineColumn(INTERCEPT, Block("intercept"), np.ones(len(setting.years)))


def trend_columns(setting: BaselineSetting, sizes: Floats) -> list[BaselineColumn]:
    years, window, flexibility = setting.years, setting.dataset.window, setting.config.baseline.flexibility
    first, last = years[window][[0, -1]]
    # A business that has shrunk can't go on losing as much as it did.
    ahead = np.maximum(faded(years, first, last) - last, 0) * np.minimum(sizes[..., [window.stop - 1]], 1)
    slope = np.minimum(years, last) + ahead - years[window].mean()
    columns = [BaselineColumn(Term("slope", "trend", _SLOPE.name), _SLOPE, slope)]
    if np.ptp(sizes) > 0:
        centred = sizes - sizes[..., window].mean(axis=-1, keepdims=True)
        columns.append(BaselineColumn(Term("size", "trend", _SLOPE.name), _SLOPE, centred))
    mean, sd = _DRIFT_ROUGHNESS
    drift = Block("drift", _DRIFT_SIZE * flexibility, 1.0, (mean / math.sqrt(flexibility), sd))
    # Cosines over a span that reaches into the future: their draws carry a forecast's growing doubt.
    origin = years[window][0] - _LEAD_IN_YEARS
    span = years[-1] - origin
    for order in range(1, min(int(2 * span * FASTEST_DRIFT), _MOST_DRIFT_WAVES) + 1):
        wave, cycles = np.cos(np.pi * order * (years - origin) / span), float(order / (2 * span))
        term = Term(f"drift {order}", "trend", drift.name, in_ridge=cycles <= _RIDGE_CYCLES * flexibility)
        pace = 0.5 * math.log1p((cycles / _DRIFT_CORNER) ** 2)
        columns.append(BaselineColumn(term, drift, (wave - wave[window].mean()) * sizes, pace))
    # The adstock starts from nothing, though spend rarely did. Without these, the first rows' lack of a
    # ramp would count as evidence against carryover.
    for days, block in _RUN_INS:
        fading = np.exp(-(years - years[0]) * DAYS_PER_YEAR / days)
        if fading[window][0] > 0.05:
            term = Term(f"run-in {days}", "trend", block.name, in_ridge=False)
            columns.append(BaselineColumn(term, block, fading * sizes))
    return columns
