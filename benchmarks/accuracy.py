"""Every published accuracy figure for national markets, with default settings, on the report markets."""

import argparse
import json
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mmm
from benchmarks.cases import Case, simulated_cases, third_party_cases
from benchmarks.methods import METHODS, estimates
from benchmarks.peers.stored import PEERS
from benchmarks.recovery import report, score_peer
from benchmarks.scoring import score
from benchmarks.seed_sets import report_markets, tuning_markets
from mmm.parallel import parallel_map

RESULTS = Path(__file__).parent / "results" / "accuracy.json"
OTHER_SEED = {"search": {"seed": 124}}


def measure(case: Case, *, robyn: bool) -> dict[str, Any]:
    """All the fits of one market."""
    fit = partial(mmm.run, data=case.data)
    run = fit(case.config)
    found = {"consensus": estimates(run.channels), "pareto": estimates(run.using("pareto").channels)}
    if robyn:
        found["robyn_settings"] = METHODS["robyn_settings"](case.data, case.config, None)
    if case.lift_tests is not None:
        found["consensus_lift"] = estimates(fit(case.config, lift_tests=case.lift_tests).channels)
    contributions = run.channels["contribution"]
    moved = (fit(case.config | OTHER_SEED).channels["contribution"] - contributions).abs().sum()
    return {
        "market": case.name,
        "kind": case.kind,
        "scores": {method: score(answer, case.truth)._asdict() for method, answer in found.items()},
        "seed_shift": moved / contributions.sum(),
        "placebo_ratio": placebo_ratio(case),
        "converged": run.consensus.converged,
    }


def placebo_ratio(case: Case) -> float:
    """The ROI of the median-sized channel's spend, shuffled, over the real channels' ROI."""
    channels = list(case.config["media"])
    spend = case.data[channels].sum().sort_values()
    shuffled = np.random.default_rng(0).permutation(case.data[spend.index[len(spend) // 2]])
    table = mmm.run(
        case.config | {"media": [*channels, "placebo"]}, case.data.assign(placebo=shuffled)
    ).channels
    return table["roi"].iloc[-1] / (table["contribution"][:-1].sum() / table["spend"][:-1].sum())


def print_figures(markets: list[dict[str, Any]], cases: list[Case]) -> None:
    rows = [
        {"method": method, "kind": each["kind"], "market": each["market"], "cpu_seconds": np.nan, **scores}
        for each in markets
        for method, scores in each["scores"].items()
    ]
    ours = pd.DataFrame(rows)
    # The pareto model only borrows the consensus's intervals.
    ours.loc[ours["method"] == "pareto", ["intervals", "intervals_holding"]] = 0
    peers = [score_peer(peer, cases) for peer in PEERS]
    peers.append(score_peer("pymc_marketing", cases, with_lift_tests=True).assign(method="pymc_lift"))
    print(report(pd.concat([ours, *(table for table in peers if len(table))], ignore_index=True)), "\n")
    checks = pd.DataFrame(markets)[["seed_shift", "placebo_ratio", "converged"]].astype(float)
    print(checks.describe(percentiles=[0.5, 0.9]).round(3).to_string(), "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", type=int, metavar="N", help="N tuning markets a kind; stores nothing")
    parser.add_argument("--no-robyn", action="store_true", help="skip Robyn's settings, which need Prophet")
    parser.add_argument("--stored", action="store_true", help="print the stored results without fitting")
    options = parser.parse_args()
    seeds = tuning_markets(options.tuning) if options.tuning else report_markets()
    sets = {"simulated": simulated_cases(seeds), "third_party": third_party_cases()}
    if options.stored:
        results = json.loads(RESULTS.read_text())
    else:
        job = partial(measure, robyn=not options.no_robyn)
        results = {
            name: list(parallel_map(job, cases, python_seconds=np.inf)) for name, cases in sets.items()
        }
    if not (options.tuning or options.stored):
        RESULTS.write_text(json.dumps(json.loads(json.dumps(results), parse_float=_rounded)) + "\n")
    for name, cases in sets.items():
        if cases:
            print(f"== {name}\n")
            print_figures(results[name], cases)


def _rounded(text: str) -> float:
    return round(float(text), 4)


if __name__ == "__main__":
    main()
