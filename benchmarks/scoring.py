"""How far a method's channel contributions are from the truth."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.cases import Case


class Estimate(NamedTuple):
    """A channel's total contribution over all rows, with its 90% interval if the method gives one."""

    contribution: float
    low: float = np.nan
    high: float = np.nan


class Score(NamedTuple):
    error: float  # sum of |estimated - true| over the sum of true contributions
    total_ratio: float  # estimated over true effect of all media
    intervals: int
    intervals_holding: int


def score(estimates: Mapping[str, Estimate], truth: Mapping[str, float]) -> Score:
    true = np.array(list(truth.values()))
    estimated, low, high = np.array([estimates[channel] for channel in truth], dtype=float).T
    if not np.isfinite(estimated).all():
        raise ValueError(f"A contribution is not a finite number: {dict(estimates)}")
    return Score(
        error=float(np.abs(estimated - true).sum() / true.sum()),
        total_ratio=float(estimated.sum() / true.sum()),
        intervals=int((~np.isnan(low) & ~np.isnan(high)).sum()),
        intervals_holding=int(((low <= true) & (true <= high)).sum()),
    )


def score_by_market(
    estimates: Mapping[str, Mapping[str, Estimate]], truth: Mapping[str, Mapping[str, float]]
) -> Score:
    """The same for a panel, with each market's channel counted apart. Keyed by market, then channel."""
    cells = [(market, channel) for market in truth for channel in truth[market]]
    return score(
        {f"{market}/{channel}": estimates[market][channel] for market, channel in cells},
        {f"{market}/{channel}": truth[market][channel] for market, channel in cells},
    )


def summarise(scores: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Means over markets; coverage is over all their channels together."""
    groups = scores.groupby(by, sort=False)
    return pd.DataFrame(
        {
            "markets": groups.size(),
            "error": groups["error"].mean(),
            "median_error": groups["error"].median(),
            "coverage": groups["intervals_holding"].sum() / groups["intervals"].sum(),
            "total_ratio": groups["total_ratio"].mean(),
            "cpu_seconds": groups["cpu_seconds"].mean(),
        }
    )


def recovery_row(case: Case, estimates: Mapping[str, Estimate]) -> dict[str, Any]:
    """Where media does nothing there is no error to relate to it, so `credited` is its share of sales.

    An interval is `far` when it would have to be moved by half again to hold the truth.
    """
    true = np.array(list(case.truth.values()))
    estimated, low, high = np.array([estimates[channel] for channel in case.truth], dtype=float).T
    if true.any():
        found = score(estimates, case.truth)
        size = {"error": found.error, "total": found.total_ratio}
    else:
        size = {"credited": float(np.abs(estimated).sum() / case.data[case.config["data"]["target"]].sum())}
    return {
        "kind": case.kind,
        **size,
        "channels": len(true),
        "held": int(((low <= true) & (true <= high)).sum()),
        "far": int(((low > 1.5 * true) | (true > 1.5 * high)).sum()),
    }


def summarise_recovery(rows: pd.DataFrame) -> pd.DataFrame:
    """Of `recovery_row`s, by kind and overall. `held` and `far` become shares of the channels."""
    rows = rows.reindex(columns=["kind", "error", "total", "credited", "channels", "held", "far", "cpu"])
    overall = (
        [rows[rows["error"].notna()].assign(kind="all with an effect")] if rows["credited"].any() else []
    )
    groups = pd.concat([rows, *overall, rows.assign(kind="all")]).groupby("kind", sort=False)
    table = groups.agg(
        cases=("held", "size"),
        error=("error", "mean"),
        median=("error", "median"),
        total=("total", "mean"),
        credited=("credited", "mean"),
    )
    shares = groups[["held", "far"]].sum().div(groups["channels"].sum(), axis=0)
    return table.join(shares).assign(cpu=groups["cpu"].mean()).dropna(axis=1, how="all")
