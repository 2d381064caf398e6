"""Rolling-origin backtests: fit everything on the past, and predict what came next."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Mask
from mmm.dataset import Dataset
from mmm.diagnostics.validation.folds import as_of, fold_rows, markets_known_by
from mmm.diagnostics.validation.refits import Refit, Tables, compared, refit, returns
from mmm.planning.forecast.prediction import predict
from mmm.planning.schedule import Schedule
from mmm.results import Run
from mmm.results.estimate import ranged

NAIVE_RULES = {"recent_mean": "the last quarter's mean", "year_before": "repeating the year before"}
_QUARTER_DAYS = 91
_YEAR_DAYS = 364  # whole weeks, so that daily rows keep their weekday


def backtest_refits(run: Run, folds: int, horizon: int | None) -> list[Refit]:
    ends = run.dataset.calendar.ends
    return [
        Refit("backtest", f"data to {ends[rows.start - 1]}", partial(_fold, run, rows))
        for rows in fold_rows(run.dataset, folds, horizon)
    ]


def backtest_scores(periods: pd.DataFrame) -> dict[str, float]:
    """Of some held-out periods. An error is the absolute misses' sum over the target's sum."""
    actual = periods["actual"]
    size = actual.abs().sum() or np.nan
    held = actual.between(periods["predicted_low"], periods["predicted_high"])
    return {
        "error": (periods["predicted"] - actual).abs().sum() / size,
        "bias": (periods["predicted"] - actual).sum() / size,
        "coverage": held.mean() if periods["predicted_low"].notna().all() else np.nan,
        **{f"{rule}_error": (periods[rule] - actual).abs().sum(skipna=False) / size for rule in NAIVE_RULES},
    }


def _fold(run: Run, rows: slice) -> Tables:
    dataset = run.dataset
    markets = markets_known_by(dataset, run.config, rows.start)
    earlier = refit(run, run.config, as_of(dataset, rows.start, markets), is_fold=True)
    later = replace(as_of(dataset, rows.stop, markets), window=earlier.dataset.window)
    # Exposure is priced as it was before these rows.
    happened = Schedule(later.calendar, later.spend, later.media, later.present, later.controls)
    model, prediction = earlier.model, predict(earlier.at_frequencies_of(later), happened, rows)
    scored = dataset.fitted[markets, rows]
    # One ridge model knows its noise but not how unsure it is, so it gets no interval.
    point, paths = prediction.point, prediction.paths if model.draws > 1 else prediction.paths[:1]
    actual = dataset.target[markets, rows]

    def total(values: Floats) -> Floats:
        return np.where(scored, values, 0.0).sum(axis=-2)

    periods = pd.DataFrame(
        {
            "date": pd.to_datetime(dataset.calendar.dates[rows]),
            "actual": total(actual),
            **ranged("predicted", total(point), total(paths)),
            **{rule: total(values) for rule, values in _naive(dataset, markets, rows).items()},
        }
    ).iloc[np.flatnonzero(scored.any(axis=0))]
    fold = {
        "first": periods["date"].min(),
        "last": periods["date"].max(),
        "lift_tests": len(model.dataset.lift_tests),
        **backtest_scores(periods),
    }
    if dataset.is_panel:
        by_market = total(np.abs(point - actual)).sum() / total(np.abs(actual)).sum()
        fold |= {"markets": int(markets.sum()), "market_error": by_market}
    # Against the run's figures for the same rows and markets, so that only the evidence differs.
    reference = returns(run.model, model.dataset.window, markets)
    return {"backtest": periods, "folds": pd.DataFrame([fold]), "refits": compared(returns(model), reference)}


def _naive(dataset: Dataset, markets: Mask, rows: slice) -> dict[str, Floats]:
    """(markets, rows) for each rule. Where the year before is unknown, the recent mean stands in."""
    calendar = dataset.calendar
    past = np.where(dataset.present & ~dataset.excluded, dataset.target, np.nan)[markets, : rows.start]
    quarter, year = calendar.periods_in(_QUARTER_DAYS), calendar.periods_in(_YEAR_DAYS)
    recent = np.array([[values[np.isfinite(values)][-quarter:].mean()] for values in past])
    sources = rows.start - year + np.arange(rows.stop - rows.start) % year
    repeated = np.where(sources >= 0, past[:, sources.clip(0)], np.nan)
    return {"recent_mean": recent, "year_before": np.where(np.isfinite(repeated), repeated, recent)}
