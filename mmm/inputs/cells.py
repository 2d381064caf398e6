"""A column's cells as they were stored."""

from typing import Any

from numpy.typing import NDArray

Cells = NDArray[Any]
"""Floats with NaN for a blank, or objects (text, numbers, dates) with None or "" for one."""


def as_text(cell: Any) -> str:
    """A cell as a label, with 12.0 as "12" and runs of white space as one space."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(str(cell).replace("\0", "").split())
