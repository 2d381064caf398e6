"""Sum daily data into whole weeks."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from mmm.arrays import Floats, Texts
from mmm.config.data import DataConfig, Weekday
from mmm.dataset import Calendar, Dataset, Finding
from mmm.errors import InputError
from mmm.formatting import counted
from mmm.inputs.assembly.controls import pooled_control


def sum_into_weeks(daily: Dataset, settings: DataConfig) -> Dataset:
    """Amounts are summed and numeric controls averaged. A week with a blank day has a blank target."""
    if daily.calendar.frequency != "daily":
        raise InputError(
            f"data.sum_into needs daily rows, but these are {daily.calendar.frequency}. Remove it."
        )
    skip = (get_args(Weekday).index(settings.week_starts) - daily.calendar.first_day.weekday()) % 7
    weeks = (len(daily.calendar) - skip) // 7
    if weeks < 1:
        raise InputError(
            "data.sum_into: the data doesn't hold one whole week. Give at least half a year of days."
        )

    def by_week(values: NDArray[Any]) -> NDArray[Any]:
        return values[..., skip : skip + 7 * weeks].reshape(*values.shape[:-1], weeks, 7)

    present = by_week(daily.present).sum(axis=-1) == 7
    message = f"Days were summed into {counted(weeks, 'week')} that start on {settings.week_starts.title()}."
    if dropped := int(daily.present.sum() - 7 * present.sum()):
        message += f" Left out {counted(dropped, 'row')} in incomplete weeks at the ends."
    first_day = daily.calendar.starts[skip].item()
    return replace(
        daily,
        calendar=Calendar("weekly", first_day, weeks, "end" if settings.date_marks == "end" else "start"),
        window=slice(0, weeks),
        target=by_week(daily.target).sum(axis=-1),
        present=present,
        excluded=np.zeros(weeks, bool),
        spend=by_week(daily.spend).sum(axis=-1) * present[:, None],
        activity=by_week(daily.activity).sum(axis=-1) * present[:, None],
        controls={name: _weekly_control(by_week(values)) for name, values in daily.controls.items()},
        gauges={name: by_week(values).sum(axis=-1) for name, values in daily.gauges.items()},
        findings=(*daily.findings, Finding("note", "Weeks", message)),
    )


def _weekly_control(days: NDArray[Any]) -> Floats | Texts:
    if days.dtype.kind == "f":
        return days.mean(axis=-1)
    weeks = np.arange(days.size) // 7
    return pooled_control(days.ravel(), weeks, days.shape[:-1])
