"""Find the table among a sheet's titles, notes, totals and empty rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np

from mmm.arrays import Ints, Mask
from mmm.config.reading import DecimalMark
from mmm.errors import InputError
from mmm.formatting import counted, listed
from mmm.inputs.parsing.cells import Cells, as_text, distinct
from mmm.inputs.parsing.date_text import is_date
from mmm.inputs.parsing.numbers import ParsedNumbers, parse_numbers
from mmm.inputs.wording import loose

MOST_ROWS = 2_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 30_000_000
HEADER_DEPTH = 50
_ROWS_AT_ONCE = 1_000
_TOTAL = re.compile(
    r"\s*(grand |sub-?)?(totals?|totale|totaal|totalt|sum|summe|suma|gesamt\w*|average|итого|合計|合计)\b",
    re.I,
)
_DIGIT = re.compile(r"\d")
_DATE_IN_DIGITS = re.compile(r"(19|20)\d\d([0-5]\d|[01]\d[0-3]\d)")
_NAME = re.compile(r"[^\W\d]")
Row = Sequence[Any]


@dataclass(frozen=True)
class Sheet:
    """A table's header and data rows."""

    name: str
    headers: tuple[str, ...]
    columns: tuple[Cells, ...]
    lines: Ints
    """Where the user finds each row."""
    line_name: str = "row"
    is_comma_separated: bool = False
    skipped: tuple[int, ...] = ()
    """The lines below the header that aren't data."""
    problems: tuple[str, ...] = ()
    merged: frozenset[tuple[int, int]] = frozenset()
    """The line and column of each cell that is part of a merged one."""
    serial_offset: int = 0
    """The days to add to a date's serial number, in a workbook that counts from 1904."""
    _distinct: dict[int, tuple[Ints, Cells]] = field(default_factory=dict, init=False)
    _numbers: dict[tuple[int, DecimalMark | None], ParsedNumbers] = field(default_factory=dict, init=False)

    def distinct(self, column: int) -> tuple[Ints, Cells]:
        if column not in self._distinct:
            self._distinct[column] = distinct(self.columns[column])
        return self._distinct[column]

    def distinct_among(self, column: int, rows: Ints) -> tuple[Ints, Cells]:
        """For some rows only, which is quicker unless the whole column is known."""
        known = self._distinct.get(column)
        return (known[0][rows], known[1]) if known else distinct(self.columns[column][rows])

    def numbers(self, column: int, mark: DecimalMark | None) -> ParsedNumbers:
        if (column, mark) not in self._numbers:
            self._numbers[column, mark] = parse_numbers(self.columns[column], mark)
        return self._numbers[column, mark]


@dataclass(frozen=True)
class Rows:
    """Everything in a file or sheet."""

    cells: Cells
    """(rows, the longest row's cells), with None past a row's end."""
    lengths: Ints
    lines: Ints

    @classmethod
    def of(cls, name: str, cells: list[Any], lengths: list[int], lines: Sequence[int]) -> "Rows":
        """From all the cells, row after row."""
        counts, width = np.array(lengths, np.int64), max(lengths, default=0)
        check_size(name, len(lengths), width)
        # Column by column in memory, so that a sheet's columns can be views of it.
        padded = np.empty((width, len(lengths)), object).T
        starts = np.r_[0, counts.cumsum()]
        for first in range(0, len(lengths), _ROWS_AT_ONCE):
            block = slice(first, min(first + _ROWS_AT_ONCE, len(lengths)))
            some = cells[starts[block.start] : starts[block.stop]]
            padded[block][np.arange(width) < counts[block, None]] = np.fromiter(some, object, len(some))
        return cls(padded, counts, np.array(lines, np.int64))

    def __getitem__(self, index: int) -> Row:
        return self.cells[index, : self.lengths[index]].tolist()

    def where(self, test: Callable[[Any], bool], column: int, among: Ints) -> Mask:
        """A test of one column's cells, made once for each distinct one."""
        codes, cells = distinct(self.cells[among, column])
        return np.array([test(cell) for cell in cells], bool)[codes]


def lay_out(
    name: str, rows: Rows, expect: frozenset[str], line_name: str = "row", is_comma_separated: bool = False
) -> Sheet:
    """The header and the data rows. `expect` holds loose names that the header is likely to have."""
    filled = _filled(rows, np.arange(len(rows.lines)), 0)
    if not len(filled):
        raise InputError(f"{name} is empty. Save or export it again.")
    top = max(filled[:HEADER_DEPTH], key=lambda index: header_score(rows[index], expect))
    header, below = rows[top], filled[filled > top]
    is_aside = np.isin(below, _asides(rows, below, header))
    kept, width = below[~is_aside], len(header)
    ragged = rows.lines[_ragged(rows, kept, width)].tolist()
    problem = (
        f"{name}, {line_name} {listed(ragged)}: the cells don't line up with the header's "
        f"{counted(width, 'column')}. Put quotes round values that contain the separator, and keep "
        "empty cells."
    )
    is_unbroken = len(kept) and kept[-1] - kept[0] == len(kept) - 1
    taken = slice(kept[0], kept[-1] + 1) if is_unbroken else kept
    return Sheet(
        name=name,
        headers=tuple(map(as_text, header)),
        columns=tuple(rows.cells[taken, column] for column in range(width)),
        lines=rows.lines[kept],
        line_name=line_name,
        is_comma_separated=is_comma_separated,
        skipped=tuple(rows.lines[below[is_aside]].tolist()),
        problems=(problem,) if ragged else (),
    )


def header_score(row: Row, expect: frozenset[str]) -> tuple[int, int]:
    """How like the header a row is: its expected names, then its distinct words."""
    names = {loose(cell.strip(' "')) for cell in row[: MOST_COLUMNS + 1] if isinstance(cell, str)}
    return len(names & expect), sum(bool(_NAME.search(name)) for name in names)


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"{name} has {counted(rows, 'row')} and {counted(columns, 'column')}; the limits are "
            f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells. Sum it by period, or "
            "remove what isn't used."
        )


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None and cell == cell


def _filled(rows: Rows, among: Ints, first_column: int) -> Ints:
    """Those of the rows that have anything from this column on."""
    empty = among
    for column in range(first_column, rows.cells.shape[1]):
        empty = empty[~rows.where(_is_filled, column, empty)]
    return among[~np.isin(among, empty)]


def _asides(rows: Rows, below: Ints, header: Row) -> list[int]:
    """The rows of totals, units or notes. A row that has a date is never one."""
    firsts = [(column, cell) for index in below[:3] for column, cell in enumerate(rows[index])]
    dated = next((column for column, cell in firsts if is_date(cell)), None)
    if dated is None:
        dated = next((column for column, cell in firsts if _DATE_IN_DIGITS.fullmatch(as_text(cell))), None)
    if dated is None:
        ends = (*below[:1], *below[-1:])
        return [index for index in ends if _is_total(rows[index][:1]) or not _has_digits(rows[index])]

    def lacks_date(cell: Any) -> bool:
        return not _is_filled(cell) or (
            isinstance(cell, str) and not cell[:1].isdigit() and not is_date(cell)
        )

    def is_aside(row: Row) -> bool:
        is_wordy = row == header or _is_total(row) or not _has_digits(row)
        return is_wordy and not any(map(is_date, row))

    undated = below[rows.where(lacks_date, dated, below)].tolist()
    notes = {index for index in undated if sum(map(_is_filled, rows[index])) == 1}
    return [
        *takewhile(notes.__contains__, below[::-1]),
        *(index for index in undated if is_aside(rows[index])),
    ]


def _has_digits(row: Row) -> bool:
    return any(_DIGIT.search(as_text(cell)) for cell in row)


def _is_total(row: Row) -> bool:
    return any(isinstance(cell, str) and _TOTAL.match(cell) for cell in row)


def _ragged(rows: Rows, kept: Ints, width: int) -> Ints:
    """Rows whose cells may have shifted. Short rows are fine where they are the habit."""
    lengths = rows.lengths[kept]
    counts = np.bincount(lengths, minlength=1)
    is_odd = (lengths != counts.argmax()) & (counts.max() >= 0.9 * len(kept))
    return np.union1d(kept[is_odd], _filled(rows, kept[lengths > width], width))
