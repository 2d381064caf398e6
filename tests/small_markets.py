"""Small tables with a known truth, and quick fits of them."""

import numpy as np
import pandas as pd
import plain_formulas as plain

import mmm

QUICK = {
    "search": {"iterations": 90, "trials": 1, "polish": False},
    "consensus": {"chains": 2, "sweeps": 300, "draws": 200},
}
TRUE_ROI = {"tv": 3.0, "search": 1.5, "radio": 2.0}


def market(seed=1000, rows=104, frequency="7D", start="2022-01-03", noise=150):
    """Three flighted channels with the ROIs above, and a price. Revenue averages about 25,000."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"date": pd.date_range(start, periods=rows, freq=frequency)})
    table["price"] = rng.normal(10, 0.5, rows)
    table["revenue"] = 30_000 - 1_000 * table["price"] + rng.normal(0, noise, rows)
    for (name, roi), theta in zip(TRUE_ROI.items(), (0.5, 0.1, 0.3), strict=True):
        spend = rng.lognormal(7, 0.4, rows) * (rng.random(rows) < 0.6)
        stock = plain.adstock(spend, plain.lag_weights("geometric", theta, None, rows))
        response = plain.hill(stock, 1.2, 0.6 * stock.max())
        table[name] = spend
        table["revenue"] += roi * spend.sum() * response / response.sum()
    return table


def settings(**sections):
    """A config for `market`. A section that both have is merged, except for the lists of columns."""
    merged = QUICK | {
        "data": {"date": "date", "target": "revenue"},
        "media": list(TRUE_ROI),
        "controls": ["price"],
    }
    for name, given in sections.items():
        both = isinstance(given, dict) and isinstance(merged.get(name), dict)
        merged[name] = merged[name] | given if both else given
    return merged


def fit(table, **sections):
    return mmm.run(settings(**sections), table)
