"""Where the budget should go."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.config import load_settings
from mmm.config.schema import MARGIN_MEANT_AS_PERCENT
from mmm.dataset import Finding
from mmm.errors import InputError, MMMError, refuse
from mmm.formatting import ratio
from mmm.planning.allocation.allocator import solve
from mmm.planning.allocation.columns import goal_of, limits_note, plan_columns, profit_note, timing_note
from mmm.planning.allocation.discount import Discount
from mmm.planning.allocation.effects import Effects, shares_of
from mmm.planning.allocation.findings import allocation_findings, efficiency_findings
from mmm.planning.allocation.frontier import frontier_table
from mmm.planning.allocation.limits import Limits, build_limits
from mmm.planning.allocation.pacing import build_pacing
from mmm.planning.allocation.prices import build_prices, price_columns
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.allocation.tables import PlanSummary, cell_table, limit_table, summarise
from mmm.planning.allocation.timing import retimed_channels, solve_with_timing
from mmm.planning.allocation.verdict import verdict
from mmm.planning.dates import horizon, rows_for
from mmm.planning.estimates import model_findings
from mmm.planning.plan_file import read_pattern
from mmm.planning.schedule import Schedule, with_carryover
from mmm.results import Run, RunSource, load
from mmm.results.brief import Brief, Briefed
from mmm.results.efficiency import clear_changes
from mmm.results.profit import Margin
from mmm.results.terms import Terms
from mmm.transforms.modifiers.drift import DRIFT

PLAN_TABLE = "allocation_plan"


@dataclass(frozen=True, eq=False, repr=False)
class Allocation(Briefed):
    """A plan beside today's. Responses are paid media's contribution over the plan's dates."""

    run: Run
    scenario: Scenario
    summary: PlanSummary
    channels: pd.DataFrame
    """allocation.csv: each paid channel, over all markets."""
    markets: pd.DataFrame
    """Each market and paid channel."""
    plan: pd.DataFrame
    """Planned spend in each period, and any prices, as `forecast` reads it."""
    today: pd.DataFrame
    """Today's spend, likewise."""
    limits: pd.DataFrame
    """Each stated limit, and whether it binds."""
    findings: tuple[Finding, ...]
    verdict: str
    """The answer in a few sentences."""
    retimed: tuple[str, ...]
    """With `pattern: best`, the channels whose timing the plan changes."""
    _trace_frontier: Callable[[], pd.DataFrame]

    @property
    def rows(self) -> slice:
        """The plan's periods, in the data's calendar."""
        return horizon(self.run.structure).rows_between(self.summary.start, self.summary.end)

    @cached_property
    def frontier(self) -> pd.DataFrame:
        """The most response that each total budget can earn within the limits. It takes many more solves."""
        return self._trace_frontier()

    @cached_property
    def most_profitable(self) -> "Allocation | None":
        """With a `margin` in the config and a budget as the goal: the same plan with the total left free."""
        if self.run.config.margin and self.scenario.goal == "budget":
            with suppress(MMMError):
                return allocate(self.run, self.scenario, margin=self.run.config.margin, budget=None)
        return None

    @property
    def profit_note(self) -> str:
        if not (best := self.most_profitable):
            return ""
        summary = best.summary
        limit = best.channels["max_spend" if summary.planned_spend > summary.spend else "min_spend"].sum()
        return profit_note(self.run, summary, math.isclose(limit, summary.planned_spend, rel_tol=1e-4))

    @property
    def timing_note(self) -> str:
        return timing_note(self.scenario, self.run.dataset, self.summary.end, self.retimed)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that applies, by its file's stem."""
        best = self.most_profitable
        summary = self.summary.row() | (
            {"most_profitable_budget": best.summary.planned_spend} if best else {}
        )
        tables = {
            "allocation": self.channels,
            "allocation_summary": pd.DataFrame([summary]),
            PLAN_TABLE: self.plan,
            "allocation_frontier": self.frontier,
        }
        if self.run.dataset.is_panel:
            tables["allocation_markets"] = self.markets
        if len(self.limits):
            tables["allocation_limits"] = self.limits
        return tables

    @property
    def brief(self) -> Brief:
        summary, terms = self.summary, Terms.of(self.run.structure)
        old, new = terms.shown(np.array([summary.roi, summary.planned_roi]))
        binding = self.limits["limit"][self.limits["binds"] != ""].unique()
        notes = [
            f"{terms.measure} of the spend on these dates: {ratio(new)} (today: {ratio(old)})."
            + " Lower is better." * terms.is_cost,
            self.profit_note,
            limits_note(self.scenario, self.run),
            f"Limits that bind: {', '.join(binding)}." * bool(len(binding)),
            self.timing_note,
        ]
        dates = self.run.dataset.calendar.span_of(self.rows)
        title = f"{goal_of(self.scenario)}, {dates}: {self.run.model.id} model"
        columns = plan_columns(self.channels, terms, in_full=False)
        return Brief(self.verdict, columns, self.findings, title, list(filter(None, notes)))


def allocate(
    run: RunSource,
    scenario: Scenario | Mapping[str, Any] | None = None,
    *,
    model: str | None = None,
    **settings: Any,
) -> Allocation:
    """The best plan for a goal: by default, the most response for the window's own budget.

    It moves money only as far as the evidence carries, unless it is `bold`.

    Args:
        run: A run, or its folder.
        scenario: Settings kept together. Any given by keyword take precedence.
        model: `consensus`, `pareto` or a candidate's id. By default, the run's headline.
        settings: The fields of `Scenario`, such as `dates="next 13"`, `budget="+10%"`, `target_roas=2`,
            `channels={"tv": ["0.8x", "1.2x"], "radio": "locked"}`, `pattern="best"` or `bold=True`.
    """
    scenario = scenario_from(scenario, settings)
    run = load(run, model)
    refuse(_unsuitable(scenario, run))
    dataset = run.dataset
    rows = dataset.window if scenario.dates is None else rows_for(scenario.dates, run.structure)
    schedule = with_carryover(dataset, rows)
    limits = build_limits(scenario, dataset, schedule.spend[..., rows].sum(axis=2), schedule.present[:, rows])
    pacing = build_pacing(scenario, dataset, schedule, rows, limits)
    limits, margin = pacing.narrow(limits), Margin.of(run.config, scenario.margin)
    pattern, prices = (
        _pattern(scenario, run, schedule, rows, limits),
        build_prices(scenario, dataset, schedule, rows),
    )
    changed = clear_changes(run.efficiency_changes)
    models = run.model, run.interval_model
    if changed and scenario.dates is None:  # what a channel used to bring is no guide to a budget
        models = (run.model.at_latest(DRIFT),) * 2
    effects = Effects(*models, schedule, rows, pattern, pacing, prices)
    discount = Discount.build(run, effects)
    if scenario.pattern == "best":
        solution = solve_with_timing(scenario, discount, limits, pacing)
    else:
        solution = solve(scenario, discount, limits)
    planned = solution.effects.spread(solution.spend)
    if not pacing.allows(planned).all():
        raise MMMError("The allocator found no plan that keeps every rule on timing. Loosen one a little.")
    summary = summarise(scenario, run, solution, effects)
    channels, markets = cell_table(run, solution, limits, margin)
    retimed = retimed_channels(effects, solution) if scenario.pattern == "best" else ()
    findings = allocation_findings(scenario, solution, summary, channels)

    stated_prices = price_columns(prices, dataset)

    def by_period(spend: Floats) -> pd.DataFrame:
        columns = dict(zip(dataset.paid, spend.swapaxes(0, 1), strict=True))
        return schedule.table(dataset, rows, columns | stated_prices)

    return Allocation(
        run,
        scenario,
        summary,
        channels,
        markets,
        by_period(planned.reshape(schedule.spend[..., rows].shape)),
        by_period(schedule.spend[..., rows]),
        limit_table(limits, solution.spend),
        (*model_findings(run), *findings, *efficiency_findings(scenario, effects, changed)),
        verdict(scenario, run, solution, summary, retimed),
        retimed,
        partial(frontier_table, solution, limits, margin),
    )


def scenario_from(scenario: Scenario | Mapping[str, Any] | None, settings: Mapping[str, Any]) -> Scenario:
    if isinstance(scenario, Scenario):
        scenario = {name: getattr(scenario, name) for name in scenario.model_fields_set}
    if not isinstance(scenario, Mapping | None):
        raise InputError(
            f"A scenario is a dict or a Scenario, not a {type(scenario).__name__}. For a YAML file of "
            "scenarios, call mmm.compare; for a budget, write budget=..."
        )
    merged = {**(scenario or {}), **settings}
    # A further limit joins the scenario's own, rather than replacing them all.
    for name in ("channels", "markets", "groups", "timing", "prices"):
        own, further = (scenario or {}).get(name), settings.get(name)
        if isinstance(own, Mapping) and isinstance(further, Mapping):
            merged[name] = {**own, **further}
    return load_settings(merged, Scenario)


def _unsuitable(scenario: Scenario, run: Run) -> Iterator[str]:
    if scenario.cautious and run.consensus is None:
        yield "cautious: this run has no consensus to say what could go wrong. Run it with one."
    margin = scenario.margin or 0.0
    if margin >= MARGIN_MEANT_AS_PERCENT and run.config.data.target_type == "revenue":
        yield f"margin: {margin:g} would be {margin:.0%} of revenue. For {margin:g}%, write {margin / 100:g}."
    if isinstance(scenario.pattern, Path) and not scenario.pattern.exists():
        yield f'pattern: there is no file "{scenario.pattern}". Give today, even, best, or a file.'


def _pattern(scenario: Scenario, run: Run, schedule: Schedule, rows: slice, limits: Limits) -> Floats:
    """(cells, rows): how each cell's budget is spread. A cell with no pattern of its own spends evenly."""
    today = schedule.spend[..., rows]
    even = schedule.present[:, None, rows] * np.ones_like(today)
    if isinstance(scenario.pattern, Path):
        weights = read_pattern(scenario.pattern, run, schedule, rows)
    else:
        weights = even if scenario.pattern == "even" else today
    weights = np.where(limits.locked.reshape(len(today), -1, 1), today, weights)
    weights = np.where(weights.any(axis=2, keepdims=True), weights, even).reshape(len(limits.locked), -1)
    return shares_of(weights)
