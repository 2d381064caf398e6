"""Returns for any dates, and at other levels of spend."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mmm.errors import InputError
from mmm.planning.dates import Dates, rows_for
from mmm.results import Run, RunSource, load
from mmm.results.curves import period_table, response_curves
from mmm.results.tables import channel_table


def roi(
    run: RunSource,
    dates: Dates | None = None,
    *,
    by: str | None = None,
    model: str | None = None,
) -> pd.DataFrame:
    """Each paid channel's spend, contribution and return, with intervals, as in channels.csv.

    `dates` are two dates or `last N`, by default the window. `by` splits the window by calendar quarter or
    year, or the dates by market.
    """
    run = load(run, model)
    if by not in (None, "quarter", "year", "market"):
        raise InputError(f'by: "{by}" is unknown. Choose quarter, year or market.')
    if by in ("quarter", "year"):
        if dates is not None:
            raise InputError(
                f"by {by} covers the whole window, so it can't go with dates. Give one or the other."
            )
        return period_table(run.model, "year" if by == "year" else "quarter", run.interval_model)
    rows = _rows(run, dates)
    table = channel_table(run.model, rows, by_market=by == "market", intervals_from=run.interval_model)
    start, end = pd.to_datetime(run.dataset.calendar.dates[rows][[0, -1]])
    table.insert(0, "start", start)
    table.insert(1, "end", end)
    return table


def curves(
    run: RunSource,
    dates: Dates | None = None,
    *,
    multipliers: Sequence[float] | None = None,
    model: str | None = None,
) -> pd.DataFrame:
    """Each paid channel's response and marginal ROI over the dates, at multiples of its spend (0 to 2)."""
    run = load(run, model)
    rows = _rows(run, dates)
    table = response_curves(run.model, multipliers, rows)
    if run.interval_model is not run.model:
        borrowed = response_curves(run.interval_model, multipliers, rows)
        for name in ("response", "marginal_roi"):
            table[f"{name}_low"] = np.minimum(borrowed[f"{name}_low"], table[name])
            table[f"{name}_high"] = np.maximum(borrowed[f"{name}_high"], table[name])
    return table


def _rows(run: Run, dates: Dates | None) -> slice:
    return run.dataset.window if dates is None else rows_for(dates, run.structure, future=False)
