"""A geo test's result, and its tables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
import pandas as pd

from mmm.arrays import Mask
from mmm.config.geo_test import GeoTestConfig
from mmm.dataset import Finding
from mmm.experiments.comparison import GeoComparison
from mmm.experiments.comparison.anchors import ANCHORS
from mmm.experiments.comparison.comparison import DETECTABLE, USUAL_EFFECT
from mmm.experiments.comparison.placebos import REACH
from mmm.experiments.comparison.weights import METHODS
from mmm.experiments.read.money import Money
from mmm.experiments.regions import Regions
from mmm.experiments.span import Span
from mmm.experiments.wording import change_in_words, markets_in_words
from mmm.formatting import amount, counted, listed, percent, ratio, span
from mmm.results.brief import Brief, Briefed, Column
from mmm.results.estimate import Estimate

Outcome = Literal["effect", "no effect", "too noisy"]

_FEW_CONTROLS = 8
_WILD = 1.6
_FAR, _VERY_FAR = 3, 5  # SDs
_IMPLAUSIBLE = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Reading(Briefed):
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
            "standard_error": self.standard_error,
            "cooldown": span.cooldown,
        }
        row |= {"spend": money.amount} if money.amount else {}
        row |= {"markets": "+".join(self.regions.names(self.tested))} if panel else {"share": money.share}
        return pd.DataFrame([row | {"added" if money.change > 0 else "withheld": abs(money.change)}])

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by its file's stem."""
        tables = {
            "test_result": self.result,
            "test_periods": self.periods,
            "test_markets": self.markets,
            "test_methods": self.methods,
            "test_placebos": pd.DataFrame({"effect": self.comparison.noise.placebos * self.comparison.usual}),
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


def reading_verdict(reading: Reading) -> str:
    target, (effect, low, high) = reading.config.data.target, reading.interval
    where = markets_in_words(reading.regions.names(reading.tested))
    found = f"{amount(effect)}, with a 90% interval of {span(amount(low), amount(high))}"
    if reading.outcome == "too noisy":
        least = f"{amount(reading.detectable)} ({percent(reading.as_share(reading.detectable))})"
        return (
            f"This test couldn't have seen {_what_matters(reading)}. It was likely to show only a change of "
            f"{least} or more in the {target} of {where}. It found {found}."
        )
    if reading.outcome == "no effect":
        return (
            f"The test found no effect, and rules out {_what_matters(reading)}. The change in the "
            f"{target} of {where} was {found}.{_returns(reading)}"
        )
    money = reading.money
    cause = (
        "The test"
        if money.is_assumed or not money.change
        else change_in_words(money.change, reading.config.test.channel)
    )
    near, far = sorted(np.abs([low, high]))
    return (
        f"{cause[0].upper()}{cause[1:]} {'raised' if effect > 0 else 'lowered'} {target} in {where} by "
        f"{amount(abs(effect))}, or {percent(abs(reading.relative.value))} (90% interval: "
        f"{span(amount(near), amount(far))}).{_returns(reading)}"
    )


def reading_findings(reading: Reading) -> Iterator[Finding]:
    for check in (_precision, _past, _run_up, _placebos, _odd_controls, _direction, _dates, _calibration):
        yield from check(reading)


def cpa_of(roi: Estimate) -> Estimate:
    """No limit, rather than a negative cost, where the spend may have brought nothing."""
    return roi.map(lambda figure: max(figure, 0.0)).as_cost()


def _what_matters(reading: Reading) -> str:
    if reading.is_judged_on_payback:
        return "an effect that just repays the spend"
    return f"an effect of {percent(reading.as_share(reading.matters))}"


def _returns(reading: Reading) -> str:
    if (roi := reading.roi) is None or not reading.money.amount:
        return ""
    money = f"the {amount(reading.money.amount)} {'added' if (reading.money.change or 0) > 0 else 'withheld'}"
    if reading.config.data.target_type == "revenue":
        return f" On {money}, that is an ROI of {ratio(roi.value)} ({span(ratio(roi.low), ratio(roi.high))})."
    if roi.high <= 0:
        return ""
    cpa, least, most = cpa_of(roi)
    if roi.low <= 0:
        return f" On {money}, that is a CPA of at least {ratio(least)}."
    return f" On {money}, that is a CPA of {ratio(cpa)} ({span(ratio(least), ratio(most))})."


def _precision(reading: Reading) -> Iterator[Finding]:
    if reading.outcome == "too noisy":
        message = (
            "The interval holds both no effect and one that matters, so this is no evidence against the "
            "channel. `mmm design-test` finds a test that can tell them apart."
        )
        yield Finding("review", "Precision", message)
    if (count := int(reading.controls.sum())) < _FEW_CONTROLS:
        message = f"With only {counted(count, 'control')} there are few placebos, so the interval is rough."
        yield Finding("review", "Controls", message)


def _past(reading: Reading) -> Iterator[Finding]:
    comparison, period = reading.comparison, reading.regions.calendar.period_name
    if comparison.series.past < 2 * comparison.length:
        message = (
            f"There are {counted(comparison.series.past, period)} before the test, for {comparison.length} "
            "measured. That is too few to rehearse it in full: add earlier rows."
        )
        yield Finding("review", "Short past", message)


def _run_up(reading: Reading) -> Iterator[Finding]:
    comparison = reading.comparison
    gap = comparison.run_up
    if abs(comparison.run_up_score) > _FAR:
        message = (
            f"Just before the test, its markets were already {percent(gap, signed=True)} off their forecast. "
            "Check the start date, and look for something else that happened there."
        )
        yield Finding("review", "Before the test", message)
    else:
        message = f"In a rehearsal just before the test, the forecast missed by {percent(abs(gap))}."
        yield Finding("pass", "Before the test", message)


def _placebos(reading: Reading) -> Iterator[Finding]:
    if (change := reading.comparison.noise.change) > _WILD:
        message = (
            f"The controls strayed {change:.1f} times as far during the test as before it, and the interval "
            "is wider for that. Leave out any market in which something else happened."
        )
        yield Finding("review", "Placebos", message)


def _odd_controls(reading: Reading) -> Iterator[Finding]:
    comparison = reading.comparison
    scores = comparison.control_scores
    odd = np.abs(scores) > _VERY_FAR * max(1.0, 1.5 * float(np.median(np.abs(scores))))
    if odd.any():
        names = np.array(reading.regions.names(reading.controls))[odd]
        message = (
            f"{listed(names)} moved far more than usual during the test. If spend changed there too, or "
            "something else happened, name it in test.markets or test.leave_out."
        )
        yield Finding("review", "Controls", message)


def _direction(reading: Reading) -> Iterator[Finding]:
    money = reading.money
    if money.change and not money.is_assumed and reading.lift.high < 0:
        message = (
            "The target moved against the spend. Channels seldom do harm: check the markets, the dates, and "
            "whether the money went into another channel there."
        )
        yield Finding("review", "Direction", message)
    if abs(reading.relative.value) > _IMPLAUSIBLE and reading.outcome == "effect":
        message = (
            "Few channels move a target by half. Check the tested markets' rows for a fault in the data."
        )
        yield Finding("review", "Size", message)


def _dates(reading: Reading) -> Iterator[Finding]:
    test, days, period = reading.config.test, reading.span, reading.regions.calendar.period_name
    if (test.start, test.end) != (days.start, days.end):
        message = f"Both dates label rows, so they are taken as whole {period}s: {days.start} to {days.end}."
        yield Finding("note", "Dates", message)
    if days.cooldown != test.cooldown:
        message = f"The last {period} counts whole, so the cooldown is {counted(days.cooldown, 'day')}."
        yield Finding("note", "Dates", message)


def _calibration(reading: Reading) -> Iterator[Finding]:
    if not reading.config.test.channel:
        yield Finding("note", "Lift test", "Name test.channel to get a row for a model's lift_tests.")
    elif reading.defies_a_holdout:
        message = (
            "The target rose, and nothing says how spend changed. For a row for lift_tests, give test.added "
            "or test.withheld, or the channel's spend column."
        )
        yield Finding("review", "Lift test", message)
    elif reading.money.is_assumed:
        message = (
            "Nothing says how spend changed, so the row for lift_tests takes the channel to have been "
            "switched off. If not, give test.withheld or test.added."
        )
        yield Finding("review", "Lift test", message)
