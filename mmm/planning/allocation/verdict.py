"""A plan in a sentence or two."""

import math

from mmm.formatting import amount
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.allocation.tables import PlanSummary
from mmm.planning.display import chance, with_range


def verdict(scenario: Scenario, summary: PlanSummary, target: str) -> str:
    """What a plan spends, what that brings, and how sure it is."""
    gain, extra = summary.gain, summary.planned_spend - summary.spend
    if summary.keeps_budget and gain.value == 0:
        return "Today's plan is the best within these limits."
    budget = f"For the same {amount(summary.spend)}"
    if not summary.keeps_budget:
        budget = f"For {amount(summary.planned_spend)}, which is {amount(abs(extra))} "
        budget += "more than today" if extra > 0 else "less than today"
    answer = f"{budget}, the plan should change {target} by {with_range(gain)}"
    if summary.profit_gain:
        answer += f" and profit by {with_range(summary.profit_gain)}"
    what, probability = headline_chance(scenario, summary)
    return f"{answer}." + ("" if math.isnan(probability) else f" The chance {what} is {chance(probability)}.")


def headline_chance(scenario: Scenario, summary: PlanSummary) -> tuple[str, float]:
    """The probability that matters for the goal. That more money earns more is no news."""
    if scenario.goal.startswith("target"):
        return "that it meets the target", summary.probability_of_target
    if scenario.margin or summary.keeps_budget:
        return "that it beats today's plan", summary.probability_of_gain
    return "that it beats today's mix at that budget", summary.probability_of_mix_gain
