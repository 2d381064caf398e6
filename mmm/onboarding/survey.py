"""A first look at a table: its dates, and which columns hold numbers and which labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mmm.arrays import Days, Floats, Ints, Mask, Texts
from mmm.config.reading import ReadingConfig
from mmm.errors import InputError, suggest
from mmm.inputs import InputTable, TableSource, read_table
from mmm.inputs.parsing.date_parts import counted_dates, joined_dates, with_named_weeks
from mmm.inputs.parsing.dates import frequency_of, parse_dates, usual_step
from mmm.inputs.roles import vocabulary
from mmm.inputs.roles.headers import Header, Kind

_MOST_UNDATED = 0.2
_SAMPLE = 100
_DAYS_OF_A_CYCLE = 371
_LONGEST_GAP = 10  # periods


@dataclass
class FileSurvey:
    """A table with its dates found. Other columns are read when first asked for."""

    source: TableSource
    table: InputTable
    dating: dict[str, str]
    """The settings that find the dates: `date`, with any `year`, `month` or `first_date`."""
    days: Days
    stacking: dict[str, str] = field(default_factory=dict)
    """The settings that give each variable a column, if the file has a row for each."""
    _numbers: dict[str, Floats] = field(default_factory=dict)
    _coded: dict[str, tuple[Ints, Texts]] = field(default_factory=dict)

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

    @property
    def has_media(self) -> bool:
        return bool(self.of_kind(Kind.SPEND, Kind.CHANNEL))

    def numbers(self, name: str) -> Floats:
        if name not in self._numbers:
            self._numbers[name] = self.table.numbers(name)
        return self._numbers[name]

    def coded(self, name: str) -> tuple[Ints, Texts]:
        """Each row's position among the column's distinct labels, and those."""
        if name not in self._coded:
            self._coded[name] = self.table.labels(name)
        return self._coded[name]

    def labels(self, name: str) -> Texts:
        codes, names = self.coded(name)
        return names[codes]

    def distinct(self, name: str) -> list[str]:
        return list(filter(None, self.coded(name)[1].tolist()))

    def of_kind(self, *kinds: Kind) -> list[str]:
        """The numeric columns whose headers are of these kinds."""
        return [name for name in self.numeric if self.headers[name].kind in kinds]

    def named(self, name: str) -> str:
        """The header that the user means."""
        return _found(self.table, name)


def survey(
    source: TableSource, options: ReadingConfig, date: str | None = None, expect: tuple[str, ...] = ()
) -> FileSurvey:
    table = read_table(source, name="the data", expect=filter(None, [date, *expect]), options=options)
    columns = [_found(table, date)] if date else _date_columns(table)
    readings = [(dating, _days(table, dating)) for name in columns for dating in _datings(table, name)]
    readable = [(dating, days) for dating, days in readings if np.isnat(days).mean() < _MOST_UNDATED]
    if readable := readable or list(_counters(table, columns)):
        stacking = options.model_dump(include={"variables", "values"}, exclude_none=True)
        return FileSurvey(source, table, *max(readable, key=lambda reading: _regularity(*reading)), stacking)
    named = [name for name in columns if date or Header(name).has(vocabulary.DATE)]
    if not named:
        raise InputError(
            f"{table.name}: no column looks like dates. Write them as 2024-01-31, or name one with --date."
        )
    raise InputError(
        f'{table.name}, column "{named[0]}": "{table.text(named[0])[0]}" is not a date. Write dates as '
        "2024-01-31, add a column of years beside weeks or months, head a count of periods week, day or "
        "month, or name another column with --date."
    )


def _found(table: InputTable, name: str) -> str:
    if header := table.find(name):
        return header
    raise InputError(f'{table.name} has no column "{name}". {suggest(name, table.headers)}')


def _date_columns(table: InputTable) -> list[str]:
    headers = map(Header, dict.fromkeys(table.headers))
    return [
        header.text
        for header in headers
        if (header.has(vocabulary.DATE | vocabulary.STARTS) and header.kind in (Kind.CALENDAR, Kind.UNKNOWN))
        or table.number_share(header.text) < 0.5
    ]


def _datings(table: InputTable, name: str) -> Iterator[dict[str, str]]:
    """The ways in which a column might give the dates: alone, or with the columns of years and months."""
    yield {"date": name}
    calendar = [
        each for each in map(Header, table.headers) if each.kind is Kind.CALENDAR and each.text != name
    ]
    year = next((each.text for each in calendar if each.has(vocabulary.YEAR)), None)
    month = next((each.text for each in calendar if each.has(vocabulary.MONTH)), None)
    if year and Header(name).has(vocabulary.DAY):
        if month:
            yield {"date": name, "year": year, "month": month}
    elif year and Header(name).kind is Kind.CALENDAR:
        yield {"date": name, "year": year}


def _counters(table: InputTable, columns: list[str]) -> Iterator[tuple[dict[str, str], Days]]:
    for name in columns:
        days = parse_dates(counted_dates(table.text(name), name, "unknown")).days
        if not np.isnat(days).any() and frequency_of(days) and _is_one_count(days):
            yield {"date": name, "first_date": "unknown"}, days


def _is_one_count(days: Days) -> bool:
    """Unlike the weeks of the year, which start again, and codes that leap from 2352 to 2401."""
    steps = np.diff(days).astype(int)
    runs_on = (steps > 0).all() or (steps < 0).all() or np.ptp(days).astype(int) >= _DAYS_OF_A_CYCLE
    return bool(runs_on and np.diff(np.unique(days)).astype(int).max() <= _LONGEST_GAP * usual_step(days))


def _days(table: InputTable, dating: dict[str, str]) -> Days:
    name = dating["date"]
    if parts := [table.text(dating[key]) for key in ("year", "month") if key in dating]:
        return parse_dates(joined_dates([*parts, table.text(name)], name, None), series=True).days
    codes, labels = table.labels(name)
    # A column of names or order numbers can be long, and is no more a date at its end than at its start.
    if np.isnat(parse_dates(with_named_weeks(labels[codes[:_SAMPLE]], name, None)).days).all():
        return np.full(len(table), "NaT", "datetime64[D]")
    return parse_dates(with_named_weeks(labels, name, None), series=True).days[codes]


def _regularity(dating: dict[str, str], days: Days) -> tuple[int, ...]:
    known = np.unique(days[~np.isnat(days)])
    # An invoice follows the period that it is for, and its payment comes later still.
    is_sooner = [
        not Header(dating["date"]).has(words) for words in (vocabulary.AFTERWARDS, vocabulary.INVOICE)
    ]
    # A fiscal year's week numbers aren't the calendar's, so whole dates come before dates in parts.
    return frequency_of(known) is not None, len(dating) == 1, len(known), *is_sooner
