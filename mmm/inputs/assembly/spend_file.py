"""One spend file's rows, sorted by channel."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats, Ints, Mask
from mmm.config import Config
from mmm.config.side_files import SpendFileConfig
from mmm.dataset import Finding
from mmm.errors import suggest
from mmm.formatting import in_full, listed, percent
from mmm.inputs.assembly.campaigns import Assignment, assign_rows
from mmm.inputs.assembly.exports import (
    SPEND_HEADERS,
    doubt_unused_end,
    end_column,
    open_side_file,
    spend_column,
)
from mmm.inputs.assembly.extra_rows import COPIES, TOTAL_ROWS, copied_rows, refuse_unlike_rows, total_rows
from mmm.inputs.files.table import InputTable
from mmm.inputs.wording import loose

_NOTABLE_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Part:
    """The rows that hold one channel's spend."""

    column: str
    rows: Ints


@dataclass(eq=False)
class SpendFile:
    """A channel without a row in some period spent nothing then."""

    settings: SpendFileConfig
    table: InputTable
    date_column: str
    days: Days = field(init=False)
    last_days: Days | None = None
    """If a column states them."""
    labels: list[str] = field(default_factory=list)
    """Every channel that it names."""
    parts: dict[str, Part] = field(default_factory=dict)
    """Those that the config uses, by loose label."""
    amounts: dict[str, Floats] = field(default_factory=dict)
    """By column, with `multiply` applied."""
    dropped: dict[str, float] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)


def read_spend_file(settings: SpendFileConfig, config: Config, wanted: Collection[str]) -> SpendFile:
    """Read the file and find the wanted channels in it. Problems go to its table."""
    expect = [
        settings.channel or "channel",
        *([settings.spend] if settings.spend else [*SPEND_HEADERS, *wanted]),
    ]
    table, date = open_side_file(settings, config.data, expect)
    file = SpendFile(settings, table, date)
    column = settings.spend or spend_column(table)
    own_columns = [] if column or settings.campaigns else [name for name in wanted if table.find(name)]
    if not (column or own_columns):
        table.problems.append(
            f"{table.name} has no column of spend with a usual name. Name it under data.spend_file, as in "
            f"{{path: {settings.path.name}, spend: COLUMN}}. {suggest('spend', table.headers)}"
        )
    columns = [column] if column else own_columns
    totals = _totals(file, columns, wanted)
    table.ignore(totals)
    end = settings.end or end_column(table, date)
    file.days = table.dates(date, series=True, alike=[end] if end else [])
    if end:
        file.last_days = table.dates(end, alike=[date])
        table.complain(end, file.last_days < file.days, f'is before "{date}". Correct one of them.')
    else:
        doubt_unused_end(table, date, file.days)
    file.amounts = {name: table.amounts(name) * (settings.multiply or 1) for name in columns}
    if column:
        _sort_rows(file, column, totals, {loose(name) for name in wanted})
    elif own_columns:
        file.labels = own_columns
        refuse_unlike_rows(table, own_columns[0], ~totals)
        kept = _without_copies(
            file, sum(map(np.nan_to_num, file.amounts.values()), np.zeros(len(table))), ~totals
        )
        file.parts = {loose(name): Part(name, np.flatnonzero(kept)) for name in own_columns}
    for label in settings.period if isinstance(settings.period, dict) and file.labels else ():
        if loose(label) not in map(loose, file.labels):
            table.problems.append(
                f'{table.name} has no channel "{label}", which its `period` names. '
                f"{suggest(label, file.labels)}"
            )
    return file


def _totals(file: SpendFile, columns: list[str], wanted: Collection[str]) -> Mask:
    table = file.table
    if not columns:
        return np.zeros(len(table), bool)
    totals = total_rows(table, table.glimpse(columns[0]))
    if totals.any() and (column := table.find(file.settings.channel or "channel")):
        # A channel that isn't split into campaigns may have "Total" as its only one.
        codes, names = table.labels(column)
        is_wanted = np.isin([loose(name) for name in names.tolist()], [loose(name) for name in wanted])
        totals &= ~(is_wanted & (np.bincount(codes, ~totals) == 0))[codes]
    return totals


def _without_copies(file: SpendFile, values: Floats, kept: Mask, groups: Ints | None = None) -> Mask:
    copies, notes = copied_rows(
        file.table,
        next(iter(file.amounts)),
        values * kept,
        np.zeros(len(values), np.int64) if groups is None else groups,
        file.settings.repeated_rows,
        "data.spend_file.repeated_rows",
    )
    file.findings += notes
    return kept & ~copies


def _sort_rows(file: SpendFile, column: str, totals: Mask, wanted: set[str]) -> None:
    values, assigned = np.nan_to_num(file.amounts[column]), assign_rows(file.table, file.settings)
    keys = np.array([loose(label) for label in assigned.labels])
    counts = ~totals & ~assigned.ignored
    mapped = counts & np.isin(keys, list(wanted))[assigned.label_of]
    refuse_unlike_rows(file.table, column, mapped)
    kept = _without_copies(file, values, mapped, assigned.label_of)
    file.labels = list(filter(None, dict.fromkeys(assigned.labels)))
    for key in dict.fromkeys(keys.tolist()):
        if key in wanted and len(rows := np.flatnonzero(kept & (keys == key)[assigned.label_of])):
            file.parts[key] = Part(column, rows)
    reasons = {
        TOTAL_ROWS: totals,
        "ignored": ~totals & ~counts,
        "not mapped to a channel": counts & ~mapped,
        COPIES: mapped & ~kept,
    }
    file.dropped = {reason: float(values[rows].sum()) for reason, rows in reasons.items()}
    file.findings += assigned.findings
    if (counts & ~mapped).any():
        file.findings.append(_unmapped(file.table, assigned, values * counts, counts & ~mapped))


def _unmapped(table: InputTable, assigned: Assignment, values: Floats, rows: Mask) -> Finding:
    sums = pd.Series(values[rows]).groupby(assigned.name_of[rows]).sum().sort_values(ascending=False)
    share = sums.sum() / (values.sum() or 1)
    each = listed(
        f"{name or 'unnamed'} ({in_full(amount)})"
        for name, amount in zip(assigned.names[sums.index], sums, strict=True)
    )
    message = (
        f"{table.name}: {in_full(sums.sum())}, {percent(share)} of its spend, belongs to no channel of the "
        f"config: {each}. Its effect goes to other drivers. Add it to a channel, or list it under `ignore`."
    )
    return Finding("review" if share >= _NOTABLE_SHARE else "note", "Unmapped spend", message)
