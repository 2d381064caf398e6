"""The words and the measure that suit a target: ROI for revenue, CPA for conversions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mmm.arrays import Floats
from mmm.model import Structure
from mmm.results.estimate import Estimate, cost_per
from mmm.results.profit import Margin


@dataclass(frozen=True)
class Terms:
    target: str
    period: str
    """day, week or month."""
    is_cost: bool
    margin: Margin | None = None

    @classmethod
    def of(cls, structure: Structure) -> "Terms":
        config, period = structure.config, structure.dataset.calendar.period_name
        return cls(config.data.target, period, config.data.target_type == "conversions", Margin.of(config))

    @property
    def break_even(self) -> float | None:
        """The ROI or CPA at which spend just pays for itself. Without a margin it isn't known."""
        return float(self.shown(self.margin.break_even)) if self.margin else None

    @property
    def measure(self) -> str:
        return "CPA" if self.is_cost else "ROI"

    @property
    def meaning(self) -> str:
        """What the measure is, as a sentence."""
        if self.is_cost:
            return "Spend for each conversion that it drove; lower is better."
        return f"The {self.target} driven by each unit of spend."

    def shown(self, roi: ArrayLike) -> Floats:
        """Target per unit of spend, as the measure."""
        values = np.asarray(roi, dtype=float)
        return cost_per(values) if self.is_cost else values

    def measured(self, roi: Estimate) -> Estimate:
        return roi.as_cost() if self.is_cost else roi

    def columns(self, table: pd.DataFrame, name: str = "roi") -> Estimate:
        """A table's `name`, `name_low` and `name_high`, as the measure."""
        return self.measured(Estimate.from_columns(table, name))
