"""Controls from files of their own, at any frequency."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mmm.arrays import Days, Floats, Texts
from mmm.config import Config
from mmm.config.side_files import ControlsFileConfig
from mmm.dataset import Finding
from mmm.errors import suggest
from mmm.formatting import listed
from mmm.inputs.assembly.controls import pooled_control
from mmm.inputs.assembly.exports import markets_of, open_side_file
from mmm.inputs.assembly.grid import Grid
from mmm.inputs.assembly.spreading import days_covered, overlaps, period_shown
from mmm.inputs.assembly.week_labels import marks_of
from mmm.inputs.files.table import InputTable


@dataclass(frozen=True, eq=False)
class ControlsFile:
    settings: ControlsFileConfig
    table: InputTable
    date_column: str
    days: Days
    names: tuple[str, ...]
    """The config's controls that it holds."""


def read_controls_files(config: Config, main: InputTable) -> list[ControlsFile]:
    """Each control must be in one table only. Problems go to the files' tables."""
    files: list[ControlsFile] = []
    wanted = [*config.controls, *config.gauges]
    for settings in config.data.controls_files:
        table, date = open_side_file(settings, config.data, wanted)
        names = tuple(name for name in wanted if table.find(name))
        if not names:
            table.problems.append(
                f"{table.name} has no column that is listed under controls. List those that you want, or "
                f"remove the file. {suggest(next(iter(config.controls), ''), table.headers)}"
            )
        for other in (main, *(file.table for file in files)):
            for name in filter(other.find, names):
                table.reject(name, f"it is also a column of {other.name}. Remove it from one file.")
        files.append(ControlsFile(settings, table, date, table.dates(date, series=True), names))
    return files


def lay_controls(
    file: ControlsFile, columns: dict[str, Floats | Texts], config: Config, grid: Grid
) -> tuple[dict[str, Floats | Texts], list[Finding]]:
    """Each period gets the mean over those of its days that the file covers."""
    table, calendar, rows = file.table, grid.calendar, np.flatnonzero(~np.isnat(file.days))
    column = file.settings.market or table.find(config.data.market or "") if config.data.market else None
    market = markets_of(table, column, grid, rows) if column else np.zeros(len(table), np.int64)
    rows = rows[market[rows] >= 0]
    days, markets = file.days[rows], len(grid.markets) if column else 1
    is_repeat = np.zeros(len(table), bool)
    is_repeat[np.delete(rows, np.unique(days.astype(int) * markets + market[rows], return_index=True)[1])] = (
        True
    )
    remedy = "Keep one row for each date or, in a panel, name the markets' column with `market`."
    table.complain(file.date_column, is_repeat, f"has a row already. {remedy}")
    period = period_shown(days) or "day"
    marks = marks_of(file.settings.date_marks, file.date_column) or "start"
    first, last = (
        (days, days) if period == calendar.period_name else days_covered(days, period, marks == "end")
    )
    for name in file.names if period != calendar.period_name else ():
        if any(paid.frequency == name for paid in config.media.values()):
            table.reject(
                name,
                f"a {period}'s frequency says little of a {calendar.period_name}'s. Give one for each "
                f"{calendar.period_name}, or use impressions as `exposure`.",
            )
    span, row, shared = overlaps(first, last, calendar)
    cell, shape = market[rows][span] * len(calendar) + row, (markets, len(calendar))
    laid: dict[str, Any] = {
        name: np.broadcast_to(
            pooled_control(columns[name][rows][span], cell, shape, shared), grid.present.shape
        ).copy()
        for name in file.names
    }
    notes = [f"it has a row for each {period}, so a {calendar.period_name} gets the mean over its days"]
    notes = notes * (period != calendar.period_name) + ["all markets share it"] * (
        markets < len(grid.markets)
    )
    message = f"{table.name} ({listed(file.names)}): {'; '.join(notes)}."
    return laid, [*table.findings, *[Finding("note", "Controls file", message)] * bool(notes)]
