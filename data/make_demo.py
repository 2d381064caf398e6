"""Write the demo market beside this file: a simulated German retailer, whose true effects are known.

It adds what the simulator leaves out: holidays, events, a newsletter, and impressions for one channel.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mmm.simulation import SimulatedMarket, simulate

# Chosen for a believable spread of ROIs and a mix of flighted and always-on channels, before any fit.
SEED = 483
SOCIAL_CPM = 6.5

# Effects on the week's sales, as shares of the mean baseline.
FIXED_HOLIDAYS = {"01-01": -0.07, "05-01": -0.03, "10-03": -0.03, "12-25": 0.08, "12-26": -0.05}
HOLIDAYS_BY_DAYS_FROM_EASTER = {-2: 0.06, 1: -0.04, 39: -0.03, 50: -0.03}
EVENTS = {
    "black_friday": (0.22, ["2022-11-21", "2023-11-20", "2024-11-25"]),
    "store_opening": (0.09, ["2022-09-05", "2023-06-12", "2024-04-15", "2025-03-10"]),
    "site_outage": (-0.12, ["2023-02-13", "2024-08-19"]),
}
NEWSLETTER_EFFECT = 0.04


def main() -> None:
    for name, text in demo_files().items():
        (Path(__file__).parent / name).write_text(text, newline="\n")


def demo_files() -> dict[str, str]:
    market = simulate("plain", SEED, periods=182, channels=6, start="2022-01-03", lift_tests=3)
    rng = np.random.default_rng(SEED)
    channels = list(market.channels)
    data = market.data.copy()

    # Social works through its impressions, whose price wanders, so its bill is only a proxy for them.
    data["social_impressions"] = data["social"] / SOCIAL_CPM * 1000
    data["social"] *= np.exp(np.convolve(rng.normal(0, 0.03, len(data) + 7), np.ones(8), mode="valid"))
    data["newsletter"] = np.linspace(42_000, 60_000, len(data)) * rng.choice([0, 1, 1, 1, 2], len(data))
    data["event"] = "none"
    for event, (_, weeks) in EVENTS.items():
        data.loc[data["date"].isin(pd.to_datetime(weeks)), "event"] = event

    level = market.contributions["baseline"].mean()
    newsletter = level * NEWSLETTER_EFFECT * _newsletter_response(data["newsletter"])
    events = data["event"].map({event: effect for event, (effect, _) in EVENTS.items()}).fillna(0.0)
    data["revenue"] += newsletter + level * (events + _holiday_effects(data["date"]))

    whole = ["revenue", *channels, "social_impressions", "newsletter"]
    data[[*whole, "promo"]] = data[[*whole, "promo"]].round().astype(int)
    data = data[["date", *whole, "price", "promo", "event"]]
    truth = _truth(market, data, float(newsletter.sum()))
    return {
        "demo.csv": data.to_csv(index=False, float_format="%.2f", lineterminator="\n"),
        "demo_lift.csv": _lift_tests(market, data).to_csv(index=False, lineterminator="\n"),
        "demo_truth.json": json.dumps(truth, indent=1) + "\n",
    }


def _newsletter_response(emails: pd.Series) -> pd.Series:
    """A short memory and diminishing returns. Averages 1."""
    response = np.log1p(emails.ewm(alpha=0.75).mean() / emails.mean())
    return response / response.mean()


def _holiday_effects(mondays: pd.Series) -> pd.Series:
    effects = pd.Series(0.0, index=mondays.index)
    for year in mondays.dt.year.unique():
        easter = pd.Timestamp(year, 1, 1) + pd.offsets.Easter()
        days = {pd.Timestamp(f"{year}-{day}"): effect for day, effect in FIXED_HOLIDAYS.items()}
        days |= {easter + pd.Timedelta(days=n): effect for n, effect in HOLIDAYS_BY_DAYS_FROM_EASTER.items()}
        for day, effect in days.items():
            effects[(day - mondays).dt.days.between(0, 6)] += effect
    return effects


def _lift_tests(market: SimulatedMarket, data: pd.DataFrame) -> pd.DataFrame:
    tests = market.lift_tests.sort_values("start")
    tests["spend"] = [
        data.loc[data["date"].between(start, end), channel].sum()
        for channel, start, end in tests[["channel", "start", "end"]].to_numpy()
    ]
    tests[["lift", "standard_error"]] = tests[["lift", "standard_error"]].round(-2).astype(int)
    return tests


def _truth(market: SimulatedMarket, data: pd.DataFrame, newsletter: float) -> dict[str, Any]:
    """Totals are over all 182 weeks; `weekly` gives them for any other window."""
    channels = {
        channel: {
            "spend": int(data[channel].sum()),
            "contribution": round(market.totals["contribution"][channel]),
            "response": [round(value) for value in market.curves[channel]],
            "weekly": [round(value) for value in market.contributions[channel]],
        }
        for channel in market.channels
    }
    media_share = market.totals["contribution"].sum() / data["revenue"].sum()
    return {
        "date": "date",
        "target": "revenue",
        "controls": ["price", "promo", "event"],
        "multipliers": market.curves.index.tolist(),
        "channels": channels,
        "organic": {"newsletter": {"contribution": round(newsletter)}},
        "meta": {"source": "data/make_demo.py", "seed": SEED, "media_share": round(media_share, 4)},
    }


if __name__ == "__main__":
    main()
