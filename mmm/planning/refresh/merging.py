"""A fitted model's data, with a newer table's rows added to it or put in place of its own."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mmm.config import Config
from mmm.config.data import ReadingConfig
from mmm.dataset import Dataset
from mmm.errors import InputError, refuse
from mmm.inputs import Table, TableSource, read_dataset, read_table
from mmm.inputs.assembly.columns import column_roles, exposure_role, organic_role, spend_role
from mmm.inputs.assembly.grid import MOST_PERIODS
from mmm.inputs.wording import spans
from mmm.planning.placing import place_rows, read_control
from mmm.planning.schedule import known_rows
from mmm.results import Run


def merged_dataset(run: Run, config: Config, data: TableSource, lift_tests: TableSource | None) -> Dataset:
    """It starts on the old data's first row, so rows keep their numbers. `config` holds the new window."""
    old = run.dataset
    settings: dict[str, Any] = {"date_marks": old.calendar.marks}
    table = read_table(data, name="the new data", expect=column_roles(config).values(), options=config.data)
    not_whole = InputError(
        "With data.sum_into, a refresh needs the whole table: the same markets, "
        f"from {old.calendar.first_day} on."
    )
    if config.data.sum_into:
        if table.dates(config.data.date, series=True).min() > old.calendar.starts[0]:
            raise not_whole
    else:
        data = _merged_table(run, table)
        # The habits of the user's file don't apply to this table, but still do to their other files.
        settings |= dict.fromkeys(set(ReadingConfig.model_fields) - {"decimal", "date_order"})
    dataset = read_dataset(config.changed(data=settings, lift_tests=None), data, lift_tests)
    if dataset.calendar.first_day != old.calendar.first_day or dataset.markets != old.markets:
        raise not_whole
    if config.data.spend_file:
        _refuse_missing_spend(dataset, old, config.data.spend_files[0].path.name)
    # A test that is given again replaces the earlier result.
    tests = {(each.channels, each.start, each.end, each.markets): each for each in dataset.lift_tests}
    kept = [
        each for each in old.lift_tests if (each.channels, each.start, each.end, each.markets) not in tests
    ]
    return replace(dataset, lift_tests=(*kept, *dataset.lift_tests))


def source_columns(dataset: Dataset, config: Config) -> dict[str, Any]:
    """The user's columns, as (markets, rows) each, by their names in the config."""
    roles, columns = column_roles(config), {config.data.target: dataset.target}
    for index, name in enumerate(dataset.channels):
        if name in dataset.paid:
            columns[roles[spend_role(name)]] = dataset.spend[:, index]
        if volume := roles.get(exposure_role(name)) or roles.get(organic_role(name)):
            columns[volume] = dataset.activity[:, index]
    return columns | dataset.controls


def _merged_table(run: Run, table: Table) -> pd.DataFrame:
    config, old = run.config, run.dataset
    grid = place_rows(table, config, old, old.calendar.resized(MOST_PERIODS))
    if not grid.placed.any():
        raise InputError(f"{table.name} has no row from {old.calendar.dates[0]} on. Give the newer rows.")
    columns = source_columns(old, config)
    if config.data.population and old.population is not None:
        columns[config.data.population] = np.repeat(old.population[:, None], len(old.calendar), axis=1)
    if config.data.spend_file:
        from_file = {
            column for role, column in column_roles(config).items() if role.startswith(("media", "organic"))
        }
        columns = {
            name: values for name, values in columns.items() if table.find(name) or name not in from_file
        }
    fresh = {name: _column(table, name, config, old)[grid.placed] for name in columns}
    refuse(table.problems)

    # Old rows stay unless the table replaces them, or they were empty ones at the end.
    stays = old.present & ~grid.given[:, : len(old.calendar)]
    stays[:, known_rows(old) :] = False
    market, period = (
        np.r_[ours, theirs]
        for ours, theirs in zip(np.nonzero(stays), (grid.market, grid.period), strict=True)
    )
    keys: dict[str, Any] = {config.data.date: grid.calendar.dates[period]}
    if config.data.market:
        keys[config.data.market] = np.array(old.markets)[market]
    return pd.DataFrame(keys | {name: np.r_[values[stays], fresh[name]] for name, values in columns.items()})


def _column(table: Table, name: str, config: Config, old: Dataset) -> Any:
    if name in old.controls:
        return read_control(table, name, old.controls[name])
    return table.numbers(name) if name == config.data.target else table.amounts(name)


def _refuse_missing_spend(dataset: Dataset, old: Dataset, file: str) -> None:
    """A spend file that stops early, or starts late, would pass for periods without spend."""
    idle = dataset.spend.sum(axis=(0, 1)) == 0
    lost = idle[: len(old.calendar)] & (old.spend.sum(axis=(0, 1)) > 0)[: len(idle)]
    new = slice(old.window.stop, dataset.window.stop)
    if lost.any():
        raise InputError(
            f"{file} has lost the spend of {spans(old.calendar, lost)}. Keep the old rows in it."
        )
    if idle[new].size and idle[new].all():
        raise InputError(f"{file} has no spend for the new periods. Add their rows to it.")
