"""A table as a sheet."""

import math
from typing import Any

import pandas as pd

from mmm.formatting import amount
from mmm.reporting.palette import GRID

HEADING = {"bold": True, "bottom": 1, "bg_color": GRID}
_SHARES = ("spend_share", "effect_share", "data_weight", "chance")
_NARROWEST, _WIDEST = 11, 100


def write_table(book: Any, sheet: Any, table: pd.DataFrame) -> None:
    """Numbers keep every digit; text is never a formula or a link."""
    heading = book.add_format(HEADING)
    sheet.freeze_panes(1, 1)
    for place, (title, column) in enumerate(table.items()):
        style, width = _style(str(title), column)
        cell_format = book.add_format({"valign": "top", **style})
        sheet.set_column(place, place, min(max(width, len(str(title)), _NARROWEST) + 2, _WIDEST))
        write_cell(sheet, 0, place, str(title), heading)
        for row, value in enumerate(column.tolist(), start=1):
            write_cell(sheet, row, place, value, cell_format)


def number_format(size: float) -> str:
    return "#,##0" if size >= 1000 else "0.00" if size >= 1 else "0.0000"


def _style(title: str, column: "pd.Series[Any]") -> tuple[dict[str, Any], int]:
    """A column's format, and the width that its cells need."""
    kind = column.dtype.kind
    if kind == "M":
        return {"num_format": "yyyy-mm-dd", "align": "left"}, 0
    if kind == "f":
        size = max((abs(value) for value in column if math.isfinite(value)), default=0.0)
        return {"num_format": "0.0%" if title in _SHARES else number_format(size)}, len(f"{size:,.0f}")
    if kind in "iub":
        return {}, 0
    return {"text_wrap": True}, max((len(str(value)) for value in column), default=0)


def write_cell(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if isinstance(value, str) and value.startswith("<r>"):
        # XlsxWriter would take this for its own rich-text XML; in pieces, it is escaped.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], style)
    elif isinstance(value, str):
        sheet.write_string(row, column, value, style)
    elif isinstance(value, float) and math.isinf(value):
        sheet.write_string(row, column, amount(value), style)
    elif not pd.isna(value):
        sheet.write(row, column, value, style)
