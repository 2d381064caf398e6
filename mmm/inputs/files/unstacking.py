"""A table with a row for each variable, turned into one with a column for each."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mmm.errors import InputError, suggest
from mmm.inputs.files.layout import Sheet, check_size
from mmm.inputs.parsing.cells import distinct, unified
from mmm.inputs.wording import loose


def unstacked(sheet: Sheet, variables: str, values: str) -> Sheet:
    """Rows that agree in every other column become one, on the line of the first."""
    naming, holding = (_place(sheet, name) for name in (variables, values))
    others = [place for place in range(len(sheet.headers)) if place not in (naming, holding)]
    codes, written = distinct(sheet.columns[naming])
    renumbered, names = unified(codes, written)
    variable, row = renumbered[codes], np.zeros(len(codes), np.int64)
    for codes, cells in (distinct(sheet.columns[place]) for place in others):
        row = distinct(row * len(cells) + codes)[0]
    # A second figure gets a row of its own, to be refused or summed as a repeated date is.
    row = distinct(row + len(row) * pd.Series(row).groupby([row, variable]).cumcount().to_numpy())[0]
    firsts = np.unique(row, return_index=True)[1]
    check_size(sheet.name, len(firsts), len(others) + len(names))
    figures = np.full((len(names), len(firsts)), None, dtype=object)
    figures[variable, row] = sheet.columns[holding]
    return replace(
        sheet,
        headers=(*(sheet.headers[place] for place in others), *names.tolist()),
        columns=(*(sheet.columns[place][firsts] for place in others), *figures),
        lines=sheet.lines[firsts],
        merged=frozenset(),
    )


def _place(sheet: Sheet, name: str) -> int:
    headers = [loose(header) for header in sheet.headers]
    if loose(name) not in headers:
        raise InputError(f'{sheet.name} has no column "{name}". {suggest(name, sheet.headers)}')
    return headers.index(loose(name))
