"""Effects that change, pass through the funnel, depend on frequency, or meet shocks that markets share."""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import mmm
from benchmarks.yardstick import QUICK, Row, seeds_of
from mmm.results.efficiency import FELL, STEADY
from mmm.simulation import SimulatedMarket

YEAR = 52
PANEL = {"markets": 12, "periods": 130, "channels": 4}
# The best frequency can be told only if the window has enough on both sides of it.
LEAST_SHARE_EITHER_SIDE = 0.1


def fit(market: SimulatedMarket, data: pd.DataFrame | None = None, **sections: Any) -> mmm.Run:
    return mmm.run(market.config | QUICK | sections, market.data if data is None else data)


def error(found: "pd.Series[float]", truth: "pd.Series[float]") -> float:
    return float((found - truth).abs().sum() / truth.sum())


def held(run: mmm.Run, market: SimulatedMarket) -> "pd.Series[bool]":
    table = run.channels.set_index("channel")
    return market.totals["contribution"].between(table["contribution_low"], table["contribution_high"])


def drift(seed: int) -> Row:
    market = mmm.simulate("changing_effects", seed)
    names = list(market.channels)
    runs = {"error": fit(market), "constant": fit(market, media={name: {"drift": False} for name in names})}
    truth = market.contributions[names].tail(YEAR).sum()
    changed = np.ptp(market.regions[0].strengths, axis=0) > 0
    flagged = (runs["error"].efficiency_changes["verdict"] != STEADY).to_numpy()
    errors = {label: error(run.contributions[names].tail(YEAR).sum(), truth) for label, run in runs.items()}
    return errors | {"found": flagged[changed].mean(), "false_alarms": flagged[~changed].mean()}


def fall(seed: int) -> Row:
    """The largest channel's ROI falls from 6 to 1: steadily for even seeds, and halfway through for odd."""
    market = mmm.simulate("plain", seed, periods=3 * YEAR, channels=4)
    name = market.totals["spend"].idxmax()
    done = np.linspace(0, 1, 3 * YEAR)
    roi = 6 - 5 * (done > 0.5 if seed % 2 else done)
    added = market.contributions[name] * (roi / market.totals["roi"][name] - 1)
    changes = fit(market, market.data.assign(revenue=market.data["revenue"] + added)).efficiency_changes
    own = changes.set_index("channel").loc[name]
    return {"found": own["verdict"] == FELL, "change": own["change"], "true_change": -5 / 6}


def steady(seed: int) -> Row:
    """Markets whose effects don't change."""
    market = mmm.simulate(("mixed", "eventful", "relaunch")[seed % 3], seed)
    return {"false_alarms": (fit(market).efficiency_changes["verdict"] != STEADY).mean()}


def funnel(seed: int) -> Row:
    market = mmm.simulate("funnel", seed)
    truth, row = market.totals["contribution"], {}
    for label, run in (("", fit(market)), ("_without", fit(market, funnel={}, media=list(market.channels)))):
        found = run.channels.set_index("channel")["contribution"]
        row[f"search{label}"] = found["search"] / truth["search"]
        row[f"upper{label}"] = found.drop("search").sum() / truth.drop("search").sum()
        row[f"held{label}"] = held(run, market).mean()
    return row


def frequency(seed: int) -> Row:
    market = mmm.simulate("reach_frequency", seed)
    truth, seen = market.regions[0].frequency, market.data.query("tv_reach > 0")["tv_frequency"]
    run = fit(market)
    found = run.frequencies.iloc[0]
    is_near = float(abs(found["best_frequency"] - truth.best) <= 1)
    varies = LEAST_SHARE_EITHER_SIDE < (seen < truth.best).mean() < 1 - LEAST_SHARE_EITHER_SIDE
    return {
        "within_1": is_near,
        "varies": varies,
        "within_1_if_it_varies": is_near if varies else np.nan,
        "best_held": found["best_frequency_low"]
        <= max(truth.best, found["lowest_seen"])
        <= found["best_frequency_high"],
        "held": held(run, market).mean(),
    }


def _panel(market: SimulatedMarket, **sections: Any) -> Row:
    run = fit(market, **sections)
    found, holds = run.channels.set_index("channel")["contribution"], held(run, market)
    return {
        "error": error(found, market.totals["contribution"]),
        "held": holds.mean(),
        "tv_held": holds["tv"],
        "converged": run.consensus.converged,
        "sweeps": run.consensus.sweeps,
    }


def shared_shocks(seed: int) -> Row:
    return _panel(mmm.simulate("shared_shocks", seed, **PANEL))


def shocks_ignored(seed: int) -> Row:
    return _panel(mmm.simulate("shared_shocks", seed, **PANEL), baseline={"shared_shocks": False})


def different_markets(seed: int) -> Row:
    return _panel(mmm.simulate("mixed", seed, market_spread=0.8, **PANEL))


PARTS = {
    each.__name__: each
    for each in (drift, fall, steady, funnel, frequency, shared_shocks, shocks_ignored, different_markets)
}


def _rows(part: str, seeds: range) -> Iterator[Row]:
    for seed in seeds:
        row = {key: float(value) for key, value in PARTS[part](seed).items()}
        print(part, seed, *(f"{key} {value:.3g}" for key, value in row.items()), sep="  ", flush=True)
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--held-out", action="store_true", help="the cases for reporting; never tune on them")
    parser.add_argument("--seeds", type=int, default=12, metavar="N", help="of each part (12)")
    options = parser.parse_args()
    for part in options.parts:
        table = pd.DataFrame(_rows(part, seeds_of(options)))
        print(f"== {part}\n{table.agg(['mean', 'sem']).round(3).to_string()}\n")


if __name__ == "__main__":
    main()
