"""Candidates for sharp peaks and troughs that come back every year, on a fixed or a moving date."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np
from dateutil.easter import easter

from mmm.arrays import Floats, Ints
from mmm.dataset import DAYS_PER_YEAR, Calendar
from mmm.model.baseline.blocks import BaselineSetting, Block, Candidates
from mmm.model.baseline.season import waves

PEAK = Block("peak", size=1.0, crowded=True, is_event=True)
RETAIL_DAY = Block("retail_day", size=1.0, is_event=True)
_PAY_DAYS = Block("pay_days", size=0.3)
_LOG_ODDS, _RETAIL_LOG_ODDS, _MONTHLY_LOG_ODDS = -6.0, -2.0, -3.0
_REACH = 140  # days either side of an anchor
# A window's length in days, and the days between two starts.
_WINDOWS = {
    "daily": ((1, 1), (3, 1), (7, 3), (14, 3), (28, 7)),
    "weekly": ((1, 2), (7, 3), (14, 3), (21, 7), (28, 7), (42, 7)),
    "monthly": ((1, 30),),
    "quarterly": ((1, 91),),
}
# The anchor, and the first and last day from it.
_RETAIL_DAYS = (
    ("Black Friday", 0, 0),
    ("Black Friday", 0, 3),
    ("Black Friday", -4, 3),
    ("Black Friday", -7, 6),
    ("Black Friday", 3, 3),
    ("New Year", -31, -9),  # the run-up to Christmas
    ("New Year", -21, -9),
    ("New Year", -14, -8),
    ("New Year", -8, -6),
    ("New Year", -6, 6),
    ("New Year", -1, 0),
    ("New Year", -51, -51),  # Singles' Day
    ("New Year", 37, 44),  # the week to Valentine's Day
    ("Easter", -7, -1),
    ("Easter", -2, 1),
)


def yearly_candidates(setting: BaselineSetting) -> list[Candidates]:
    calendar = setting.calendar
    # Retail days are likely to matter anywhere. Any other time of the year must be in the window twice.
    days_before = {name: _days_before(calendar, anchors) for name, anchors in _anchors(calendar).items()}
    retail = np.array([_window(days_before[name], first, last + 1) for name, first, last in _RETAIL_DAYS])
    others = np.array(list(_windows(calendar, days_before)))
    inside = others[:, setting.dataset.window] > 0
    others = others[inside[:, 0] + (inside[:, 1:] & ~inside[:, :-1]).sum(axis=1) >= 2]
    found = [(RETAIL_DAY, "peaks", retail, _RETAIL_LOG_ODDS), (PEAK, "peaks", others, _LOG_ODDS)]
    if calendar.period_days <= 7:
        found.append((_PAY_DAYS, "season", _monthly_waves(calendar), _MONTHLY_LOG_ODDS))
    return [
        Candidates(block, name, values, np.full(len(values), odds)) for block, name, values, odds in found
    ]


def _monthly_waves(calendar: Calendar) -> Floats:
    """For pay days, and books that close at the month's end."""
    days = np.arange(calendar.edges[0], calendar.edges[-1])
    phases = (days - days.astype("datetime64[M]")).astype(np.float64) / (DAYS_PER_YEAR / 12)
    starts = (calendar.starts - calendar.edges[0]).astype(np.int64)
    return np.array([np.add.reduceat(wave, starts) / calendar.period_days for _, _, wave in waves(phases, 2)])


def _windows(calendar: Calendar, days_before: dict[str, Floats]) -> Iterator[Floats]:
    reaches = {"New Year": 92, "1 July": 92, "Easter": 21, "Black Friday": 14, "week 1": 91, "week 27": 91}
    for name, reach in reaches.items():
        by_weeks = name.startswith("week")
        if calendar.period_days > 7 and name not in ("New Year", "1 July"):
            continue
        for length, gap in _WINDOWS[calendar.frequency]:
            if not by_weeks or length % 7 == 0:
                for first in range(-reach, reach, 7 if by_weeks else gap):
                    yield _window(days_before[name], first, first + length)


def _anchors(calendar: Calendar) -> dict[str, list[date]]:
    years = range(calendar.first_day.year - 1, calendar.edges[-1].item().year + 2)
    # Many firms plan by weeks of the year, which keep their weekday rather than their date.
    weeks = [calendar.first_day + timedelta(364 * index) for index in range(-1, len(years))]
    return {
        "New Year": [date(year, 1, 1) for year in years],
        "1 July": [date(year, 7, 1) for year in years],
        "Easter": [easter(year) for year in years],
        "Black Friday": [date(year, 11, 23 + (4 - date(year, 11, 23).weekday()) % 7) for year in years],
        "week 1": weeks,
        "week 27": [day + timedelta(182) for day in weeks],
    }


def _days_before(calendar: Calendar, anchors: list[date]) -> Floats:
    """(offsets, rows): how many of a row's days lie in reach of an anchor, and before that offset from it."""
    offsets: Ints = np.arange(-_REACH, _REACH)
    days = np.array(anchors, "datetime64[D]")[:, None] + offsets
    rows = calendar.period_of(days)
    inside = (rows >= 0) & (rows < len(calendar))
    counts = np.zeros((len(offsets) + 1, len(calendar)))
    counts[1 + np.nonzero(inside)[1], rows[inside]] = 1
    return counts.cumsum(axis=0)


def _window(days_before: Floats, first: int, stop: int) -> Floats:
    days = days_before[_REACH + stop] - days_before[_REACH + first]
    return days / max(days.max(), 1)
