"""What a refresh changed: in the data, and in the model's account of the past."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mmm.config import Config
from mmm.dataset import Dataset
from mmm.inputs.assembly.columns import activity_role, amount_columns, spend_role
from mmm.planning.forecast.forecasting import period_tables
from mmm.planning.forecast.prediction import predict
from mmm.planning.schedule import is_blank, usual_schedule
from mmm.results import Run
from mmm.results.estimate import per
from mmm.results.tables import channel_table

_SAME = 1e-9


@dataclass(frozen=True, eq=False)
class Score:
    """The old model's forecast of the new periods, from their actual media and controls."""

    periods: pd.DataFrame
    """As forecast.csv, for the periods that have a target."""

    @property
    def error(self) -> float:
        """The absolute errors' sum, over the target's."""
        return self._relative((self.periods["predicted"] - self.periods["actual"]).abs().sum())

    @property
    def bias(self) -> float:
        """The same with signs: above 0, the model predicted too much."""
        return self._relative((self.periods["predicted"] - self.periods["actual"]).sum())

    @property
    def held(self) -> int:
        """How many periods lie within their 90% interval."""
        periods = self.periods
        return int(periods["actual"].between(periods["predicted_low"], periods["predicted_high"]).sum())

    def _relative(self, size: float) -> float:
        return float(per(np.array(size), np.array(self.periods["actual"].abs().sum())))


def score_new_periods(old: Run, dataset: Dataset) -> Score | None:
    """None if no new period within the old model's horizon has a target."""
    before = old.dataset
    rows = slice(before.window.stop, min(dataset.window.stop, old.structure.baseline.last_row))
    if rows.start >= rows.stop:
        return None
    # The old curves are in the old window's money, so exposure is priced as it was then.
    paid, window = len(before.paid), before.window
    price = np.nan_to_num(per(before.window_spend, before.activity[:, :paid, window].sum(axis=2)))
    media = dataset.activity.copy()
    media[:, :paid] *= price[..., None]
    schedule = usual_schedule(dataset, len(dataset.calendar))
    schedule = replace(schedule, media=media)
    target = np.where(dataset.excluded, np.nan, dataset.target)
    prediction = predict(old.at_frequencies_of(dataset), schedule, rows)
    periods, _ = period_tables(old, schedule, rows, prediction, target)
    periods = periods.dropna(subset="actual").reset_index(drop=True)
    return Score(periods) if len(periods) else None


def shared_rows(old: Dataset, new: Dataset) -> slice:
    return slice(new.window.start, min(old.window.stop, new.window.stop))


def restated_channels(old: Run, new: Run) -> pd.DataFrame:
    """Each paid channel over the dates that both windows hold, as each model tells it."""
    rows = shared_rows(old.dataset, new.dataset)
    before, after = (channel_table(run.model, rows, intervals_from=run.interval_model) for run in (old, new))
    measures = ["spend", "contribution", "roi", "roi_low", "roi_high"]
    measures += ["cpa", "cpa_low", "cpa_high"] * ("cpa" in before)
    measures += ["profit", "profit_roi"] * ("profit" in before)
    table = pd.concat(
        [before["channel"], before[measures].add_prefix("old_"), after[measures].add_prefix("new_")], axis=1
    )
    return table.assign(change=per(after["contribution"].to_numpy(), before["contribution"].to_numpy()) - 1)


def changed_cells(old: Run, new: Dataset) -> pd.DataFrame:
    """Every value up to the old window's end that the new data gives differently."""
    dataset, stop = old.dataset, min(old.dataset.window.stop, len(new.calendar))
    later, tables = _source_columns(new, old.config), []
    for name, values in _source_columns(dataset, old.config).items():
        before, after = values[:, :stop], later[name][:, :stop]
        both_numbers = before.dtype.kind == after.dtype.kind == "f"
        same = (
            np.isclose(before, after, rtol=_SAME, atol=0)
            if both_numbers
            else before.astype(str) == after.astype(str)
        )
        market, row = np.nonzero(~same & ~(is_blank(before) & is_blank(after)))
        cells = {"date": pd.to_datetime(dataset.calendar.dates[row])}
        place = {"market": np.array(dataset.markets)[market]} if dataset.is_panel else {}
        values = {"old": before[market, row].astype(object), "new": after[market, row].astype(object)}
        tables.append(pd.DataFrame({**cells, **place, "column": name, **values}))
    return pd.concat(tables).sort_values("date", kind="stable").reset_index(drop=True)


def _source_columns(dataset: Dataset, config: Config) -> dict[str, Any]:
    """The user's columns, as (markets, rows) each, by their names in the config."""
    names = {role: " + ".join(columns) for role, columns in amount_columns(config).items()}
    columns = {config.data.target: dataset.target}
    for index, name in enumerate(dataset.channels):
        if name in dataset.paid:
            columns[names[spend_role(name)]] = dataset.spend[:, index]
        columns[names[activity_role(config, name)]] = dataset.activity[:, index]
        if name in dataset.paid and (frequency := config.media[name].frequency):
            reach = np.nan_to_num(per(dataset.activity[:, index], dataset.gauges[frequency]))
            columns[names[activity_role(config, name)]] = reach
    return columns | dataset.controls | dataset.gauges
