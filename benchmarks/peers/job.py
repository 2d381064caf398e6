"""What the driver hands a peer's process, and what comes back. It runs without mmm installed."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

CHAINS = 2
WARM_UP = 500
DRAWS = 500
SEED = 1


@dataclass(frozen=True, eq=False)
class Job:
    data: pd.DataFrame
    date: str
    target: str
    market: str | None
    channels: list[str]
    controls: list[str]
    lift_tests: pd.DataFrame | None

    @property
    def days_per_period(self) -> float:
        return float(self.data[self.date].drop_duplicates().sort_values().diff().dt.days.median())

    @property
    def lags(self) -> int:
        """Eight periods of carryover, as both peers advise for weeks; daily rows get the same eight weeks."""
        return 56 if self.days_per_period == 1 else 8


@dataclass(frozen=True, eq=False)
class Posterior:
    contributions: NDArray[np.float64]  # draws x markets x channels, in the job's order of channels
    markets: list[str]
    worst_r_hat: float


def answer_job(folder: Path, package: str, fit: Callable[[Job], Posterior]) -> None:
    """Write `answer.json`. The times cover building, compiling and sampling the model, but not imports."""
    job = _read_job(folder)
    cpu_start, wall_start = time.process_time(), time.perf_counter()
    posterior = fit(job)
    answer = {
        "version": version(package),
        "cpu_seconds": round(time.process_time() - cpu_start, 1),
        "wall_seconds": round(time.perf_counter() - wall_start, 1),
        "worst_r_hat": round(posterior.worst_r_hat, 3),
        "channels": _summary(posterior.contributions.sum(axis=1), job.channels),
    }
    if job.market:
        answer["markets"] = {
            market: _summary(posterior.contributions[:, index], job.channels)
            for index, market in enumerate(posterior.markets)
        }
    (folder / "answer.json").write_text(json.dumps(answer))


def _read_job(folder: Path) -> Job:
    config = json.loads((folder / "config.json").read_text())
    columns = config["data"]
    lift_path = folder / "lift.csv"
    return Job(
        data=pd.read_csv(folder / "data.csv", parse_dates=[columns["date"]]),
        date=columns["date"],
        target=columns["target"],
        market=columns.get("market"),
        channels=list(config["media"]),
        controls=list(config["controls"]),
        lift_tests=pd.read_csv(lift_path, parse_dates=["start", "end"]) if lift_path.exists() else None,
    )


def _summary(draws: NDArray[np.float64], channels: list[str]) -> dict[str, dict[str, int]]:
    medians, lows, highs = np.quantile(draws, [0.5, 0.05, 0.95], axis=0).tolist()
    return {
        channel: {"contribution": round(median), "low": round(low), "high": round(high)}
        for channel, median, low, high in zip(channels, medians, lows, highs, strict=True)
    }
