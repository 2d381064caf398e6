"""Checks for the ways in which a model that fits well can still credit media with demand."""

import numpy as np
import pandas as pd

from mmm.dataset import Finding
from mmm.formatting import counted, listed, percent
from mmm.model import Model
from mmm.model.baseline.demand import DEMAND
from mmm.model.baseline.following import FOLLOWED, followed_name
from mmm.results.events import FOUND_KINDS
from mmm.results.tables import marginal_totals

# Of the prediction's SD. Chance alone often lets in a smaller term.
_LEAST_HIDDEN_DEMAND = 0.04
_LIKELY_TO_FOLLOW = 0.5
_MOST_SPEND_RISING = 0.5
_CLEARLY_RISING = 1.15  # a curve that is fitted to a straight line bends either way by less
_FEW_DAYS, _MOST_EVIDENCE_IN_FEW, _LEAST_EFFECT_SHARE = 21, 0.6, 0.15


def suspicions(model: Model, contributions: pd.DataFrame, events: pd.DataFrame) -> list[Finding | None]:
    return [
        _events(model, events),
        _hidden_demand(model, contributions),
        _following(model),
        _rising_returns(model),
        _few_periods(model, contributions),
    ]


def _events(model: Model, events: pd.DataFrame) -> Finding | None:
    found = events[events["event"].isin(FOUND_KINDS)]
    if found.empty:
        return None
    kinds = listed(counted(count, str(kind)) for kind, count in found["event"].value_counts().items())
    largest = found.loc[found["effect"].abs().nlargest(3).index].sort_values("start")
    return Finding(
        "note",
        "Events",
        f"The model set apart {kinds}, which it credits to no channel. The largest began on "
        f"{listed(dict.fromkeys(f'{day:%Y-%m-%d}' for day in largest['start']))}. "
        "baseline_events.csv lists them all.",
    )


def _hidden_demand(model: Model, contributions: pd.DataFrame) -> Finding | None:
    own = np.array([term.block == DEMAND.name for term in model.structure.baseline.terms])
    markets = range(len(model.dataset.markets)) if own.any() else ()
    demand = sum(
        model.headline_baseline[each, own] @ model.structure.inputs(each).columns[own] for each in markets
    )
    if not np.std(demand) > _LEAST_HIDDEN_DEMAND * contributions["predicted"].std():
        return None
    return Finding(
        "note",
        "Demand",
        "Budgets follow the season here, so they probably follow other swings in demand too. The model sets "
        "part of spend's apparent effect aside for that, as `hidden_demand`. A control that measures demand, "
        "or a lift test, would do it better.",
    )


def following_demand(model: Model) -> list[str]:
    """The channels whose spend probably follows demand."""
    dataset, terms = model.dataset, model.structure.baseline.terms
    places = {term.name: place for place, term in enumerate(terms) if term.block == FOLLOWED.name}
    return [
        name
        for name, spend in zip(dataset.paid, dataset.window_spend.T, strict=True)
        if (place := places.get(followed_name(name)))
        and (model.baseline_coefficients[:, :, place] > 0).mean(axis=0) @ spend
        > _LIKELY_TO_FOLLOW * spend.sum()
    ]


def _following(model: Model) -> Finding | None:
    if not (suspects := following_demand(model)):
        return None
    return Finding(
        "review",
        "Spend follows demand",
        f"The target moves with {listed(suspects)} more than a plausible return explains, so that spend "
        "probably follows demand. Sales data can't settle this, and the interval allows for both. Run a lift "
        "test before you move budget there.",
    )


def _rising_returns(model: Model) -> Finding | None:
    dataset, paid = model.dataset, len(model.dataset.paid)
    marginal, average = (
        model.headline(each)[:, :paid] for each in (marginal_totals(model), model.window_totals)
    )
    rising = dataset.window_spend * (marginal > _CLEARLY_RISING * average)
    if not (share := rising.sum() / dataset.window_spend.sum()) > _MOST_SPEND_RISING:
        return None
    names = listed(name for name, spend in zip(dataset.paid, rising.sum(axis=0), strict=True) if spend)
    return Finding(
        "review",
        "Rising returns",
        f"On {percent(share)} of spend ({names}) more money would return more than the average so far. That "
        "is rare, and usually means that budgets rose for peaks which the model lacks. Name those in "
        "`events`, and don't raise budgets on these curves.",
        undermines_headline=True,
    )


def _few_periods(model: Model, contributions: pd.DataFrame) -> Finding | None:
    """A channel's figure is learned from its swings, and from each in proportion to its square."""
    calendar, effects = model.dataset.calendar, contributions[list(model.dataset.paid)]
    few = calendar.periods_in(_FEW_DAYS)
    swings = (effects - effects.median()) ** 2
    resting = {
        name: contributions["date"].iloc[int(swings[name].argmax())]
        for name in model.dataset.paid
        if effects[name].sum() > _LEAST_EFFECT_SHARE * effects.sum(axis=None)
        and swings[name].nlargest(few).sum() > _MOST_EVIDENCE_IN_FEW * swings[name].sum()
        and not any(name in test.channels for test in model.dataset.lift_tests)
    }
    if not resting or len(effects) < 12 * few:
        return None
    places = listed(f"{name} (around {day:%Y-%m-%d})" for name, day in resting.items())
    return Finding(
        "review",
        "Few periods",
        f"Most of the evidence on {places} comes from {counted(few, calendar.period_name)}. If anything else "
        "happened then, name it in `events`.",
    )
