"""A simulated market: the tables an analyst would have, and the truth behind them."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import yaml

from mmm.arrays import Floats
from mmm.errors import InputError
from mmm.simulation.gauges import BOUGHT_BY_REACH, FOLLOWER, QUERIES
from mmm.simulation.periods import Periods
from mmm.simulation.regions import Region
from mmm.simulation.traits import Traits

CURVE_MULTIPLIERS = tuple(step / 10 for step in range(21))


@dataclass(frozen=True, eq=False)
class SimulatedMarket:
    """Dates label a period's first day. A panel's tables have `region` too, and run region by region."""

    kind: str
    seed: int
    traits: Traits
    channels: tuple[str, ...]
    lift_tests: pd.DataFrame = field(repr=False)  # `start` and `end` are days, both included
    periods: Periods = field(repr=False)
    regions: tuple[Region, ...] = field(repr=False)

    @property
    def is_panel(self) -> bool:
        return len(self.regions) > 1

    @property
    def target(self) -> str:
        return "orders" if self.traits.daily_orders else "revenue"

    @cached_property
    def data(self) -> pd.DataFrame:
        """The history: date, the target, each channel's spend, price and promo."""
        return self._observed(0, self.periods.history)

    @cached_property
    def future(self) -> pd.DataFrame:
        """The same columns as `data`, for the periods after it."""
        return self._observed(self.periods.history, len(self.periods))

    @property
    def config(self) -> dict[str, Any]:
        """A configuration with default settings and no lift tests."""
        data = {"path": "data.csv", "date": "date", "target": self.target}
        if self.traits.daily_orders:
            data["target_type"] = "conversions"
        media: dict[str, dict[str, str]] = {channel: {} for channel in self.channels}
        if self.traits.reach_and_frequency:
            media[BOUGHT_BY_REACH] = {each: f"{BOUGHT_BY_REACH}_{each}" for each in ("reach", "frequency")}
        if self.traits.funnel and FOLLOWER in media:
            media[FOLLOWER] = {"follows": QUERIES}
        return {
            "data": data | {"market": "region"} if self.is_panel else data,
            "media": media,
            "controls": {"price": {}, "promo": {}},
            **({"funnel": {QUERIES: {}}} if self.traits.funnel else {}),
        }

    @cached_property
    def contributions(self) -> pd.DataFrame:
        """For each row of `data`: the true baseline (with controls), each channel, and noise."""
        values = []
        for region in self.regions:
            parts = np.column_stack([region.baseline, region.response(region.spend)])
            values.append(np.column_stack([parts, region.revenue - parts.sum(axis=1)]))
        return self._table(values, ["baseline", *self.channels, "noise"], 0, self.periods.history)

    @cached_property
    def totals(self) -> pd.DataFrame:
        """True `spend`, `contribution` and `roi` over the history and all markets, indexed by channel."""
        totals = self.market_totals.groupby("channel", sort=False)[["spend", "contribution"]].sum()
        return totals.assign(roi=totals["contribution"] / totals["spend"])

    @cached_property
    def market_totals(self) -> pd.DataFrame:
        """True `spend`, `contribution` and `roi`, indexed by region and channel. No spend, no ROI."""
        history = slice(self.periods.history)
        totals = pd.DataFrame(
            {
                "spend": np.concatenate([region.spend[history].sum(axis=0) for region in self.regions]),
                "contribution": np.concatenate(
                    [region.response(region.spend)[history].sum(axis=0) for region in self.regions]
                ),
            },
            index=pd.MultiIndex.from_product(
                [[region.name for region in self.regions], self.channels], names=["region", "channel"]
            ),
        )
        return totals.assign(roi=totals["contribution"] / totals["spend"])

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Each channel's total response over the history, had its spend been 0 to 2 times what it was."""
        history = slice(self.periods.history)
        responses = [
            sum(region.response(multiplier * region.spend)[history].sum(axis=0) for region in self.regions)
            for multiplier in CURVE_MULTIPLIERS
        ]
        index = pd.Index(CURVE_MULTIPLIERS, name="multiplier")
        return pd.DataFrame(np.array(responses), index=index, columns=list(self.channels))

    def response(self, spend: pd.DataFrame) -> pd.DataFrame:
        """Each channel's true response in every period of history and future, under another plan.

        `spend` has `date`, `region` for a panel, and channel columns. The rows and channels that it leaves
        out keep their simulated spend; its other columns are ignored.
        """
        plans = self._planned_spend(spend)
        responses = [region.response(plan) for region, plan in zip(self.regions, plans, strict=True)]
        return self._table(responses, self.channels, 0, len(self.periods))

    def files(self) -> dict[str, str]:
        """File names and their text: data, configuration, lift tests and the truth."""
        return _files(self)

    def _observed(self, start: int, stop: int) -> pd.DataFrame:
        values = [
            np.column_stack(
                [
                    region.revenue,
                    region.spend,
                    region.demand.price,
                    region.demand.promo,
                    *region.gauges.values(),
                ]
            )
            for region in self.regions
        ]
        table = self._table(
            values, [self.target, *self.channels, "price", "promo", *self.regions[0].gauges], start, stop
        )
        if self.is_panel:
            table["population"] = table["region"].map({each.name: each.population for each in self.regions})
        return table

    def _table(self, values: Sequence[Floats], columns: Sequence[str], start: int, stop: int) -> pd.DataFrame:
        rows = [np.arange(max(start, region.first_period), stop) for region in self.regions]
        stacked = np.concatenate([block[kept] for block, kept in zip(values, rows, strict=True)])
        table = pd.DataFrame(stacked, columns=list(columns))
        table.insert(0, "date", self.periods.dates[np.concatenate(rows)])
        if self.is_panel:
            names = [region.name for region in self.regions]
            table.insert(1, "region", np.repeat(names, [len(kept) for kept in rows]))
        return table

    def _planned_spend(self, spend: pd.DataFrame) -> Floats:
        """Regions x periods x channels: the simulated spend, overwritten by the table's."""
        keys = ["date", "region"] if self.is_panel else ["date"]
        named = [channel for channel in self.channels if channel in spend.columns]
        if not named or not set(keys) <= set(spend.columns):
            raise InputError(
                f"The spend table needs {' and '.join(keys)}, and any of {', '.join(self.channels)}."
            )
        periods = self.periods.dates.get_indexer(pd.DatetimeIndex(spend["date"]))
        regions = np.zeros(len(spend), dtype=np.intp)
        if self.is_panel:
            regions = pd.Index([region.name for region in self.regions]).get_indexer(
                pd.Index(spend["region"])
            )
        first_periods = np.array([region.first_period for region in self.regions])
        misplaced = (regions < 0) | (periods < first_periods[regions]) | spend.duplicated(keys).to_numpy()
        if misplaced.any():
            row = ", ".join(spend.loc[misplaced, keys].astype(str).iloc[0])
            raise InputError(
                f"The spend table's row for {row} is repeated or is not a period of this market. "
                "Use the rows of `data` and `future`; `future_periods` adds later ones."
            )
        amounts = spend[named].to_numpy(dtype=np.float64)
        if not (np.isfinite(amounts) & (amounts >= 0)).all():
            raise InputError("The spend table has a negative or missing amount. Spend must be 0 or more.")
        plans = np.stack([region.spend for region in self.regions])
        plans[regions[:, None], periods[:, None], [self.channels.index(name) for name in named]] = amounts
        return plans


def _files(market: SimulatedMarket) -> dict[str, str]:
    config = market.config
    files = {"data.csv": _csv(market.data)}
    if len(market.lift_tests):
        config["lift_tests"] = "lift.csv"
        files["lift.csv"] = _csv(market.lift_tests)
    if len(market.future):
        files["future.csv"] = _csv(market.future)
    return files | {
        "config.yaml": yaml.safe_dump(config, sort_keys=False),
        "truth.json": json.dumps(_truth(market), indent=1) + "\n",
        "truth_periods.csv": _csv(market.contributions, float_format="%.2f"),
    }


def _csv(table: pd.DataFrame, float_format: str | None = None) -> str:
    return table.to_csv(index=False, lineterminator="\n", float_format=float_format)


def _truth(market: SimulatedMarket) -> dict[str, Any]:
    channels = {}
    for channel in market.channels:
        entry: dict[str, Any] = {
            "spend": round(float(market.totals["spend"][channel]), 2),
            "contribution": round(float(market.totals["contribution"][channel]), 2),
            "response": market.curves[channel].round(2).tolist(),
        }
        if market.is_panel:
            by_region = market.market_totals[["spend", "contribution"]].xs(channel, level="channel")
            entry["by_geo"] = pd.DataFrame(by_region).round(2).to_dict("index")
        if channel == BOUGHT_BY_REACH and (frequency := market.regions[0].frequency):
            entry["best_frequency"] = round(frequency.best, 2)
        channels[channel] = entry
    media_share = market.totals["contribution"].sum() / market.data[market.target].sum()
    return {
        "date": "date",
        "target": market.target,
        "controls": list(market.config["controls"]),
        "multipliers": market.curves.index.tolist(),
        "channels": channels,
        **({"geo": "region"} if market.is_panel else {}),
        "meta": {
            "source": "mmm simulate",
            "kind": market.kind,
            "seed": market.seed,
            "media_share": round(float(media_share), 4),
            "traits": asdict(market.traits),
        },
    }
