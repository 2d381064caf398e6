"""The words and columns that tell a plan, wherever it is shown."""

import math
from collections.abc import Mapping, Sequence
from datetime import date

import pandas as pd

from mmm.dataset import Dataset
from mmm.formatting import amount, listed, ratio
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.allocation.tables import PlanSummary
from mmm.planning.display import chance, change, signed, with_range
from mmm.planning.today import known_rows
from mmm.results import Run
from mmm.results.brief import Column
from mmm.results.estimate import Estimate
from mmm.results.profit import Margin
from mmm.results.run_brief import trust_column
from mmm.results.terms import Terms

_BINDS = {"min": "at its min", "max": "at its max", "fixed": "fixed", "held": "held", "": ""}


def goal_of(scenario: Scenario) -> str:
    goals = {
        "budget": "Most response for the budget",
        "target_roas": f"Most response at a ROAS of {ratio(scenario.target_roas or 0)}",
        "target_cpa": f"Most conversions at a CPA of {ratio(scenario.target_cpa or 0)}",
        "target_response": "Least spend for the target response",
        "margin": f"Most profit at a margin of {scenario.margin or 0:g}",
    }
    manner = f" in the worst {scenario.cautious:.0%} of cases" if scenario.cautious else ""
    return goals[scenario.goal] + manner + ", taking the model at its word" * scenario.bold


def plan_columns(table: pd.DataFrame, terms: Terms, *, in_full: bool) -> list[Column]:
    """From rows like allocation.csv's."""
    gain, unit = Estimate.from_columns(table, "gain"), f" in {terms.target}" * terms.is_cost
    columns = [
        Column("Channel", table["channel"]),
        Column("Spend today", table["spend"], amount),
        Column("Planned spend", table["planned_spend"], amount),
        Column("Change", table["spend_change"], change, shade=table["spend_change"]),
        Column.of(f"Gain{unit}", gain, signed) if in_full else Column(f"Gain{unit}", gain.value, signed),
    ]
    if in_full:
        columns.append(Column("Of it, after the dates", table["gain_after"], signed))
    if "profit_gain" in table:
        columns.append(Column("Gain in profit", table["profit_gain"], signed))
    columns += [
        Column(terms.measure, terms.shown(table["planned_roi"]), ratio),
        Column(f"Marginal {terms.measure}", terms.shown(table["planned_marginal_roi"]), ratio),
    ]
    columns += [trust_column(table["trust"])] if table["trust"].count() else []
    return [*columns, binds_column(table["binds"])]


def binds_column(binds: "pd.Series[str]") -> Column:
    return Column("Limit", binds.map(_BINDS))


def scenario_columns(plans: Mapping[str, PlanSummary]) -> list[Column]:
    """Each chance stands beside the figure that it is about, and means the same in every row."""
    table = pd.DataFrame([summary.row() for summary in plans.values()])
    is_failed = table["trust"] == "failed"
    columns = [
        Column("Scenario", list(plans)),
        Column("Spend today", table["spend"], amount),
        Column("Planned spend", table["planned_spend"], amount),
    ]
    for heading, name, odds in (
        ("Gain", "gain", "probability_of_more_response"),
        ("Gain in profit", "profit_gain", "probability_of_more_profit"),
    ):
        if name in table:
            chances = table[odds].mask(is_failed | (table[name] == 0))
            columns.append(Column.of(heading, Estimate.from_columns(table, name), signed))
            columns.append(Column(f"Chance of a {heading.lower()}", chances, chance))
    if (on_target := table["probability_of_target"].mask(is_failed)).count():
        columns.append(Column("Chance of meeting its target", on_target, chance))
    return columns


def limits_note(scenario: Scenario, run: Run) -> str:
    least, most = scenario.bounds
    unless = " unless you limited it yourself" * bool(
        scenario.channels or scenario.markets or scenario.groups
    )
    where = " in each market" * run.dataset.is_panel
    note = f"Each channel stays between {least:g} and {most:g} times today's spend{where}{unless}."
    if scenario.bold or not run.consensus:
        return note
    return f"{note} Within that, money moves only as far as the evidence carries."


def timing_note(scenario: Scenario, dataset: Dataset, end: date, retimed: Sequence[str]) -> str:
    """Whose timing the plan follows."""
    last_known = dataset.calendar.dates[known_rows(dataset) - 1].item()
    usual = "the timing that it really had" if end <= last_known else "today's timing"
    if scenario.pattern == "even":
        note = "Each channel's budget is spread evenly over the dates."
    elif not isinstance(scenario.pattern, str):
        note = f"Each channel follows the timing in {scenario.pattern.name} or, if it isn't there, {usual}."
    elif retimed:
        others = f" The others follow {usual}." * (len(retimed) < len(dataset.paid))
        note = f"The timing of {listed(retimed, 12)} was chosen for the most response.{others}"
    elif scenario.pattern == "best":
        why = "would gain" if scenario.bold else "is likely enough to gain, on the evidence"
        note = f"Each channel follows {usual}, since no other {why}."
    else:
        note = f"Each channel follows {usual}, scaled to its new budget."
    return note + " Your floors, caps, flights and blackouts come first." * bool(
        scenario.timing or scenario.blackout
    )


def profit_note(run: Run, best: PlanSummary, is_at_limit: bool) -> str:
    """On the plan for the most profit at the config's margin, and whether the limits set its total."""
    margin = Margin.of(run.config)
    if best.profit_gain is None or run.trust.failed:
        return ""
    if best.keeps_budget:
        return f"At {margin}, the evidence supports no other total than today's {amount(best.spend)}."
    if best.planned_spend > best.spend and run.warnings:
        return (
            f"At {margin} the model would raise the budget, but the doubts about it are too grave for that."
        )
    probability = best.probability_of_more_profit
    odds = "" if math.isnan(probability) else f", with a chance of {chance(probability)} that it rises"
    total = f"the most profitable total within the limits is about {amount(best.planned_spend)}"
    if is_at_limit:
        way, end = ("more", "most") if best.planned_spend > best.spend else ("less", "least")
        total = f"spending {way} pays all the way to {amount(best.planned_spend)}"
        total += f", the {end} that the limits allow"
    return (
        f"At {margin}, {total}, against {amount(best.spend)} today. "
        f"It changes profit by {with_range(best.profit_gain)}{odds}."
    )
