"""A column's cells as they were stored."""

import re
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from mmm.arrays import Ints

Cells = NDArray[Any]
"""Floats with NaN for a blank, or objects (text, numbers, dates) with None or "" for one."""
# Labels end up in terminals, which would obey these.
_CONTROL_CODES = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f]")


def distinct(cells: Cells) -> tuple[Ints, Cells]:
    """Each cell's position among the distinct ones, and those, in order of first appearance."""
    return pd.factorize(cells, use_na_sentinel=False)


def as_text(cell: Any) -> str:
    """A cell as a label, with 12.0 as "12" and runs of white space as one space."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(_CONTROL_CODES.sub("", str(cell)).split())
