"""A plan in a few sentences."""

import math
from collections.abc import Sequence
from itertools import compress

from mmm.formatting import amount, length, listed
from mmm.planning.allocation.allocator import Solution
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.allocation.tables import PlanSummary
from mmm.planning.display import chance, hedge, signed, with_range
from mmm.results import Run

_NOTABLE_CARRYOVER = 0.005  # of the gain


def verdict(
    scenario: Scenario, run: Run, solution: Solution, summary: PlanSummary, retimed: Sequence[str]
) -> str:
    """What a plan spends, what that brings and when, and how sure it is."""
    effects, dataset = solution.effects, run.dataset
    periods = length(effects.pattern.shape[1], dataset.calendar.period_name).removeprefix("1 ")
    period = f"the {periods} from {summary.start}"
    is_same = summary.keeps_budget and summary.gain.value == 0
    is_steady = solution.problem.discount is not None
    if run.trust.failed:
        what = "keeps today's mix" if summary.keeps_mix else "is only what that model would do"
        return f"{run.trust.verdict} The plan for {period} {what}, and promises no gain."
    held = []
    if solution.held is not None:
        held = list(compress(dataset.paid, solution.held.reshape(-1, len(dataset.paid)).sum(axis=0)))
    which = "every channel" if len(held) == len(dataset.paid) > 2 else listed(held)
    if is_same:
        keep = f"Keep today's plan for {period}"
        if run.config.margin and scenario.goal == "budget":  # the total is for `profit_note` to judge
            keep = f"If you spend the same {amount(summary.spend)} over {period}, keep today's mix"
        if solution.is_toss_up:
            return f"{keep}: no move is likely enough to gain."
        if held:
            return f"{keep}: the evidence on {which} is too weak for a move."
        return f"Today's plan for {period} is the best within these limits{', on the evidence' * is_steady}."
    is_past = effects.rows.stop <= dataset.window.stop
    if run.trust.shows_no_effect:
        return (
            f"The plan spends {amount(summary.planned_spend)} over {period}, against {amount(summary.spend)} "
            "today. It promises no gain: the data doesn't show that media has any effect."
        )
    sentences = [_gain(scenario, summary, period, run.config.data.target, is_past), _when(summary)]
    what, probability = headline_chance(scenario, summary)
    if not math.isnan(probability):
        sentences.append(f"The chance {what} is {chance(probability)}.")
    if scenario.bold and signed(summary.model_gain) != signed(summary.gain.value):
        sentences.append(f"If the model is right, the change is {signed(summary.model_gain)}.")
    if summary.keeps_mix and (held or solution.is_toss_up):
        sentences.append("It keeps today's mix, since the evidence supports no other.")
    elif held:
        what = (
            f"leaves the budget of {which} alone" if summary.keeps_budget else f"doesn't single out {which}"
        )
        sentences.append(f"It {what}, for want of evidence.")
    if held and scenario.margin and summary.planned_spend < summary.spend and not summary.keeps_budget:
        sentences.append(
            f"The cut doesn't rest on measuring {which}, but on how implausible a return that pays would be. "
            "Make it in steps, and watch sales."
        )
    if summary.timing_gain:
        sentences.append(
            f"New timing for {listed(retimed)} accounts for {signed(summary.timing_gain.value)}."
            if retimed
            else "It keeps today's timing, since no other is likely to gain."
        )
    return " ".join(filter(None, sentences))


def headline_chance(scenario: Scenario, summary: PlanSummary) -> tuple[str, float]:
    """The probability that matters for the goal. That more money earns more is no news."""
    if scenario.goal.startswith("target"):
        what, probability = "that it meets the target", summary.probability_of_target
    elif scenario.margin:
        what, probability = "that it earns more profit than today's plan", summary.probability_of_gain
    elif summary.keeps_budget:
        what, probability = "that it beats today's plan", summary.probability_of_gain
    else:
        what, probability = "that it beats today's mix at that budget", summary.probability_of_mix_gain
    is_moot = summary.keeps_mix and (scenario.goal == "budget" or (scenario.margin and summary.keeps_budget))
    return what, math.nan if is_moot or summary.trust == "failed" else probability


def _gain(scenario: Scenario, summary: PlanSummary, period: str, target: str, is_past: bool) -> str:
    extra = summary.planned_spend - summary.spend
    budget = f"For the same {amount(summary.spend)} over {period}"
    if not summary.keeps_budget:
        budget = f"For {amount(summary.planned_spend)} over {period}, which is {amount(abs(extra))} "
        budget += "more than today" if extra > 0 else "less than today"
    of_gain = summary.probability_of_gain
    # A plan that spends less is meant to lose response, and its chance of that is what counts.
    verb = hedge(of_gain if summary.gain.value > 0 or scenario.margin else 1 - of_gain)
    answer = f"{budget}, the plan {verb} {'have changed' if is_past else 'change'} {target} by "
    profit = f" and profit by {with_range(summary.profit_gain)}" if summary.profit_gain else ""
    return f"{answer}{with_range(summary.gain)}{profit}."


def _when(summary: PlanSummary) -> str:
    if abs(summary.gain_after) <= _NOTABLE_CARRYOVER * abs(summary.gain.value):
        return ""
    return (
        f"Of the {signed(summary.gain.value)}, {signed(summary.gain_within)} falls within those dates and "
        f"{signed(summary.gain_after)} after them."
    )
