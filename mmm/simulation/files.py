"""A simulated market as the text of its files."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import pandas as pd
import yaml

if TYPE_CHECKING:
    from mmm.simulation.market import SimulatedMarket


def market_files(market: "SimulatedMarket") -> dict[str, str]:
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


def _truth(market: "SimulatedMarket") -> dict[str, Any]:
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
