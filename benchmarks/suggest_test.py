"""Does running the test that `suggest_test` picks lead to a better budget than testing a random channel?

In each simulated market, every channel's best test is run against the simulator's truth, with the error
that was stated for it. Next year's budget is split again, and the simulator says what that plan truly earns.
As for a user, one noisy result goes into a new fit, and `mmm.allocate` makes its default plan.
A random channel scores the mean over channels.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import mmm
from benchmarks.seed_sets import report_markets, tuning_markets
from mmm.consensus import sample_consensus
from mmm.dataset import LiftTest
from mmm.simulation import SimulatedMarket

RESULTS = Path(__file__).parent / "results" / "suggest_test.csv"
_YEAR = timedelta(weeks=52)
_NOT_WEEKLY = ("daily", "monthly")
_QUICK = {
    "search": {"iterations": 120, "trials": 1, "polish": False},
    "consensus": {"chains": 2, "sweeps": 1500},
}


def trial(kind: str, seed: int) -> dict[str, Any]:
    """What the plan truly gains under each choice of test, in percent of paid media's yearly response."""
    market = mmm.simulate(kind, seed, future_periods=104)
    run = mmm.run(market.config | _QUICK, market.data)
    tests = mmm.suggest_test(run).by_channel
    usual = market.data.tail(52).assign(date=lambda year: year["date"] + _YEAR)
    size = _true_response(market, usual, stop=usual["date"].max()) / 100
    exact = [_carried_out(market, test) for _, test in tests.iterrows()]
    no_test, *after = np.array(by_refitting(market, run, usual, exact)) / size
    gains = dict(zip(tests["channel"], after, strict=True))
    return {
        "market": f"{kind}-{seed}",
        "no_test": no_test,
        "suggested": gains[tests["channel"][0]],
        "random": np.mean(after),
        "largest": gains[usual[list(gains)].sum().idxmax()],
        "promised": tests["gain"][0] / size,
    }


def by_refitting(
    market: SimulatedMarket, run: mmm.Run, usual: pd.DataFrame, tests: list[LiftTest]
) -> list[float]:
    """The plan's true gain without a test, then after each."""
    # One error for all channels, so that luck doesn't tell them apart.
    luck = np.random.default_rng([market.seed, *market.kind.encode()]).standard_normal()
    runs = [run, *(_refitted(run, replace(test, lift=test.lift + luck * test.error)) for test in tests)]
    plans = (mmm.allocate(each, dates="next 52").plan for each in runs)
    return [_true_response(market, plan) - _true_response(market, usual) for plan in plans]


def summarise(trials: pd.DataFrame) -> dict[str, Any]:
    def mean_and_error(values: pd.Series) -> list[float]:
        return [round(values.mean(), 3), round(values.sem(), 3)]

    lead = trials["suggested"] - trials["random"]
    return {
        "markets": len(trials),
        "no_test": mean_and_error(trials["no_test"]),
        **{
            f"{choice}_over_no_test": mean_and_error(trials[choice] - trials["no_test"])
            for choice in ("suggested", "random", "largest")
        },
        "promised": mean_and_error(trials["promised"]),
        "suggested_over_random": mean_and_error(lead),
        "suggested_over_largest": mean_and_error(trials["suggested"] - trials["largest"]),
        "markets_where_suggested_beat_random": int((lead > 0).sum()),
    }


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-kind", type=int, default=4, help="markets of each weekly kind")
    parser.add_argument("--tuning", action="store_true", help="use the tuning seeds, and store nothing")
    options = parser.parse_args(arguments)
    markets = (tuning_markets if options.tuning else report_markets)(options.per_kind)
    with mmm.compute(workers=1):
        rows = [trial(kind, seed) for kind, seed in markets if kind not in _NOT_WEEKLY]
    trials = pd.DataFrame(rows).round(3)
    if not options.tuning:
        trials.to_csv(RESULTS, index=False)
    print(json.dumps(summarise(trials), indent=1))


def _carried_out(market: SimulatedMarket, test: pd.Series) -> LiftTest:
    """The test's exact result a year earlier, on the very spend that its design assumed."""
    start, end, channel = test["start"] - _YEAR, test["end"] - _YEAR, test["channel"]
    reduced = market.data.loc[market.data["date"].between(start, end), ["date", channel]].copy()
    reduced[channel] *= 1 - test["withheld"]
    read_on = end + timedelta(days=test["cooldown"])
    lift = _true_response(market, market.data, start, read_on) - _true_response(
        market, reduced, start, read_on
    )
    return LiftTest(
        (channel,),
        start.date(),
        end.date(),
        lift,
        test["standard_error"],
        cooldown=test["cooldown"],
        withheld=test["withheld"],
    )


def _refitted(run: mmm.Run, test: LiftTest) -> mmm.Run:
    structure = replace(run.structure, dataset=replace(run.dataset, lift_tests=(test,)))
    return replace(run, structure=structure, consensus=sample_consensus(structure))


def _true_response(
    market: SimulatedMarket,
    spend: pd.DataFrame,
    start: pd.Timestamp | None = None,
    stop: pd.Timestamp | None = None,
) -> float:
    """By default from the first row of `spend` on, so that carryover counts."""
    response = market.response(spend).set_index("date")
    return float(response.loc[start or spend["date"].min() : stop].to_numpy().sum())


if __name__ == "__main__":
    main()
