"""allocation.html: a plan beside today's, or several scenarios beside each other."""

import numpy as np
import pandas as pd

from mmm.formatting import amount, percent, ratio, span
from mmm.planning.allocation.allocating import Allocation
from mmm.planning.allocation.comparison import Comparison
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.allocation.verdict import headline_chance
from mmm.planning.display import chance, change, signed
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
from mmm.reporting.pages.about import about
from mmm.reporting.palette import BLUE, GREY, INK, ORANGE
from mmm.results.terms import Terms

CHANCES = (
    "The chance is that of meeting a target, of more profit at a margin, or else of beating today's mix."
)
_MOST_PANELS = 12
_BINDS = {"min": "at its min", "max": "at its max", "fixed": "fixed", "": ""}


def allocation_page(allocation: Allocation) -> Page:
    is_panel, findings = allocation.run.dataset.is_panel, allocation.findings
    return Page(
        "Where the budget should go",
        f"{goal_of(allocation.scenario)}, {_dates(allocation)}, {allocation.run.model.id} model",
        [
            *_answer(allocation),
            Section("The plan", _plan(allocation)),
            Section("Markets", _markets(allocation)) if is_panel else None,
            Section("What another budget would bring", [_frontier(allocation)], "Other budgets"),
            Section("The plan over time", [_over_time(allocation)], "Over time"),
            Section("Before you act", [Findings(findings)]) if findings else None,
        ],
        about(allocation.run, allocation.plan["date"], allocation.channels["planned_spend"]),
    )


def comparison_page(comparison: Comparison) -> Page:
    summary, allocations = comparison.summary, comparison.allocations
    plans = list(allocations.values())
    run, gains = plans[0].run, (summary["gain"], summary["gain_low"], summary["gain_high"])
    overview = [
        Column("Scenario", allocations),
        Column("Goal", [goal_of(plan.scenario) for plan in plans]),
        Column("Dates", map(_dates, plans)),
        Column("Today", summary["spend"], amount),
        Column("Plan", summary["planned_spend"], amount),
        Column("Gain", gains[0], signed, *gains[1:]),
        Column("Chance", [headline_chance(plan.scenario, plan.summary)[1] for plan in plans], chance),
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
            Table(overview, "Spend and gain", f"Small figures are 90% intervals. {CHANCES}"),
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


def goal_of(scenario: Scenario) -> str:
    goals = {
        "budget": "Most response for the budget",
        "target_roas": f"Most response at a ROAS of {ratio(scenario.target_roas or 0)}",
        "target_cpa": f"Most conversions at a CPA of {ratio(scenario.target_cpa or 0)}",
        "target_response": "Least spend for the target response",
        "margin": f"Most profit at a margin of {scenario.margin or 0:g}",
    }
    return goals[scenario.goal] + (
        f" in the worst {scenario.cautious:.0%} of cases" if scenario.cautious else ""
    )


def _dates(allocation: Allocation) -> str:
    return f"{allocation.summary.start} to {allocation.summary.end}"


def _answer(allocation: Allocation) -> list[Block]:
    summary, terms = allocation.summary, Terms.of(allocation.run.structure)
    gain = summary.profit_gain or summary.gain
    what, probability = headline_chance(allocation.scenario, summary)
    old, new = terms.shown(np.array([summary.roi, summary.planned_roi]))
    doubt = "" if np.isnan(gain.low) else f"90% interval: {span(signed(gain.low), signed(gain.high))}"
    figures = [
        KeyFigure("Budget", amount(summary.planned_spend), f"today: {amount(summary.spend)}"),
        KeyFigure(
            f"Change in {'profit' if summary.profit_gain else terms.target}", signed(gain.value), doubt
        ),
        KeyFigure(terms.measure, ratio(new), f"today: {ratio(old)}"),
    ]
    if not np.isnan(probability):
        figures.append(KeyFigure("Chance", chance(probability), what))
    return [Lead(allocation.verdict), KeyFigures(figures)]


def _plan(allocation: Allocation) -> list[Block]:
    table, limits, terms = allocation.channels, allocation.limits, Terms.of(allocation.run.structure)
    stated = [
        Column("Limit", limits["limit"]),
        *(Column(name.title(), limits[f"{name}_spend"], amount) for name in ("min", "planned", "max")),
        Column("Binds", limits["binds"].map(_BINDS)),
    ]
    note = (
        f"Response is the {terms.target} driven within the dates, by earlier spend too. The gain and the "
        f"{terms.measure} count only what the spend on these dates buys, within them and after. "
        "Small figures are 90% intervals. "
        f"Marginal {terms.measure} is that of the plan's last unit of spend."
    )
    return [
        _changes(table, table["channel"]),
        Table(_columns(table, terms), "Channels", note),
        Table(stated, "Your limits", "Loosening one that binds would raise the gain.")
        if len(limits)
        else None,
    ]


def _changes(table: pd.DataFrame, labels: "pd.Series[str] | pd.Index") -> Row:
    spend = [Series("Today", table["spend"], color=GREY), Series("Plan", table["planned_spend"], color=BLUE)]
    colors = [BLUE if gain >= 0 else ORANGE for gain in table["gain"]]
    gain = Series("", table["gain"], table.get("gain_low"), table.get("gain_high"), colors)
    return Row(
        [
            bars("Spend", labels, spend),
            intervals("Change in response", labels, [gain], format=signed, rule=Rule(0)),
        ]
    )


def _columns(table: pd.DataFrame, terms: Terms) -> list[Column]:
    return [
        Column("Channel", table["channel"]),
        Column("Today", table["spend"], amount),
        Column("Plan", table["planned_spend"], amount),
        Column("Change", table["spend_change"], change, shade=table["spend_change"]),
        Column("Share", table["planned_spend_share"], percent),
        Column("Response today", table["response"], amount),
        Column("Planned response", table["planned_response"], amount),
        Column("Gain", table["gain"], signed, table["gain_low"], table["gain_high"]),
        Column(terms.measure, terms.shown(table["planned_roi"]), ratio),
        Column(f"Marginal {terms.measure}", terms.shown(table["planned_marginal_roi"]), ratio),
        Column("Bound", table["binds"].map(_BINDS)),
    ]


def _markets(allocation: Allocation) -> list[Block]:
    by_market, terms = allocation.markets.groupby("market", sort=False), Terms.of(allocation.run.structure)
    totals = by_market[["spend", "planned_spend", "gain"]].sum()
    views = {str(market): [Table(_columns(table, terms), str(market))] for market, table in by_market}
    return [_changes(totals, totals.index), Details("Each market's channels", [Picker("Market", views)])]


def _frontier(allocation: Allocation) -> Chart:
    frontier, summary = allocation.frontier, allocation.summary
    planned = summary.response + summary.gain.value
    return lines(
        "The most response that each budget can bring",
        frontier["budget"],
        [
            Series(
                "Best plan", frontier["response"], frontier["response_low"], frontier["response_high"], BLUE
            ),
            Series("", [summary.response], color=INK, style="dots", x=[summary.spend], labels=["Today"]),
            Series(
                "", [planned], color=ORANGE, style="dots", x=[summary.planned_spend], labels=["This plan"]
            ),
        ],
        x_label="Total budget",
        note="Within the same limits, with its 90% interval. Where it flattens, more money adds little.",
        zero=False,
        height=300,
    )


def _over_time(allocation: Allocation) -> Chart:
    planned, today = (
        table.groupby("date").sum(numeric_only=True) for table in (allocation.plan, allocation.today)
    )
    names = allocation.channels.nlargest(_MOST_PANELS, "planned_spend").sort_index()["channel"]
    charts = [
        lines(
            name,
            planned.index,
            [Series("Today", today[name], color=GREY), Series("Plan", planned[name], color=BLUE)],
            height=150,
        )
        for name in names
    ]
    which = f"The {_MOST_PANELS} largest channels. " if len(names) < len(allocation.channels) else ""
    period = allocation.run.dataset.calendar.period_name
    return multiples(
        f"Spend in each {period}", charts, note=f"{which}The figures are in allocation_plan.csv."
    )
