"""What plans truly gain on simulated markets, beside what they state."""

from typing import Any

import numpy as np
import pandas as pd

import mmm
from mmm.arrays import Floats
from mmm.simulation import BUSINESS_KINDS, SimulatedMarket

PLANS: dict[str, dict[str, Any]] = {
    "default": {},
    "bold": {"bold": True},
    "cautious": {"cautious": True},
    "ridge": {"model": "pareto"},
}
NO_MEDIA = "no_media"
_BUDGET_STEPS = 1000
_MULTIPLIERS, _TODAY = np.linspace(0.5, 2, 31), 10
_PROBABILITY_BINS = [0, 0.5, 0.7, 0.8, 0.9 - 1e-9, 1]
_ROUNDING = 1e-9


def true_response(market: SimulatedMarket, multipliers: Any) -> Floats:
    """Each channel's true response over the history, at a multiple of its spend."""
    return sum(
        region.response(region.spend * multipliers)[: market.periods.history].sum(axis=0)
        for region in market.regions
    )


def best_gain(spend: Floats, responses: Floats) -> float:
    """On curves (multipliers, channels), by dynamic programming: it shares no code with the allocator."""
    unit = 0.5 * spend.sum() / _BUDGET_STEPS  # of what is left once every channel has its least
    best = np.zeros(_BUDGET_STEPS + 1)
    for today, curve in zip(spend, responses.T, strict=True):
        steps = np.arange(min(int(1.5 * today / unit), _BUDGET_STEPS) + 1)
        values = np.interp(0.5 * today + steps * unit, _MULTIPLIERS * today, curve)
        padded = np.r_[np.full(len(steps), -np.inf), best]
        best = np.max([padded[len(steps) - step :][: len(best)] + values[step] for step in steps], axis=0)
    return float(best[-1] - responses[_TODAY].sum())


def score_plans(market: SimulatedMarket, run: mmm.Run, plans: list[str]) -> list[dict[str, Any]]:
    """Over the history, as shares of media's true response or, where it has none, of sales."""
    truth = np.array([true_response(market, multiplier) for multiplier in _MULTIPLIERS])
    today, attainable = truth[_TODAY].sum(), best_gain(market.totals["spend"].to_numpy(), truth)
    unit = today or market.data[market.target].sum()
    group = NO_MEDIA if market.kind == NO_MEDIA else "business" if market.kind in BUSINESS_KINDS else "tidy"
    rows = []
    for name in plans:
        allocation = mmm.allocate(run, **PLANS[name])
        summary, change = allocation.summary, allocation.channels["spend_change"].fillna(0).to_numpy()
        gain = true_response(market, 1 + change).sum() - today
        rows.append(
            {
                "group": group,
                "plan": name,
                "moved": bool(change.any()),
                "true_gain": gain / unit,
                "attainable": attainable / unit,
                "stated_gain": summary.gain_within / unit,
                "probability": summary.probability_of_gain,
                "held": summary.gain.low - _ROUNDING * unit
                <= gain + summary.gain_after
                <= summary.gain.high + _ROUNDING * unit,
            }
        )
    return rows


def summarise_plans(plans: pd.DataFrame) -> dict[str, pd.DataFrame]:
    plans = plans.assign(
        gained=plans["true_gain"] > _ROUNDING,
        lost=plans["true_gain"] < -_ROUNDING,
        promised=plans["stated_gain"] > _ROUNDING,
    )
    by_plan = (
        plans[plans["group"] != NO_MEDIA]
        .groupby(["group", "plan"], sort=False)
        .agg(
            markets=("gained", "size"),
            true_gain=("true_gain", "mean"),
            stated_gain=("stated_gain", "mean"),
            attainable=("attainable", "mean"),
            truly_gained=("gained", "mean"),
            truly_lost=("lost", "mean"),
            interval_held=("held", "mean"),
        )
    )
    by_plan.insert(1, "share_of_attainable", by_plan["true_gain"] / by_plan["attainable"])
    by_plan.insert(2, "stated_over_true", by_plan["stated_gain"] / by_plan["true_gain"])
    default = plans[plans["plan"] == "default"]
    moved = default[default["moved"]].replace({"group": {NO_MEDIA: "business"}})
    bins = pd.cut(moved["probability"], _PROBABILITY_BINS, include_lowest=True, precision=2).astype(str)
    return {
        "plans": by_plan,
        "calibration": moved.groupby(["group", bins]).agg(
            plans=("gained", "size"), stated=("probability", "mean"), observed=("gained", "mean")
        ),
        NO_MEDIA: plans[plans["group"] == NO_MEDIA]
        .groupby("plan", sort=False)
        .agg(markets=("promised", "size"), promised_a_gain=("promised", "sum")),
    }
