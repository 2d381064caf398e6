"""A headline figure and its interval: the one rule that every table, page and plan follows."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.formatting import MISSING, span
from mmm.model import interval

Figure: TypeAlias = Any
"""A float, or an array of them."""


class Estimate(NamedTuple):
    """The ends are those of a 90% interval. They are NaN where the run has no consensus to give one."""

    value: Figure
    low: Figure
    high: Figure

    @classmethod
    def of(cls, value: Figure, draws: Floats) -> "Estimate":
        """The interval of `draws` (draws, ...), stretched to hold the value."""
        low, high = interval(draws)
        estimate = cls(value, np.minimum(low, value), np.maximum(high, value))
        return estimate if np.ndim(value) else estimate.map(float)

    @classmethod
    def from_columns(cls, table: pd.DataFrame, name: str) -> "Estimate":
        return cls(*(table[column].to_numpy(float) for column in _column_names(name)))

    def columns(self, name: str) -> dict[str, Figure]:
        return dict(zip(_column_names(name), self, strict=True))

    def map(self, change: Callable[[Figure], Figure]) -> "Estimate":
        """For a change that keeps the order of values."""
        return Estimate(*map(change, self))

    def per(self, amount: Figure) -> "Estimate":
        return self.map(lambda figure: per(figure, amount))

    def as_cost(self) -> "Estimate":
        """CPA from conversions per unit of spend. Its low end comes from their high one."""
        return Estimate(self.value, self.high, self.low).map(cost_per)

    def interval_text(self, show: Callable[[float], str]) -> str:
        """Such as `90% interval: 1.2 to 3.4`, or nothing if there is none."""
        ends = span(show(self.low), show(self.high))
        return "" if ends == MISSING else f"90% interval: {ends}"


def ranged(name: str, value: Figure, draws: Floats) -> dict[str, Figure]:
    """A table's three columns for an estimate."""
    return Estimate.of(value, draws).columns(name)


def per(top: Figure, bottom: Figure) -> Figure:
    """A ratio that is NaN, not infinite, where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def cost_per(roi: Figure) -> Figure:
    """CPA from conversions per unit of spend: unbounded where there are none."""
    with np.errstate(divide="ignore"):
        return np.divide(1, roi)


def _column_names(name: str) -> tuple[str, str, str]:
    return name, f"{name}_low", f"{name}_high"
