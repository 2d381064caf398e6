"""The cells of a workbook's sheet."""

import io
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmm.errors import InputError, suggest
from mmm.formatting import listed
from mmm.inputs.files.layout import HEADER_DEPTH, Row, Rows, Sheet, check_size, header_score, lay_out
from mmm.inputs.files.xlsx import counts_from_1904, uncalculated_formulas
from mmm.inputs.wording import loose

UNCALCULATED = " (never calculated)"
_DAYS_TO_1904 = 1462
Corner = tuple[int, int]


def open_workbook(path: Path, content: bytes, expect: frozenset[str], wanted: str | None) -> Sheet:
    import python_calamine as calamine

    try:
        book = calamine.load_workbook(io.BytesIO(content))
        visible = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
            and sheet.visible == calamine.SheetVisibleEnum.Visible
        ]
        titles = [title for title in book.sheet_names if loose(title) == loose(wanted)] if wanted else visible
        if not titles:
            raise InputError(
                f'{path.name} has no sheet "{wanted}". {suggest(wanted or "", book.sheet_names)}'
            )
        has_merges = path.suffix.lower() != ".ods"
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=has_merges) for title in titles}
        tops = {title: sheet.to_python(nrows=HEADER_DEPTH) for title, sheet in sheets.items()}
        title = _sheet_with_table(path.name, tops, expect)
        check_size(path.name, sheets[title].total_height, sheets[title].total_width)
        # Without `preserve_errors`, #REF! would pass for a blank, and so for no spend.
        stored = sheets[title].to_python(skip_empty_area=False, preserve_errors=True)
    except calamine.CalamineError as error:
        raise InputError(
            f"{path.name} can't be read as a workbook ({error}). Save it again as .xlsx, without a password."
        ) from None
    rows: list[list[Any]] = [
        [cell.value if isinstance(cell, calamine.CellError) else cell for cell in row] for row in stored
    ]
    name = f'{path.name}, sheet "{title}"' if len(book.sheet_names) > 1 else path.name
    for (row, column), formula in uncalculated_formulas(content, title).items():
        if row < len(rows):
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = f"={formula}{UNCALCULATED}"
    merged = _unmerge(rows, sheets[title].merged_cell_ranges if has_merges else [])
    width = max(map(len, rows), default=0)
    cells = [cell for row in rows for cell in row + [""] * (width - len(row))]
    sheet = lay_out(name, Rows.of(name, cells, [width] * len(rows), range(1, len(rows) + 1)), expect)
    return replace(sheet, merged=merged, serial_offset=_DAYS_TO_1904 * counts_from_1904(content))


def _sheet_with_table(name: str, tops: dict[str, Any], expect: frozenset[str]) -> str:
    """The sheet with most of the expected names or, if none is expected, the one that is a table."""

    def fit(rows: list[Row]) -> tuple[int, bool]:
        found, words = max((header_score(row, expect) for row in rows), default=(0, 0))
        return found, words > 2 and len(rows) > 10

    fits = {title: fit(rows) for title, rows in tops.items()}
    best = [title for title in fits if fits[title] == max(fits.values())]
    if len(best) > 1 and any(fits[best[0]]):
        raise InputError(
            f"{name}: the sheets {listed(best)} could each be the table. "
            "Name one in data.sheet (--sheet for mmm init), or save it as a file of its own."
        )
    return best[0]


def _unmerge(rows: list[list[Any]], ranges: list[tuple[Corner, Corner]]) -> frozenset[tuple[int, int]]:
    """Give a merged cell's value to each of its rows. Returns the line and column of every part."""
    parts = set()
    for (top, left), (bottom, right) in ranges:
        if top < len(rows) and left < len(rows[top]) and rows[top][left] not in ("", 0):
            for row in range(top, min(bottom + 1, len(rows))):
                rows[row][left] = rows[top][left]
                parts |= {(row + 1, column) for column in range(left, min(right + 1, len(rows[row])))}
    return frozenset(parts)
