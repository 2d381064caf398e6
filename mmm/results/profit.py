"""Profit and break-even, from what a unit of the target earns."""

from dataclasses import dataclass

from mmm.config import Config
from mmm.formatting import amount
from mmm.results.estimate import Estimate, Figure


@dataclass(frozen=True)
class Margin:
    value: float
    """What a unit of the target earns before media costs: a share of revenue, or money for a conversion."""
    per_conversion: bool

    @classmethod
    def of(cls, config: Config, instead: float | None = None) -> "Margin | None":
        """The config's margin, or one given `instead`. None where there is neither."""
        value = instead or config.margin
        return cls(value, config.data.target_type == "conversions") if value else None

    @property
    def break_even(self) -> float:
        """The target that a unit of spend must drive to pay for itself. `Terms.shown` makes it a CPA."""
        return 1 / self.value

    def profit(self, effect: Figure, spend: Figure) -> Figure:
        """What an effect on the target earns after the spend that bought it. Changes in both work too."""
        return self.value * effect - spend

    def columns(self, effect: Estimate, spend: Figure) -> dict[str, Figure]:
        """`profit` is after the spend. `profit_roi` is before it, for each unit of it: 1 breaks even."""
        profit = effect.map(lambda each: self.profit(each, spend))
        return profit.columns("profit") | self.ratio_columns("profit_roi", effect, spend)

    def ratio_columns(self, name: str, effect: Estimate, spend: Figure) -> dict[str, Figure]:
        return effect.map(lambda each: self.value * each).per(spend).columns(name)

    def __str__(self) -> str:
        if self.per_conversion:
            return f"a margin of {amount(self.value)} on each conversion"
        return f"a margin of {100 * self.value:.4g}%"
