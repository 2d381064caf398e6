"""A model's returns at other levels of spend, and over parts of the window."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.errors import InputError
from mmm.model import Model
from mmm.results.estimate import Estimate
from mmm.results.tables import channel_table, marginal_totals

_MULTIPLIERS = tuple(step / 8 for step in range(17))
_PERIOD_CODES = {"quarter": "Q", "year": "Y"}


def response_curves(
    model: Model,
    multipliers: Sequence[float] | None = None,
    rows: slice | None = None,
    *,
    marginal: bool = True,
) -> pd.DataFrame:
    """Each paid channel's response over `rows` (the window), had their spend been a multiple of what it was.

    At a multiplier of 1 it is the contribution; at 0, the carryover from earlier rows. The marginal ROI
    triples the cost, so it can be left out.
    """
    dataset = model.dataset
    multipliers = _MULTIPLIERS if multipliers is None else multipliers
    if not len(multipliers) or not all(0 <= multiplier < np.inf for multiplier in multipliers):
        raise InputError(
            f"multipliers: {list(multipliers)} won't do. Give one or more numbers, each 0 or more."
        )
    spend = dataset.spend[:, :, dataset.window if rows is None else rows].sum(axis=(0, 2))

    def summary(name: str, draws: Floats, divisor: Floats) -> dict[str, Floats]:
        estimate = Estimate.of(model.headline(draws).sum(axis=0), draws.sum(axis=1))
        return estimate.map(lambda values: values[: len(spend)]).per(divisor).columns(name)

    points = []
    for multiplier in multipliers:
        figures = summary("response", model.totals(rows, multiplier), np.ones_like(spend))
        if marginal:
            figures |= summary("marginal_roi", marginal_totals(model, rows, multiplier), spend)
        keys = {"channel": dataset.paid, "multiplier": float(multiplier), "spend": spend * multiplier}
        points.append(pd.DataFrame(keys | figures))
    return pd.concat(points).sort_index(kind="stable").reset_index(drop=True)


def period_table(
    model: Model, period: Literal["quarter", "year"], intervals_from: Model | None = None
) -> pd.DataFrame:
    """A `channel_table` for each calendar quarter or year of the window, with its first and last date."""
    if period not in _PERIOD_CODES:
        raise InputError(f'period: "{period}" is unknown. Choose quarter or year.')
    window = model.dataset.window
    dates = pd.DatetimeIndex(model.dataset.calendar.dates[window])
    labels = dates.to_period(_PERIOD_CODES[period])
    tables = []
    for label in labels.unique():
        first, last = np.flatnonzero(labels == label)[[0, -1]]
        table = channel_table(
            model, slice(window.start + first, window.start + last + 1), intervals_from=intervals_from
        )
        for place, (name, value) in enumerate(
            {"period": str(label), "start": dates[first], "end": dates[last]}.items()
        ):
            table.insert(place, name, value)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)
