"""Fit a DataFrame, and ask the draws a question. Run: python examples/from_a_dataframe.py"""

from pathlib import Path

import pandas as pd

import mmm

sales = pd.read_csv(Path(__file__).resolve().parents[1] / "data" / "demo.csv")
config = {
    "data": {"date": "date", "target": "revenue"},
    "media": ["tv", "search", "social", "video", "display", "radio"],
    "controls": {"price": {"sign": "negative"}, "promo": {}},
}
run = mmm.run(config, sales)
print(run)
for check in run.health:
    print(f"{check.status}: {check.message}")

roi = pd.DataFrame(run.model.window_totals[:, 0] / run.dataset.window_spend[0], columns=run.dataset.paid)
print(f"Chance that tv returns more than social: {(roi['tv'] > roi['social']).mean():.0%}")
