"""A result in a few words, for the terminal, pages and notebooks alike."""

import math
from collections.abc import Iterable
from html import escape

import pandas as pd

from mmm.dataset import Finding
from mmm.formatting import MISSING, amount, percent
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.allocation.tables import Summary
from mmm.planning.estimates import Estimate


def verdict(scenario: Scenario, summary: Summary, target: str) -> str:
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


def headline_chance(scenario: Scenario, summary: Summary) -> tuple[str, float]:
    """The probability that matters for the goal. That more money earns more is no news."""
    if scenario.goal.startswith("target"):
        return "that it meets the target", summary.probability_of_target
    if scenario.margin or summary.keeps_budget:
        return "that it beats today's plan", summary.probability_of_gain
    return "that it beats today's mix at that budget", summary.probability_of_mix_gain


def with_range(estimate: Estimate) -> str:
    doubt = (
        "" if math.isnan(estimate.low) else f" (90% range: {signed(estimate.low)} to {signed(estimate.high)})"
    )
    return signed(estimate.value) + doubt


def signed(value: float) -> str:
    return f"+{amount(value)}" if value > 0 else amount(value)


def chance(probability: float) -> str:
    """No model is certain, whatever its draws say."""
    if math.isnan(probability):
        return MISSING
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def change(value: float) -> str:
    return "0%" if abs(value) < 5e-4 else percent(value, signed=True)


def brief_html(text: str, table: pd.DataFrame, findings: Iterable[Finding] = ()) -> str:
    notes = "".join(f"<li><b>{escape(each.topic)}:</b> {escape(each.message)}</li>" for each in findings)
    shown = table.to_html(index=False, max_rows=40, float_format=amount, na_rep=MISSING, border=0)
    return f"<p><b>{escape(text)}</b></p>{shown}<ul>{notes}</ul>"


def brief_text(text: str, table: pd.DataFrame) -> str:
    return f"{text}\n{table.to_string(index=False, max_rows=40, float_format=amount, na_rep=MISSING)}"
