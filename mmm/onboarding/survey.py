"""A first look at a table: its dates, and which columns hold numbers and which labels."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats, Mask, Texts
from mmm.config.data import ReadingConfig
from mmm.errors import InputError, suggest
from mmm.inputs import Table, TableSource, read_table
from mmm.inputs.parsing.dates import frequency_of, parse_dates
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.headers import Header, Kind


@dataclass
class Survey:
    """A table with its dates found. Other columns are read when first asked for."""

    source: TableSource
    table: Table
    dating: dict[str, str]
    """The settings that find the dates: `date`, and `year` or `month` where they stand apart."""
    days: Days
    _numbers: dict[str, Floats] = field(default_factory=dict)
    _labels: dict[str, Texts] = field(default_factory=dict)

    @cached_property
    def headers(self) -> dict[str, Header]:
        """All but the dates."""
        return {name: Header(name) for name in self.table.headers if name not in self.dating.values()}

    @cached_property
    def numeric(self) -> list[str]:
        return [name for name in self.headers if self.table.number_share(name) >= 0.5]

    @cached_property
    def textual(self) -> list[str]:
        return [name for name in self.headers if name not in self.numeric]

    @cached_property
    def dated(self) -> Mask:
        return ~np.isnat(self.days)

    @cached_property
    def periods(self) -> int:
        return len(np.unique(self.days[self.dated]))

    def numbers(self, name: str) -> Floats:
        if name not in self._numbers:
            self._numbers[name] = self.table.numbers(name)
        return self._numbers[name]

    def labels(self, name: str) -> Texts:
        if name not in self._labels:
            self._labels[name] = self.table.text(name)
        return self._labels[name]

    def distinct(self, name: str) -> list[str]:
        return sorted(filter(None, pd.unique(self.labels(name)).tolist()))

    def of_kind(self, *kinds: Kind) -> list[str]:
        """The numeric columns whose headers are of these kinds."""
        return [name for name in self.numeric if self.headers[name].kind in kinds]

    def named(self, name: str) -> str:
        """The header that the user means."""
        return _found(self.table, name)


def survey(
    source: TableSource, options: ReadingConfig, date: str | None = None, expect: tuple[str, ...] = ()
) -> Survey:
    table = read_table(source, name="the data", expect=filter(None, [date, *expect]), options=options)
    found = {name: _days(table, name) for name in ([_found(table, date)] if date else _date_columns(table))}
    readable = {name: days for name, days in found.items() if np.isnat(days).mean() < 0.2}
    if readable:
        best = max(readable, key=lambda name: _regularity(name, readable[name]))
        return Survey(source, table, {"date": best}, readable[best])
    named = [name for name in found if date or Header(name).has(vocabulary.DATE)]
    if not named:
        raise InputError(
            f"{table.name}: no column looks like dates. Write them as 2024-01-31, or name one with --date."
        )
    raise InputError(
        f'{table.name}, column "{named[0]}": "{table.text(named[0])[0]}" is not a date. '
        "Write dates as 2024-01-31, or name another column with --date."
    )


def _found(table: Table, name: str) -> str:
    if header := table.find(name):
        return header
    raise InputError(f'{table.name} has no column "{name}". {suggest(name, table.headers)}')


def _date_columns(table: Table) -> list[str]:
    return [
        name
        for name in dict.fromkeys(table.headers)
        if table.number_share(name) < 0.5
        or (Header(name).has(vocabulary.DATE) and Header(name).kind in (Kind.CALENDAR, Kind.UNKNOWN))
    ]


def _days(table: Table, name: str) -> Days:
    return parse_dates(table.text(name), series=True).days


def _regularity(name: str, days: Days) -> tuple[bool, bool, int]:
    known = days[~np.isnat(days)]
    is_later = Header(name).has(vocabulary.AFTERWARDS)
    return frequency_of(known) is not None, not is_later, len(np.unique(known))
