"""Numbers as people write them: currency signs, grouping, decimal commas, accounting forms, percentages."""

import math
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.config.reading import DecimalMark
from mmm.inputs.parsing.cells import Cells, distinct

BLANK_WORDS = frozenset({"", "na", "n/a", "nan", "null", "none", "<na>"})
# A list, because dropping any other word could lose the thousands in "12 Tsd" or "3 lakh".
_CURRENCY = (
    r"(?:us|ca|au|nz|hk|mx|nt|[acrs])?\$|[£¥\u20a0-\u20c0฿円元원]|(?:rs|kr|fr|rp|rm|ft|zł|kč|lei|r)\.?|"
    r"usd|eur|euros?|gbp|chf|jpy|cny|rmb|inr|aud|cad|nzd|sek|nok|dkk|pln|czk|huf|ron|brl|mxn|ars|clp|cop|zar|"
    r"sgd|hkd|krw|idr|myr|thb|php|vnd|aed|sar|ils|try|rub|uah|ngn"
)
_SCALES = {"": 1.0, "k": 1e3, "m": 1e6, "mn": 1e6, "mio": 1e6, "mio.": 1e6}
_WRAPPED = re.compile(
    rf"(?P<before>[-+(]?) ?(?P<prefix>{_CURRENCY})? ?(?P<inside>[-+(]?) ?"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.,])?(?:e[-+]?[0-9]+)?|-{1,2})"
    r" ?(?P<scale>k|mio\.?|mn?)??"
    rf" ?(?P<after>[-)]?) ?(?P<suffix>{_CURRENCY}|%)? ?(?P<last>\)?)"
)
_SIGNS = {"": 1.0, "+": 1.0, "-": -1.0, "()": -1.0}
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2014": "-", "\u2019": "'"})
_FRACTION = r"(?:{mark}[0-9]*)?(?:e[-+]?[0-9]+)?"
_GROUPED = r"[0-9]*|[1-9][0-9]{{0,2}}(?:[{group} '][0-9]{{3}})+"
_INDIAN = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_WITH_POINT = re.compile(f"(?:{_GROUPED.format(group=',')}|{_INDIAN}){_FRACTION.format(mark='[.]')}")
_WITH_COMMA = re.compile(f"(?:{_GROUPED.format(group='.')}){_FRACTION.format(mark=',')}")
_MAY_BE_THOUSANDS = re.compile(r"\s*[-+]?[1-9][0-9]{0,2}\.[0-9]{3}\s*")
_UNREADABLE = (math.nan, math.nan, "", False)
_LONGEST = 80
# Above any real amount, and below the fill values that some systems write for "missing".
_LARGEST = 1e20


@dataclass(frozen=True)
class ParsedNumbers:
    """A column read as numbers."""

    values: Floats
    """NaN where blank, unreadable or doubtful."""
    unreadable: Mask
    doubtful: Mask
    """Cells such as 1,234 in a column that doesn't show which mark is the decimal."""
    mark: DecimalMark | None = None
    """The decimal mark, if it was given or the column shows it."""
    units: tuple[str, ...] = ()
    """The currency signs on the cells that aren't 0. Beside `%` or `k`, "" stands for cells without one."""


def parse_numbers(cells: Cells, mark: DecimalMark | None = None) -> ParsedNumbers:
    """Read a column, with one decimal mark for all of it."""
    if plain := _plain(cells, mark):
        return plain
    # Only text is pooled, since True equals 1.
    is_text = all(isinstance(cell, str) for cell in cells)
    spread, cells = distinct(cells) if is_text else (np.arange(len(cells)), cells)
    blank = np.array([is_blank(cell) for cell in cells], dtype=bool)
    readings = [_readings(cell) for cell in cells]
    with_point, with_comma = (np.array([reading[side] for reading in readings]) for side in (0, 1))
    by_point, by_comma = np.isfinite(with_point), np.isfinite(with_comma)
    lead = by_point[spread].sum() - by_comma[spread].sum()
    if mark is None and (by_point != by_comma).any():
        mark = "point" if lead >= 0 else "comma"
    values = with_comma if mark == "comma" else with_point
    readable = np.abs(values) <= _LARGEST
    doubtful = readable & (with_point != with_comma) & (mark is None)
    counted = [each for each, value in zip(readings, values, strict=True) if math.isfinite(value) and value]
    units = {unit for _, _, unit, _ in counted}
    # Beside "12 k€", a bare 13 could be either.
    needs_units = "%" in units or any(is_scaled for *_, is_scaled in counted)
    return ParsedNumbers(
        values=np.where(readable & ~doubtful, values, np.nan)[spread],
        unreadable=(~readable & ~blank)[spread],
        doubtful=doubtful[spread],
        mark=mark,
        units=tuple(sorted(units if needs_units else units - {""})),
    )


def is_blank(cell: Any) -> bool:
    return cell is None or cell != cell or (isinstance(cell, str) and cell.strip().lower() in BLANK_WORDS)


def _plain(cells: Cells, mark: DecimalMark | None) -> ParsedNumbers | None:
    """The quick way, for a column that is already numeric or is written as a program would write it."""
    shown = mark
    if cells.dtype != object:
        values = cells.astype(float)
    else:
        try:
            joined = "".join(cells)
            values = np.where(cells == "", "nan", cells).astype(float)
        except (TypeError, ValueError):
            return None
        if "." in joined:
            settled = any("." in cell and not _MAY_BE_THOUSANDS.fullmatch(cell) for cell in cells)
            if mark == "comma" or not (mark or settled):
                return None
            shown = "point"
    huge = np.abs(values) > _LARGEST
    return ParsedNumbers(np.where(huge, np.nan, values), huge, np.zeros(len(cells), bool), shown)


def _readings(cell: Any) -> tuple[float, float, str, bool]:
    """The value with a decimal point, that with a decimal comma, the unit, and whether it is scaled."""
    if not isinstance(cell, str):
        is_number = isinstance(cell, Real | Decimal) and not isinstance(cell, bool)
        return (float(cell), float(cell), "", False) if is_number and abs(cell) <= _LARGEST else _UNREADABLE
    text = " ".join(unicodedata.normalize("NFKC", cell).translate(_TYPOGRAPHY).lower().split())
    parts = _WRAPPED.fullmatch(text) if len(text) <= _LONGEST else None
    if not parts:
        return _UNREADABLE
    sign = _SIGNS.get(parts["before"] + parts["inside"] + parts["after"] + parts["last"])
    digits, unit = parts["digits"], parts["suffix"] or parts["prefix"] or ""
    if digits.startswith("-"):
        return 0.0, 0.0, unit, False
    if sign is None or not digits.partition("e")[0].strip(".,"):
        return _UNREADABLE
    scale = parts["scale"] or ""
    if scale == "m" and not unit:  # millions, or the Roman thousand
        return _UNREADABLE
    factor, divisor = sign * _SCALES[scale], 100 if unit == "%" else 1
    bare = digits.replace(" ", "").replace("'", "")
    with_point = float(bare.replace(",", "")) if _WITH_POINT.fullmatch(digits) else math.nan
    with_comma = float(bare.replace(".", "").replace(",", ".")) if _WITH_COMMA.fullmatch(digits) else math.nan
    return with_point * factor / divisor, with_comma * factor / divisor, unit or scale, bool(scale)
