"""Axes: where they end, and how their ticks read."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mmm.arrays import Floats
from mmm.reporting.charts.spec import Format, Spec

DAY = 86_400_000
"""In milliseconds, which is how Vega counts time."""
_AMOUNT = "abs(datum.value) < 1000 ? format(datum.value, '~g') : replace(format(datum.value, '~s'), 'G', 'B')"
_PERCENT = "format(datum.value, '~%')"
_MOST_LOG_TICKS = 6
_YEARS_ALONE = 800  # days


@dataclass(frozen=True)
class Extent:
    low: float
    high: float
    log: bool = False

    def holding(self, values: ArrayLike) -> Floats:
        """What lies beyond the ends stops at them, and NaN stays NaN."""
        return np.clip(np.asarray(values, dtype=float), self.low, self.high)

    def fraction(self, value: float) -> float:
        places = self.holding([self.low, value, self.high])
        low, held, high = np.log(places) if self.log else places
        return float((held - low) / (high - low))


def extent(values: ArrayLike, *, zero: bool = True, log: bool = False, margin: float = 0.0) -> Extent:
    """It holds the finite values, with a `margin` of its length to spare at each free end."""
    known = np.asarray(values, dtype=float).ravel()
    known = known[np.isfinite(known) & ((known > 0) | (not log))]
    low, high = (float(known.min()), float(known.max())) if known.size else (1.0, 1.0)
    if log:
        spare = max((high / low) ** margin, math.sqrt(2.5 * low / high))
        return Extent(low / spare, high * spare, log=True)
    if zero:
        low, high = min(low, 0.0), max(high, 0.0)
    if high - low <= 1e-9 * abs(high):
        low, high = low - abs(low) / 2, high + (abs(high) / 2 or 1.0)
    spare = margin * (high - low)
    return Extent(low - spare * bool(low), high + spare * bool(high))


def ticks_every(pixels: int, fewest: float, most: int) -> Spec:
    """A count of ticks that follows the plot's width."""
    return {"expr": f"clamp(width / {pixels}, {fewest}, {most})"}


def number_axis(ends: Extent, show: Format, count: int | Spec, **axis: object) -> Spec:
    """The scale and axis of an encoding. Its ticks are percentages if `show` gives those."""
    scale: Spec = {"domain": [ends.low, ends.high], "nice": False, "zero": False}
    labels: Spec = {"labelExpr": _PERCENT if show(0.5).endswith("%") else _AMOUNT, "labelOverlap": "greedy"}
    if ends.log:
        scale, labels = {"domain": scale["domain"], "type": "log"}, labels | {"values": _log_ticks(ends)}
    else:
        labels["tickCount"] = count
    return {"type": "quantitative", "scale": scale, "axis": {"title": None, **labels, **axis}}


def date_axis(ends: Extent, count: int | Spec, **axis: object) -> Spec:
    """For an extent in days since 1970."""
    days = ends.high - ends.low
    month = "utcmonth(datum.value) ? '%b %Y' : '%Y'" if days > _YEARS_ALONE else "'%b %Y'"
    pattern = f"utchours(datum.value) ? '' : utcdate(datum.value) > 1 || {days:.0f} < 80 ? '%-d %b' : {month}"
    labels = {"labelExpr": f"utcFormat(datum.value, {pattern})", "labelOverlap": "greedy", "tickCount": count}
    scale = {"type": "utc", "domain": [ends.low * DAY, ends.high * DAY]}
    return {"type": "temporal", "scale": scale, "axis": {"title": None, **labels, **axis}}


def as_numbers(values: ArrayLike) -> tuple[Floats, bool]:
    """The values as floats, and whether they are dates, which become days since 1970."""
    array = np.asarray(values)
    if array.dtype.kind in "MOU":
        return array.astype("datetime64[D]").astype(float), True
    return array.astype(float), False


def _log_ticks(ends: Extent) -> list[float]:
    """Vega would rule nine lines in every decade."""
    powers = range(math.floor(math.log10(ends.low)), math.ceil(math.log10(ends.high)) + 1)
    for sizes in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
        ticks = [float(f"{size}e{power}") for power in powers for size in sizes]
        ticks = [tick for tick in ticks if ends.low <= tick <= ends.high]
        if len(ticks) <= _MOST_LOG_TICKS:
            break
    return ticks[:: math.ceil(len(ticks) / _MOST_LOG_TICKS)]
