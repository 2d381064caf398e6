"""Returns for any dates, and at other levels of spend."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mmm.config import Config
from mmm.errors import InputError, suggest
from mmm.planning.dates import Dates, rows_for
from mmm.results import Run, RunSource, load
from mmm.results.curves import dated_table, period_table, response_curves
from mmm.results.estimate import Estimate
from mmm.results.periods import SPANS, Period, named_period
from mmm.results.profit import Margin

_SPLITS = (*SPANS, "market")


def roi(
    run: RunSource,
    dates: Dates | None = None,
    *,
    by: str | None = None,
    model: str | None = None,
    margin: float | str | None = None,
    fiscal_year_starts: str | int | None = None,
) -> pd.DataFrame:
    """Spend, contribution and return, with intervals, of each paid channel, each group and all media.

    For a part of the window, returns are those of its own spend, wherever the effect falls.

    Args:
        dates: Two dates, `last N`, or a name such as 2024, FY2025, 2024Q3 or 2024-11. By default the window.
        by: month, quarter or year splits the window; market splits the dates.
        margin: In place of the config's, as is `fiscal_year_starts`.
    """
    run = load(run, model)
    config = reported_as(run, margin=margin, fiscal_year_starts=fiscal_year_starts)
    if by not in (None, *_SPLITS):
        raise InputError(f'by: "{by}" is unknown. {suggest(str(by), _SPLITS)}')
    if by in SPANS:
        if dates is not None:
            raise InputError(
                f"by {by} covers the whole window, so it can't go with dates. Give one or the other."
            )
        return period_table(run.model, by, run.interval_model, config=config)
    rows = past_period(run, dates, config).rows
    return dated_table(
        run.model, rows, run.interval_model, by_market=by == "market", margin=Margin.of(config)
    )


def curves(
    run: RunSource,
    dates: Dates | None = None,
    *,
    multipliers: Sequence[float] | None = None,
    model: str | None = None,
    margin: float | str | None = None,
) -> pd.DataFrame:
    """Each paid channel's response and marginal ROI over the dates, at multiples of its spend (0 to 2).

    With a margin it has the profit too, counted from no spend on the dates.
    """
    run = load(run, model)
    config = reported_as(run, margin=margin)
    rows, earns = past_period(run, dates, config).rows, Margin.of(config)
    table = response_curves(run.model, multipliers, rows, margin=earns)
    if run.interval_model is not run.model:
        borrowed = response_curves(run.interval_model, multipliers, rows, margin=earns)
        for name in (column.removesuffix("_low") for column in table.columns if column.endswith("_low")):
            _, low, high = Estimate.from_columns(borrowed, name)
            table[f"{name}_low"], table[f"{name}_high"] = (
                np.minimum(low, table[name]),
                np.maximum(high, table[name]),
            )
    return table


def reported_as(run: Run, **settings: Any) -> Config:
    """The run's config with those settings that are given. They must be ones that don't bear on the fit."""
    given = {name: value for name, value in settings.items() if value is not None}
    return run.config.changed(**given) if given else run.config


def past_period(run: Run, dates: Dates | None, config: Config) -> Period:
    """The window's rows for some dates or a period's name. Only a named period has a name."""
    if dates is None:
        return Period("", run.dataset.window, True)
    named = isinstance(dates, str | int) and named_period(str(dates), run.dataset, config.fiscal_year_starts)
    return named or Period("", rows_for(dates, run.structure, future=False), True)
