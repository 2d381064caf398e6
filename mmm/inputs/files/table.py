"""A user's table, read column by column."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats, Ints, Mask, Texts
from mmm.config.reading import ReadingConfig
from mmm.dataset import Finding, Frequency, Status
from mmm.errors import InputError, suggest
from mmm.formatting import counted, listed
from mmm.inputs.files.layout import Sheet
from mmm.inputs.files.sources import TableSource, open_sheet
from mmm.inputs.files.unstacking import unstacked
from mmm.inputs.files.workbook import UNCALCULATED
from mmm.inputs.parsing.cells import Cells, as_text, distinct, unified
from mmm.inputs.parsing.date_parts import counted_dates, joined_dates, with_named_weeks
from mmm.inputs.parsing.dates import parse_dates
from mmm.inputs.parsing.numbers import ParsedNumbers, parse_numbers
from mmm.inputs.wording import loose

_MOST_CELLS_NAMED = 3
_SAMPLE, _LARGE_SAMPLE = 200, 10_000
_ERROR_CELLS = ("#REF!", "#N/A", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
_ERROR_REMEDY = "is a spreadsheet error. Mend the formula, or type the value."
_FORMULA_REMEDY = "is a formula without a result. Open the workbook in a spreadsheet, and save it again."


def read_table(
    source: TableSource,
    *,
    name: str = "the table",
    expect: Iterable[str] = (),
    options: ReadingConfig | None = None,
) -> "InputTable":
    """Open a file or a DataFrame. `name` is what messages call a DataFrame; `expect` finds the header."""
    options = options or ReadingConfig()
    stacking = [options.variables, options.values] if options.variables and options.values else []
    sheet = open_sheet(source, name, frozenset(map(loose, [*expect, *stacking])), options)
    table = InputTable(unstacked(sheet, *stacking) if stacking else sheet, options)
    if not len(table):
        raise InputError(f"{table.name} has no rows below its header. Add the data, or export it again.")
    return table


class InputTable:
    """Columns by loose name. What can't be read comes back blank and is described in `problems`.

    Read the dates first, so that other columns' problems can name them; finish with `refuse(table.problems)`.
    """

    def __init__(self, sheet: Sheet, options: ReadingConfig) -> None:
        self.name = sheet.name
        self.headers = tuple(filter(None, sheet.headers))
        self.problems = list(sheet.problems)
        self._sheet = sheet
        self._options = options
        self._loose_headers = [loose(header) for header in sheet.headers]
        self._damaged: set[str] = set()
        self._date_columns: set[str | None] = set()
        self._row_dates: Days | None = None
        self._assumption = ""
        self._notes: list[Finding] = []
        self._read_numbers: dict[int, ParsedNumbers] = {}
        self._ignored = np.zeros(len(sheet.lines), bool)

    def __len__(self) -> int:
        return len(self._sheet.lines)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What reading the table had to assume."""
        findings = [Finding("note", "Numbers", self._assumption)] if self._assumption else []
        findings += self._notes
        if self._sheet.skipped:
            lines = f"{self._sheet.line_name} {listed(self._sheet.skipped)}"
            findings.append(
                Finding("note", "Skipped rows", f"{self.name}, {lines}: skipped as totals, units or notes.")
            )
        return tuple(findings)

    def find(self, *names: str) -> str | None:
        """The header of the first of these names that the table has, whatever its case and spacing."""
        return next((self._sheet.headers[found[0]] for name in names if (found := self._matches(name))), None)

    def is_sound(self, column: str) -> bool:
        """Whether the column has been free of problems so far."""
        return column not in self._damaged

    def ignore(self, rows: Mask) -> None:
        """Take these rows for something other than data: they get no date, and raise no complaint."""
        self._ignored |= rows

    def dates(
        self, column: str, *, series: bool = False, alike: Iterable[str] = (), likely: Frequency | None = None
    ) -> Days:
        """A date in every row. A `series` has regular periods; columns `alike` are written the same way.

        `likely` says what 202401 is, a week or a month, where the rows are too few to show it.
        """
        options, cells = self._options, self._date_cells(column, likely)
        if cells is None:
            return np.full(len(self), "NaT", "datetime64[D]")
        others = [self._sheet.columns[index] for other in alike for index in self._matches(other)]
        pooled = np.concatenate([np.where(self._ignored, "", cells.astype(object)), *others], dtype=object)
        if offset := self._sheet.serial_offset:
            pooled[:] = [
                cell + offset if isinstance(cell, int | float) and cell < 1e5 else cell for cell in pooled
            ]
        parsed = parse_dates(
            pooled, options.date_order, options.date_format, series=series, zone=options.time_zone
        )
        days, doubtful = parsed.days[: len(self)], parsed.doubtful[: len(self)]
        place = f'{self.name}, column "{self.find(column)}"'
        self._notes += [Finding("note", "Dates", f"{place}: {each}") for each in parsed.assumptions]
        broken = self._complain_of_broken(column, np.isnat(days))
        self.complain(
            column,
            np.isnat(days) & ~broken,
            "is not a date in the form of the others. Write it as 2024-01-31, or delete a row that "
            "isn't data."
            if not np.isnat(days).all()
            else "is not a date. Write dates as 2024-01-31, describe them in data.date_format, name a "
            "separate column of years in data.year, or head a count of periods day, week, month or quarter "
            "and set data.first_date.",
        )
        self.complain(
            column,
            doubtful & (doubtful.cumsum() == 1),
            "could be day first or month first, and no other date settles it. "
            "Write dates as 2024-01-31, or set data.date_order to day_first or month_first.",
        )
        if doubtful.any():
            days = np.full_like(days, "NaT")
        self._date_columns.add(self.find(column))
        if self._row_dates is None:
            self._row_dates = days
        return days

    def numbers(self, column: str) -> Floats:
        """NaN where blank."""
        cells = self._cells(column)
        if cells is None:
            return np.full(len(self), np.nan)
        parsed = self._numbers_in(self._matches(column)[0])
        if parsed.unreadable.any():
            broken = self._complain_of_broken(column, parsed.unreadable)
            like = "1234,5" if parsed.mark == "comma" else "1234.5"
            self.complain(column, parsed.unreadable & ~broken, f"is not a number. Write it like {like}.")
        self.complain(
            column,
            parsed.doubtful & (parsed.doubtful.cumsum() == 1),
            "could have a decimal mark or a thousands mark, and no other number settles it. "
            "Remove any thousands marks, or set data.decimal to point or comma.",
        )
        if len(parsed.units) > 1:
            units = listed(unit.upper() or "plain numbers" for unit in parsed.units)
            self.reject(column, f"it mixes {units}. Convert it to one unit.")
        return parsed.values.copy()

    def totals(self, column: str) -> Floats:
        """Numbers that are added up over rows, such as sales; NaN where blank."""
        values = self.numbers(column)
        if self._sheet.merged and (found := self._matches(column)):
            lines = [line for line, index in self._sheet.merged if index == found[0]]
            self.complain(
                column,
                np.isin(self._sheet.lines, lines),
                "is in a merged cell, which could hold a total or each part's figure. "
                "Unmerge it, and give every cell its own.",
            )
        return values

    def amounts(self, column: str) -> Floats:
        """Spend, exposure or another quantity that can't be negative; NaN where blank."""
        values = self.totals(column)
        self.complain(
            column,
            values < 0,
            "is negative. Spend and volumes must be 0 or more; net a refund against an earlier period.",
        )
        return values

    def text(self, column: str) -> Texts:
        """Labels, "" where blank. Spellings that hardly differ become the commonest of them."""
        codes, names = self.labels(column)
        return names[codes]

    def labels(self, column: str) -> tuple[Ints, Texts]:
        """`text` for a long table: each row's position among the distinct labels, and those, sorted."""
        if self._cells(column) is None:
            return np.zeros(len(self), np.int64), np.array([""])
        codes, written = self._sheet.distinct(self._matches(column)[0])
        renumbered, names = unified(codes, written)
        labels = names[renumbered].tolist()
        is_broken = np.array([label in _ERROR_CELLS or label.endswith(UNCALCULATED) for label in labels])
        self._complain_of_broken(column, is_broken[codes])
        return renumbered[codes], names

    def glimpse(self, column: str) -> Floats:
        """The column's numbers as far as they can be read, without complaint."""
        found = self._matches(column)
        return self._numbers_in(found[0]).values.copy() if found else np.full(len(self), np.nan)

    def rows_saying(self, pattern: re.Pattern[str]) -> Mask:
        """The rows in which a whole label matches. A column that matches throughout doesn't count."""
        rows = np.zeros(len(self), bool)
        for index, column in enumerate(self._sheet.columns):
            sample = column[:: max(len(self) // _SAMPLE, 1)]
            if index and np.isfinite(parse_numbers(sample, "point").values).mean() > 0.9:
                continue
            codes, cells = self._sheet.distinct(index)
            matches = np.array([isinstance(cell, str) and bool(pattern.fullmatch(cell)) for cell in cells])
            if matches.any() and not matches.all():
                rows |= matches[codes]
        return rows

    def number_share(self, column: str) -> float:
        """The share of the column's filled cells that are numbers; 1 if there are none."""
        if not (found := self._matches(column)):
            return 1.0
        sample = self._sheet.columns[found[0]][:: max(len(self) // _LARGE_SAMPLE, 1)]
        parsed = parse_numbers(sample, self._options.decimal)
        numbers = int((np.isfinite(parsed.values) | parsed.doubtful).sum())
        return numbers / (numbers + int(parsed.unreadable.sum())) if parsed.unreadable.any() else 1.0

    def repeated_rows(self) -> Mask:
        """The rows that equal an earlier one in every cell."""
        rows, key = np.arange(len(self)), np.zeros(len(self), np.int64)
        for index in range(len(self._sheet.columns)):
            codes, cells = self._sheet.distinct_among(index, rows)
            key = distinct(key * len(cells) + codes)[0]
            has_twin = np.bincount(key)[key] > 1
            rows, key = rows[has_twin], key[has_twin]
        return np.isin(np.arange(len(self)), rows[pd.Index(key).duplicated()])

    def complain(self, column: str, rows: Mask, message: str) -> None:
        """Record a problem with some of a column's cells. The message follows the cell's value."""
        found = np.flatnonzero(rows & ~self._ignored)
        if not len(found) or not (matches := self._matches(column)):
            return
        self._damaged.add(column)
        named = found if len(found) <= _MOST_CELLS_NAMED else found[:1]
        for row in named:
            value = as_text(self._sheet.columns[matches[0]][row])[:60]
            shown = f'"{value}"' if value else "a blank"
            self.problems.append(
                f'{self.name}, column "{self.find(column)}", {self.place(row)}: {shown} {message}'
            )
        if len(named) < len(found):
            places = listed(map(self.place, found[1:]), most=3)
            self.problems[-1] += f" The same goes for {counted(len(found) - 1, 'other cell')}: {places}."

    def reject(self, column: str, message: str) -> None:
        """Record a problem with a whole column."""
        self._damaged.add(column)
        self.problems.append(f'{self.name}, column "{self.find(column) or column}": {message}')

    def doubt(self, column: str, topic: str, message: str, status: Status = "review") -> None:
        """Record something about a whole column that needs a look, but may be right."""
        self._notes.append(Finding(status, topic, f'{self.name}, column "{self.find(column)}": {message}'))

    def place(self, row: int) -> str:
        """Such as `2024-03-11 (line 12)`."""
        line = self.line(row)
        return (
            line
            if self._row_dates is None or np.isnat(self._row_dates[row])
            else f"{self._row_dates[row]} ({line})"
        )

    def line(self, row: int) -> str:
        return f"{self._sheet.line_name} {self._sheet.lines[row]}"

    def _matches(self, name: str) -> list[int]:
        exact = [index for index, header in enumerate(self._sheet.headers) if header and header == name]
        wanted = loose(name)
        return exact or [
            index for index, header in enumerate(self._loose_headers) if header and header == wanted
        ]

    def _cells(self, column: str) -> Cells | None:
        found = self._matches(column)
        if len(found) == 1:
            return self._sheet.columns[found[0]]
        self._damaged.add(column)
        self.problems.append(
            f'{self.name} has {len(found)} columns named "{column}". Rename or delete all but one.'
            if found
            else f'{self.name} has no column "{column}". {suggest(column, self.headers)}'
        )
        return None

    def _date_cells(self, column: str, likely: Frequency | None) -> Cells | None:
        options, cells = self._options, self._cells(column)
        if cells is None or options.date_format:
            return cells
        if options.first_date:
            return counted_dates(cells, column, options.first_date)
        if not options.year:
            return with_named_weeks(cells, column, likely)
        parts = [self._cells(name) for name in (options.year, options.month) if name]
        found = [part for part in parts if part is not None]
        return joined_dates([*found, cells], column, likely) if len(found) == len(parts) else None

    def _complain_of_broken(self, column: str, suspects: Mask) -> Mask:
        """Those of the suspect rows that hold a spreadsheet's error or an uncalculated formula."""
        errors, formulas = np.zeros((2, len(self)), bool)
        texts = [as_text(cell) for cell in self._sheet.columns[self._matches(column)[0]][suspects]]
        errors[suspects] = [text.startswith("#") for text in texts]
        formulas[suspects] = [text.endswith(UNCALCULATED) for text in texts]
        self.complain(column, errors, _ERROR_REMEDY)
        self.complain(column, formulas, _FORMULA_REMEDY)
        return errors | formulas

    def _numbers_in(self, index: int) -> ParsedNumbers:
        if index not in self._read_numbers:
            self._read_numbers[index] = self._parsed(index)
        return self._read_numbers[index]

    def _parsed(self, index: int) -> ParsedNumbers:
        cells, parsed = self._sheet.columns[index], self._sheet.numbers(index, self._options.decimal)
        if not parsed.doubtful.any():
            return parsed
        if marks := {column.mark for column in self._numeric_columns if column.mark}:
            return parse_numbers(cells, *marks) if len(marks) == 1 else parsed
        # Comma-separated files come from places with a decimal point, but spreadsheets on the web write them
        # anywhere. So 1.234 is a fraction only where thousands go unmarked, and not beside the likes of 987.
        has_commas = all("," in cell for cell in cells[parsed.doubtful])
        unmarked = any((np.abs(column.values) >= 1000).any() for column in self._numeric_columns)
        is_fraction = unmarked and not (np.abs(parsed.values) >= 100).any()
        if not (self._sheet.is_comma_separated and (has_commas or is_fraction)):
            return parsed
        settled, row = parse_numbers(cells, "point"), parsed.doubtful.argmax()
        self._assumption = (
            f'{self.name}: "{cells[row].strip()}" is read as {settled.values[row]:.10g}, and others '
            "likewise. If that is wrong, set data.decimal: comma."
        )
        return settled

    @cached_property
    def _numeric_columns(self) -> list[ParsedNumbers]:
        parsed = (
            parse_numbers(cells)
            for header, cells in zip(self._sheet.headers, self._sheet.columns, strict=True)
            if header not in self._date_columns
        )
        return [column for column in parsed if column.unreadable.mean() < 0.1]
