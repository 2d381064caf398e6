"""Axes: their ends, and ticks at round numbers and dates."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mmm.arrays import Floats

_TRAILING_ZEROS = re.compile(r"\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)")
_MOST_DATE_TICKS = 5


@dataclass(frozen=True)
class AxisScale:
    low: float
    high: float
    ticks: dict[float, str]
    log: bool = False

    def at(self, values: ArrayLike) -> Floats:
        """Fractions of the axis. What lies beyond it stops at its ends, and NaN stays NaN."""
        inside = np.clip(np.asarray(values, dtype=float), self.low, self.high)
        if self.log:
            return np.log(inside / self.low) / math.log(self.high / self.low)
        return (inside - self.low) / (self.high - self.low)

    def placed_ticks(self) -> list[tuple[float, str]]:
        return list(zip(self.at(list(self.ticks)).tolist(), self.ticks.values(), strict=True))


def number_scale(
    values: ArrayLike,
    show: Callable[[float], str],
    *,
    zero: bool = True,
    log: bool = False,
    steps: int = 5,
    margin: float = 0.0,
) -> AxisScale:
    """An axis that holds the finite values, with a `margin` of its length to spare at each free end."""
    known = np.asarray(values, dtype=float).ravel()
    known = known[np.isfinite(known) & ((known > 0) | (not log))]
    low, high = (float(known.min()), float(known.max())) if known.size else (1.0, 1.0)
    if log:
        return _log_scale(low, high, show, margin)
    if zero:
        low, high = min(low, 0.0), max(high, 0.0)
    if high - low <= 1e-9 * abs(high):
        low, high = low - abs(low) / 2, high + (abs(high) / 2 or 1.0)
    spare = margin * (high - low)
    low, high = low - spare * bool(low), high + spare * bool(high)
    power = 10.0 ** math.floor(math.log10((high - low) / steps))
    options = [
        step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        for step in power * np.array([1, 2, 5, 10])
    ]
    # The finest ticks that are few enough, but never a lone one, which gives no scale.
    options = [ticks for ticks in options if len(ticks) > 1]
    ticks = next((ticks for ticks in options if len(ticks) <= steps + 1), options[-1])
    return AxisScale(low, high, _labelled(ticks.tolist(), show))


def date_scale(days: Floats) -> AxisScale:
    """For days since 1970."""
    low, high = float(np.nanmin(days)), float(np.nanmax(days))
    if low == high:
        low, high = low - 1, high + 1
    every = np.arange(math.ceil(low), math.floor(high) + 1).astype("datetime64[D]")
    firsts = every[every == every.astype("datetime64[M]")]
    if len(firsts) < 3:
        ticks, pattern = every[:: 7 * math.ceil(len(every) / 35) if len(every) > 14 else 2], "%d %b"
    else:
        months = firsts.astype("datetime64[M]").astype(int)
        step = next((n for n in (1, 2, 3, 6, 12, 24, 60) if len(months) <= n * _MOST_DATE_TICKS), 120)
        ticks, pattern = firsts[months % step == 0], "%Y" if step >= 12 else "%b %Y"
    labels = [f"{day.item():{pattern}}".lstrip("0") for day in ticks]
    return AxisScale(low, high, dict(zip(ticks.astype(float).tolist(), labels, strict=True)))


def as_numbers(values: ArrayLike) -> tuple[Floats, bool]:
    """The values as floats, and whether they are dates, which become days since 1970."""
    array = np.asarray(values)
    if array.dtype.kind in "MOU":
        return array.astype("datetime64[D]").astype(float), True
    return array.astype(float), False


def _log_scale(low: float, high: float, show: Callable[[float], str], margin: float) -> AxisScale:
    spare = max((high / low) ** margin, math.sqrt(2.5 * low / high))
    low, high = low / spare, high * spare
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for sizes in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [
            size * 10.0**power for power in powers for size in sizes if low <= size * 10.0**power <= high
        ]
        if len(ticks) <= 6:
            break
    return AxisScale(low, high, _labelled(ticks[:: math.ceil(len(ticks) / 6)], show), log=True)


def _labelled(ticks: list[float], show: Callable[[float], str]) -> dict[float, str]:
    labels = [_TRAILING_ZEROS.sub(r"\1", show(tick)) for tick in ticks]
    if len(set(labels)) < len(labels):
        labels = [f"{tick:,.8g}" for tick in ticks]
    return dict(zip(ticks, labels, strict=True))
