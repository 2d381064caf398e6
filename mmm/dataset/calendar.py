"""The periods that a table's rows stand for."""

from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np

from mmm.arrays import Days, Floats, Ints

Frequency = Literal["daily", "weekly", "monthly", "quarterly"]
DAYS_PER_YEAR = 365.25
DAYS_PER_PERIOD = {
    "daily": 1.0,
    "weekly": 7.0,
    "monthly": DAYS_PER_YEAR / 12,
    "quarterly": DAYS_PER_YEAR / 4,
}
_PERIOD_NAMES = {"daily": "day", "weekly": "week", "monthly": "month", "quarterly": "quarter"}
MONTHS_PER_PERIOD = {"monthly": 1, "quarterly": 3}
_ONE_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True)
class Calendar:
    """Consecutive days, weeks, calendar months or quarters."""

    frequency: Frequency
    first_day: date
    """The first day of the first period."""
    length: int
    marks: Literal["start", "end"] = "start"
    """Which of its days names a period in the user's table, and so in ours."""

    def __len__(self) -> int:
        return self.length

    @property
    def period_days(self) -> float:
        return DAYS_PER_PERIOD[self.frequency]

    @property
    def period_name(self) -> str:
        return _PERIOD_NAMES[self.frequency]

    @cached_property
    def edges(self) -> Days:
        """Each period's first day, then the day after the last period."""
        steps = np.arange(self.length + 1)
        if months := MONTHS_PER_PERIOD.get(self.frequency):
            return (np.datetime64(self.first_day, "M") + steps * months).astype("datetime64[D]")
        return np.datetime64(self.first_day, "D") + steps * int(self.period_days)

    @property
    def starts(self) -> Days:
        return self.edges[:-1]

    @property
    def ends(self) -> Days:
        return self.edges[1:] - _ONE_DAY

    @property
    def dates(self) -> Days:
        """The periods' labels."""
        return self.starts if self.marks == "start" else self.ends

    def periods_in(self, days: float) -> int:
        """The whole number of periods, at least 1, that is nearest to so many days."""
        return max(1, round(days / self.period_days))

    def resized(self, length: int) -> "Calendar":
        """The same calendar, cut short or carried on into the future."""
        return replace(self, length=length)

    def days_of(self, rows: slice) -> tuple[date, date]:
        """The first and the last day that some rows cover. They may lie past the calendar's end."""
        longer = self.resized(rows.stop)
        return longer.starts[rows.start].item(), longer.ends[-1].item()

    def span_of(self, rows: slice) -> str:
        """Those days, as every title and message gives them."""
        return " to ".join(map(str, dict.fromkeys(self.days_of(rows))))

    def period_of(self, days: Days | np.datetime64) -> Ints:
        """The period that holds each day; -1 or the calendar's length outside it."""
        return np.searchsorted(self.edges, np.asarray(days), "right") - 1

    def rows_between(self, first: date | None, last: date | None) -> slice:
        """The rows whose labels lie between two dates, both included. None leaves an end open."""
        start = 0 if first is None else np.searchsorted(self.dates, np.datetime64(first, "D"))
        stop = self.length if last is None else np.searchsorted(self.dates, np.datetime64(last, "D"), "right")
        return slice(int(start), int(stop))

    def coverage(self, first: date, last: date) -> Floats:
        """For each period, the share of its days that lie between two days, both included."""
        clipped = np.clip(self.edges, np.datetime64(first, "D"), np.datetime64(last, "D") + _ONE_DAY)
        return np.diff(clipped) / np.diff(self.edges)
