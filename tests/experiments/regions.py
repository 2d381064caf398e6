"""Regional tables in which a channel has a known ROI."""

import numpy as np
import pandas as pd

DATA = {"date": "date", "target": "sales", "market": "region"}
ROI = 3.0


def regions(seed=1000, markets=16, rows=112, frequency="D", noise=0.02, cycle=0.15):
    """Markets r00, r01... share a trend and a cycle. Search is a twentieth of each one's usual sales."""
    rng, time = np.random.default_rng(seed), np.arange(rows)
    sizes = rng.lognormal(8, 0.5, markets)
    usual = sizes[:, None] * (1 + 0.002 * time + cycle * np.sin(time * 2 * np.pi / 7))
    return pd.DataFrame(
        {
            "date": np.tile(pd.date_range("2024-01-01", periods=rows, freq=frequency), markets),
            "region": np.repeat([f"r{index:02d}" for index in range(markets)], rows),
            "sales": (usual * (1 + noise * rng.normal(size=usual.shape))).ravel(),
            "search": usual.ravel() / 20,
        }
    )


def carried_out(table, markets, start, end, change=-1.0):
    """The table after a change of search, and its true effect."""
    rows = table["region"].isin(markets) & table["date"].between(str(start), str(end))
    moved = change * table["search"] * rows
    return table.assign(search=table["search"] + moved, sales=table["sales"] + ROI * moved), ROI * moved.sum()
