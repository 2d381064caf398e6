"""A plan, in the terminal."""

import numpy as np

from mmm.dataset import Finding
from mmm.formatting import amount, listed, ratio, span
from mmm.planning.allocation.allocating import Allocation
from mmm.planning.allocation.comparison import Comparison
from mmm.planning.allocation.verdict import headline_chance
from mmm.planning.display import chance, change, signed
from mmm.reporting.pages.allocation import CHANCES, goal_of
from mmm.reporting.terminal import print_findings, print_table, say
from mmm.results.terms import Terms


def print_allocation(allocation: Allocation) -> None:
    table, summary, terms = allocation.channels, allocation.summary, Terms.of(allocation.run.structure)
    columns = {
        "Channel": list(table["channel"]),
        "Today": [amount(value) for value in table["spend"]],
        "Plan": [amount(value) for value in table["planned_spend"]],
        "Change": [change(value) for value in table["spend_change"]],
        "Gain": [signed(value) for value in table["gain"]],
        terms.measure: [ratio(value) for value in terms.shown(table["planned_roi"])],
        f"Marginal\n{terms.measure}": [ratio(value) for value in terms.shown(table["planned_marginal_roi"])],
        "Bound": list(table["binds"]),
    }
    say()
    say(
        f"{goal_of(allocation.scenario)}, {summary.start} to {summary.end}: {allocation.run.model.id} model",
        "bold",
    )
    print_table(columns)
    say(allocation.verdict)
    old, new = terms.shown(np.array([summary.roi, summary.planned_roi]))
    say(f"{terms.measure} of the spend on these dates: {ratio(new)} (today: {ratio(old)}).")
    limits = allocation.limits
    if len(binding := limits["limit"][limits["binds"] != ""]):
        say(f"Limits that bind: {', '.join(binding.unique())}.")
    say()
    print_findings(allocation.findings)


def print_comparison(comparison: Comparison) -> None:
    summaries = [plan.summary for plan in comparison.allocations.values()]
    columns = {
        "Scenario": list(comparison.allocations),
        "Today": [amount(each.spend) for each in summaries],
        "Plan": [amount(each.planned_spend) for each in summaries],
        "Gain": [signed(each.gain.value) for each in summaries],
        "90% interval": [span(signed(each.gain.low), signed(each.gain.high)) for each in summaries],
        "Chance": [
            chance(headline_chance(plan.scenario, plan.summary)[1])
            for plan in comparison.allocations.values()
        ],
    }
    say()
    print_table(columns, comparison.verdict)
    say(CHANCES)
    doubtful: dict[str, dict[str, None]] = {}
    for name, plan in comparison.allocations.items():
        for finding in (each for each in plan.findings if each.status != "note"):
            doubtful.setdefault(finding.topic, {})[name] = None
    say()
    print_findings(
        Finding("review", topic, f"In {listed(names)}. The page has the details.")
        for topic, names in doubtful.items()
    )
