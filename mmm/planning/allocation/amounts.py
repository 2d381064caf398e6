"""Amounts as planners write them: 250000, 1.5M, 1.2x or -10%."""

import math
import re
from numbers import Real
from typing import Annotated, Any

from pydantic import PlainValidator

from mmm.errors import InputError
from mmm.formatting import amount

_FORM = re.compile(r"([+-]?) *(\d+\.?\d*(?:e[+-]?\d+)?|\.\d+) *(k|m|b|x|%)?")
_SIZES = {None: 1.0, "k": 1e3, "m": 1e6, "b": 1e9}
_HOW = "Write an amount (250000, 1.5M), a multiple of today's (1.2x) or a change (+20%, -10%)"
# A plain number this small, beside a figure this many times larger, was meant as a multiple.
_LIKE_A_MULTIPLE, _FAR_LARGER = 10.0, 200.0


def resolve(stated: float | str, today: float, place: str) -> float:
    """An `Amount` in the data's own units."""
    value, is_multiple = _parse(stated)
    if not is_multiple and 0 < value <= _LIKE_A_MULTIPLE and today > _FAR_LARGER * value:
        raise InputError(
            f"{place}: {value:g} is read as an amount, and today's is {amount(today)}. "
            f"For a multiple of today's, write {value:g}x."
        )
    return value * today if is_multiple else value


def multiple_of(stated: float | str | None) -> float | None:
    """The multiple of today's figure that an `Amount` is, unless it is absolute."""
    value, is_multiple = (0.0, False) if stated is None else _parse(stated)
    return value if is_multiple else None


def _parse(stated: Any) -> tuple[float, bool]:
    """The number, and whether it multiplies today's figure."""
    value, is_multiple = math.nan, False
    if isinstance(stated, Real) and not isinstance(stated, bool):
        value = float(stated)
    elif isinstance(stated, str) and (found := _FORM.fullmatch(stated.strip().lower())):
        sign, number, unit = found.groups()
        # 40% could be a share or a multiple, and +5000 a total or an increase: neither is guessed.
        if bool(sign) == (unit == "%"):
            is_multiple = unit in ("x", "%")
            value = 1 + float(sign + number) / 100 if sign else float(number) * _SIZES.get(unit, 1.0)
    if not 0 <= value < math.inf:
        raise ValueError(f'"{stated}" is not an amount of 0 or more. {_HOW}')
    return value, is_multiple


def _checked(stated: Any) -> float | str:
    _parse(stated)
    return stated if isinstance(stated, str) else float(stated)


Amount = Annotated[float | str, PlainValidator(_checked)]
