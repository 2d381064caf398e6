"""The data as it stood at an earlier date."""

from dataclasses import replace

import numpy as np

from mmm.arrays import Mask
from mmm.config import Config
from mmm.dataset import DAYS_PER_YEAR, Dataset, LiftTest
from mmm.errors import InputError
from mmm.formatting import counted
from mmm.inputs.assembly.controls import control_width
from mmm.inputs.checks.validation import FEWEST_PERIODS, SPARE_ROWS

_HORIZON_DAYS = 91
# By default the folds hold out no more than this share of the window between them.
_MOST_HELD_OUT = 0.4


def fold_rows(dataset: Dataset, folds: int, horizon: int | None) -> list[slice]:
    """The rows that each fold holds out: consecutive stretches that end with the last known target.

    Without a stated `horizon`, a short history gets shorter folds, then fewer, then none.
    """
    known = np.flatnonzero(dataset.fitted.any(axis=0))
    needed = max(FEWEST_PERIODS[dataset.calendar.frequency], _rows_for_one_market(dataset))
    stop = int(known[-1]) + 1
    spare = stop - int(known[min(needed, len(known)) - 1]) - 1
    period, year = dataset.calendar.period_name, dataset.calendar.periods_in(DAYS_PER_YEAR)
    if horizon is None:
        spare = min(spare, int(_MOST_HELD_OUT * len(known)))
        folds = min(folds, spare)
        horizon = min(dataset.calendar.periods_in(_HORIZON_DAYS), spare // max(folds, 1))
    elif horizon > year:
        raise InputError(f"horizon: {counted(horizon, period)} is over a year. Give at most {year}.")
    elif folds * horizon > spare:
        raise InputError(
            f"horizon: {counted(folds, 'fold')} of {counted(horizon, period)} would leave too little to fit. "
            f"At most {counted(spare, period)} can be held out: lower the horizon or the folds."
        )
    stretches = [slice(stop - back * horizon, stop - (back - 1) * horizon) for back in range(folds, 0, -1)]
    return [rows for rows in stretches if dataset.fitted[:, rows].any()]


def markets_known_by(dataset: Dataset, config: Config, stop: int) -> Mask:
    """(markets,): those with enough history before a row to be fitted."""
    fitted, target = dataset.fitted[:, :stop], dataset.target[:, :stop]
    pooled = dataset.is_panel and config.pooling == "partial"
    enough = fitted.sum(axis=1) >= (
        control_width(dataset) + SPARE_ROWS if pooled else _rows_for_one_market(dataset)
    )
    sells = [len(set(values[rows])) > 1 for values, rows in zip(target, fitted, strict=True)]
    spends = dataset.spend[:, :, dataset.window.start : stop].any(axis=(1, 2))
    known = enough & sells & (spends | pooled)
    if not (known & spends).any():
        raise InputError("no market had enough sales and spend by then.")
    return known


def as_of(dataset: Dataset, stop: int, markets: Mask) -> Dataset:
    """Some markets' rows before `stop`, and only the lift tests whose results were in by then."""
    return replace(
        dataset,
        calendar=dataset.calendar.resized(stop),
        window=slice(dataset.window.start, stop),
        markets=tuple(name for name, kept in zip(dataset.markets, markets, strict=True) if kept),
        target=dataset.target[markets, :stop],
        present=dataset.present[markets, :stop],
        excluded=dataset.excluded[:stop],
        spend=dataset.spend[markets, :, :stop],
        activity=dataset.activity[markets, :, :stop],
        controls={name: values[markets, :stop] for name, values in dataset.controls.items()},
        gauges={name: values[markets, :stop] for name, values in dataset.gauges.items()},
        population=None if dataset.population is None else dataset.population[markets],
        lift_tests=tuple(test for test in dataset.lift_tests if _was_known(test, dataset, stop, markets)),
        findings=(),
    )


def _was_known(test: LiftTest, dataset: Dataset, stop: int, markets: Mask) -> bool:
    read_on = test.last_measured
    if np.datetime64(read_on) > dataset.calendar.ends[stop - 1]:
        return False
    if test.markets:
        return all(markets[dataset.market_index(name)] for name in test.markets)
    return not dataset.present[~markets][:, dataset.calendar.coverage(test.start, read_on) > 0].any()


def _rows_for_one_market(dataset: Dataset) -> int:
    channels = -(-len(dataset.channels) // len(dataset.markets))
    return control_width(dataset) + SPARE_ROWS + channels
