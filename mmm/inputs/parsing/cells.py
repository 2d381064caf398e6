"""A column's cells as they were stored."""

import re
import unicodedata
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mmm.arrays import Ints, Texts

Cells = NDArray[Any]
"""Floats with NaN for a blank, or objects (text, numbers, dates) with None or "" for one."""
# Labels end up in terminals, which would obey these.
_CONTROL_CODES = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f]")
_LONGEST_LABEL = 200


def distinct(cells: Cells) -> tuple[Ints, Cells]:
    """Each cell's position among the distinct ones, and those, in order of first appearance."""
    return pd.factorize(cells, use_na_sentinel=False)


def unified(codes: Ints, written: Cells) -> tuple[Ints, Texts]:
    """From what `distinct` gives: each distinct cell's position among the labels, and those, sorted.

    Spellings that differ only in case, width or a final point become the commonest of them.
    """
    labels = [unicodedata.normalize("NFC", as_text(cell)[:_LONGEST_LABEL]) for cell in written]
    keys = {
        label: unicodedata.normalize("NFKC", label).casefold().removesuffix(".") or label for label in labels
    }
    counts: Counter[str] = Counter()
    for label, count in zip(labels, np.bincount(codes).tolist(), strict=True):
        counts[label] += count
    usual = {keys[label]: label for label in sorted(counts, key=lambda label: (counts[label], label))}
    names, places = np.unique([usual[keys[label]] for label in labels], return_inverse=True)
    return places, names


def as_text(cell: Any) -> str:
    """A cell as a label, with 12.0 as "12" and runs of white space as one space."""
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return " ".join(_CONTROL_CODES.sub("", str(cell)).split())
