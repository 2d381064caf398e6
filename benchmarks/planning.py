"""Score plans, timing, forecasts and refreshes against simulated markets' truth, and plans against Robyn's.

With --quick: only default plans and timing, on fewer markets and with a token search, and nothing is stored.
"""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mmm
from benchmarks.planning_gains import NO_MEDIA, PLANS, score_plans, summarise_plans
from benchmarks.planning_robyn import REFERENCE, against_robyn
from benchmarks.planning_times import command_times
from benchmarks.planning_timing import against_brute_force, score_timing, seconds_for_a_year, summarise_timing
from benchmarks.seed_sets import FIRST_REPORT_SEED
from mmm.planning.dates import PERIODS_A_YEAR
from mmm.simulation import BUSINESS_KINDS, TIDY_KINDS, SimulatedMarket, simulate

RESULTS = Path(__file__).parent / "results" / "planning.json"
# The consensus doesn't depend on the search, so a small one changes only the plans on a ridge model.
QUICK_SEARCH = {"iterations": 200, "trials": 1, "polish": False}
_TOKEN_SEARCH = QUICK_SEARCH | {"iterations": 30}
_QUARTER = {"daily": 91, "weekly": 13, "monthly": 3}
_FOUR_WEEKS = {"daily": 28, "weekly": 4, "monthly": 1}
_SEEDS, _QUICK_BUSINESS_SEEDS, _QUICK_TIDY_SEEDS, _NO_MEDIA_SEEDS = 5, 4, 2, 10
_BRUTE_FORCE_CASES = 8
_FIRST_SEED = FIRST_REPORT_SEED + 100  # the first eight were looked at when credence was chosen


def market_of(kind: str, seed: int, **options: Any) -> SimulatedMarket:
    """With a year of future."""
    frequency = simulate(kind, seed, **options).traits.frequency
    return simulate(kind, seed, future_periods=PERIODS_A_YEAR[frequency], **options)


def fit(market: SimulatedMarket, *, quick: bool = False) -> mmm.Run:
    return mmm.run(market.config | {"search": _TOKEN_SEARCH if quick else QUICK_SEARCH}, market.data)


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


def summarise_later(forecasts: pd.DataFrame, refreshes: pd.DataFrame) -> dict[str, Any]:
    moves = refreshes["restatement"]
    return {
        "forecasts": forecasts.groupby("plan", sort=False)[["periods_held", "total_held", "error"]].mean(),
        "refresh": {
            "median_restatement": round(moves.median(), 3),
            "mean_restatement": round(moves.mean(), 3),
            "share_under_5_percent": round((moves < 0.05).mean(), 3),
            "largest_restatement": round(moves.max(), 3),
            "median_change_in_total": round(refreshes["total_change"].median(), 3),
        },
    }


def score_markets(first_seed: int, per_kind: int | None, *, quick: bool) -> dict[str, pd.DataFrame]:
    """Every market's rows, by what was scored. A quick run times only each kind's first market.

    Kinds share most of a seed's draws, so each market has a seed of its own.
    """
    seeds = dict.fromkeys(BUSINESS_KINDS, per_kind or (_QUICK_BUSINESS_SEEDS if quick else _SEEDS))
    seeds |= dict.fromkeys(TIDY_KINDS, per_kind or (_QUICK_TIDY_SEEDS if quick else _SEEDS))
    seeds[NO_MEDIA] = per_kind or _NO_MEDIA_SEEDS
    rows: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for place, (kind, count) in enumerate(seeds.items()):
        own = range(first_seed + place, first_seed + count * len(seeds), len(seeds))
        for seed in own:
            market = market_of(kind, seed)
            run = fit(market, quick=quick)
            scores = {"plans": score_plans(market, run, ["default"] if quick else list(PLANS))}
            if seed == own[0] or not quick:
                scores["timing"] = score_timing(market, run)
            if kind in TIDY_KINDS and not quick:
                scores |= {"forecasts": score_forecasts(market, run), "refreshes": score_refresh(market, run)}
            for name, found in scores.items():
                rows[name] += [{"kind": kind, "seed": seed, **row} for row in found]
    return {name: pd.DataFrame(found) for name, found in rows.items()}


def score_the_search(seed: int) -> dict[str, float]:
    """Of `pattern: best`. Its time is on a model with the default number of draws."""
    run = fit(market_of("always_on", seed, channels=3), quick=True)
    shares = [against_brute_force(run, draw) for draw in range(_BRUTE_FORCE_CASES)]
    seconds = seconds_for_a_year(fit(market_of("plain", seed, channels=12)))
    return {"least_share_of_brute_force": round(min(shares), 4), "cpu_seconds_for_52_by_12": seconds}


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="about two CPU minutes")
    parser.add_argument("--markets", choices=["report", "tuning"], default="report")
    parser.add_argument("--per-kind", type=int, help="markets of each kind; with it, nothing is stored")
    parser.add_argument("--out", type=Path, help="write every market's scores to CSV files in this folder")
    options = parser.parse_args(arguments)
    first_seed, started = _FIRST_SEED if options.markets == "report" else 0, time.process_time()
    with mmm.compute(workers=1):
        tables = score_markets(first_seed, options.per_kind, quick=options.quick)
        results: dict[str, Any] = dict(summarise_plans(tables["plans"]))
        results["timing"] = summarise_timing(tables["timing"]) | score_the_search(first_seed)
    if not options.quick:
        results |= summarise_later(tables["forecasts"], tables["refreshes"])
        results |= {"robyn": against_robyn().set_index("case")} if REFERENCE.is_dir() else {}
    if is_published := options.markets == "report" and not options.per_kind and not options.quick:
        results["times"] = command_times()
    for name, found in results.items():
        text = found.round(3).to_string() if isinstance(found, pd.DataFrame) else json.dumps(found)
        print(f"\n{name}\n{text}")
    print(f"\n{time.process_time() - started:.0f} CPU seconds")
    if options.out:
        for name, table in tables.items():
            table.to_csv(options.out / f"{name}.csv", index=False)
    if is_published:
        RESULTS.write_text(json.dumps(results, indent=1, default=_records) + "\n")


def _records(table: pd.DataFrame) -> Any:
    return json.loads(table.reset_index().to_json(orient="records", double_precision=4))


if __name__ == "__main__":
    main()
