"""Months, quarters and years, by the calendar or by a fiscal year."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from mmm.config.schema import MONTHS, Month
from mmm.dataset import Dataset
from mmm.errors import InputError

Span = Literal["month", "quarter", "year"]
SPANS: tuple[Span, ...] = get_args(Span)
_NAME = re.compile(
    r"(?P<fiscal>FY)? ?(?P<year>[12]\d{3})(?:[ -]?Q(?P<quarter>[1-4])|-(?P<month>0[1-9]|1[0-2]))?"
)
_QUARTER_FIRST = re.compile(r"^(Q[1-4])[ -]?(.+)")


@dataclass(frozen=True)
class Period:
    name: str
    """Such as 2025-03, 2025Q1 or 2025. A fiscal year is named for the year in which it ends: FY2025."""
    rows: slice
    """Those of the window whose dates lie in it. A week is never split."""
    is_whole: bool
    """Whether the window has all of its rows."""
    span: Span | None = None
    """None for a stretch that is no month, quarter or year."""


def periods_of(dataset: Dataset, span: Span, year_starts: Month) -> list[Period]:
    """The window, split."""
    if span == "month" and dataset.calendar.frequency == "quarterly":
        raise InputError("Quarterly data can't be split into months. Choose quarter or year.")
    calendar, window = dataset.calendar, dataset.window
    # With a date more at each end, which shows whether the first and last periods are whole.
    dates = calendar.resized(window.stop + 1).dates[window.start :]
    before = calendar.starts[window.start] - 1 if calendar.marks == "end" else _start_before(dataset)
    labels = pd.DatetimeIndex(np.append(before, dates)).to_period(_code(span, year_starts))
    prefix = "FY" * (year_starts != MONTHS[0] and span != "month")
    periods = []
    for label in labels[1:-1].unique():
        first, last = np.flatnonzero(labels[1:-1] == label)[[0, -1]].tolist()
        rows = slice(window.start + first, window.start + last + 1)
        periods.append(Period(f"{prefix}{label}", rows, label not in (labels[0], labels[-1]), span))
    return periods


def named_period(name: str, dataset: Dataset, year_starts: Month) -> Period | None:
    """The period with a name such as 2024, FY2025, 2024Q3 or 2024-11. None if it is no such name."""
    parts = _NAME.fullmatch(_QUARTER_FIRST.sub(r"\2\1", name.strip().upper()))
    if not parts:
        return None
    if parts["fiscal"] and (year_starts == MONTHS[0] or parts["month"]):
        remedy = "Write a month as 2025-03" if parts["month"] else "Say when it starts, in fiscal_year_starts"
        raise InputError(f'"{name}" names a fiscal year. {remedy}, or give two dates.')
    span: Span = "month" if parts["month"] else "quarter" if parts["quarter"] else "year"
    wanted = f"{parts['fiscal'] or ''}{parts['year']}"
    wanted += {"month": f"-{parts['month']}", "quarter": f"Q{parts['quarter']}", "year": ""}[span]
    periods = periods_of(dataset, span, year_starts if parts["fiscal"] else MONTHS[0])
    for period in periods:
        if period.name == wanted:
            return period
    raise InputError(
        f'"{name}" is outside the model\'s range. Choose from {periods[0].name} to {periods[-1].name}.'
    )


def _code(span: Span, year_starts: Month) -> str:
    last_month = MONTHS[MONTHS.index(year_starts) - 1][:3].upper()
    return "M" if span == "month" else f"{span[0].upper()}-{last_month}"


def _start_before(dataset: Dataset) -> np.datetime64:
    """The first day of the row before the window, or a day in the same month."""
    calendar = dataset.calendar
    return calendar.starts[dataset.window.start] - (7 if calendar.frequency == "weekly" else 1)
