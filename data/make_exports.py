"""Write the tutorial's three raw exports, of a simulated shop: `python -m data.make_exports`."""

from pathlib import Path

import numpy as np
import pandas as pd

from mmm.simulation import simulate

FOLDER = Path(__file__).parent / "exports"
PRODUCTS = {"Floor lamp": 0.45, "Wool rug": 0.35, "Side table": 0.2}


def split(
    days: pd.Series, totals: pd.Series, shares: dict[str, float], rng: np.random.Generator
) -> pd.DataFrame:
    """A row for each day and name that has an amount, as platforms export them."""
    parts = rng.dirichlet(60 * np.array(list(shares.values())), len(days)) * totals.to_numpy()[:, None]
    wide = pd.DataFrame(parts.round(2), columns=list(shares)).assign(day=days.dt.strftime("%Y-%m-%d"))
    return wide.melt("day", var_name="name", value_name="amount").query("amount > 0").sort_values("day")


def main() -> None:
    rng, market = np.random.default_rng(0), simulate("daily", 3, periods=728, channels=3, start="2024-01-01")
    data, days = market.data, market.data["date"]
    FOLDER.mkdir(exist_ok=True)

    sales = split(days, data["revenue"], PRODUCTS, rng)
    sales.columns = ["Day", "Product title", "Net sales"]
    sales.to_csv(FOLDER / "shopify.csv", index=False)

    search = split(days, data["search"], {"Search | Lamps": 0.6, "Search | Rugs": 0.4}, rng)
    google = pd.concat([search, split(days, data["tv"], {"YouTube | Living rooms": 1.0}, rng)])
    google = google.sort_values(["day", "name"])
    rows = [f'{day},{name},EUR,"{amount:,.2f}"' for day, name, amount in google.itertuples(index=False)]
    title = f'"{days.min():%B %d, %Y} - {days.max():%B %d, %Y}"'
    total = f'Total: Account, --,EUR,"{google["amount"].sum():,.2f}"'
    lines = ["Campaign report", title, "Day,Campaign,Currency code,Cost", *rows, total, ""]
    (FOLDER / "google_ads.csv").write_text("\n".join(lines), encoding="utf-8")

    meta = split(days, data["social"], {"Prospecting": 0.7, "Retargeting": 0.3}, rng)
    meta.insert(1, "end", meta["day"])
    meta.columns = ["Reporting starts", "Reporting ends", "Campaign name", "Amount spent (EUR)"]
    meta.iloc[::-1].to_csv(FOLDER / "meta_ads.csv", index=False)


if __name__ == "__main__":
    main()
