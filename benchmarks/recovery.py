"""Score methods by how well they recover known channel contributions, beside the peers' stored answers."""

import argparse
import copy
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.cases import Case, simulated_cases, third_party_cases
from benchmarks.methods import METHODS, Method
from benchmarks.peers.stored import PEERS, as_estimates, peer_estimates
from benchmarks.scoring import Estimate, score, score_by_market, summarise
from benchmarks.seed_sets import peer_markets, report_markets, tuning_markets
from mmm.simulation import TIDY_KINDS

MARKET_SETS: Mapping[str, Callable[[], list[Case]]] = {
    "tuning": lambda: simulated_cases(tuning_markets()),
    "report": lambda: simulated_cases(report_markets()),
    "peers": lambda: simulated_cases(peer_markets()),
    "third-party": third_party_cases,
    "third-party-panels": lambda: third_party_cases(panels=True),
}


def score_method(
    name: str, method: Method, cases: Iterable[Case], *, with_lift_tests: bool = False
) -> pd.DataFrame:
    """A row for each market. CPU time is this process's alone, so a method should not start workers."""
    rows = []
    for case in cases:
        lift_tests = case.lift_tests.copy() if with_lift_tests and case.lift_tests is not None else None
        started = time.process_time()
        estimates = method(case.data.copy(), copy.deepcopy(case.config), lift_tests)
        rows.append(_row(name, case, estimates, time.process_time() - started))
    return pd.DataFrame(rows)


def score_peer(peer: str, cases: Iterable[Case], *, with_lift_tests: bool = False) -> pd.DataFrame:
    """The same, for those of the markets that the peer has a stored answer to."""
    rows = []
    for case, estimates, answer in peer_estimates(peer, cases, with_lift_tests=with_lift_tests):
        row = _row(peer, case, estimates, answer["cpu_seconds"])
        if case.truth_by_market:
            by_market = {market: as_estimates(channels) for market, channels in answer["markets"].items()}
            row["market_error"] = score_by_market(by_market, case.truth_by_market).error
        rows.append(row)
    return pd.DataFrame(rows)


def report(scores: pd.DataFrame) -> str:
    """Errors over different markets can't be compared, so a summary keeps to those its methods share."""
    sections = {}
    markets_of = {name: frozenset(rows["market"]) for name, rows in scores.groupby("method", sort=False)}
    for markets in sorted(set(markets_of.values()), key=len, reverse=True):
        methods = [name for name, answered in markets_of.items() if markets <= answered]
        common = scores[scores["method"].isin(methods) & scores["market"].isin(markets)]
        sections[f"On {len(markets)} markets: {', '.join(map(str, methods))}"] = summarise(common, ["method"])
    by_kind = summarise(scores, ["kind", "method"])
    for measure in ("markets", "error", "coverage", "total_ratio"):
        sections[f"By kind: {measure}"] = by_kind[measure].unstack(sort=False)
    if "market_error" in scores:
        sections["Error with each region counted apart"] = scores.pivot_table(
            "market_error", "kind", "method"
        )
    tables = [f"{title}\n{table.round(2).to_string(na_rep='-')}" for title, table in sections.items()]
    return "\n\n".join(tables)


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--markets", choices=MARKET_SETS, default="tuning")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["consensus"])
    parser.add_argument(
        "--kinds", nargs="+", choices=TIDY_KINDS, help="only simulated markets of these kinds"
    )
    parser.add_argument("--lift-tests", action="store_true", help="give the methods each market's two tests")
    parser.add_argument("--out", type=Path, help="write every market's scores to this CSV file")
    options = parser.parse_args(arguments)
    cases = [
        case for case in MARKET_SETS[options.markets]() if not options.kinds or case.kind in options.kinds
    ]
    if not cases:
        print("Skipped: none of these markets is here. Third-party ones are read from ../shared/markets.")
        return
    lift = options.lift_tests
    tables = [score_peer(peer, cases, with_lift_tests=lift) for peer in PEERS]
    tables += [score_method(name, METHODS[name], cases, with_lift_tests=lift) for name in options.methods]
    scores = pd.concat([table for table in tables if len(table)], ignore_index=True)
    if options.out:
        scores.to_csv(options.out, index=False)
    print(report(scores))


def _row(method: str, case: Case, estimates: Mapping[str, Estimate], cpu_seconds: float) -> dict[str, Any]:
    labels = {"method": method, "kind": case.kind, "market": case.name}
    return {**labels, **score(estimates, case.truth)._asdict(), "cpu_seconds": cpu_seconds}


if __name__ == "__main__":
    main()
