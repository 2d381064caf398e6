"""channel_parameters.csv as a table to read: a row for each channel."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from mmm.formatting import MISSING, amount, ratio, whole_percent
from mmm.results.brief import Column
from mmm.results.estimate import Estimate
from mmm.results.parameters import ALL_MARKETS


def shape_columns(parameters: pd.DataFrame, period: str) -> list[Column]:
    """The figures that mean the same for every transform. In a panel, over all markets."""
    shown: dict[str, tuple[str, Callable[[float], str]]] = {
        "half_life": (f"Half-life, {period}s", _periods),
        "share_at_once": (f"Same {period}", whole_percent),
        "share_within_quarter": ("Rest of the quarter", whole_percent),
        "share_after_quarter": ("Later", whole_percent),
        "half_saturation_spend": (f"Half-saturation a {period}", amount),
        "usual_spend": (f"Usual spend a {period}", amount),
    }
    return _columns(overall(parameters), shown)


def raw_columns(raw: pd.DataFrame) -> list[Column]:
    """For the rows that hold one market's own parameters."""
    return _columns(raw, {name: (name, ratio) for name in raw["parameter"].unique()})


def overall(parameters: pd.DataFrame) -> pd.DataFrame:
    return parameters[parameters["market"] == ALL_MARKETS] if "market" in parameters else parameters


def estimate_of(rows: pd.DataFrame, name: str, channels: "pd.Series[str]") -> Estimate:
    """NaN for a channel without that parameter."""
    keys = zip(rows["parameter"].tolist(), rows["channel"].tolist(), strict=True)
    places = {key: place for place, key in enumerate(keys)}
    own = [places.get((name, channel), -1) for channel in channels.tolist()]
    return Estimate.from_columns(rows, "value").map(lambda figures: np.append(figures, np.nan)[own])


def _columns(rows: pd.DataFrame, shown: dict[str, tuple[str, Callable[[float], str]]]) -> list[Column]:
    channels = rows["channel"].drop_duplicates()
    figures = (
        Column.of(heading, estimate_of(rows, name, channels), show) for name, (heading, show) in shown.items()
    )
    return [Column("Channel", channels), *figures]


def _periods(count: float) -> str:
    return (
        f"{count:.1f}"
        if count < 10
        else MISSING
        if pd.isna(count)
        else amount(round(count)).removesuffix(".0")
    )
