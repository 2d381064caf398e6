"""Each model's error on periods that it didn't learn from. All models get the same method and periods."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.model_comparison.entries import Entry
from mmm.model_comparison.linear_refit import linear_refit
from mmm.output import is_whole
from mmm.results import Run

BACKTEST, APPROXIMATE = "backtest", "approximate"
_FILES = ("validation_backtest.csv", "validation_channels.csv")
_FOLDS, _HORIZON_DAYS, _MOST_HELD_OUT = 4, 91, 0.4
_BLOCKS = 12  # errors persist, so their doubt is judged from a few long stretches


@dataclass(frozen=True, eq=False)
class HeldOut:
    method: str
    periods: dict[str, pd.DataFrame]
    """For each model: `actual` and `predicted`, by date."""

    def error(self, name: str) -> float:
        """The absolute misses' sum over the target's sum, as in `validate`."""
        return float(self._misses(name).sum()) if len(self.periods[name]) else np.nan

    def gap_error(self, name: str, other: str) -> float:
        """The standard error of the difference between two models' errors."""
        gaps = (self._misses(name) - self._misses(other)).to_numpy()
        blocks = [block.sum() for block in np.array_split(gaps, min(_BLOCKS, max(len(gaps), 1)))]
        return float(np.std(blocks, ddof=1) * np.sqrt(len(blocks))) if len(blocks) > 1 else np.nan

    def _misses(self, name: str) -> "pd.Series[float]":
        periods = self.periods[name]
        return (periods["predicted"] - periods["actual"]).abs() / (periods["actual"].abs().sum() or np.nan)


def held_out(entries: list[Entry], *, backtest: bool) -> HeldOut:
    """Real backtests if they are asked for, or if all the models have one saved on the same periods."""
    saved = {entry.name: _saved(entry) for entry in entries}
    peers = [entry.name for entry in entries if not entry.difference]
    tables = {name: table for name, table in saved.items() if table is not None}
    is_ready = len(tables) == len(entries) and all(
        tables[name][["variant"]].equals(tables[peers[0]][["variant"]]) for name in peers
    )
    if not is_ready:
        tables = {each.name: _backtest(each.run) if backtest else _approximate(each) for each in entries}
    shared = tables[peers[0]].index
    for name in peers:
        shared = shared.intersection(tables[name].index)
    tables |= {name: tables[name].loc[shared] for name in peers}
    return HeldOut(BACKTEST if is_ready or backtest else APPROXIMATE, tables)


def _saved(entry: Entry) -> pd.DataFrame | None:
    """What `mmm validate` wrote beside the run, if it was about this very model."""
    if entry.folder is None or not is_whole(entry.folder, "validate", _FILES):
        return None
    periods, channels = (pd.read_csv(entry.folder / name) for name in _FILES)
    if not np.allclose(channels["roi"], entry.run.channels["roi"], equal_nan=True):
        return None
    return periods.set_index(pd.DatetimeIndex(periods["date"]))


def _backtest(run: Run) -> pd.DataFrame:
    from mmm.diagnostics.validation.validation import validate

    periods = validate(run, checks=["backtest"]).backtest
    return pd.DataFrame(columns=["actual", "predicted"]) if periods is None else periods.set_index("date")


def _approximate(entry: Entry) -> pd.DataFrame:
    dataset, rows = entry.run.dataset, entry.rows
    horizon = min(
        dataset.calendar.periods_in(_HORIZON_DAYS), int(_MOST_HELD_OUT * (rows.stop - rows.start)) // _FOLDS
    )
    folds = [
        slice(rows.stop - back * horizon, rows.stop - (back - 1) * horizon) for back in range(_FOLDS, 0, -1)
    ]
    predicted = np.stack(
        [linear_refit(entry.run.model, market, folds) for market in range(len(dataset.markets))]
    )
    # A period counts only if every market that it has was predicted.
    scored = np.isfinite(predicted) & dataset.fitted
    kept = scored.any(axis=0) & (scored == dataset.in_window).all(axis=0)
    totals = {"actual": dataset.target, "predicted": predicted}
    return pd.DataFrame(
        {name: np.where(scored, values, 0.0).sum(axis=0)[kept] for name, values in totals.items()},
        pd.DatetimeIndex(dataset.calendar.dates[kept]),
    )
