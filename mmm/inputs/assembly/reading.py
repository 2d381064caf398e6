"""From the config and the user's tables to a `Dataset`."""

from dataclasses import replace
from datetime import date

import numpy as np

from mmm.arrays import Floats
from mmm.config import Config
from mmm.dataset import Calendar, Dataset, Finding
from mmm.dataset.holidays import holiday_counts
from mmm.errors import InputError, refuse
from mmm.formatting import counted, listed
from mmm.inputs.assembly.columns import (
    Columns,
    column_roles,
    exposure_role,
    organic_role,
    read_columns,
    spend_role,
)
from mmm.inputs.assembly.controls import bridged, complete_controls
from mmm.inputs.assembly.grid import Grid, build_grid
from mmm.inputs.assembly.lift_tests import read_lift_tests, resolve_lift_tests
from mmm.inputs.assembly.spend_file import lay_spend, read_spend_file
from mmm.inputs.assembly.trading import without_idle_ends
from mmm.inputs.assembly.week_labels import settle_week_labels
from mmm.inputs.assembly.weekly_sums import sum_into_weeks
from mmm.inputs.assembly.window import apply_window
from mmm.inputs.checks.validation import unfit_for_modelling
from mmm.inputs.files.sources import TableSource
from mmm.inputs.files.table import Table, read_table
from mmm.inputs.wording import spans


def read_dataset(
    config: Config, data: TableSource | None = None, lift_tests: TableSource | None = None
) -> Dataset:
    """The validated data, or one error with every problem. The arguments replace the config's paths."""
    problems = _holiday_problems(config)
    stated = read_lift_tests(config, lift_tests)
    try:
        dataset, media_is_sound = _read_tables(config, data, problems)
    except InputError as error:
        problems.extend(error.problems)
        raise InputError(*dict.fromkeys([*problems, *stated.problems])) from None
    tests = resolve_lift_tests(stated, dataset, config, media_is_sound)
    refuse([*problems, *stated.problems])
    return replace(dataset, lift_tests=tests, findings=(*dataset.findings, *stated.findings))


def _read_tables(config: Config, data: TableSource | None, problems: list[str]) -> tuple[Dataset, bool]:
    """As much of a dataset as there is, and whether its media can be trusted. Raises if there is none."""
    source = config.data.path if data is None else data
    if source is None:
        raise InputError("data.path is missing. Name the data file there or, from Python, pass a DataFrame.")
    table = read_table(source, name="the data", expect=column_roles(config).values(), options=config.data)
    try:
        return _from_table(config, table, problems)
    finally:
        problems[:0] = table.problems


def _from_table(config: Config, table: Table, problems: list[str]) -> tuple[Dataset, bool]:
    settings = config.data
    grid = build_grid(table, settings)
    spend_file = settings.spend_file and read_spend_file(settings.spend_files[0], config, table)
    columns = read_columns(table, config, set(spend_file.sources) if spend_file else set())
    spend_problems = spend_file.table.problems if spend_file else []
    if grid is None:
        raise InputError(*table.problems, *spend_problems)
    dataset = _assembled(
        config, table, grid, columns, *(lay_spend(spend_file, grid) if spend_file else ({}, []))
    )
    if settings.sum_into:
        dataset = sum_into_weeks(dataset, settings)
    dataset = complete_controls(apply_window(without_idle_ends(dataset), settings, problems), table)
    media_is_sound = not spend_problems and all(map(table.is_sound, columns.amounts))
    problems.extend(spend_problems)
    problems.extend(unfit_for_modelling(dataset, config, table, media_is_sound))
    may_move = not (problems or table.problems) and (not spend_file or spend_file.is_labelled_like(grid))
    return settle_week_labels(dataset, config, may_move), media_is_sound


def _assembled(
    config: Config,
    table: Table,
    grid: Grid,
    columns: Columns,
    summed: dict[str, Floats],
    notes: list[Finding],
) -> Dataset:
    """The columns on the grid, with the whole calendar as the window."""
    roles = column_roles(config)

    def stacked(wanted: list[str]) -> Floats:
        laid = [summed[role] if role in summed else grid.lay(columns.amounts[roles[role]]) for role in wanted]
        return np.nan_to_num(np.stack(laid, axis=1))

    exposures = [
        exposure_role(name) if paid.exposure else spend_role(name) for name, paid in config.media.items()
    ]
    target = grid.lay(columns.target)
    controls = {
        name: grid.lay(values, np.nan if values.dtype.kind == "f" else "")
        for name, values in columns.controls.items()
    }
    if config.data.missing_periods == "zero":
        target[grid.gaps] = 0.0
    return Dataset(
        calendar=grid.calendar,
        window=slice(0, len(grid.calendar)),
        markets=grid.markets,
        paid=tuple(config.media),
        organic=tuple(config.organic),
        target=target,
        present=grid.present,
        excluded=np.zeros(len(grid.calendar), bool),
        spend=stacked([spend_role(name) for name in config.media]),
        activity=stacked(exposures + [organic_role(name) for name in config.organic]),
        controls={name: bridged(values, grid.gaps) for name, values in controls.items()},
        population=None if columns.population is None else _mean_by_market(grid.lay(columns.population)),
        findings=(*table.findings, *_blank_amounts(columns), *_gaps(config, grid), *notes),
    )


def _mean_by_market(values: Floats) -> Floats:
    return np.nansum(values, axis=1) / np.maximum(np.isfinite(values).sum(axis=1), 1)


def _blank_amounts(columns: Columns) -> list[Finding]:
    blanks = {
        name: count for name, values in columns.amounts.items() if (count := int(np.isnan(values).sum()))
    }
    if not blanks:
        return []
    each = listed(f"{name} ({count:,})" for name, count in blanks.items())
    message = f"{counted(sum(blanks.values()), 'blank cell')} read as no spend or activity, in {each}."
    return [Finding("note", "Blank spend", message)]


def _gaps(config: Config, grid: Grid) -> list[Finding]:
    if not grid.gaps.any():
        return []
    target = "a target of 0" if config.data.missing_periods == "zero" else "an unknown target"
    message = (
        f"{counted(int(grid.gaps.sum()), 'missing row')} ({spans(grid.calendar, grid.gaps)}): "
        f"taken as no spend and {target}."
    )
    return [Finding("note", "Missing periods", message)]


def _holiday_problems(config: Config) -> list[str]:
    try:
        if config.baseline.holidays:
            holiday_counts(config.baseline.holidays, Calendar("daily", date(2024, 1, 1), 1))
    except InputError as error:
        return list(error.problems)
    return []
