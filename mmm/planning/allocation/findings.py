"""What the reader of a plan should know before acting on it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.dataset import Dataset, Finding
from mmm.formatting import amount, counted, listed, percent, ratio
from mmm.model import interval
from mmm.planning.allocation.allocator import Solution
from mmm.planning.allocation.effects import Effects, shares_of
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.allocation.tables import PlanSummary
from mmm.planning.dates import PERIODS_A_YEAR
from mmm.planning.display import signed
from mmm.planning.today import exceptions_note, known_rows, stopped

_DOUBTFUL = 0.8
_NOTABLE_GAP = 1e-3  # of the plan's response
_NOTABLE_SHARE_OF_PERIODS = 0.25
_NOTABLE_SHIFT = 0.2  # of the budget
_NOTABLE_DISCOUNT = 0.05  # of the gain


def allocation_findings(
    scenario: Scenario, solution: Solution, summary: PlanSummary, channels: pd.DataFrame
) -> Iterator[Finding]:
    effects = solution.effects
    dataset = effects.model.dataset
    yield from _risk(scenario, solution, summary)
    yield from _loss(scenario, solution)
    yield from _low_trust(scenario, channels)
    yield from _unseen_spend(effects, channels)
    yield from _discount(summary)
    yield from _today(scenario, effects)
    if scenario.prices:
        message = f"Both this plan and today's pay the prices that you gave for {listed(scenario.prices)}."
        yield Finding("note", "Prices", message)
    ran = dataset.window_spend.sum(axis=0) > 0
    is_idle = (channels["spend"] == 0) & (channels["max_spend"] == 0) & ran & ~stopped(dataset)
    if idle := [name for name in channels["channel"][is_idle] if name not in scenario.channels]:
        message = (
            f"Today's plan has no spend on {listed(idle)}, so neither has this one. To allow some, "
            "give a max."
        )
        yield Finding("note", "No spend", message)
    if unknown := list(channels["channel"][~ran]):
        message = (
            f"{listed(unknown)} never ran in the model's window: its effect is unknown, "
            "and its spend is kept."
        )
        yield Finding("note", "Never ran", message)
    worth = solution.problem.objective.within or 1.0
    if solution.gap > _NOTABLE_GAP * worth * (summary.planned_response or 1.0) and not scenario.cautious:
        message = (
            f"The search stopped before it ruled out a plan that is better by up to {amount(solution.gap)}."
        )
        yield Finding("note", "Optimum", message)


def _today(scenario: Scenario, effects: Effects) -> Iterator[Finding]:
    dataset, calendar, rows = effects.model.dataset, effects.schedule.calendar, effects.rows
    if rows.stop > (known := known_rows(dataset)):
        assumed = calendar.span_of(slice(max(known, rows.start), rows.stop))
        message = f"For {assumed} it is taken to be the same as a year before.{exceptions_note(dataset)}"
        yield Finding("note", "Today's plan", message)
        if change := changed_mix(dataset, rows, effects.today):
            remedy = "If that change is meant to last, give the channel a min and a max."
            yield Finding("review", "Changed mix", f"{change} {remedy}")
    elif scenario.dates is None:
        year = PERIODS_A_YEAR[calendar.frequency]
        message = f'This looks back at what was spent. To plan the coming year, give the dates "next {year}".'
        yield Finding("note", "Past dates", message)


def changed_mix(dataset: Dataset, rows: slice, spend: Floats) -> str:
    """Keeping a year-old mix is a large move for a business that has since changed it.

    `spend` is today's on `rows`, by cell or by channel.
    """
    known, year = known_rows(dataset), PERIODS_A_YEAR[dataset.calendar.frequency]
    if known < year + year // 4 or rows.stop <= known:
        return ""
    latest, before = (
        shares_of(dataset.spend[..., end - year // 4 : end].sum(axis=(0, 2))[None])[0]
        for end in (known, known - year)
    )
    today = shares_of(spend.reshape(-1, len(dataset.paid)).sum(axis=0)[None])[0]
    # A gap that was there a year ago too is the season's.
    gaps = np.minimum(np.abs(latest - today), np.abs(latest - before))
    if latest.any() and before.any() and today.any() and gaps[channel := int(gaps.argmax())] > _NOTABLE_SHIFT:
        return (
            f"Today's plan, from a year before, gives {dataset.paid[channel]} {percent(today[channel])} of "
            f"the budget, but it had {percent(latest[channel])} in the latest quarter."
        )
    return ""


def _loss(scenario: Scenario, solution: Solution) -> Iterator[Finding]:
    """Without a margin nothing else says that a budget is too large."""
    model = solution.effects.interval_model
    config, dataset = model.structure.config, model.dataset
    has_margin = config.margin or scenario.margin
    if has_margin or config.data.target_type != "revenue" or dataset.is_net.any():
        return
    effects = model.window_totals[..., : len(dataset.paid)].sum(axis=(1, 2))
    if (high := interval(effects)[1] / dataset.window_spend.sum()) < 1:
        message = (
            f"Paid media's ROI is very probably under {ratio(high)}, so it loses money at any margin, as far "
            "as this target shows. Give a `margin` to plan the total as well as the split."
        )
        yield Finding("review", "Loss", message)


def _low_trust(scenario: Scenario, channels: pd.DataFrame) -> Iterator[Finding]:
    low = channels[(channels["trust"] == "low") & (channels["min_spend"] < channels["max_spend"])]
    if len(moved := low["channel"][low["binds"] != "held"]):
        why = "The bold plan is free to move" if scenario.bold else "To keep to the limits, the plan may move"
        yield Finding("review", "Low trust", f"{why} {listed(moved)}, which the evidence can't support.")


def efficiency_findings(scenario: Scenario, effects: Effects, changed: list[str]) -> Iterator[Finding]:
    """`changed` are the channels whose efficiency clearly did."""
    if not changed:
        return
    fact = f"The efficiency of {listed(changed)} has changed."
    if scenario.dates is None:
        message = "This plan and today's are both valued at the latest level, not at what the spend brought."
        yield Finding("note", "Efficiency", f"{fact} {message}")
    elif effects.rows.start < effects.model.dataset.window.stop:
        message = "Past dates are valued as they were, so don't set a budget by this plan: use coming dates."
        yield Finding("review", "Efficiency", f"{fact} {message}")


def _risk(scenario: Scenario, solution: Solution, summary: PlanSummary) -> Iterator[Finding]:
    effects = solution.effects
    is_same = np.array_equal(effects.spread(solution.spend), effects.today_by_period)
    if is_same:
        safely = " safely" if scenario.cautious else "" if scenario.bold else ", on the evidence,"
        which = "for this budget and " * (scenario.goal == "budget")
        bolder = " The bold plan shows what the model alone would do." * (
            solution.problem.discount is not None
        )
        yield Finding(
            "note", "No change", f"No plan {which}within the limits{safely} improves on today's.{bolder}"
        )
    elif scenario.goal == "budget" and not summary.keeps_mix and summary.probability_of_mix_gain < _DOUBTFUL:
        remedy = "Narrow the bounds" if scenario.cautious else "Ask for the cautious plan"
        yield Finding(
            "review",
            "Risk",
            f"There is a {percent(1 - summary.probability_of_mix_gain)} chance that today's mix does better "
            "with "
            f"the same money. {remedy}, or first test the channels that move most.",
        )
    if summary.probability_of_target < _DOUBTFUL:
        yield Finding(
            "note",
            "Target",
            f"The plan meets it on the central estimate. The chance that it truly does is "
            f"{percent(summary.probability_of_target)}: for more safety, set a stricter target.",
        )


def _discount(summary: PlanSummary) -> Iterator[Finding]:
    if abs(summary.model_gain - summary.gain.value) > _NOTABLE_DISCOUNT * abs(summary.model_gain):
        yield Finding(
            "note",
            "Model risk",
            f"If the model is right, the change is {signed(summary.model_gain)} with later carryover, and "
            f"{signed(summary.planned_response - summary.response)} in a forecast of these dates. The stated "
            f"{signed(summary.gain.value)} allows that it may be wrong.",
        )


def _unseen_spend(effects: Effects, channels: pd.DataFrame) -> Iterator[Finding]:
    periods, unit = effects.schedule.present[:, effects.rows].sum(), effects.schedule.calendar.period_name
    unit = f"market-{unit}" if effects.model.dataset.is_panel else unit
    for side, word in (("above", "more"), ("below", "less")):
        counts = channels.set_index("channel")[f"periods_{side}_seen"].sort_values(
            ascending=False, kind="stable"
        )
        if counts.any():
            named = listed(f"{name} ({counted(count, unit)})" for name, count in counts[counts > 0].items())
            yield Finding(
                "review" if counts.max() > _NOTABLE_SHARE_OF_PERIODS * periods else "note",
                "Untried spend",
                f"The plan spends {word} than the model has ever seen on {named}. There the response is "
                "extrapolated, so move in steps.",
            )
