"""Demand that one channel's budget may follow, as search spend follows the searching that people do anyway.

Sales data can't tell that from an effect, where the budget drifts slowly. So the slow part of each always-on
budget is offered to the baseline as a rival to its channel. The rival is probably absent, and takes over
only where the channel would otherwise need an implausible ROI.
"""

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import DAYS_PER_YEAR
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block
from mmm.model.baseline.season import waves
from mmm.model.baseline.terms import Term

FOLLOWED = Block("followed", standardised=True, foreseen=False)
_ALWAYS_ON = 0.9  # of the rows
_LOG_FLOOR = 0.1  # keeps a row of almost no spend from dominating a log
_LEAST_PERSISTENCE = 0.25  # from one week to the next
_LOG_ODDS = -2.0
_MOST = 1.8  # median absolute deviations


def following_columns(setting: BaselineSetting, sizes: Floats) -> list[BaselineColumn]:
    dataset, columns = setting.dataset, []
    week = dataset.calendar.periods_in(7)
    for channel, name in enumerate(dataset.paid):
        values = np.zeros(sizes.shape)
        for market, fitted in enumerate(dataset.fitted):
            rows, spend = np.flatnonzero(fitted), dataset.media[market, channel, fitted]
            if (spend > 0).mean() >= _ALWAYS_ON and not setting.config.media[name].follows:
                logs = np.log(spend / sizes[market, rows] / spend.mean() + _LOG_FLOOR)
                slow = (
                    _slow_part(_beyond_the_calendar(logs, setting.years[rows], week), week)
                    * sizes[market, rows]
                )
                # At its upper limit, the rival accounts for all of the target's ordinary swings.
                swings = _beyond_the_calendar(dataset.target[market, fitted], setting.years[rows], week)
                values[market, rows] = (
                    slow / (slow.std() or 1.0) * _MOST * np.median(np.abs(swings - np.median(swings)))
                )
        if values.any():
            term = Term(followed_name(name), "hidden_demand", FOLLOWED.name, (0.0, 1.0), in_ridge=False)
            columns.append(BaselineColumn(term, FOLLOWED, values, log_odds=_LOG_ODDS, rival=channel))
    return columns


def followed_name(channel: str) -> str:
    return f"demand that {channel} follows"


def _beyond_the_calendar(logs: Floats, years: Floats, week: int) -> Floats:
    cycles = waves(years, 2 * int(np.ptp(years) > 1.5)) + waves(years * DAYS_PER_YEAR / 7, 3 * (week > 1))
    design = np.column_stack([np.ones(len(years)), years - years.mean(), *(wave for _, _, wave in cycles)])
    return logs - design @ np.linalg.lstsq(design, logs, rcond=None)[0]


def _slow_part(series: Floats, week: int) -> Floats:
    """The expected AR(1) part of a series that also has white noise; zeros if little of it lasts a week."""
    power = series @ series
    if power < 1e-6 * len(series):
        return np.zeros(len(series))
    first, second, weekly = (float(series[lag:] @ series[:-lag] / power) for lag in (1, 2, week))
    if min(first, weekly) < _LEAST_PERSISTENCE:
        return np.zeros(len(series))
    persistence = min(max(second / first, first), 0.98)
    share, frequencies = min(first / persistence, 1.0), np.fft.rfftfreq(2 * len(series), 1 / (2 * np.pi))
    slow = share * (1 - persistence**2) / (1 + persistence**2 - 2 * persistence * np.cos(frequencies))
    return np.fft.irfft(np.fft.rfft(series, 2 * len(series)) * slow / (slow + 1 - share))[: len(series)]
