"""A result in short: its verdict, one table and its findings, for the terminal, a notebook or a page."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from mmm.dataset import Finding
from mmm.formatting import MISSING, amount, span
from mmm.results.estimate import Estimate

_MOST_ROWS = 40
_TRACE = 1e-6


@dataclass(frozen=True)
class Column:
    heading: str
    values: Iterable[Any]
    format: Callable[[float], str] | None = None
    """Given one, the values are numbers and align right; otherwise they are text."""
    low: Iterable[float] | None = None
    """With `high`: each value's 90% interval."""
    high: Iterable[float] | None = None
    shade: Iterable[float] | None = None
    """On a page, tints each cell: blue up to 1, orange down to -1."""
    dots: Iterable[str] | None = None
    """On a page, a colour for a dot before each value."""

    @classmethod
    def of(cls, heading: str, estimate: Estimate, format: Callable[[float], str]) -> "Column":
        return cls(heading, estimate.value, format, estimate.low, estimate.high)

    def texts(self) -> list[str]:
        return list(map(self.format or str, self.values))

    def intervals(self) -> list[str] | None:
        """None if no value has one."""
        if self.low is None or self.high is None:
            return None
        ends = np.array([list(self.low), list(self.high)], float)
        # Beside the other end, a trace such as 1.7e-08 reads better as 0.
        ends[(np.abs(ends) < _TRACE * np.abs(ends[::-1])) & np.isfinite(ends[::-1])] = 0.0
        spans = list(map(span, *(replace(self, values=end).texts() for end in ends.tolist())))
        return spans if set(spans) - {MISSING} else None


def as_cells(columns: Iterable[Column]) -> dict[str, list[str]]:
    """Text by heading, for a plain table. There an interval takes a column of its own."""
    cells: dict[str, list[str]] = {}
    for column in columns:
        cells[column.heading] = column.texts()
        if intervals := column.intervals():
            cells[f"{column.heading} interval" if "90% interval" in cells else "90% interval"] = intervals
    return cells


def date_column(heading: str, dates: Collection[Any]) -> Column:
    return Column(heading, [f"{day:%Y-%m-%d}" for day in dates])


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    return pd.DataFrame(list(findings), columns=["status", "topic", "message"])


@dataclass(frozen=True)
class Brief:
    verdict: str
    columns: Sequence[Column]
    findings: Sequence[Finding] = ()
    title: str = ""
    """Of the table."""
    notes: Sequence[str] = ()
    """What follows the verdict."""

    @classmethod
    def of_table(cls, verdict: str, table: pd.DataFrame, findings: Iterable[Finding] = ()) -> "Brief":
        """With a table as it is in its file."""
        columns = [
            date_column(str(name), values)
            if values.dtype.kind == "M"
            else Column(str(name), values, amount if values.dtype.kind == "f" else None)
            for name, values in table.items()
        ]
        return cls(verdict, columns, tuple(findings))

    def text(self) -> str:
        return f"{self.verdict}\n{self._table().to_string(index=False, max_rows=_MOST_ROWS)}"

    def html(self) -> str:
        table = self._table().to_html(index=False, max_rows=_MOST_ROWS, border=0)
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        items = (f"<li><b>{escape(each.topic)}:</b> {escape(each.message)}</li>" for each in self.findings)
        return f"<p><b>{escape(self.verdict)}</b></p>{notes}{table}<ul>{''.join(items)}</ul>"

    def _table(self) -> pd.DataFrame:
        return pd.DataFrame(as_cells(self.columns))


class Briefed(ABC):
    """A result that shows its `brief` when printed, and in a notebook. As a dataclass it needs repr=False."""

    @property
    @abstractmethod
    def brief(self) -> Brief: ...

    def __repr__(self) -> str:
        return self.brief.text()

    def _repr_html_(self) -> str:
        return self.brief.html()
