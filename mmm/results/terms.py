"""The words and the measure that suit a target: ROI for revenue, CPA for conversions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mmm.arrays import Floats
from mmm.config import Config
from mmm.formatting import ratio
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
    def of(cls, structure: Structure, config: Config | None = None) -> "Terms":
        """`config` replaces the structure's, for another margin."""
        config, period = config or structure.config, structure.dataset.calendar.period_name
        return cls(config.data.target, period, config.data.target_type == "conversions", Margin.of(config))

    @property
    def break_even(self) -> float | None:
        """The ROI or CPA at which spend just pays for itself. Without a margin it isn't known."""
        return float(self.shown(self.margin.break_even)) if self.margin else None

    @property
    def break_even_note(self) -> str:
        """Empty without a margin."""
        if self.break_even is None:
            return ""
        level = f"{'a CPA below' if self.is_cost else 'an ROI above'} {ratio(self.break_even)}"
        return f"At {self.margin}, spend pays for itself at {level}, which is a profit ROI of 1."

    @property
    def measure(self) -> str:
        return "CPA" if self.is_cost else "ROI"

    @property
    def effect(self) -> str:
        """What a contribution is called. A count that stands beside money needs its unit."""
        return f"{self.target} driven" if self.is_cost else "contribution"

    @property
    def effect_heading(self) -> str:
        return self.effect if self.is_cost else self.effect.title()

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
