"""When a test can run: soon, while the channel is on air, and clear of peaks and blackout dates."""

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Mask
from mmm.dataset import Calendar
from mmm.planning.dates import PERIODS_A_YEAR

# A test takes the first stretch that has this share of the spend of the heaviest.
_HEAVY_ENOUGH = 0.75
_SEASON_DAYS = 182
_PEAK, _PEAK_SDS = 0.15, 2.5


def peaks(sales: Floats, calendar: Calendar) -> Mask:
    """(calendar's rows,): where the last year of `sales` (markets, rows) had a peak, repeated each year.

    A week to each side counts too, since peaks such as Black Friday move.
    """
    week, year = calendar.periods_in(7), PERIODS_A_YEAR[calendar.frequency]
    table = pd.DataFrame(sales.T).dropna(axis=1, how="all")
    level = table.interpolate(limit_direction="both").sum(axis=1).where(table.notna().any(axis=1))
    level = level.rolling(week, center=True, min_periods=week).mean()
    season = level.rolling(max(calendar.periods_in(_SEASON_DAYS), 5), center=True, min_periods=1).median()
    excess = ((level - season) / season.abs()).to_numpy()
    if not np.isfinite(excess).any():
        return np.zeros(len(calendar), bool)
    high = excess > max(_PEAK, _PEAK_SDS * 1.4826 * float(np.nanmedian(np.abs(excess))))
    last = int(np.flatnonzero(np.isfinite(excess))[-1])
    recent = np.flatnonzero(high[: last + 1])
    recent = recent[recent > last - year]
    margin = week if calendar.period_days <= 7 else 0
    near = (recent[:, None] + np.arange(-margin, margin + 1)) % year
    rows = np.arange(len(calendar))
    # The latest peak's own margin is over: only its return matters.
    return np.isin(rows % year, near) & (rows >= (recent.min() + year - margin if len(recent) else 0))


def first_start(spend: Floats, barred: Mask, avoided: Mask, length: int, cooldown: int) -> int | None:
    """The row on which to start, or None if there is none. The arrays are (rows,), from the first possible.

    The test and its cooldown keep off `barred` rows and, if they can, off `avoided` ones.
    """
    if len(spend) < length + cooldown:
        return None
    totals = np.convolve(spend[: len(spend) - cooldown], np.ones(length), "valid")
    for closed in (barred | avoided, barred):
        open_totals = totals * (np.convolve(closed, np.ones(length + cooldown), "valid") == 0)
        if open_totals.any():
            heavy = open_totals >= _HEAVY_ENOUGH * open_totals.max()
            # Rows before a flight begins would add noise and no signal.
            on_air = heavy & (spend[: len(heavy)] > 0)
            return int(np.argmax(on_air if on_air.any() else heavy))
    return None
