"""What all the models of a run share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.config import Config
from mmm.dataset import Dataset, LiftTest
from mmm.kernels.lift import LiftTerms, unit_lifts
from mmm.kernels.response import Kinds
from mmm.model.baseline import Baseline, build_baseline
from mmm.model.calibration import lift_terms
from mmm.model.transforms import kinds_of


@dataclass(frozen=True, eq=False)
class Structure:
    """The settings, the data and the baseline's columns."""

    config: Config
    dataset: Dataset
    baseline: Baseline

    @classmethod
    def build(cls, config: Config, dataset: Dataset) -> "Structure":
        return cls(config, dataset, build_baseline(dataset, config))

    @cached_property
    def kinds(self) -> list[Kinds]:
        return [kinds_of(self.config.channels[name]) for name in self.dataset.channels]

    @cached_property
    def lift_terms(self) -> LiftTerms:
        return lift_terms(self.dataset, self.dataset.lift_tests)

    @cached_property
    def term_limits(self) -> Floats:
        """(baseline terms, 2): the bounds on each coefficient."""
        # Both are estimates in the target's own units, which the fit may shrink but not inflate or flip.
        by_role = {"prophet": (0.0, 1.0), "demand": (0.0, 1.0)}
        return np.array(
            [
                self.config.controls[term.component].bounds
                if term.role == "control"
                else by_role.get(term.role, (-np.inf, np.inf))
                for term in self.baseline.terms
            ]
        )

    @cached_property
    def channel_order(self) -> Ints:
        """The order in which random numbers go to channels: see `order_by_content`."""
        return order_by_content(self.dataset.media.sum(axis=0))

    def baseline_columns(self, market: int) -> Floats:
        """(baseline terms, the data's rows); NaN where a control is blank."""
        return self.baseline.columns(market, self.dataset.controls, len(self.dataset.calendar))

    def lifts(self, shapes: Floats, coefficients: Floats, tests: Sequence[LiftTest] | None = None) -> Floats:
        """What each test would measure (sets, tests). Shapes and coefficients are as in a `Model`."""
        terms = self.lift_terms if tests is None else lift_terms(self.dataset, tests)
        count = len(self.dataset.lift_tests if tests is None else tests)
        lifts = np.zeros((len(shapes), count))
        for market, channel in np.argwhere(terms.bounds[..., 1] > terms.bounds[..., 0]):
            media = self.dataset.media[market, channel]
            unit = unit_lifts(
                self.kinds[channel], shapes[:, market, channel], media, terms, market, channel, count
            )
            lifts += coefficients[:, market, channel, None] * unit
        return lifts


def order_by_content(series: Floats) -> Ints:
    """An order for (columns, rows) that ignores names, listing order and units, so results do too."""
    values = np.nan_to_num(series)
    centre_of_mass = (
        values @ np.sqrt(np.arange(values.shape[1]) + 1.0) / np.maximum(np.abs(values).sum(axis=1), 1e-300)
    )
    return np.argsort(centre_of_mass.round(9), kind="stable")
