"""A business whose true drivers are known, for tests that add columns to it."""

import numpy as np
import pandas as pd


def business(seed=0, rows=104):
    rng = np.random.default_rng(seed)
    season = 1 + 0.2 * np.sin(np.arange(rows) * 2 * np.pi / 52)
    spend = {
        "tv_spend": rng.uniform(3e3, 2e4, rows) * (rng.random(rows) < 0.5),
        "search_spend": rng.uniform(2e3, 7e3, rows) * season,
        "social_spend": rng.uniform(1e3, 6e3, rows),
    }
    price = rng.uniform(9, 11, rows)
    media = 2 * spend["tv_spend"] + 3 * spend["search_spend"] + 1.5 * spend["social_spend"]
    revenue = 8e4 * season + media - 4e3 * (price - 10) + rng.normal(0, 4e3, rows)
    dates = pd.date_range("2022-01-03", periods=rows, freq="7D")
    return pd.DataFrame({"date": dates, "revenue": revenue, **spend, "price": price}).round(
        dict.fromkeys(["revenue", *spend, "price"], 2)
    )


def jitter(frame, size, seed=99):
    return np.exp(np.random.default_rng(seed).normal(0, size, len(frame)))


# Each is no driver of its own, and has a header that gives nothing away.
NO_DRIVERS = {
    "sum": lambda b: b.tv_spend + b.social_spend,
    "copy": lambda b: (b.search_spend * 1.19).round(2),
    "lag": lambda b: b.tv_spend.shift(2).fillna(0),
    "lag of the target": lambda b: b.revenue.shift(1).bfill(),
    "lead of the target": lambda b: b.revenue.shift(-1).ffill(),
    "moving average": lambda b: b.revenue.rolling(4, min_periods=1).mean().round(),
    "change": lambda b: b.revenue.diff().fillna(0),
    "adstock": lambda b: b.social_spend.ewm(alpha=0.4, adjust=False).mean().round(1),
    "logarithm": lambda b: np.log1p(b.tv_spend).round(4),
    "ratio": lambda b: (b.revenue / b.search_spend).round(2),
    "units": lambda b: (b.revenue / b.price).round(),
    "product": lambda b: (b.price * b.social_spend).round(),
    "noisy outcome": lambda b: (b.revenue / 50 * jitter(b, 0.03)).round(),
    "profit": lambda b: 0.4 * b.revenue - b.tv_spend - b.search_spend - b.social_spend,
    "clicks": lambda b: (b.search_spend * 0.7 * jitter(b, 0.1)).round(),
}
