"""A model's returns at other levels of spend, and over parts of the window."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.config import Config
from mmm.errors import InputError
from mmm.model import Model
from mmm.model.model import slope_of
from mmm.results.earnings import onward_totals
from mmm.results.estimate import Estimate
from mmm.results.lines import Lines
from mmm.results.periods import Span, periods_of
from mmm.results.profit import Margin
from mmm.results.tables import channel_table

_MULTIPLIERS = tuple(step / 8 for step in range(17))


def response_curves(
    model: Model,
    multipliers: Sequence[float] | None = None,
    rows: slice | None = None,
    *,
    marginal: bool = True,
    margin: Margin | None = None,
) -> pd.DataFrame:
    """Each paid channel's response over `rows` (the window), had their spend been a multiple of what it was.

    At a multiplier of 1 it is the contribution; at 0, the carryover from earlier rows. For a part of the
    window, the marginal ROI and the profit count what comes after it too. The first triples the cost, so it
    can be left out.
    """
    dataset = model.dataset
    multipliers = _MULTIPLIERS if multipliers is None else multipliers
    if not len(multipliers) or not all(0 <= multiplier < np.inf for multiplier in multipliers):
        raise InputError(
            f"multipliers: {list(multipliers)} won't do. Give one or more numbers, each 0 or more."
        )
    spend = dataset.spend[:, :, dataset.window if rows is None else rows].sum(axis=(0, 2))

    def summary(draws: Floats) -> Estimate:
        estimate = Estimate.of(model.headline(draws).sum(axis=0), draws.sum(axis=1))
        return estimate.map(lambda values: values[: len(spend)])

    margin = margin or Margin.of(model.structure.config)
    is_part = rows not in (None, dataset.window)
    bought = partial(onward_totals, model, rows) if rows and is_part else partial(model.totals, rows)
    anyway = bought(0.0) if margin else 0.0
    points = []
    for multiplier in multipliers:
        responses = model.totals(rows, multiplier)
        figures = summary(responses).columns("response")
        if marginal:
            figures |= summary(slope_of(bought, multiplier)).per(spend).columns("marginal_roi")
        if margin:
            own = (bought(multiplier) if is_part else responses) - anyway
            figures |= margin.columns(summary(own), spend * multiplier)
        keys = {"channel": dataset.paid, "multiplier": float(multiplier), "spend": spend * multiplier}
        points.append(pd.DataFrame(keys | figures))
    return pd.concat(points).sort_index(kind="stable").reset_index(drop=True)


def period_table(
    model: Model,
    span: Span,
    intervals_from: Model | None = None,
    *,
    config: Config | None = None,
) -> pd.DataFrame:
    """Each line's returns in each month, quarter or year. `config` replaces the margin and fiscal year."""
    config, dataset = config or model.structure.config, model.dataset
    tables = []
    for period in periods_of(dataset, span, config.fiscal_year_starts):
        table = dated_table(model, period.rows, intervals_from, margin=Margin.of(config))
        table.insert(0, "period", period.name)
        tables.append(table.assign(whole_period=period.is_whole))
    return pd.concat(tables, ignore_index=True)


def dated_table(
    model: Model,
    rows: slice,
    intervals_from: Model | None = None,
    *,
    by_market: bool = False,
    margin: Margin | None = None,
) -> pd.DataFrame:
    """The returns on the spend on `rows`, of channels, groups and all media, with the first and last date."""
    table = channel_table(
        model,
        rows,
        by_market=by_market,
        intervals_from=intervals_from,
        lines=Lines.of(model.structure),
        margin=margin,
        by_spend_date=True,
    )
    start, end = pd.to_datetime(model.dataset.calendar.dates[rows][[0, -1]])
    table.insert(0, "start", start)
    table.insert(1, "end", end)
    return table
