"""Pooled against separate fits on simulated panels, and the third-party panels beside PyMC-Marketing."""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mmm
from benchmarks.cases import Case, simulated_case, third_party_cases
from benchmarks.methods import estimates
from benchmarks.recovery import score_peer
from benchmarks.scoring import score, score_by_market
from benchmarks.seed_sets import FIRST_REPORT_SEED
from mmm.parallel import parallel_map
from mmm.simulation import TIDY_KINDS

RESULTS = Path(__file__).parent / "results" / "panels.csv"
WEEKLY_KINDS = [kind for kind in TIDY_KINDS if kind not in ("daily", "monthly")]
# The SD of a channel's log ROI between markets.
SPREADS = {"alike": 0.25, "different": 0.8}


def measure(job: tuple[str, Case]) -> list[dict[str, Any]]:
    group, case = job
    rows = []
    for pooling in ("partial", "none"):
        started = time.process_time()
        run = mmm.run(case.config | {"pooling": pooling}, case.data)
        seconds = time.process_time() - started
        ran = run.markets[run.markets["spend"] > 0]
        found = {market: estimates(table) for market, table in ran.groupby("market")}
        truth = {
            market: {name: case.truth_by_market[market][name] for name in found[market]} for market in found
        }
        cells, totals = score_by_market(found, truth), score(estimates(run.channels), case.truth)
        rows.append(
            {
                "group": group,
                "panel": case.name,
                "pooling": pooling,
                # Each market counts the same, however small.
                "market_error": np.mean([score(found[market], truth[market]).error for market in found]),
                "weighted_market_error": cells.error,
                "total_error": totals.error,
                "market_coverage": cells.intervals_holding / cells.intervals,
                "total_coverage": totals.intervals_holding / totals.intervals,
                "converged": float(run.consensus.converged),
                "cpu_seconds": seconds,
            }
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--markets", type=int, default=12, help="in each simulated panel")
    options = parser.parse_args()
    jobs = [
        (
            group,
            simulated_case(kind, FIRST_REPORT_SEED + index, markets=options.markets, market_spread=spread),
        )
        for group, spread in SPREADS.items()
        # Half the kinds are enough to show that pooling does no harm.
        for index, kind in enumerate(WEEKLY_KINDS[:: 1 if group == "alike" else 2])
    ]
    third_party = third_party_cases(panels=True)
    jobs += [(case.name, case) for case in third_party]
    table = pd.DataFrame([row for rows in parallel_map(measure, jobs, python_seconds=np.inf) for row in rows])
    table.round(4).to_csv(RESULTS, index=False)
    print(table.drop(columns="panel").groupby(["group", "pooling"], sort=False).mean().round(3).to_string())
    print(score_peer("pymc_marketing", third_party).round(3).to_string(index=False))


if __name__ == "__main__":
    main()
