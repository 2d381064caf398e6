"""Real businesses' tables from ../shared/files/real, cut or added to so that an answer can be scored."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import yaml

from benchmarks.cases import SHARED, fingerprint
from mmm.simulation.channels import Channel
from mmm.simulation.effects import effect_with_roi
from mmm.simulation.periods import Periods
from mmm.simulation.randomness import Streams, autoregressive

FOLDER = SHARED / "files" / "real"
PLANTED = "planted"
PLANTED_SHARES = (0.0, 0.04, 0.12)


@dataclass(frozen=True, eq=False)
class RealCase:
    name: str
    file: str
    config: dict[str, Any]
    data: pd.DataFrame
    future: pd.DataFrame | None = None  # rows held out
    planted_share: float = 0.0  # of the real target

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.data, self.future)

    @property
    def dates(self) -> pd.Series:
        return self.data[self.config["data"]["date"]]

    @property
    def target(self) -> str:
        return self.config["data"]["target"]

    @property
    def drivers(self) -> list[str]:
        return [*self.config["media"], *self.config.get("controls", [])]

    @property
    def is_panel(self) -> bool:
        return "market" in self.config["data"]

    @property
    def rows_a_week(self) -> int:
        return round(7 / self.dates.diff().dt.days.median())


def real_files() -> list[RealCase]:
    files = []
    for path in sorted(FOLDER.glob("*.yaml")):
        config = yaml.safe_load(path.read_text())
        date = config["data"]["date"]
        data = pd.read_csv(FOLDER / config["data"].pop("path"), parse_dates=[date])
        files.append(
            RealCase(path.stem, path.stem, config, data.sort_values(date, kind="stable", ignore_index=True))
        )
    return files


def held_out_spans(file: RealCase) -> list[RealCase]:
    """Each of the last three quarters, or four-week spans of daily rows, with all that came before it."""
    length = 13 if file.rows_a_week == 1 else 28
    starts = [len(file.data) - back * length for back in (3, 2, 1)]
    return [
        replace(file, name=f"{file.name}-{number}", data=file.data[:start], future=file.data[start:][:length])
        for number, start in enumerate(starts, 1)
    ]


def with_planted_channel(file: RealCase, share: float, seed: int) -> RealCase:
    """Add a channel with a fifth of all spend, and its effect. A seed has the same spend at every share.

    Its budget follows the month's usual sales and the last four weeks', and varies by itself as well.
    """
    rng = Streams((seed,)).under(file.file).generator("planted")
    sales, rows = file.data[file.target], len(file.data)
    periods = Periods.starting(file.dates[0], "weekly" if file.rows_a_week == 1 else "daily", rows, 0)
    usual = sales.groupby(file.dates.dt.month).transform("mean")
    recent = (
        sales.rolling(4 * file.rows_a_week, min_periods=1).mean().shift().bfill().clip(0.05 * sales.mean())
    )
    own = periods.mean_of_weeks(np.exp(0.3 * autoregressive(rng, periods.weeks, 0.5)))
    plan = (
        usual ** rng.uniform(0.3, 0.7) * recent ** rng.uniform(0.3, 0.7) * own * rng.lognormal(0, 0.1, rows)
    )
    spend = (plan / plan.sum() * file.data[file.config["media"]].sum(axis=None) / 4).to_numpy()
    roi, decay, half_point = share * sales.sum() / spend.sum(), rng.uniform(0.1, 0.6), rng.uniform(0.8, 2.5)
    channel = Channel(PLANTED, 0.2, False, roi, decay, 0.0, "hill", 1.0, half_point)
    effect = effect_with_roi(channel, spend, periods, np.ones(rows), np.ones(rows), already_running=False)
    return replace(
        file,
        name=f"{file.name}-{share:.0%}-{seed}",
        config=file.config | {"media": [*file.config["media"], PLANTED]},
        data=file.data.assign(**{PLANTED: spend, file.target: sales + effect.response(spend)}),
        planted_share=share,
    )
