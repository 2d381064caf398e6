"""One business's sales and spend, in the shapes that shops and ad platforms export."""

import numpy as np
import pandas as pd

DAYS = pd.date_range("2024-01-01", periods=126)


def rows(column, labels, seed, low=20, high=400, days=DAYS):
    """A row for each day and label, with an `amount`."""
    frame = pd.MultiIndex.from_product([days.strftime("%Y-%m-%d"), labels], names=["Day", column])
    amounts = np.random.default_rng(seed).uniform(low, high, len(frame)).round(2)
    return frame.to_frame(index=False).assign(amount=amounts)


def shop():
    frame = rows("Product title", ["Lamp", "Rug", "Vase"], 0, 900, 3000)
    return frame.assign(
        **{"Orders": frame.amount // 40, "Gross sales": frame.amount * 1.1, "Discounts": frame.amount * -0.1}
    ).rename(columns={"amount": "Net sales"})


def google():
    frame = rows("Campaign", ["Brand", "Generic", "PMax"], 1)
    more = {
        "Currency code": "EUR",
        "Budget": 400,
        "Clicks": frame.amount // 2,
        "Conversions": frame.amount / 30,
    }
    return frame.assign(**more, **{"Conv. value": frame.amount * 4, "Cost / conv.": 30}).rename(
        columns={"amount": "Cost"}
    )


def meta():
    frame = rows("Campaign name", ["Spring", "Retargeting"], 2)
    more = {"Reporting ends": frame.Day, "Reach": frame.amount // 0.01, "Cost per result": frame.amount / 7}
    return frame.assign(**more).rename(columns={"amount": "Amount spent (EUR)", "Day": "Reporting starts"})


def save(folder, **frames):
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in frames]
