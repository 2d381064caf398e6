"""Refuse data that no model could be fitted to."""

from collections.abc import Iterator

import numpy as np

from mmm.config import Config
from mmm.dataset import Dataset
from mmm.formatting import counted, listed
from mmm.inputs.assembly.controls import control_width
from mmm.inputs.files.table import InputTable
from mmm.inputs.wording import in_markets

FEWEST_PERIODS = {"daily": 56, "weekly": 26, "monthly": 24, "quarterly": 20}
# Beyond one row for each coefficient: room for the baseline, and something left to measure the noise with.
SPARE_ROWS = 10
_ROUNDING = 0.001


def unfit_for_modelling(
    dataset: Dataset, config: Config, table: InputTable, media_is_sound: bool
) -> Iterator[str]:
    """The problems. Columns that already have one aren't judged again."""
    if table.is_sound(config.data.target):
        place = f'{table.name}, column "{table.find(config.data.target)}"'
        if not np.isfinite(dataset.target).any():
            yield f"{place}: it is blank in every row. Fill it in, or name another data.target."
        else:
            controls = control_width(dataset) if all(map(table.is_sound, config.controls)) else 0
            yield from (f"{table.name}: {problem}" for problem in _too_few_rows(dataset, config, controls))
            yield from (f"{place}: {problem}" for problem in _flat_target(dataset))
            yield from (f"{place}: {problem}" for problem in total_as_market(dataset))
    if media_is_sound:
        yield from _no_media(dataset, config)
    if dataset.population is not None and table.is_sound(config.data.population or ""):
        unknown = dataset.population <= 0
        if unknown.any():
            yield (
                f'{table.name}, column "{config.data.population}": it is blank or '
                f"0{in_markets(dataset, unknown)}. Give every market's size, or remove data.population."
            )


def _too_few_rows(dataset: Dataset, config: Config, controls: int) -> Iterator[str]:
    rows, period = dataset.fitted.sum(axis=1), dataset.calendar.period_name
    channels = len(dataset.channels)
    is_pooled = len(rows) > 1 and config.pooling == "partial"
    fewest = FEWEST_PERIODS[dataset.calendar.frequency]
    # Pooled markets share their channels' evidence, but each has its own baseline and controls.
    needed = max(fewest, controls + SPARE_ROWS + (-(-channels // len(rows)) if is_pooled else channels))
    if rows.max() < needed:
        drivers = f"{counted(channels, 'channel')} and {counted(controls, 'control column')}"
        fewer = ", or use fewer columns" if needed > fewest else ""
        yield (
            f"the window has {counted(int(rows.max()), period)} with a target, but {drivers} need at least "
            f"{needed}. Add {counted(needed - int(rows.max()), period)} or more{fewer}."
        )
        return
    each = controls + SPARE_ROWS if is_pooled else needed
    if (short := rows < each).any():
        yield (
            f"the window has fewer than {counted(each, period)} with a target{in_markets(dataset, short)}. "
            "Add rows there, or remove those markets."
        )


def _flat_target(dataset: Dataset) -> Iterator[str]:
    fitted = [values[rows] for values, rows in zip(dataset.target, dataset.fitted, strict=True)]
    constant = np.array([len(values) > 1 and np.ptp(values) == 0 for values in fitted])
    negative = np.array([len(values) > 1 and values.max() <= 0 for values in fitted]) & ~constant
    remove = ", or remove those markets" if dataset.is_panel else ""
    if constant.any():
        yield (
            f"it is the same throughout the window{in_markets(dataset, constant)}, so there is nothing to "
            f"explain. Check data.target{remove}."
        )
    if negative.any():
        yield (
            f"it is never above 0{in_markets(dataset, negative)}. "
            f"If the books show sales as credits, change the sign{remove}."
        )


def total_as_market(dataset: Dataset) -> Iterator[str]:
    target = np.nan_to_num(dataset.target)
    largest = int(target.sum(axis=1).argmax())
    others = target.sum(axis=0) - target[largest]
    if len(target) > 2 and np.abs(target[largest] - others).sum() < _ROUNDING * others.sum():
        yield (
            f'the market "{dataset.markets[largest]}" is the sum of the others, which would count all twice. '
            "Delete its rows."
        )


def _no_media(dataset: Dataset, config: Config) -> Iterator[str]:
    is_free = all(paid.unit_cost == 0 for paid in config.media.values())
    if not (dataset.window_spend.any() and (is_free or dataset.has_spend)):
        dates = dataset.calendar.dates[dataset.window]
        yield (
            f"media: no paid channel has any spend from {dates[0]} to {dates[-1]}. "
            "Check the spend columns and data.window."
        )
    unseen = (dataset.window_spend > 0) & ~dataset.activity[:, : len(dataset.paid), dataset.window].any(
        axis=2
    )
    for index in np.flatnonzero(unseen.any(axis=0)):
        name = dataset.paid[index]
        yield (
            f'media.{name}: there is spend, but "{listed(config.media[name].exposure_columns)}" is 0 '
            f"throughout the window{in_markets(dataset, unseen[:, index])}. Fill it in, or remove "
            "`exposure` to model the spend."
        )
