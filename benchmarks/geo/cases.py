"""Regional tables, and tests with a known effect on them."""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

RESULTS = Path(__file__).parents[1] / "results" / "geo.json"
REGIONS = Path(__file__).resolve().parents[3] / "shared" / "files" / "regions"
TARGETS = {"geolift": "sales", "geox": "conversions", "paid-search": "revenue"}
DATA = {"date": "date", "target": "sales", "market": "market"}
FIRST_DAY = pd.Timestamp("2024-01-01")
_FIRST_REPORT_SEED = 2000
_WEEKDAYS = 1 + 0.1 * np.array([-1, -0.5, 0, 0.2, 0.8, 1, 0.5])


@dataclass(frozen=True, eq=False)
class Planted:
    untouched: np.ndarray
    """(markets, days): sales without the test, which takes every day from `start`."""
    tested: Sequence[int]
    start: int
    lift: float

    @property
    def sales(self) -> np.ndarray:
        sales = self.untouched.copy()
        sales[self.tested, self.start :] *= 1 + self.lift
        return sales

    @property
    def counterfactual(self) -> float:
        return float(self.untouched[self.tested, self.start :].sum())

    @property
    def effect(self) -> float:
        return self.lift * self.counterfactual

    @property
    def config(self) -> dict[str, Any]:
        days = {"start": day(self.start), "end": day(self.untouched.shape[1] - 1)}
        return {"data": DATA, "test": {"markets": [f"m{index}" for index in self.tested], **days}}


def day(index: int) -> str:
    return f"{FIRST_DAY + pd.Timedelta(days=int(index)):%Y-%m-%d}"


def as_table(sales: np.ndarray) -> pd.DataFrame:
    markets, days = sales.shape
    names = np.repeat([f"m{index}" for index in range(markets)], days)
    dates = np.tile(pd.date_range(FIRST_DAY, periods=days), markets)
    return pd.DataFrame({"date": dates, "market": names, "sales": sales.ravel()})


def real_sales(name: str, folder: Path = REGIONS) -> np.ndarray:
    """Of eBay's markets, those in which nothing was changed."""
    table = pd.read_csv(folder / f"{name}.csv")
    table = table[table["search_stays_on"] == 1] if "search_stays_on" in table else table
    return table.pivot(index="market", columns="date", values=TARGETS[name]).to_numpy(float)


def recast_sales(rng: np.random.Generator, markets: int = 21, days: int = 105) -> np.ndarray:
    """The markets of Recast's comparison of geo-test tools."""
    sizes, warm_up = rng.lognormal(np.log(4000) - 0.6**2 / 2, 0.6, markets), 30
    noise = rng.normal(size=(markets, warm_up + days)) * 0.2 * np.sqrt(sizes / sizes.mean())[:, None]
    for index in range(1, noise.shape[1]):
        noise[:, index] += 0.3 * noise[:, index - 1]
    time = np.arange(days)
    return sizes[:, None] * (1 + 0.001 * time) * _WEEKDAYS[time % 7] * np.exp(noise[:, warm_up:])


def planted_tests(sales: np.ndarray, seeds: range) -> Iterator[Planted]:
    """One market, a twentieth or a fifth of them, for 2 to 4 weeks, after at least 45 days."""
    markets, days = sales.shape
    for seed in seeds:
        rng = np.random.default_rng(seed)
        count, length = (1, max(2, markets // 20), markets // 5)[seed % 3], rng.choice([14, 21, 28])
        start, tested = int(rng.integers(45, days - length + 1)), rng.choice(markets, count, replace=False)
        yield Planted(sales[:, : start + length], tested.tolist(), start, float(rng.uniform(-0.1, 0.1)))


def options(description: str | None, runs: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--runs", type=int, default=runs)
    parser.add_argument("--tune", action="store_true", help="use the tuning seeds, and store nothing")
    parser.add_argument("--regions", type=Path, default=REGIONS, help="the folder of the three real tables")
    return parser


def seeds_of(arguments: argparse.Namespace) -> range:
    if arguments.tune:
        return range(min(arguments.runs, _FIRST_REPORT_SEED))
    return range(_FIRST_REPORT_SEED, _FIRST_REPORT_SEED + arguments.runs)


def report(name: str, rows: dict[str, dict[str, float]], arguments: argparse.Namespace) -> None:
    table = pd.DataFrame(rows).astype(float).round(4)
    print(table.to_string())
    if not arguments.tune:
        stored = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
        RESULTS.write_text(json.dumps(stored | {name: json.loads(table.to_json())}, indent=1) + "\n")


def rms(values: Any) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
