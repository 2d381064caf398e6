"""allocation.html: a plan beside today's, or several scenarios beside each other."""

import numpy as np
import pandas as pd

from mmm.formatting import amount, ratio
from mmm.planning.allocation.allocating import Allocation
from mmm.planning.allocation.columns import (
    binds_column,
    goal_of,
    limits_note,
    plan_columns,
)
from mmm.planning.allocation.comparison import Comparison
from mmm.planning.allocation.verdict import headline_chance
from mmm.planning.display import chance, signed
from mmm.reporting.pages import (
    Block,
    Chart,
    Column,
    Details,
    Findings,
    KeyFigure,
    KeyFigures,
    Lead,
    Page,
    Picker,
    Row,
    Rule,
    Section,
    Series,
    Table,
    bars,
    intervals,
    lines,
    multiples,
)
from mmm.reporting.pages.about import about, days_text
from mmm.reporting.palette import BLUE, GREY, INK, ORANGE
from mmm.results.estimate import Estimate, per
from mmm.results.terms import Terms
from mmm.results.trust import LEVEL_NAMES

_MOST_PANELS, _MOST_FIGURES = 12, 5
_MOST_DAYS_LISTED, _MOST_ROWS_UNFOLDED = 35, 53


def allocation_page(allocation: Allocation) -> Page:
    is_panel, findings = allocation.run.dataset.is_panel, allocation.findings
    return Page(
        "Where the budget should go",
        f"{goal_of(allocation.scenario)}, {_dates(allocation)}, {allocation.run.model.id} model",
        [
            *_answer(allocation),
            Section("The plan", _plan(allocation)),
            Section("Markets", _markets(allocation)) if is_panel else None,
            Section(
                "What another budget would bring",
                [allocation.profit_note, _frontier(allocation)],
                "Other budgets",
            ),
            Section("The plan over time", [_over_time(allocation), _by_period(allocation)], "Over time"),
            Section("Before you act", [Findings(findings)]) if findings else None,
        ],
        about(allocation.run, allocation.plan["date"], allocation.channels["planned_spend"]),
    )


def comparison_page(comparison: Comparison) -> Page:
    summary, allocations = comparison.summary, comparison.allocations
    plans = list(allocations.values())
    run, gains = plans[0].run, (summary["gain"], summary["gain_low"], summary["gain_high"])
    first, *figures = comparison.brief.columns
    overview = [
        first,
        Column("Goal", [goal_of(plan.scenario) for plan in plans]),
        Column("Dates", [_dates(plan) for plan in plans]),
        *figures,
    ]
    spends = [
        Column(name, plan.channels["planned_spend"], amount, shade=plan.channels["spend_change"])
        for name, plan in allocations.items()
    ]
    views = {
        name: [*_answer(plan), *_plan(plan), _frontier(plan), Findings(plan.findings)]
        for name, plan in allocations.items()
    }
    return Page(
        "Scenarios for the budget",
        f"{run.config.data.target}, {run.model.id} model",
        [
            Lead(comparison.verdict),
            Findings(run.trust.findings()),
            Table(
                overview,
                "Spend and gain",
                f"The gain is in {run.config.data.target}, within the dates and after. "
                "Small figures are 90% intervals.",
            ),
            intervals(
                "Gain over today's plan", allocations, [Series("", *gains)], format=signed, rule=Rule(0)
            ),
            Table(
                [Column("Channel", run.dataset.paid), *spends],
                "Planned spend",
                "Blue is above today's; orange, below.",
            ),
            Section("Each scenario", [Picker("Scenario", views)]),
        ],
        about(run),
    )


def _dates(allocation: Allocation) -> str:
    return days_text(allocation.run, allocation.rows)


def _answer(allocation: Allocation) -> list[Block]:
    summary, terms, trust = allocation.summary, Terms.of(allocation.run.structure), allocation.run.trust
    what, probability = headline_chance(allocation.scenario, summary)
    old, new = terms.shown(np.array([summary.roi, summary.planned_roi]))
    figures = [KeyFigure("Budget", amount(summary.planned_spend), f"today: {amount(summary.spend)}")]
    if summary.gain.value and not trust.failed and not trust.shows_no_effect:
        figures.append(KeyFigure.of(f"Change in {terms.target}", summary.gain, signed))
        figures += (
            [KeyFigure.of("Change in profit", summary.profit_gain, signed)] if summary.profit_gain else []
        )
        figures += [] if np.isnan(probability) else [KeyFigure("Chance", chance(probability), what)]
    if len(figures) < _MOST_FIGURES - 1:
        before = f"today: {ratio(old)}" + "; lower is better" * terms.is_cost
        figures.append(KeyFigure(terms.measure, ratio(new), before))
    figures.append(KeyFigure("Trust in the model", LEVEL_NAMES[trust.level]))
    warnings = allocation.run.warnings
    return [Lead(allocation.verdict), Findings(warnings) if warnings else None, KeyFigures(figures)]


def _plan(allocation: Allocation) -> list[Block]:
    table, limits, terms = allocation.channels, allocation.limits, Terms.of(allocation.run.structure)
    stated = [
        Column("On", limits["limit"]),
        *(Column(name.title(), limits[f"{name}_spend"], amount) for name in ("min", "planned", "max")),
        binds_column(limits["binds"]),
    ]
    note = (
        f"The gain is the change in {terms.target}, within the dates and after them, allowing that the model "
        f"may be wrong. Small figures are 90% intervals. {terms.measure}: {terms.meaning} Marginal "
        f"{terms.measure} is that of the plan's last unit of spend. Both are the model's own figures. "
        f"{terms.break_even_note}"
    )
    held = " A channel that is “held” keeps today's share, since its figures can't be trusted."
    return [
        limits_note(allocation.scenario, allocation.run) + held * ("held" in set(table["binds"])),
        _changes(table, table["channel"], terms),
        Table(plan_columns(table, terms, in_full=True), "Channels", note.strip()),
        Table(stated, "Your limits", "Loosening one that binds would raise the gain.")
        if len(limits)
        else None,
    ]


def _changes(table: pd.DataFrame, labels: "pd.Series[str] | pd.Index", terms: Terms) -> Row:
    spend = [Series("Today", table["spend"], color=GREY), Series("Plan", table["planned_spend"], color=BLUE)]
    colors = [BLUE if gain >= 0 else ORANGE for gain in table["gain"]]
    gain = Series("", table["gain"], table.get("gain_low"), table.get("gain_high"), colors)
    change = intervals(f"Change in {terms.target}", labels, [gain], format=signed, rule=Rule(0))
    return Row([bars("Spend", labels, spend), change if table["gain"].any() else None])


def _markets(allocation: Allocation) -> list[Block]:
    by_market, terms = allocation.markets.groupby("market", sort=False), Terms.of(allocation.run.structure)
    totals = by_market[["spend", "planned_spend", "gain"]].sum()
    views = {
        str(market): [Table(plan_columns(table, terms, in_full=True), str(market))]
        for market, table in by_market
    }
    return [
        _changes(totals, totals.index, terms),
        Details("Each market's channels", [Picker("Market", views)]),
    ]


def _frontier(allocation: Allocation) -> Row:
    summary, target = allocation.summary, allocation.run.config.data.target

    def chart(name: str, what: str, planned: Estimate, reading: str) -> Chart:
        return lines(
            f"Change in {what} at each budget",
            allocation.frontier["budget"],
            [
                Series("Best plan", *Estimate.from_columns(allocation.frontier, name), BLUE),
                Series("", [0.0], color=INK, style="dots", x=[summary.spend], labels=["Today"]),
                Series(
                    "",
                    [planned.value],
                    color=ORANGE,
                    style="dots",
                    x=[summary.planned_spend],
                    labels=["This plan"],
                ),
            ],
            x_label="Total budget",
            note=f"Against today's plan, within the dates and after, with its 90% interval. {reading}",
            zero=False,
            height=300,
        )

    profit = summary.profit_gain and chart(
        "profit_gain", "profit", summary.profit_gain, "Its peak is the best budget."
    )
    return Row([chart("gain", target, summary.gain, "Where it flattens, more money adds little."), profit])


def _by_date(allocation: Allocation) -> list[pd.DataFrame]:
    """The plan's spend and today's, over all markets."""
    paid = list(allocation.run.dataset.paid)
    return [table.groupby("date")[paid].sum() for table in (allocation.plan, allocation.today)]


def _over_time(allocation: Allocation) -> Chart:
    planned, today = _by_date(allocation)
    running = allocation.channels[allocation.channels[["spend", "planned_spend"]].any(axis=1)]
    names = running.nlargest(_MOST_PANELS, "planned_spend").sort_index()["channel"]
    charts = [
        lines(
            name,
            planned.index,
            [Series("Today", today[name], color=GREY), Series("Plan", planned[name], color=BLUE)],
            height=150,
        )
        for name in names
    ]
    which = f"The {_MOST_PANELS} largest channels. " if len(names) < len(running) else ""
    period = allocation.run.dataset.calendar.period_name
    return multiples(f"Spend in each {period}", charts, note=f"{which}{allocation.timing_note}")


def _by_period(allocation: Allocation) -> Block:
    """Over all markets. Many days are summed by the week."""
    planned, today = _by_date(allocation)
    period = allocation.run.dataset.calendar.period_name
    if period == "day" and len(planned) > _MOST_DAYS_LISTED:
        weeks = planned.index[np.arange(len(planned)) // 7 * 7]
        planned, today, period = planned.groupby(weeks).sum(), today.groupby(weeks).sum(), "week"

    def column(heading: str, new: "pd.Series[float]", old: "pd.Series[float]") -> Column:
        ours, theirs = np.r_[new, new.sum()], np.r_[old, old.sum()]
        return Column(heading, ours, amount, shade=per(ours - theirs, np.maximum(ours, theirs)))

    columns = [
        Column(period.title(), [*(f"{day:%Y-%m-%d}" for day in planned.index), "Total"]),
        *(column(name, planned[name], today[name]) for name in planned.columns),
        column("All channels", planned.sum(axis=1), today.sum(axis=1)),
    ]
    note = "Blue is above today's plan; orange, below. allocation_plan.csv has every digit"
    note += ", for each market." if allocation.run.dataset.is_panel else "."
    table = Table(columns, f"Planned spend by {period}", note, total=True)
    return (
        table
        if len(planned) <= _MOST_ROWS_UNFOLDED
        else Details(f"The plan by {period}, as a table", [table])
    )
