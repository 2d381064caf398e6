"""The simulated markets that the speed benchmark times, and the features that it times on each by default."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from benchmarks.seed_sets import FIRST_REPORT_SEED
from mmm.simulation import simulate

FEATURES = (
    "help",
    "init",
    "check",
    "run",
    "report",
    "allocate",
    "forecast",
    "refresh",
    "diagnose",
    "validate",
    "suggest-test",
)
# Validation and refresh are made of runs, so on the larger inputs the run stands for them.
_WITHOUT_REFITS = tuple(name for name in FEATURES if name not in ("help", "refresh", "validate"))
_NEW_PERIODS = 4


@dataclass(frozen=True)
class Input:
    periods: int
    channels: int
    features: tuple[str, ...] = _WITHOUT_REFITS
    """Those timed by default."""
    options: dict[str, Any] = field(default_factory=dict)
    """For `simulate`."""
    adstock: str = "geometric"

    def write(self, folder: Path) -> None:
        """config.yaml with its tables, and newer.csv for a refresh."""
        sizes = {"periods": self.periods, "channels": self.channels, "future_periods": _NEW_PERIODS}
        market = simulate("plain", FIRST_REPORT_SEED, **sizes, **({"lift_tests": 0} | self.options))
        config = market.config | {"media": {name: {"adstock": self.adstock} for name in market.channels}}
        folder.mkdir()
        if len(market.lift_tests):
            config["lift_tests"] = "lift.csv"
            market.lift_tests.to_csv(folder / "lift.csv", index=False)
        market.data.to_csv(folder / "data.csv", index=False)
        pd.concat([market.data, market.future]).to_csv(folder / "newer.csv", index=False)
        (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))


# Named weeks x channels, or markets x weeks x channels.
INPUTS = {
    "104x3": Input(104, 3, FEATURES),
    "208x12": Input(208, 12),
    "156x40": Input(156, 40),
    "1560-days-x6": Input(1560, 6, options={"frequency": "daily"}),
    "weibull": Input(156, 6, ("run", "allocate", "forecast"), adstock="weibull_pdf"),
    "20-lift-tests": Input(156, 6, ("check", "run", "suggest-test"), {"lift_tests": 20}),
    "8x156x8": Input(156, 8, ("check", "run", "report", "allocate", "forecast"), {"markets": 8}),
    "156x6": Input(156, 6, ("run",)),
    "156x8": Input(156, 8, ("run",)),
    "32x156x8": Input(156, 8, (), {"markets": 32}),
    "50x208x30": Input(208, 30, (), {"markets": 50}),
}
