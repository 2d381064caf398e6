"""Where the budget should go."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.config import load_settings
from mmm.dataset import Finding
from mmm.errors import InputError, refuse
from mmm.planning.allocation.allocator import solve
from mmm.planning.allocation.effects import Effects
from mmm.planning.allocation.findings import allocation_findings
from mmm.planning.allocation.limits import Limits, build_limits
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.allocation.tables import PlanSummary, cell_table, frontier_table, limit_table, summarise
from mmm.planning.allocation.verdict import verdict
from mmm.planning.dates import rows_for
from mmm.planning.estimates import model_findings
from mmm.planning.plan_file import read_pattern
from mmm.planning.schedule import Schedule, with_carryover
from mmm.results import Run, RunSource, load
from mmm.results.brief import Brief, Briefed

PLAN_TABLE = "allocation_plan"
_MEANT_AS_PERCENT = 5.0  # a margin a little above 1 may be a lifetime value
_SHOWN = ["channel", "spend", "planned_spend", "response", "planned_response", "gain", "binds"]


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
    """Planned spend in each period, as `forecast` reads it."""
    today: pd.DataFrame
    """Today's spend, likewise."""
    limits: pd.DataFrame
    """Each stated limit, and whether it binds."""
    findings: tuple[Finding, ...]
    _trace_frontier: Callable[[], pd.DataFrame]

    @cached_property
    def frontier(self) -> pd.DataFrame:
        """The most response that each total budget can earn within the limits. It takes many more solves."""
        return self._trace_frontier()

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that applies, by its file's stem."""
        tables = {
            "allocation": self.channels,
            "allocation_summary": pd.DataFrame([self.summary.row()]),
            PLAN_TABLE: self.plan,
            "allocation_frontier": self.frontier,
        }
        if self.run.dataset.is_panel:
            tables["allocation_markets"] = self.markets
        if len(self.limits):
            tables["allocation_limits"] = self.limits
        return tables

    @property
    def verdict(self) -> str:
        """The answer in a sentence or two."""
        return verdict(self.scenario, self.summary, self.run.config.data.target)

    @property
    def brief(self) -> Brief:
        return Brief.of_table(self.verdict, self.channels[_SHOWN], self.findings)


def allocate(
    run: RunSource,
    scenario: Scenario | Mapping[str, Any] | None = None,
    *,
    model: str | None = None,
    **settings: Any,
) -> Allocation:
    """The best plan for a goal: by default, the most response for the window's own budget.

    Args:
        run: A run, or its folder.
        scenario: Settings kept together. Any given by keyword take precedence.
        model: `consensus`, `pareto` or a candidate's id. By default, the run's headline.
        settings: The fields of `Scenario`, such as `dates="next 13"`, `budget="+10%"`, `target_roas=2`,
            `channels={"tv": ["0.8x", "1.2x"], "radio": "locked"}` or `cautious=True`.
    """
    scenario = scenario_from(scenario, settings)
    run = load(run, model)
    refuse(_unsuitable(scenario, run))
    dataset = run.dataset
    rows = dataset.window if scenario.dates is None else rows_for(scenario.dates, run.structure)
    schedule = with_carryover(dataset, rows)
    limits = build_limits(scenario, dataset, schedule.spend[..., rows].sum(axis=2), schedule.present[:, rows])
    effects = Effects(
        run.model, run.interval_model, schedule, rows, _pattern(scenario, run, schedule, rows, limits)
    )
    solution = solve(scenario, effects, limits)
    planned = effects.spread(solution.spend).reshape(schedule.spend[..., rows].shape)
    summary = summarise(scenario, effects, solution)
    channels, markets = cell_table(effects, solution, planned)
    findings = allocation_findings(scenario, effects, solution, summary, channels)

    def by_period(spend: Floats) -> pd.DataFrame:
        return schedule.table(dataset, rows, dict(zip(dataset.paid, spend.swapaxes(0, 1), strict=True)))

    return Allocation(
        run,
        scenario,
        summary,
        channels,
        markets,
        by_period(planned),
        by_period(schedule.spend[..., rows]),
        limit_table(limits, solution.spend),
        (*run.warnings, *findings, *model_findings(run)),
        partial(frontier_table, effects, solution, limits),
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
    for name in ("channels", "markets", "groups"):
        own, further = (scenario or {}).get(name), settings.get(name)
        if isinstance(own, Mapping) and isinstance(further, Mapping):
            merged[name] = {**own, **further}
    return load_settings(merged, Scenario)


def _unsuitable(scenario: Scenario, run: Run) -> Iterator[str]:
    if scenario.cautious and run.consensus is None:
        yield "cautious: this run has no consensus to say what could go wrong. Run it with one."
    margin = scenario.margin or 0.0
    if margin >= _MEANT_AS_PERCENT and run.config.data.target_type == "revenue":
        yield f"margin: {margin:g} would be {margin:.0%} of revenue. For {margin:g}%, write {margin / 100:g}."
    if isinstance(scenario.pattern, Path) and not scenario.pattern.exists():
        yield f'pattern: there is no file "{scenario.pattern}". Give today, even, or the path of a table.'


def _pattern(scenario: Scenario, run: Run, schedule: Schedule, rows: slice, limits: Limits) -> Floats:
    """(cells, rows): how each cell's budget is spread. A cell with no pattern of its own spends evenly."""
    today = schedule.spend[..., rows]
    even = schedule.present[:, None, rows] * np.ones_like(today)
    if isinstance(scenario.pattern, Path):
        weights = read_pattern(scenario.pattern, run, schedule, rows)
    else:
        weights = today if scenario.pattern == "today" else even
    weights = np.where(limits.locked.reshape(len(today), -1, 1), today, weights)
    weights = np.where(weights.any(axis=2, keepdims=True), weights, even).reshape(len(limits.locked), -1)
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
