"""The rows of a simulated market. Plans and demand move week by week, whatever a row spans."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats, Ints

PANDAS_FREQUENCY = {"daily": "D", "weekly": "7D", "monthly": "MS"}
WEEKS_PER_PERIOD = {"daily": 1 / 7, "weekly": 1.0, "monthly": 365.25 / 12 / 7}


@dataclass(frozen=True, eq=False)
class Periods:
    """History, then future. `edges` holds each period's first day, and the day after the last period."""

    frequency: str
    history: int
    edges: Days

    @classmethod
    def starting(cls, start: pd.Timestamp, frequency: str, history: int, future: int) -> "Periods":
        edges = pd.date_range(start, periods=history + future + 1, freq=PANDAS_FREQUENCY[frequency])
        return cls(frequency, history, edges.to_numpy().astype("datetime64[D]"))

    def __len__(self) -> int:
        return len(self.edges) - 1

    @property
    def dates(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.edges[:-1].astype("datetime64[ns]"))

    @property
    def weeks_each(self) -> float:
        return WEEKS_PER_PERIOD[self.frequency]

    @property
    def day_offsets(self) -> Ints:
        return (self.edges - self.edges[0]).astype(np.int64)

    @property
    def weeks(self) -> int:
        """Whole weeks that cover history and future."""
        return -(-int(self.day_offsets[-1]) // 7)

    @property
    def days(self) -> Days:
        return np.arange(self.edges[0], self.edges[-1])

    def mean_of_days(self, daily: Floats) -> Floats:
        offsets = self.day_offsets
        means: Floats = np.add.reduceat(daily[: offsets[-1]], offsets[:-1]) / np.diff(offsets)
        return means

    def mean_of_weeks(self, weekly: Floats) -> Floats:
        return self.mean_of_days(np.repeat(weekly, 7))
