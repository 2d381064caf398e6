"""Find the table among a sheet's titles, notes, totals and empty rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, takewhile
from typing import Any

import numpy as np

from mmm.arrays import Ints
from mmm.errors import InputError
from mmm.formatting import counted, listed
from mmm.inputs.parsing.cells import Cells, as_text
from mmm.inputs.parsing.date_text import is_date
from mmm.inputs.wording import loose

MOST_ROWS = 2_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 30_000_000
HEADER_DEPTH = 50
_TOTAL = re.compile(
    r"\s*(grand |sub-?)?(totals?|totale|totaal|totalt|sum|summe|suma|gesamt\w*|average|итого|合計|合计)\b",
    re.I,
)
_DIGIT = re.compile(r"\d")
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


def lay_out(
    name: str,
    rows: Sequence[Row],
    lines: Sequence[int],
    expect: frozenset[str],
    line_name: str = "row",
    is_comma_separated: bool = False,
) -> Sheet:
    """The header and the data rows. `expect` holds loose names that the header is likely to have."""
    filled = [index for index, row in enumerate(rows) if any(map(_is_filled, row))]
    if not filled:
        raise InputError(f"{name} is empty. Save or export it again.")
    top = max(filled[:HEADER_DEPTH], key=lambda index: header_score(rows[index], expect))
    header, below = list(rows[top]), [index for index in filled if index > top]
    check_size(name, len(below), len(header))
    asides = _asides([rows[index] for index in below], header)
    kept = [index for position, index in enumerate(below) if position not in asides]
    width = len(header)
    padding = (None,) * width
    even = (row if len(row) == width else (*row, *padding)[:width] for row in map(rows.__getitem__, kept))
    cells = np.fromiter(chain.from_iterable(even), object, len(kept) * width).reshape(-1, width)
    ragged = [lines[kept[position]] for position in _ragged([rows[index] for index in kept], width)]
    problem = (
        f"{name}, {line_name} {listed(ragged)}: the cells don't line up with the header's "
        f"{counted(width, 'column')}. Put quotes round values that contain the separator, and keep "
        "empty cells."
    )
    return Sheet(
        name=name,
        headers=tuple(map(as_text, header)),
        columns=tuple(cells.T),
        lines=np.array([lines[index] for index in kept], dtype=int),
        line_name=line_name,
        is_comma_separated=is_comma_separated,
        skipped=tuple(lines[below[position]] for position in sorted(asides)),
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
            f"{MOST_ROWS:,} "
            f"rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells. Sum it by period, or remove "
            "what isn't used."
        )


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _asides(rows: list[Row], header: Row) -> set[int]:
    """The rows of totals, units or notes. A row that has a date is never one."""
    dated = next((column for row in rows[:3] for column, cell in enumerate(row) if is_date(cell)), None)
    if dated is None:
        edges = {0, len(rows) - 1} if rows else set()
        return {index for index in edges if _is_total(rows[index][:1])}

    def lacks_date(row: Row) -> bool:
        cell = row[dated] if dated < len(row) else None
        return cell is None or (isinstance(cell, str) and not cell[:1].isdigit() and not is_date(cell))

    def is_note(row: Row) -> bool:
        return lacks_date(row) and sum(map(_is_filled, row)) == 1

    footnotes = len(list(takewhile(is_note, reversed(rows))))
    return set(range(len(rows) - footnotes, len(rows))) | {
        index
        for index, row in enumerate(rows)
        if lacks_date(row)
        and not any(map(is_date, row))
        and (list(row) == list(header) or _is_total(row) or not _DIGIT.search("".join(map(as_text, row))))
    }


def _is_total(row: Row) -> bool:
    return any(isinstance(cell, str) and _TOTAL.match(cell) for cell in row)


def _ragged(rows: list[Row], width: int) -> list[int]:
    """Rows whose cells may have shifted. Short rows are fine where they are the habit."""
    if not rows:
        return []
    usual, count = Counter(map(len, rows)).most_common(1)[0]
    is_strict = count >= 0.9 * len(rows)
    return [
        index
        for index, row in enumerate(rows)
        if any(map(_is_filled, row[width:])) or (is_strict and len(row) != usual)
    ]
