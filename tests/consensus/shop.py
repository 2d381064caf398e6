"""A shop with three channels of known ROI, and a regional test of search whose lift is exact."""

import numpy as np
import pandas as pd
import plain_formulas as plain

import mmm

WEEKS = pd.date_range("2022-01-03", periods=130, freq="7D")
DURING = (np.arange(len(WEEKS)) >= 90) & (np.arange(len(WEEKS)) < 98)
TEST = {"channel": "search", "start": WEEKS[90].date(), "end": (WEEKS[98] - pd.Timedelta(days=1)).date()}
ROI, THETA, GAMMA = {"tv": 2.0, "search": 3.0, "social": 1.5}, 0.3, 0.6
TRUE_CURVE = {"adstock": {"theta": THETA}, "saturation": {"alpha": 1, "gamma": GAMMA}}


def shop(share=0.0, cut=1.0, noise=8000, size=1.0, demand_pull=0.0, noise_seed=1):
    """The books, the test's lift, and the money that it moved.

    In `share` of the market, search lost `cut` of its planned spend. With a `demand_pull`, search's budget
    follows swings in demand that no column shows.
    """
    rng, rows = np.random.default_rng(0), len(WEEKS)
    demand = rng.normal(size=rows)
    planned = {
        "tv": 60_000 * rng.lognormal(0, 0.4, rows) * (np.arange(rows) % 9 < 4),
        "search": 25_000 * np.exp(0.35 * demand),
        "social": 15_000 * rng.lognormal(0, 0.4, rows) * (rng.random(rows) < 0.6),
    }
    errors = np.random.default_rng(noise_seed).normal(0, noise, rows)
    table = pd.DataFrame({"date": WEEKS, "revenue": 800_000 + demand_pull * demand + errors})
    for name, spend in planned.items():
        tested = spend * (1 - cut * DURING * (name == "search"))
        table[name] = (1 - share) * spend + share * tested
        full, changed, booked = (
            plain.adstock(each, THETA ** np.arange(rows)) for each in (spend, tested, table[name])
        )
        full, changed = (plain.hill(stock, 1, GAMMA * booked.max()) for stock in (full, changed))
        response = (1 - share) * full + share * changed
        coefficient = ROI[name] * table[name].sum() / response.sum()
        table["revenue"] += coefficient * response
        if name == "search":
            lift = share * coefficient * abs(full - changed)[DURING].sum()
            moved = share * abs(spend - tested).sum()
    table[["revenue", *ROI]] *= size
    return table, lift * size, moved * size


def fit(table, media=None, **sections):
    config = {
        "data": {"date": "date", "target": "revenue", "market": "region" if "region" in table else None},
        "media": {name: {} for name in ROI} | (media or {}),
        "search": {"iterations": 30, "trials": 1, "polish": False},
        "consensus": {"chains": 2, "sweeps": 1500, "draws": 400},
    }
    return mmm.run(config | sections, table)


def figures(run):
    return run.channels.set_index("channel")


def checks(run, topic):
    return [finding for finding in run.health if finding.topic == topic]
