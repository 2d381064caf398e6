"""The words and the measure that suit a target: ROI for revenue, CPA for conversions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mmm.arrays import Floats
from mmm.model import Structure
from mmm.reporting.charts import Rule
from mmm.results.tables import cost_per


@dataclass(frozen=True)
class Terms:
    target: str
    period: str
    """day, week or month."""
    is_cost: bool

    @classmethod
    def of(cls, structure: Structure) -> "Terms":
        data = structure.config.data
        return cls(data.target, structure.dataset.calendar.period_name, data.target_type == "conversions")

    @property
    def measure(self) -> str:
        return "CPA" if self.is_cost else "ROI"

    @property
    def meaning(self) -> str:
        """What the measure is, as a sentence."""
        if self.is_cost:
            return "Spend for each conversion that it drove; lower is better."
        return f"The {self.target} driven by each unit of spend."

    @property
    def break_even(self) -> Rule | None:
        return None if self.is_cost else Rule(1.0, "1 back for 1 spent")

    def shown(self, roi: ArrayLike) -> Floats:
        """Target per unit of spend, as the measure."""
        values = np.asarray(roi, dtype=float)
        return cost_per(values) if self.is_cost else values

    def ranged(self, roi: ArrayLike, low: ArrayLike, high: ArrayLike) -> tuple[Floats, Floats, Floats]:
        """An ROI and its range, as the measure. A cost's low end comes from the ROI's high one."""
        low, high = (high, low) if self.is_cost else (low, high)
        return self.shown(roi), self.shown(low), self.shown(high)

    def columns(self, table: pd.DataFrame, name: str = "roi") -> tuple[Floats, Floats, Floats]:
        """The same for a table's `name`, `name_low` and `name_high`."""
        return self.ranged(table[name], table[f"{name}_low"], table[f"{name}_high"])
