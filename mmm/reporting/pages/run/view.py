"""One model's tables, in the order and the detail that charts need."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from mmm.model import CONSENSUS, Model
from mmm.results import Run
from mmm.results.tables import channel_table, contribution_table
from mmm.results.terms import Terms

_MOST_POINTS = 260
_MOST_DRAWS = 200


@dataclass(frozen=True, eq=False)
class View:
    model: Model
    channels: pd.DataFrame
    """Rows of channels.csv, the largest spend first. The index is the channel's place in the dataset."""
    contributions: pd.DataFrame

    @classmethod
    def of_run(cls, run: Run) -> "View":
        return cls(run.model, by_spend(run.channels), run.contributions)

    @classmethod
    def of_candidate(cls, model: Model) -> "View":
        return cls(model, by_spend(channel_table(model)), contribution_table(model))

    @cached_property
    def terms(self) -> Terms:
        return Terms.of(self.model.structure)

    @property
    def name(self) -> str:
        return "consensus model" if self.model.id == CONSENSUS else f"ridge model {self.model.id}"

    @cached_property
    def funded(self) -> pd.DataFrame:
        """The channels that had spend, and so have a return."""
        return self.channels[self.channels["spend"] > 0]

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Each period's contribution of every channel that ran, paid or organic."""
        dataset = self.model.dataset
        return self.contributions[list(compress(dataset.channels, dataset.active.sum(axis=0)))]

    @cached_property
    def baseline(self) -> "pd.Series[float]":
        """All but the channels. Its parts mean little alone: a price's effect offsets a large intercept."""
        return self.contributions["predicted"] - self.effects.sum(axis=1)

    @cached_property
    def sample(self) -> Model:
        """Enough of the draws for a chart's band."""
        stride = math.ceil(self.model.draws / _MOST_DRAWS)
        return self.model if stride == 1 else self.model.take(slice(None, None, stride))

    @property
    def stride(self) -> int:
        """The periods in one point of a chart. Days go in whole weeks, or weekdays would show."""
        stride = math.ceil(len(self.contributions) / _MOST_POINTS)
        is_daily = self.model.dataset.calendar.frequency == "daily"
        return 7 * math.ceil(stride / 7) if is_daily and stride > 1 else stride

    @property
    def per_period(self) -> str:
        period = self.terms.period
        return f"Per {period}" + (f", averaged over {self.stride} {period}s." if self.stride > 1 else ".")

    @property
    def dates(self) -> np.ndarray:
        """Those of `points`."""
        return self.contributions["date"].to_numpy()[:: self.stride]

    def points(self, series: "pd.Series[float]") -> np.ndarray:
        """A series over the window, at the chart's stride."""
        if self.stride == 1:
            return series.to_numpy()
        return series.groupby(np.arange(len(series)) // self.stride).mean().to_numpy()


def by_spend(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("spend", ascending=False, kind="stable")
