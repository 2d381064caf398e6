"""Seven plain markets, each with one thing that a smooth baseline credits to media.

`suspect` is the estimated ROI of the channel that the fault misleads on, and `suspect_held` whether its
interval holds the truth. Where media does nothing, every channel must hold.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import yaml

from benchmarks.cases import SHARED, Case
from benchmarks.methods import estimates
from benchmarks.scoring import recovery_row, summarise_recovery
from benchmarks.yardstick import Fit, Row, measure, print_summary, seeds_of, yardstick_parser
from mmm.arrays import Floats
from mmm.simulation.channels import Channel
from mmm.simulation.effects import effect_with_roi
from mmm.simulation.periods import Periods
from mmm.simulation.randomness import Streams, autoregressive, bursts
from mmm.simulation.retail_days import black_friday

WEEKS = Periods.starting(pd.Timestamp("2022-01-03"), "weekly", 156, 0)
# Weekly spend when on air, whether it is flighted, its ROI, and the range of its weekly decay.
_CHANNELS = {
    "tv": (62_000, True, 2.0, (0.45, 0.7)),
    "search": (26_000, False, 3.0, (0.0, 0.2)),
    "social": (20_000, False, 1.0, (0.15, 0.4)),
    "video": (21_000, True, 1.5, (0.3, 0.55)),
}


@dataclass
class Shop:
    """A market in the making, which a fault alters in place."""

    baseline: Floats
    media: Floats  # the factor on what media yields
    spend: dict[str, Floats]
    roi: dict[str, float]
    controls: dict[str, Floats]


def _black_friday(shop: Shop, rng: np.random.Generator) -> None:
    fridays = pd.DatetimeIndex([black_friday(year) for year in (2022, 2023, 2024)])
    weeks = WEEKS.dates.searchsorted(fridays) - 1
    for series in (shop.baseline, shop.spend["search"], shop.spend["social"]):
        series[weeks] *= 4


def _stock_out(shop: Shop, rng: np.random.Generator) -> None:
    weeks = rng.integers(30, 140) + np.arange(4)
    shop.baseline[weeks] *= 0.8
    shop.spend["search"][weeks] = 0


def _slump(shop: Shop, rng: np.random.Generator) -> None:
    weeks = rng.integers(30, 85) + np.arange(14)
    shop.baseline[weeks] *= 0.5
    shop.media[weeks] *= 0.5
    for spend in shop.spend.values():
        spend[weeks] *= 0.2


def _relaunch(shop: Shop, rng: np.random.Generator) -> None:
    week = rng.integers(60, 110)
    shop.baseline[week:] *= 1.35
    shop.spend["social"][week:] *= 2.5


def _dip_after_promotions(shop: Shop, rng: np.random.Generator) -> None:
    starts = np.cumsum(rng.integers(8, 12, len(WEEKS))) - 4
    promo = np.isin(np.arange(len(WEEKS)), starts).astype(np.float64)
    shop.controls["promo"] = promo
    shop.baseline *= 1 + np.convolve(promo, [0.45, -0.25, -0.12])[: len(promo)]
    shop.spend["social"] *= 1 + np.convolve(promo, [1.2, -0.7, -0.3])[: len(promo)]


def _media_does_nothing(shop: Shop, rng: np.random.Generator) -> None:
    shop.roi = dict.fromkeys(shop.roi, 0.0)


def _search_follows_demand(shop: Shop, rng: np.random.Generator) -> None:
    demand = autoregressive(rng, len(WEEKS), 0.7)
    shop.baseline *= 1 + 0.07 * demand
    shop.spend["search"] = 24_000 * np.exp(0.25 * demand + rng.normal(0, 0.1, len(WEEKS)))
    shop.roi["search"] = 0.8


FAULTS: dict[str, tuple[Callable[[Shop, np.random.Generator], None], str | None]] = {
    "black-friday": (_black_friday, "search"),
    "stock-out": (_stock_out, "search"),
    "slump-with-a-lift-test": (_slump, "search"),
    "relaunch": (_relaunch, "social"),
    "dip-after-promotions": (_dip_after_promotions, "social"),
    "media-does-nothing": (_media_does_nothing, None),
    "search-follows-demand": (_search_follows_demand, "search"),
}


def fault_case(kind: str, seed: int) -> Case:
    streams = Streams((seed,)).under(kind)
    rng, shop = streams.generator("truth"), _ordinary_shop(streams)
    FAULTS[kind][0](shop, streams.generator("fault"))
    spend = pd.DataFrame(shop.spend).round()
    effects = {}
    for name, (_, flighted, _, decays) in _CHANNELS.items():
        decay, slope, half_point = rng.uniform(*decays), rng.uniform(0.9, 1.5), rng.uniform(0.8, 2)
        channel = Channel(name, 1.0, flighted, shop.roi[name], decay, 0.0, "hill", slope, half_point)
        effects[name] = effect_with_roi(
            channel, spend[name].to_numpy(), WEEKS, shop.media, np.ones(len(WEEKS)), already_running=False
        )
    parts = pd.DataFrame({name: effect.response(spend[name].to_numpy()) for name, effect in effects.items()})
    revenue = (shop.baseline + parts.sum(axis=1)) * rng.normal(1, 0.02, len(WEEKS))
    data = pd.DataFrame({"date": WEEKS.dates, "revenue": revenue.round(), **spend, **shop.controls})
    config = {
        "data": {"date": "date", "target": "revenue"},
        "media": list(spend),
        "controls": list(shop.controls),
    }
    case = Case(f"{kind}-{seed}", kind, data, config, None, parts.sum().to_dict(), {})
    if kind != "slump-with-a-lift-test":
        return case
    first = 104 + int(spend["tv"][104:].rolling(4).sum().argmax()) - 3
    tested = spend.index.isin(range(first, first + 4))
    lift = (parts["tv"] - effects["tv"].response(spend["tv"].mask(tested, 0).to_numpy()))[tested].sum()
    start = WEEKS.dates[first]
    test = {"channel": "tv", "start": start, "end": start + pd.Timedelta(days=27), "lift": round(lift)}
    return replace(case, lift_tests=pd.DataFrame([test]))


def folder_case(kind: str) -> Case:
    """The example kept beside the checkout, whose note states the true ROIs."""
    folder = SHARED / "faults" / kind
    data = pd.read_csv(folder / "data.csv", parse_dates=["date"])
    stated = (folder / "expected.txt").read_text().partition("True ROIs:")[2].splitlines()[0]
    truth = {
        name: float(roi) * data[name].sum() for name, roi in re.findall(r"(\w+) (\d+(?:\.\d+)?)", stated)
    }
    config = yaml.safe_load((folder / "config.yaml").read_text())
    return Case(f"{kind}-folder", kind, data, config, None, truth, {})


def _ordinary_shop(streams: Streams) -> Shop:
    rng, years = streams.generator("shop"), np.arange(len(WEEKS)) / 52.18
    season = rng.uniform(0.07, 0.12) * np.cos(2 * np.pi * (years + rng.uniform(0, 0.12)))
    spend = {}
    for name, (weekly, flighted, _, _) in _CHANNELS.items():
        spend[name] = weekly * np.exp(rng.uniform(0.25, 0.4) * autoregressive(rng, len(WEEKS), 0.5))
        if flighted:
            spend[name] *= bursts(rng, len(WEEKS), on=(3, 8), off=(2, 7)) > 0
    baseline = 750_000 * (1 + season + rng.uniform(0, 0.03) * years)
    return Shop(baseline, np.ones(len(WEEKS)), spend, {name: each[2] for name, each in _CHANNELS.items()}, {})


def score_case(case: Case, fit: Fit) -> Row:
    answer = fit(case.config, case.data, case.lift_tests)
    found, suspect = estimates(answer["channels"]), FAULTS[case.kind][1]
    row = recovery_row(case, found)
    row["suspect_held"] = int(row["held"] == row["channels"])
    if suspect:
        row["suspect_held"] = int(found[suspect].low <= case.truth[suspect] <= found[suspect].high)
        row["suspect"] = found[suspect].contribution / case.data[suspect].sum()
    return row | {"cpu": answer["cpu_seconds"]}


def summarise(rows: pd.DataFrame) -> pd.DataFrame:
    held = rows.groupby("kind")["suspect_held"].sum()
    held["all"] = held.sum()
    return summarise_recovery(rows).assign(suspect_held=held.astype("Int64"))


def main() -> None:
    parser = yardstick_parser(__doc__, seeds=6)
    parser.add_argument("--kinds", nargs="+", choices=FAULTS, default=list(FAULTS), metavar="KIND")
    parser.add_argument("--folders", action="store_true", help="the examples in ../shared/faults instead")
    options = parser.parse_args()
    if options.folders:
        cases = [folder_case(kind) for kind in options.kinds if (SHARED / "faults" / kind).is_dir()]
    else:
        cases = [fault_case(kind, seed) for kind in options.kinds for seed in seeds_of(options)]
    print_summary(measure("faults", cases, score_case, options), summarise)


if __name__ == "__main__":
    main()
