"""A user's table, read column by column."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats, Texts
from mmm.errors import suggest

TableSource = pd.DataFrame | Path | str


def read_table(source: TableSource, *, name: str = "the table", expect: Iterable[str] = ()) -> "Table":
    """Open a file or a DataFrame. `name` is what messages call a DataFrame; `expect` helps to find the header."""
    if isinstance(source, pd.DataFrame):
        return Table(name, source)
    return Table(Path(source).name, pd.read_csv(source))


@dataclass
class Table:
    """Columns by loose name. What can't be read comes back blank, and is described in `problems`."""

    name: str
    frame: pd.DataFrame
    problems: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def headers(self) -> tuple[str, ...]:
        return tuple(self.frame.columns)

    def find(self, *names: str) -> str | None:
        """The header of the first of these names that the table has."""
        folded = {header.strip().casefold(): header for header in self.headers}
        return next((folded[name.casefold()] for name in names if name.casefold() in folded), None)

    def dates(self, column: str) -> Days:
        return pd.to_datetime(self._cells(column)).to_numpy().astype("datetime64[D]")

    def numbers(self, column: str) -> Floats:
        return self._cells(column).to_numpy(dtype=float, copy=True)

    def text(self, column: str) -> Texts:
        return self._cells(column).fillna("").to_numpy().astype(str)

    def _cells(self, column: str) -> pd.Series:
        if header := self.find(column):
            return self.frame[header]
        self.problems.append(f'{self.name} has no column "{column}". {suggest(column, self.headers)}')
        return pd.Series(np.full(len(self), np.nan))
