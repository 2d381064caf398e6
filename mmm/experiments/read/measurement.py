"""What a geo test measured, and whether that settles anything."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mmm.arrays import Mask
from mmm.config.geo_test import GeoTestConfig
from mmm.dataset import Finding
from mmm.experiments.comparison import GeoComparison
from mmm.experiments.comparison.comparison import DETECTABLE, USUAL_EFFECT
from mmm.experiments.comparison.placebos import REACH
from mmm.experiments.read.money import Money
from mmm.experiments.regions import Regions
from mmm.experiments.span import Span
from mmm.results.estimate import Estimate

Outcome = Literal["effect", "no effect", "too noisy"]


@dataclass(frozen=True, eq=False, repr=False)
class Measurement:
    """Effects are actual less counterfactual, summed over the tested markets, the test and its cooldown."""

    config: GeoTestConfig
    regions: Regions
    tested: Mask
    controls: Mask
    span: Span
    comparison: GeoComparison
    money: Money
    notes: tuple[Finding, ...]

    @property
    def effect(self) -> float:
        return self.comparison.effect

    @property
    def standard_error(self) -> float:
        return self.comparison.standard_error

    @property
    def interval(self) -> Estimate:
        """The effect, with its 90% interval."""
        reach = REACH * self.standard_error
        return Estimate(self.effect, self.effect - reach, self.effect + reach)

    @property
    def counterfactual(self) -> float:
        return float(self.regions.sales[self.tested, self.span.measured].sum()) - self.effect

    @property
    def relative(self) -> Estimate:
        """`interval`, as shares of the counterfactual."""
        return self.interval.map(self.as_share)

    def as_share(self, effect: float) -> float:
        return effect / (abs(self.counterfactual) or np.nan)

    @property
    def detectable(self) -> float:
        """The smallest effect that this test had an 80% chance to show."""
        return DETECTABLE * self.standard_error

    @property
    def lift(self) -> Estimate:
        """`interval`, as what the tested money caused: positive for a channel that works."""
        effect, low, high = self.interval
        return self.interval if (self.money.change or 1) > 0 else Estimate(-effect, -high, -low)

    @property
    def roi(self) -> Estimate | None:
        """`lift` for each unit of that money. None if the money or its direction is unknown."""
        return self.lift.per(self.money.amount) if self.money.amount and not self.defies_a_holdout else None

    @property
    def defies_a_holdout(self) -> bool:
        """Whether the target clearly rose in a test that was only assumed to be a holdout."""
        return self.money.is_assumed and self.interval.low > 0

    @property
    def is_judged_on_payback(self) -> bool:
        config = self.config
        return self.roi is not None and config.data.target_type == "revenue" and not config.test.effect

    @property
    def matters(self) -> float:
        """The smallest effect that matters: as stated, or one that repays the money, or a usual one."""
        if self.is_judged_on_payback and self.money.amount:
            return self.money.amount
        return (self.config.test.effect or USUAL_EFFECT) * abs(self.counterfactual)

    @property
    def outcome(self) -> Outcome:
        if abs(self.effect) > REACH * self.standard_error:
            return "effect"
        is_directed = self.money.change and not self.money.is_assumed
        return (
            "no effect"
            if (self.lift.high if is_directed else max(map(abs, self.lift))) < self.matters
            else "too noisy"
        )


def cpa_of(roi: Estimate) -> Estimate:
    """No limit, rather than a negative cost, where the spend may have brought nothing."""
    return roi.map(lambda figure: max(figure, 0.0)).as_cost()
