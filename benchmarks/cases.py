"""Markets with a known truth, simulated here or by third parties, in one form."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from mmm.simulation import simulate

SHARED = Path(__file__).resolve().parents[2] / "shared"
THIRD_PARTY_MARKETS = SHARED / "markets"


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    kind: str
    data: pd.DataFrame
    config: dict[str, Any]
    lift_tests: pd.DataFrame | None
    truth: dict[str, float]  # total contribution by channel
    truth_by_market: dict[str, dict[str, float]]  # by market, then channel; empty for a national market

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.data, None)


def simulated_case(kind: str, seed: int, **options: Any) -> Case:
    """`options` go to `simulate`."""
    market = simulate(kind, seed, **options)
    by_market: dict[str, dict[str, float]] = {}
    if market.is_panel:
        for row in market.market_totals.reset_index().to_dict("records"):
            by_market.setdefault(row["region"], {})[row["channel"]] = row["contribution"]
    truth = dict(zip(market.channels, market.totals["contribution"], strict=True))
    return Case(f"{kind}-{seed}", kind, market.data, market.config, market.lift_tests, truth, by_market)


def simulated_cases(markets: Iterable[tuple[str, int]]) -> list[Case]:
    return [simulated_case(kind, seed) for kind, seed in markets]


def third_party_cases(*, panels: bool = False) -> list[Case]:
    """The national markets, or the panels, kept beside the checkout. Empty where they are absent."""
    cases = [read_case(path.parent) for path in sorted(THIRD_PARTY_MARKETS.glob("*/truth.json"))]
    return [case for case in cases if bool(case.truth_by_market) == panels]


def fingerprint(data: pd.DataFrame, lift_tests: pd.DataFrame | None) -> str:
    """A hash of what a method is shown, by which a stored answer is matched to its market."""
    tables = [data] if lift_tests is None else [data, lift_tests]
    text = "".join(table.to_csv(index=False, float_format="%.3f", lineterminator="\n") for table in tables)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_case(folder: Path) -> Case:
    truth = json.loads((folder / "truth.json").read_text())
    config = {
        "data": {"path": str(folder / "data.csv"), "date": truth["date"], "target": truth["target"]},
        "media": {channel: {} for channel in truth["channels"]},
        "controls": {control: {} for control in truth["controls"]},
    }
    if "geo" in truth:
        config["data"]["market"] = truth["geo"]
    by_market: dict[str, dict[str, float]] = {}
    for channel, entry in truth["channels"].items():
        for market, local in entry.get("by_geo", {}).items():
            by_market.setdefault(market, {})[channel] = local["contribution"]
    data = pd.read_csv(folder / "data.csv", parse_dates=[truth["date"]])
    totals = {channel: entry["contribution"] for channel, entry in truth["channels"].items()}
    return Case(folder.name, folder.name, data, config, None, totals, by_market)
