"""A geo test's result, and its tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from mmm.dataset import Finding
from mmm.experiments.comparison.anchors import ANCHORS
from mmm.experiments.comparison.weights import METHODS
from mmm.experiments.read.findings import reading_findings
from mmm.experiments.read.measurement import Measurement, cpa_of
from mmm.experiments.read.verdict import reading_verdict
from mmm.formatting import amount, percent, ratio, span
from mmm.results.brief import Brief, Briefed, Column
from mmm.results.estimate import Estimate

_MARKET_SPREAD = 0.3  # the SD of the log of a channel's return between markets


@dataclass(frozen=True, eq=False, repr=False)
class Reading(Measurement, Briefed):
    """A measurement, with its verdict, findings and tables."""

    @property
    def verdict(self) -> str:
        return reading_verdict(self)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return (*reading_findings(self), *self.money.findings, *self.notes, *self.regions.findings)

    @cached_property
    def result(self) -> pd.DataFrame:
        """One row."""
        row: dict[str, Any] = self.interval.columns("effect") | {"standard_error": self.standard_error}
        row |= self.relative.columns("relative_effect") | {
            "p_value": 2 * NormalDist().cdf(-abs(self.effect) / self.standard_error),
            "outcome": self.outcome,
            "detectable_effect": self.detectable,
            "actual": self.counterfactual + self.effect,
            "counterfactual": self.counterfactual,
            "cooldown_effect": self.periods.loc[self.periods["phase"] == "cooldown", "gap"].sum(),
        }
        if (roi := self.roi) is not None:
            row |= {"spend": self.money.amount} | roi.columns("roi")
            if self.config.data.target_type == "conversions":
                row |= cpa_of(roi).columns("cpa")
        return pd.DataFrame([row])

    @cached_property
    def periods(self) -> pd.DataFrame:
        """The tested markets together, row by row."""
        rows, gaps, span = self.comparison.series.times, self.comparison.gaps, self.span
        actual = self.regions.sales[self.tested][:, rows].sum(axis=0)
        phase = np.searchsorted([span.changed.start, span.changed.stop], rows, "right")
        return pd.DataFrame(
            {
                "date": pd.to_datetime(self.regions.calendar.dates[rows]),
                "phase": np.array(["before", "test", "cooldown"])[phase],
                "actual": actual,
                "counterfactual": actual - gaps,
                "gap": gaps,
            }
        )

    @property
    def markets(self) -> pd.DataFrame:
        """Each market's group and, for a control, its weight in the counterfactual."""
        weights = np.full(len(self.tested), np.nan)
        weights[self.controls] = self.comparison.control_weights
        groups = self.regions.labels(self.tested, self.controls)
        return pd.DataFrame({"market": self.regions.markets, "group": groups, "weight": weights})

    @property
    def methods(self) -> pd.DataFrame:
        """What each method finds alone, and its weight in the blend."""
        comparison = self.comparison
        table = pd.MultiIndex.from_product([METHODS, ANCHORS], names=["method", "anchor"]).to_frame(
            index=False
        )
        effects = comparison.test.errors[..., 0] * comparison.usual
        return table.assign(effect=effects.ravel(), weight=comparison.blend.ravel())

    @property
    def placebos(self) -> pd.DataFrame:
        """The effects found where nothing was changed, rescaled to the tested markets' noise."""
        return pd.DataFrame({"effect": self.comparison.noise.placebos * self.comparison.usual})

    def lift_test(self, *, panel: bool = False) -> pd.DataFrame | None:
        """A row for `lift_tests`, of a national model or of a `panel` of these markets.

        None without `test.channel`, or if the change of spend is in doubt.
        """
        money, span = self.money, self.span
        if not self.config.test.channel or not money.change or self.defies_a_holdout:
            return None
        row: dict[str, Any] = {
            "channel": self.config.test.channel,
            "start": span.start,
            "end": span.end,
            "lift": self.lift.value,
            "standard_error": self.standard_error if panel else self._national_error,
            "cooldown": span.cooldown,
        }
        row |= {"spend": money.amount} if money.amount else {}
        row |= {"markets": "+".join(self.regions.names(self.tested))} if panel else {"share": money.share}
        return pd.DataFrame([row | {"added" if money.change > 0 else "withheld": abs(money.change)}])

    @property
    def _national_error(self) -> float:
        """A national model takes the tested markets' return for everyone's, and a few may be untypical."""
        shares = self.regions.shares(slice(self.span.measured.start))
        unlike = np.linalg.norm(shares * self.tested / shares[self.tested].sum() - shares)
        return float(np.hypot(self.standard_error, _MARKET_SPREAD * unlike * self.effect))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by its file's stem."""
        tables = {
            "test_result": self.result,
            "test_periods": self.periods,
            "test_markets": self.markets,
            "test_methods": self.methods,
            "test_placebos": self.placebos,
            "lift_test_national": self.lift_test(),
            "lift_test_panel": self.lift_test(panel=True),
        }
        return {name: table for name, table in tables.items() if table is not None}

    @property
    def measures(self) -> list[tuple[str, Estimate, Callable[[float], str]]]:
        """The headline figures, each with its label and format."""
        data, roi = self.config.data, self.roi
        measures: list[tuple[str, Estimate, Callable[[float], str]]] = [
            (f"Change in {data.target}", self.interval, amount),
            ("As a share", self.relative, percent),
        ]
        if roi is not None:
            measures.append(
                ("ROI", roi, ratio) if data.target_type == "revenue" else ("CPA", cpa_of(roi), ratio)
            )
        return measures

    @property
    def brief(self) -> Brief:
        measures = self.measures
        columns = [
            Column("Measure", [label for label, _, _ in measures]),
            Column("Estimate", [show(estimate.value) for _, estimate, show in measures]),
            Column("90% interval", [span(show(each.low), show(each.high)) for _, each, show in measures]),
        ]
        return Brief(self.verdict, columns, self.findings)
