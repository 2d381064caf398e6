"""Numbers and lists as a reader wants them, the same in the terminal and on pages."""

import math
from collections.abc import Iterable

MISSING = "-"
_UNITS = ("", "k", "M", "B", "T")


def amount(value: float) -> str:
    """Three significant figures: 1.23M, 45.6k, 2.50, 0.0312."""
    if math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "no limit"
    if value == 0:
        return "0"
    rounded = f"{value:.2e}"
    power = int(rounded.partition("e")[2])
    if power < -4:
        return rounded
    thousands = min(max(power, 0) // 3, len(_UNITS) - 1)
    return f"{float(rounded) / 1000**thousands:,.{max(0, 2 - power + 3 * thousands)}f}{_UNITS[thousands]}"


def in_full(value: float) -> str:
    """Every digit, for a figure that the reader compares with a spreadsheet's own sum."""
    return MISSING if math.isnan(value) else f"{value:,.2f}".removesuffix(".00")


def ratio(value: float) -> str:
    """An ROI or CPA: two decimals at everyday sizes, and two figures below them: 12.3, 0.16, 0.061."""
    if 1e-4 <= abs(value) < 0.0995:
        return f"{value:#.2g}"
    return f"{value:.2f}" if 0.0995 <= abs(value) < 9.995 else amount(value)


def percent(value: float, *, signed: bool = False) -> str:
    if not math.isfinite(value):
        return MISSING
    return f"{value:{'+' if signed else ''}.{1 if abs(value) < 0.0995 else 0}%}"


def whole_percent(share: float) -> str:
    """For a share that is itself rough."""
    return MISSING if math.isnan(share) else f"{share:.0%}"


def span(low: str, high: str) -> str:
    return MISSING if low == high == MISSING else f"{low} to {high}"


def listed(items: Iterable[object], most: int = 5) -> str:
    """Such as `a, b and c`, or `a, b and 7 more`."""
    names = [str(item) for item in items]
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def length(periods: int, period_name: str) -> str:
    """Many days read better as weeks."""
    is_weeks = period_name == "day" and periods > 7 and periods % 7 == 0
    return counted(periods // 7, "week") if is_weeks else counted(periods, period_name)
