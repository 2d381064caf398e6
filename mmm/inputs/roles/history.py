"""Rows in order of market and date, and the arithmetic that depends on that order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats, Ints

_FEW_VALUES = 10
# Judging columns takes no more than this, however large the panel.
_ENOUGH_ROWS = 5_000


@dataclass(frozen=True)
class History:
    """Numeric columns without blanks, with each market's rows together and in order."""

    days: Days
    market: Ints
    """0, 1, ... and never falling."""
    columns: dict[str, Floats]

    @classmethod
    def of(cls, days: Days, market: Ints, columns: dict[str, Floats]) -> "History":
        """From rows in any order. Those of one date and market are added, and a blank is 0."""
        frame = pd.DataFrame(columns).groupby([market, days]).sum()
        number = pd.factorize(frame.index.get_level_values(0))[0]
        kept = number <= number[:_ENOUGH_ROWS].max()
        dates = frame.index.get_level_values(1).to_numpy().astype("datetime64[D]")
        return cls(dates[kept], number[kept], {name: frame[name].to_numpy(float)[kept] for name in columns})

    def __len__(self) -> int:
        return len(self.days)

    @cached_property
    def age(self) -> Ints:
        """How many rows of its market come before each row."""
        return np.arange(len(self)) - np.searchsorted(self.market, self.market)

    def matrix(self, names: list[str]) -> Floats:
        """(rows, names)."""
        return np.array([self.columns[name] for name in names]).reshape(len(names), len(self)).T

    def lagged(self, values: Floats, periods: int) -> Floats:
        """(rows, columns) as they were so many periods before, and 0 before a market's start."""
        return np.roll(values, periods, axis=0) * (self.age >= periods)[:, None]

    def within_markets(self, values: Floats) -> Floats:
        """(rows, columns) centred and at unit length in each market, so that none dominates."""
        return np.vstack([unit(part) for part in np.split(values, np.flatnonzero(np.diff(self.market)) + 1)])

    def correlation(self, first: str, second: str) -> float:
        """Within markets, so that their sizes don't count."""
        one, other = unit(self.within_markets(self.matrix([first, second]))).T
        return float(one @ other)

    def varies(self, name: str) -> bool:
        return bool(np.diff(self.columns[name])[self.age[1:] > 0].any())

    def is_continuous(self, name: str) -> bool:
        """Unlike flags and levels, which match each other by chance."""
        return len(np.unique(self.columns[name])) > _FEW_VALUES


def unit(values: Floats) -> Floats:
    """Columns centred and at unit length, so that a dot product is a correlation. A constant becomes 0."""
    centred = values - values.mean(axis=0)
    length = np.linalg.norm(centred, axis=0)
    varies = length > 1e-9 * np.linalg.norm(values, axis=0)
    return np.divide(centred, length, out=np.zeros_like(centred), where=varies)
