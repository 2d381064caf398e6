"""One cell as a date, under each order of day, month and year."""

import re
import unicodedata
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any, get_args

from mmm.config.reading import DateOrder
from mmm.inputs.parsing.times import split_time

ORDERS: tuple[DateOrder, ...] = get_args(DateOrder)
_YEARS = range(1950, 2150)
_SERIAL_ZERO = date(1899, 12, 30)
# English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTHS = (
    "january januar jänner janvier enero janeiro gennaio januari",
    "february februar février febrero fevereiro febbraio februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august août agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dezembro dicembre",
)
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th)\b")
_NUMBERED = r"(?P<kind>week|wk|[ck]?w|semaine|semana|s(?=\d\d)|q) ?(?P<number>\d\d?)"
_YEAR_FIRST = re.compile(rf"(?P<year>\d{{4}})[-_/ ]?{_NUMBERED}")
_YEAR_LAST = re.compile(rf"{_NUMBERED}[-_/, ]+(?P<year>\d{{4}})")
# strptime ignores a week's number unless a weekday comes with it.
_FIRST_WEEKDAY = {"%V": "1", "%W": "1", "%U": "0"}
_NUMBER = re.compile(r"(\d{5,8})(\.\d*)?")
_PARTS = re.compile(r"\d+|[^\d\s/.,'\-年月日]+")
_LONGEST = 60
Readings = tuple[date | None, ...]


@lru_cache(maxsize=20_000)
def is_date(cell: Any) -> bool:
    """Whether a cell can only be a date, unlike a number that may be a spreadsheet's serial."""
    is_number = not isinstance(cell, date) and str(cell).strip().replace(".", "", 1).isdigit()
    return not is_number and any(readings(split_time(cell)[0], None))


def readings(cell: Any, pattern: str | None) -> Readings:
    """The cell's date under each order."""
    if isinstance(cell, date):
        return _only(_date(cell.year, cell.month, cell.day))
    text = unicodedata.normalize("NFKC", str(cell)).strip()
    if pattern:
        return _only(_by_pattern(text.removesuffix(".0"), pattern))
    if len(text) > _LONGEST:
        return _only(None)
    text = _ORDINAL.sub("", _WEEKDAY.sub("", text.lower()))
    if period := _YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text):
        year, count = int(period["year"]), int(period["number"])
        return _only(_date(year, 3 * count - 2, 1) if period["kind"] == "q" else _monday(year, count))
    if number := _NUMBER.fullmatch(text):
        return _only(_from_digits(number[1]))
    parts = _PARTS.findall(text)
    return _from_numbers(parts) if all(map(str.isdecimal, parts)) else _only(_from_month_name(parts))


def _only(day: date | None) -> Readings:
    return (day,) * len(ORDERS)


def _monday(year: int, week: int) -> date | None:
    try:
        return date.fromisocalendar(year, week, 1) if year in _YEARS else None
    except ValueError:
        return None


def _by_pattern(text: str, pattern: str) -> date | None:
    weekday = next((day for code, day in _FIRST_WEEKDAY.items() if code in pattern), None)
    if weekday and not re.search("%[aAuw]", pattern):
        text, pattern = f"{text} {weekday}", f"{pattern} %w"
    if "%V" in pattern:
        pattern = pattern.replace("%Y", "%G")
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
    names = [part for part in parts if not part.isdecimal() and part != "de"]
    if len(names) != 1 or len(names[0]) < 3 or len(numbers) not in (1, 2):
        return None
    months = [index for index, spellings in enumerate(_MONTHS, 1) if f" {names[0]}" in f" {spellings}"]
    month = months[0] if len(months) == 1 else 0
    year = numbers.pop(0 if len(numbers[0]) == 4 else -1)
    return _date(_year(year), month, int(numbers[0]) if numbers else 1)


def _year(digits: str) -> int:
    return int(digits) + (0 if len(digits) != 2 else 2000 if int(digits) < 70 else 1900)


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year in _YEARS else None
    except (ValueError, OverflowError):
        return None
