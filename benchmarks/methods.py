"""The methods that the recovery benchmark can score."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

import mmm
from benchmarks.scoring import Estimate

Method = Callable[[pd.DataFrame, dict[str, Any], pd.DataFrame | None], Mapping[str, Estimate]]
"""Takes the data, the config and the lift tests, if any, and gives an estimate for each channel."""

ROBYN_SETTINGS = {
    "baseline": {"method": "prophet"},
    "ridge": {"lambda_scale": "linear"},
    "search": {"iterations": 2000, "trials": 5, "polish": False},
    "consensus": False,
}
ROBYN_RANGES = {"saturation": {"alpha": [0.5, 3], "gamma": [0.3, 1]}}


def estimates(table: pd.DataFrame) -> dict[str, Estimate]:
    """From rows like those of channels.csv."""
    figures = table[["contribution", "contribution_low", "contribution_high"]].to_numpy()
    return {channel: Estimate(*row) for channel, row in zip(table["channel"], figures, strict=True)}


def spend_share(
    data: pd.DataFrame, config: dict[str, Any], lift_tests: pd.DataFrame | None
) -> dict[str, Estimate]:
    """No model at all: media drives a fifth of sales, and every channel has one ROI. The mark to beat."""
    spend = data[list(config["media"])].sum()
    roi = 0.2 * data[config["data"]["target"]].sum() / spend.sum()
    return {channel: Estimate(roi * spend[channel]) for channel in config["media"]}


def with_settings(settings: dict[str, Any], channel: dict[str, Any] | None = None) -> Method:
    """`channel` replaces every channel's own settings."""

    def method(
        data: pd.DataFrame, config: dict[str, Any], lift_tests: pd.DataFrame | None
    ) -> dict[str, Estimate]:
        media = {"media": dict.fromkeys(config["media"], channel)} if channel else {}
        with mmm.compute(workers=1):
            return estimates(mmm.run(config | settings | media, data, lift_tests).channels)

    return method


METHODS: dict[str, Method] = {
    "consensus": with_settings({}),
    "pareto": with_settings({"consensus": False}),
    "robyn_settings": with_settings(ROBYN_SETTINGS, ROBYN_RANGES),
    "spend_share": spend_share,
}
