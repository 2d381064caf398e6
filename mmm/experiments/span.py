"""A test's days, and the rows that hold them."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from mmm.dataset import Calendar


@dataclass(frozen=True)
class Span:
    start: date
    end: date
    """The last day of changed spend."""
    changed: slice
    """The rows that hold any of those days."""
    measured: slice
    """Those, and the cooldown's."""
    cooldown: int
    """The days from `end` to the last measured row's last."""

    @classmethod
    def of(cls, calendar: Calendar, start: date, end: date, cooldown: int) -> "Span":
        """Two dates that both label rows name whole periods. The calendar must reach past the cooldown."""
        labels = calendar.dates.tolist()
        if start in labels and end in labels:
            start, end = calendar.starts[labels.index(start)].item(), calendar.ends[labels.index(end)].item()
        days = np.array([start, end, end + timedelta(cooldown)], "datetime64[D]")
        first, last, final = calendar.period_of(days).tolist()
        final = min(final, len(calendar) - 1)
        measured_to = calendar.ends[final].item()
        return cls(start, end, slice(first, last + 1), slice(first, final + 1), (measured_to - end).days)

    @property
    def periods(self) -> int:
        return self.changed.stop - self.changed.start

    @property
    def measured_periods(self) -> int:
        return self.measured.stop - self.measured.start
