"""Does running the test that `suggest_test` picks lead to a better budget than testing a random channel?

In each simulated market, every channel's best test is run against the simulator's truth, with the error
that was stated for it. Next year's budget is split again, and the simulator says what that plan truly earns.
A random channel scores the mean over channels. There are two methods:

- refit: as a user would. One noisy result goes into a new fit, and `mmm.allocate` makes the plan.
- reweight: the draws are reweighted by Bayes' rule, which is cheap enough to average over the test's noise.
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
from scipy.special import ndtri, softmax

import mmm
from benchmarks.seed_sets import report_markets, tuning_markets
from mmm.consensus import sample_consensus
from mmm.dataset import LiftTest
from mmm.experiments.suggest.decision import Decision
from mmm.experiments.suggest.information import Results
from mmm.planning.schedule import usual_schedule
from mmm.simulation import SimulatedMarket

RESULTS = Path(__file__).parent / "results" / "suggest_test.csv"
_YEAR = timedelta(weeks=52)
_NOT_WEEKLY = ("daily", "monthly")
_PER_KIND = {"refit": 8, "reweight": 20}
_TRACE = 1e-7
_QUICK = {
    "search": {"iterations": 120, "trials": 1, "polish": False},
    "consensus": {"chains": 2, "sweeps": 1500},
}


def trial(kind: str, seed: int, method: str) -> dict[str, Any]:
    """What the plan truly gains under each choice of test, in percent of paid media's yearly response."""
    market = mmm.simulate(kind, seed, future_periods=104)
    run = mmm.run(market.config | _QUICK, market.data)
    tests = mmm.suggest_test(run).by_channel
    usual = market.data.tail(52).assign(date=lambda year: year["date"] + _YEAR)
    size = _true_response(market, usual, stop=usual["date"].max()) / 100
    exact = [_carried_out(market, test) for _, test in tests.iterrows()]
    no_test, *after = np.array(METHODS[method](market, run, usual, exact)) / size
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


def by_reweighting(
    market: SimulatedMarket, run: mmm.Run, usual: pd.DataFrame, tests: list[LiftTest]
) -> list[float]:
    """The same, averaged over nine equally likely errors."""
    first, channels = len(run.dataset.calendar), list(market.channels)
    decision = Decision.build(
        run.model, usual_schedule(run.dataset, first + 78), slice(first, first + 52), (0.5, 2)
    )
    multiples = np.linspace(0.5, 2, 13)
    scaled = (usual.assign(**(usual[channels] * multiple)) for multiple in multiples)
    curves = pd.DataFrame([market.response(spend)[channels].sum() for spend in scaled])
    curves -= curves[multiples == 1].to_numpy()
    truth = [
        np.interp(moves, (multiples - 1) * usual[name].sum(), curves[name])
        for name, moves in zip(channels, decision.moves, strict=True)
    ]
    # A trace of the truth changes no plan, and so adds just that trace of each chosen plan's true gain.
    traced = replace(
        decision, gains=[gains + _TRACE * true for gains, true in zip(decision.gains, truth, strict=True)]
    )
    no_test, errors = (traced.gain_today - decision.gain_today) / _TRACE, ndtri((np.arange(9) + 0.5) / 9)
    gains = [no_test]
    for test, lifts in zip(tests, run.model.lifts(tests).T, strict=True):
        misses = (test.lift - lifts) / test.error + errors[:, None]
        results = Results(np.full(len(errors), 1 / len(errors)), softmax(-(misses**2) / 2, axis=1))
        gains.append(no_test + (traced.value_of(results) - decision.value_of(results)) / _TRACE)
    return gains


METHODS = {"refit": by_refitting, "reweight": by_reweighting}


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
    parser.add_argument("method", choices=METHODS)
    parser.add_argument("--per-kind", type=int, help="markets of each weekly kind")
    parser.add_argument("--tuning", action="store_true", help="use the tuning seeds, and store nothing")
    options = parser.parse_args(arguments)
    markets = (tuning_markets if options.tuning else report_markets)(
        options.per_kind or _PER_KIND[options.method]
    )
    with mmm.compute(workers=1):
        rows = [trial(kind, seed, options.method) for kind, seed in markets if kind not in _NOT_WEEKLY]
    trials = pd.DataFrame(rows).round(3).assign(method=options.method)
    if not options.tuning:
        stored = pd.read_csv(RESULTS) if RESULTS.exists() else trials
        pd.concat([stored[stored["method"] != options.method], trials]).to_csv(RESULTS, index=False)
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
