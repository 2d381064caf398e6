"""Score plans, forecasts and refreshes against simulated markets' truth, and plans against Robyn's."""

import argparse
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mmm
from benchmarks.planning_robyn import REFERENCE, against_robyn
from benchmarks.planning_times import command_times
from benchmarks.seed_sets import report_markets, tuning_markets
from mmm.planning.allocation.allocating import Allocation
from mmm.simulation import SimulatedMarket, simulate

RESULTS = Path(__file__).parent / "results" / "planning.json"
# The search only gives the consensus its starting points, so a small one leaves these figures as they are.
QUICK_SEARCH = {"iterations": 200, "trials": 1, "polish": False}
_QUARTER = {"daily": 91, "weekly": 13, "monthly": 3}
_FOUR_WEEKS = {"daily": 28, "weekly": 4, "monthly": 1}
_BUDGET_STEPS = 2000
_MULTIPLIERS, _TODAY = np.linspace(0.5, 2, 61), 20
_DRAWS_AS_TRUTH = 10
_PROBABILITY_BINS = [0, 0.5, 0.7, 0.8, 0.9, 0.97, 1]


def market_of(kind: str, seed: int) -> SimulatedMarket:
    return simulate(kind, seed, future_periods=_QUARTER["daily"])


def fit(market: SimulatedMarket) -> mmm.Run:
    return mmm.run(market.config | {"search": QUICK_SEARCH}, market.data)


def true_response(market: SimulatedMarket, multipliers: Any) -> np.ndarray:
    """Each channel's true response over the history, at a multiple of its spend."""
    names = list(market.channels)
    spend = market.data[["date"]].join(market.data[names] * multipliers)
    return market.response(spend)[names].to_numpy()[: len(market.data)].sum(axis=0)


def best_gain(spend: np.ndarray, responses: np.ndarray) -> float:
    """On curves (multipliers, channels), by dynamic programming: it shares no code with the allocator."""
    unit = 0.5 * spend.sum() / _BUDGET_STEPS  # of what is left once every channel has its least
    best = np.zeros(_BUDGET_STEPS + 1)
    for today, curve in zip(spend, responses.T, strict=True):
        steps = np.arange(min(int(1.5 * today / unit), _BUDGET_STEPS) + 1)
        values = np.interp(0.5 * today + steps * unit, _MULTIPLIERS * today, curve)
        padded = np.r_[np.full(len(steps), -np.inf), best]
        best = np.max([padded[len(steps) - step :][: len(best)] + values[step] for step in steps], axis=0)
    return float(best[-1] - responses[_TODAY].sum())


def expected_gains(run: mmm.Run, allocation: Allocation) -> tuple[float, float]:
    """Taking each of some draws for the truth: the plan's mean gain, and the mean attainable one.

    Their ratio is the share that a plan can expect when the model is right about its own doubt.
    """
    model, table = run.model.take(slice(_DRAWS_AS_TRUTH)), allocation.channels
    curves = np.stack([model.totals(None, multiplier)[:, 0] for multiplier in _MULTIPLIERS], axis=1)
    planned = 1 + table["spend_change"].fillna(0)
    gains = [
        sum(
            np.interp(at, _MULTIPLIERS, curve) - curve[_TODAY]
            for at, curve in zip(planned, draw.T, strict=True)
        )
        for draw in curves
    ]
    return float(np.mean(gains)), float(
        np.mean([best_gain(table["spend"].to_numpy(), draw) for draw in curves])
    )


def score_plans(market: SimulatedMarket, run: mmm.Run) -> list[dict[str, Any]]:
    truth = np.array([true_response(market, multiplier) for multiplier in _MULTIPLIERS])
    today, attainable = truth[_TODAY].sum(), best_gain(market.totals["spend"].to_numpy(), truth)

    def scored(name: str, allocation: Allocation) -> dict[str, Any]:
        table, summary = allocation.channels, allocation.summary
        gain = (
            true_response(market, (table["planned_spend"] / table["spend"]).fillna(1).to_numpy()).sum()
            - today
        )
        later = table["later_gain"].sum()  # the truth is measured over the history alone
        return {
            "plan": name,
            "moved": bool((table["planned_spend"] != table["spend"]).any()),
            "true_gain": gain / today,
            "attainable": attainable / today,
            "stated_gain": (summary.gain.value - later) / today,
            "probability": summary.probability_of_gain,
            "held": summary.gain.low <= gain + later <= summary.gain.high,
        }

    default = mmm.allocate(run)
    expected, possible = expected_gains(run, default)
    return [
        scored("default", default) | {"expected": expected / today, "expected_attainable": possible / today},
        scored("cautious", mmm.allocate(run, cautious=True)),
        scored("ridge", mmm.allocate(run, model="pareto")),
    ]


def score_forecasts(market: SimulatedMarket, run: mmm.Run) -> list[dict[str, Any]]:
    future = market.future.head(_QUARTER[market.traits.frequency])
    actual, rows = future["revenue"].to_numpy(), []
    for name, plan in (("controls given", future), ("controls assumed", future[["date", *market.channels]])):
        found = mmm.forecast(run, plan)
        periods = found.periods
        rows.append(
            {
                "plan": name,
                "periods_held": np.mean(
                    (periods["predicted_low"] <= actual) & (actual <= periods["predicted_high"])
                ),
                "total_held": found.total.low <= actual.sum() <= found.total.high,
                "error": np.abs(periods["predicted"] - actual).sum() / actual.sum(),
            }
        )
    return rows


def score_refresh(market: SimulatedMarket, run: mmm.Run) -> list[dict[str, Any]]:
    found = mmm.refresh(run, market.future.head(_FOUR_WEEKS[market.traits.frequency]))
    old, new = (found.restated[f"{age}_contribution"].sum() for age in ("old", "new"))
    return [{"restatement": found.restatement, "total_change": abs(new / old - 1)}]


def summarise(plans: pd.DataFrame, forecasts: pd.DataFrame, refreshes: pd.DataFrame) -> dict[str, Any]:
    plans = plans.assign(gained=plans["true_gain"] > 0, share=plans["true_gain"] / plans["attainable"])
    by_plan = plans.groupby("plan", sort=False).agg(
        true_gain=("true_gain", "mean"),
        stated_gain=("stated_gain", "mean"),
        attainable=("attainable", "mean"),
        median_share_of_attainable=("share", "median"),
        truly_gained=("gained", "mean"),
        truly_lost=("true_gain", lambda gains: (gains < -1e-9).mean()),
        tenth_percentile_gain=("true_gain", lambda gains: gains.quantile(0.1)),
        stated_probability=("probability", "mean"),
        interval_held=("held", "mean"),
    )
    by_plan.insert(0, "share_of_attainable", by_plan["true_gain"] / by_plan["attainable"])
    moved = plans[plans["moved"]]
    bins = pd.cut(moved["probability"], _PROBABILITY_BINS, include_lowest=True)
    calibration = moved.groupby(bins, observed=True).agg(
        plans=("gained", "size"), stated=("probability", "mean"), observed=("gained", "mean")
    )
    moves = refreshes["restatement"]
    return {
        "plans": _records(by_plan),
        "share_that_the_model_expects": round(
            plans["expected"].sum() / plans["expected_attainable"].sum(), 3
        ),
        "calibration": _records(calibration.rename(index=str)),
        "forecasts": _records(
            forecasts.groupby("plan", sort=False)[["periods_held", "total_held", "error"]].mean()
        ),
        "refresh": {
            "median_restatement": round(moves.median(), 3),
            "mean_restatement": round(moves.mean(), 3),
            "share_under_5_percent": round((moves < 0.05).mean(), 3),
            "largest_restatement": round(moves.max(), 3),
            "median_change_in_total": round(refreshes["total_change"].median(), 3),
        },
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--markets", choices=["report", "tuning"], default="report")
    parser.add_argument("--per-kind", type=int, help="markets of each kind; with it, nothing is stored")
    parser.add_argument("--out", type=Path, help="write every market's scores to CSV files in this folder")
    options = parser.parse_args(arguments)
    chosen = report_markets if options.markets == "report" else tuning_markets
    markets = chosen(options.per_kind) if options.per_kind else chosen()
    scorers = {"plans": score_plans, "forecasts": score_forecasts, "refreshes": score_refresh}
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in scorers}
    started = time.process_time()
    with mmm.compute(workers=1):
        for kind, seed in markets:
            market = market_of(kind, seed)
            run = fit(market)
            for name, scorer in scorers.items():
                rows[name] += [{"kind": kind, "seed": seed, **row} for row in scorer(market, run)]
    tables = {name: pd.DataFrame(found) for name, found in rows.items()}
    results = {"markets": len(markets), **summarise(**tables)}
    if REFERENCE.is_dir():
        results["robyn"] = _records(against_robyn().set_index("case"))
    is_published = options.markets == "report" and not options.per_kind
    if is_published:
        results["times"] = command_times()
    text = json.dumps(results, indent=1) + "\n"
    print(text, f"{time.process_time() - started:.0f} CPU seconds")
    if options.out:
        for name, table in tables.items():
            table.to_csv(options.out / f"{name}.csv", index=False)
    if is_published:
        RESULTS.write_text(text)


def _records(table: pd.DataFrame) -> dict[str, Any]:
    return table.round(4).to_dict("index")


if __name__ == "__main__":
    main()
