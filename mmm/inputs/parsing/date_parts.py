"""Periods given by number: 202405 for a week, years beside weeks or months, or a plain 1, 2, 3."""

import re
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd

from mmm.dataset import Frequency
from mmm.inputs.parsing.cells import Cells, as_text, distinct
from mmm.inputs.wording import words_of

# For an unknown first date: a Monday that starts a year, and that nobody would take for the true one.
STAND_IN = date(2001, 1, 1)
_YEAR_AND_NUMBER = re.compile(r"((?:19|20)\d\d)(?:[-/_ ](\d\d?)|(\d\d)(?:[.,]0+)?)")
_COUNTER = re.compile(r"(?:[^\W\d_]+[-_ ]?)?(\d{1,4})")
_PERIOD_WORDS: dict[Frequency, set[str]] = {
    "weekly": {"week", "wk", "yearweek", "kw", "cw", "woche", "semaine", "semana", "settimana", "vecka"},
    "monthly": {"month", "yearmonth", "monat", "mois", "mes", "mese", "maand"},
    "quarterly": {"quarter", "qtr", "q", "quartal", "trimestre", "kwartaal"},
}
_DAY_WORDS = {"day", "tag", "jour", "dia", "día", "giorno", "dag"}
_STEPS: dict[Frequency, pd.DateOffset] = {
    "daily": pd.DateOffset(days=1),
    "weekly": pd.DateOffset(weeks=1),
    "monthly": pd.DateOffset(months=1),
    "quarterly": pd.DateOffset(months=3),
}
_LETTERS = {"weekly": "W", "quarterly": "Q"}
_SAMPLE = 200


def with_named_weeks(cells: Cells, header: str, likely: Frequency | None) -> Cells:
    """202405 as 2024-W05, in a column where such numbers count weeks rather than months."""
    if not any(_YEAR_AND_NUMBER.fullmatch(as_text(cell)) for cell in cells[:_SAMPLE]):
        return cells
    codes, written = distinct(cells)
    parts = [_YEAR_AND_NUMBER.fullmatch(as_text(cell)) for cell in written]
    numbers = [int(part[2] or part[3]) for part in parts if part]
    if _counted_period(numbers, header, likely) != "weekly":
        return cells
    named = [
        f"{part[1]}-W{part[2] or part[3]}" if part else cell
        for part, cell in zip(parts, written, strict=True)
    ]
    return np.array(named, object)[codes]


def joined_dates(columns: list[Cells], header: str, likely: Frequency | None) -> Cells:
    """One date from a year and a week, month or quarter, or from a year, a month and a day."""
    parts = [[_whole(cell) for cell in cells] for cells in columns]
    if len(parts) == 2:
        period = _counted_period([int(text) for text in set(parts[1]) if text.isdecimal()], header, likely)
        parts[1] = [_LETTERS.get(period, "") + text if text.isdecimal() else text for text in parts[1]]
    return np.array(["-".join(row) if all(row) else "" for row in zip(*parts, strict=True)], object)


def counted_dates(cells: Cells, header: str, first: date | Literal["unknown"]) -> Cells:
    """1 or "Week 1" as the first date, and so on, if the header names one kind of period."""
    periods = _named_periods(header, _PERIOD_WORDS | {"daily": _DAY_WORDS})
    if len(periods) != 1:
        return cells
    start = STAND_IN if first == "unknown" else first
    codes, written = distinct(cells)
    counters = [_COUNTER.fullmatch(_whole(cell)) for cell in written]
    dates = [
        f"{start + _STEPS[periods[0]] * (int(counter[1]) - 1):%Y-%m-%d}" if counter else cell
        for counter, cell in zip(counters, written, strict=True)
    ]
    return np.array(dates, object)[codes]


def _whole(cell: object) -> str:
    """A column with a blank in it is often exported as 1.0, 2.0."""
    return re.sub(r"[.,]00?$", "", as_text(cell))


def _named_periods(header: str, names: dict[Frequency, set[str]]) -> list[Frequency]:
    return [period for period, known in names.items() if known.intersection(words_of(header))]


def _counted_period(numbers: list[int], header: str, likely: Frequency | None) -> Frequency:
    if named := likely or next(iter(_named_periods(header, _PERIOD_WORDS)), None):
        return named
    # One number above 12 is a slip of the hand, not a sign of weeks.
    if len({number for number in numbers if number > 12}) > 1:
        return "weekly"
    return "quarterly" if set(numbers) == {1, 2, 3, 4} else "monthly"
