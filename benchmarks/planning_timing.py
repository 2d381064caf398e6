"""`pattern: best` on true curves, against brute force, and against the clock."""

import time
from dataclasses import replace
from itertools import groupby, product
from typing import Any

import numpy as np
import pandas as pd

import mmm
from mmm.arrays import Floats
from mmm.simulation import SimulatedMarket

_WEEKS, _STEPS, _YEAR = 4, 8, 52


def score_timing(market: SimulatedMarket, run: mmm.Run) -> list[dict[str, Any]]:
    """The next half year's plan, against the same totals with today's timing."""
    periods, names = len(market.future) // 2, list(market.channels)
    plan = mmm.allocate(run, dates=f"next {periods}", pattern="best")
    today = plan.today.copy()
    today[names] *= (plan.plan[names].sum() / today[names].sum()).fillna(0)
    # After the plan, spend is as a year before, as the plan takes it to be.
    after = market.future[periods:].assign(
        **{name: market.data[name].to_numpy()[-periods:] for name in names}
    )
    timed, usual, nothing = (
        market.response(pd.concat([each, after]))[names].to_numpy().sum()
        for each in (plan.plan, today, today.assign(**dict.fromkeys(names, 0.0)))
    )
    unit, stated = (usual - nothing) or np.nan, plan.summary.timing_gain.value
    return [
        {"advised": bool(plan.retimed), "true_gain": (timed - usual) / unit, "stated_gain": stated / unit}
    ]


def summarise_timing(rows: pd.DataFrame) -> dict[str, float]:
    advised = rows[rows["advised"]]
    return {
        "markets": len(rows),
        "advised_a_change": len(advised),
        "truly_gained": round((advised["true_gain"] > 0).mean(), 3),
        "mean_true_gain": round(advised["true_gain"].mean(), 4),
        "mean_stated_gain": round(advised["stated_gain"].mean(), 4),
    }


def against_brute_force(run: mmm.Run, draw: int) -> float:
    """What the plan's money buys over the most that any on a lattice does, for two channels and four weeks.

    One draw stands for a certain model. Odd ones get a cap and flights, and even ones a blackout.
    """
    certain = replace(run, consensus=replace(run.consensus, model=run.model.take([draw])))
    usual = mmm.allocate(certain, dates=f"next {_WEEKS}", bold=True)
    first, second, *others = usual.channels.sort_values("spend", ascending=False)["channel"]
    budget = usual.today[[first, second]].to_numpy().sum()
    step, free = budget / _STEPS, {"min": 0, "max": budget}
    rules = (
        {"floor": step, "cap": 3 * step, "min_flight": 2} if draw % 2 else {"blackout": usual.plan["date"][1]}
    )
    plan = mmm.allocate(
        certain,
        dates=f"next {_WEEKS}",
        pattern="best",
        bold=True,
        channels={first: free, second: free} | dict.fromkeys(others, "locked"),
        timing={first: rules},
    ).plan

    def bought(name: str, spend: Floats) -> float:
        channel = run.dataset.paid.index(name)
        past = run.dataset.media[0, channel]
        onward = np.r_[past[-_YEAR + _WEEKS :], past[-_YEAR:][:_WEEKS]]
        series = (np.r_[past, each, onward] for each in (spend, np.zeros(_WEEKS)))
        with_it, without = (
            certain.model.response(0, channel, each, slice(len(past), None)) for each in series
        )
        return float((with_it - without).sum())

    def keeps_rules(steps: tuple[int, ...]) -> bool:
        flights = [len(list(run)) for is_on, run in groupby(steps, bool) if is_on]
        return max(steps) <= 3 and min(flights, default=2) >= 2 if draw % 2 else steps[1] == 0

    best = np.full((2, _STEPS + 1), -np.inf)
    for steps in product(range(_STEPS + 1), repeat=_WEEKS):
        for index, name in enumerate([first, second] if sum(steps) <= _STEPS else ()):
            if index or keeps_rules(steps):
                best[index, sum(steps)] = max(best[index, sum(steps)], bought(name, step * np.array(steps)))
    return (
        sum(bought(name, plan[name].to_numpy()) for name in (first, second)) / (best[0] + best[1, ::-1]).max()
    )


def seconds_for_a_year(run: mmm.Run) -> float:
    started = time.process_time()
    mmm.allocate(run, dates=f"next {_YEAR}", pattern="best")
    return round(time.process_time() - started, 2)
