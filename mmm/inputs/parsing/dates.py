"""Dates as people write them, with the order of day and month settled from the whole column."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, get_args

import numpy as np

from mmm.arrays import Days, Mask
from mmm.config.data import DateOrder
from mmm.dataset import Frequency
from mmm.inputs.parsing.cells import Cells

_ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
_YEARS = range(1950, 2150)
_SERIAL_ZERO = date(1899, 12, 30)
_MONTHS = (
    "january february march april may june july august september october november december".split()  # noqa: SIM905
)
_TIME = re.compile(r"[t ,]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d(:?\d\d)?)?$")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_ISO_WEEK = re.compile(r"(\d{4})[- ]?w(\d\d?)")
_NUMBER = re.compile(r"(\d{5,8})(\.\d*)?")
_PARTS = re.compile(r"\d+|[^\d\s/.,'\-年月日]+")
_LONGEST = 60
Readings = tuple[date | None, ...]


@dataclass(frozen=True)
class ParsedDates:
    """A column read as dates."""

    days: Days
    """NaT where blank or unreadable."""
    doubtful: Mask
    """Cells such as 01/02/2024 in a column that doesn't show which part is the day."""


def parse_dates(
    cells: Cells, order: DateOrder | None = None, pattern: str | None = None, *, series: bool = False
) -> ParsedDates:
    """Read a column. In a series, a reading that gives regular periods beats one that doesn't."""
    written = [cell if isinstance(cell, str | date) else str(cell) for cell in cells]
    distinct = {cell: index for index, cell in enumerate(dict.fromkeys(written))}
    readings = np.array([_readings(cell, pattern) for cell in distinct], "datetime64[D]").reshape(
        -1, len(_ORDERS)
    )
    spread = np.array([distinct[cell] for cell in written], dtype=int)
    by_order = dict(zip(_ORDERS, readings.T, strict=True))
    best, *rivals = [by_order[order]] if order else _likeliest(by_order, series)
    doubtful = ~np.isnat(best) & (best != (rivals[0] if rivals else best))
    return ParsedDates(best[spread], doubtful[spread])


def is_date(cell: Any) -> bool:
    """Whether a cell can only be a date, unlike a number that may be a spreadsheet's serial."""
    is_number = not isinstance(cell, date) and str(cell).strip().replace(".", "", 1).isdigit()
    return not is_number and any(_readings(cell, None))


def usual_step(days: Days) -> int:
    """The commonest number of days from one distinct date to the next."""
    steps, counts = np.unique(np.diff(np.unique(days)).astype(int), return_counts=True)
    return int(steps[counts.argmax()]) if len(steps) else 0


def frequency_of(days: Days) -> Frequency | None:
    step = usual_step(days)
    if 28 <= step <= 31:
        is_four_weekly = not (np.diff(np.unique(days)).astype(int) % 7).any()
        return None if is_four_weekly else "monthly"
    return "daily" if step == 1 else "weekly" if step == 7 else None


def _likeliest(by_order: dict[DateOrder, Days], series: bool) -> list[Days]:
    """One reading, or two that the column can't tell apart."""
    read = {order: int((~np.isnat(days)).sum()) for order, days in by_order.items()}
    if series:
        nearly_all = [days for order, days in by_order.items() if read[order] >= 0.9 * max(read.values())]
        regular = [days for days in nearly_all if _fullness(days) > 0.6]
        if len(regular) == 1:
            return regular
    # Hardly anyone writes 24/01/31, so that reading needs the evidence above or the config's word.
    usual: tuple[DateOrder, ...] = ("day_first", "month_first")
    return [by_order[order] for order in usual if read[order] == max(read[other] for other in usual)]


def _fullness(days: Days) -> float:
    """The share of the periods between the first and last date that have a date."""
    known = np.unique(days[~np.isnat(days)])
    if not frequency_of(known):
        return 0.0
    return len(known) / ((known[-1] - known[0]).astype(int) / usual_step(known) + 1)


def _readings(cell: Any, pattern: str | None) -> Readings:
    """The cell's date under each order."""
    if isinstance(cell, date):
        return _only(_date(cell.year, cell.month, cell.day))
    text = unicodedata.normalize("NFKC", str(cell)).strip()
    if pattern:
        return _only(_by_pattern(text.removesuffix(".0"), pattern))
    if len(text) > _LONGEST:
        return _only(None)
    text = _ORDINAL.sub("", _WEEKDAY.sub("", _TIME.sub("", text.lower())))
    if week := _ISO_WEEK.fullmatch(text):
        return _only(_by_pattern(f"{week[1]} {week[2]} 1", "%G %V %u"))
    if number := _NUMBER.fullmatch(text):
        return _only(_from_digits(number[1]))
    parts = _PARTS.findall(text)
    return _from_numbers(parts) if all(map(str.isdecimal, parts)) else _only(_from_month_name(parts))


def _only(day: date | None) -> Readings:
    return (day,) * len(_ORDERS)


def _by_pattern(text: str, pattern: str) -> date | None:
    try:
        return datetime.strptime(text, pattern).date()
    except (ValueError, re.error):
        return None


def _from_digits(digits: str) -> date | None:
    """A spreadsheet's serial number, 202401 or 20240131."""
    if len(digits) == 5:
        day = _SERIAL_ZERO + timedelta(int(digits))
        return day if day.year in _YEARS else None
    return _date(int(digits[:4]), int(digits[4:6]), int(digits[6:] or 1)) if len(digits) != 7 else None


def _from_numbers(parts: list[str]) -> Readings:
    numbers = [int(part) for part in parts]
    match [len(part) for part in parts]:
        case [4, 1 | 2, 1 | 2]:
            return _only(_date(*numbers))
        case [4, 1 | 2]:
            return _only(_date(numbers[0], numbers[1], 1))
        case [1 | 2, 4]:
            return _only(_date(numbers[1], numbers[0], 1))
        case [1 | 2, 1 | 2, 2 | 4]:
            first, second, last = numbers
            year = _year(parts[2])
            return (
                _date(year, second, first),
                _date(year, first, second),
                _date(_year(parts[0]), second, last),
            )
    return _only(None)


def _from_month_name(parts: list[str]) -> date | None:
    numbers = [part for part in parts if part.isdecimal()]
    names = [part for part in parts if not part.isdecimal()]
    if len(names) != 1 or len(names[0]) < 3 or len(numbers) not in (1, 2):
        return None
    month = next((index for index, name in enumerate(_MONTHS, 1) if name.startswith(names[0])), 0)
    year = numbers.pop(0 if len(numbers[0]) == 4 else -1)
    return _date(_year(year), month, int(numbers[0]) if numbers else 1)


def _year(digits: str) -> int:
    return int(digits) + (0 if len(digits) != 2 else 2000 if int(digits) < 70 else 1900)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in _YEARS else None
    except (ValueError, OverflowError):
        return None
