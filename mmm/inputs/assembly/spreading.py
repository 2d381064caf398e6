"""Share amounts out over periods and markets, keeping their totals."""

import numpy as np

from mmm.arrays import Days, Floats, Ints, Mask
from mmm.config.side_files import Period
from mmm.dataset import DAYS_PER_YEAR, Calendar
from mmm.inputs.parsing.dates import ends_month, usual_step

PERIOD_DAYS: dict[Period, int] = {"day": 1, "week": 7, "month": 28, "quarter": 89}
"""The shortest of each."""
_DAY = np.timedelta64(1, "D")


def period_shown(days: Days) -> Period | None:
    """What rows with these dates cover, if they keep to one day of the week or month."""
    days = np.unique(days)
    months, steps = days.astype("datetime64[M]"), np.diff(days).astype(int)
    day = (days - months).astype(int)
    at_edge = len(days) > 1 and (not day.any() or ends_month(days).all())
    if at_edge or (len(days) > 3 and not np.ptp(day)):
        apart = np.diff(months).astype(int)
        return "quarter" if len(days) > 3 and not (apart % 3).any() and np.median(apart) == 3 else "month"
    return "week" if len(days) > 3 and not (steps % 7).any() and usual_step(days) == 7 else None


def days_covered(days: Days, period: Period, marks_end: bool) -> tuple[Days, Days]:
    """The first and last day of the period that each date names."""
    if period in ("day", "week"):
        extra = (PERIOD_DAYS[period] - 1) * _DAY
        return (days - extra, days) if marks_end else (days, days + extra)
    first, length = days.astype("datetime64[M]"), 1
    if period == "quarter":
        into = np.where(days == first, 0, np.where(ends_month(days), 2, first.astype(int) % 3))
        first, length = first - into, 3
    return first.astype("datetime64[D]"), (first + length).astype("datetime64[D]") - _DAY


def overlaps(first: Days, last: Days, calendar: Calendar) -> tuple[Ints, Ints, Ints]:
    """For every period that a span of days touches: the span, the period, and the days that they share."""
    low = np.maximum(calendar.period_of(first), 0)
    counts = np.maximum(np.minimum(calendar.period_of(last), len(calendar) - 1) - low + 1, 0)
    span = np.repeat(np.arange(len(first)), counts)
    period = low[span] + np.arange(len(span)) - (counts.cumsum() - counts)[span]
    shared = np.minimum(last[span], calendar.ends[period]) - np.maximum(first[span], calendar.starts[period])
    return span, period, shared.astype(int) + 1


def spread(
    market: Ints, first: Days, last: Days, amounts: Floats, markets: int, calendar: Calendar
) -> tuple[Floats, Mask]:
    """As (markets, periods): amounts shared evenly over their days, or NaN; and the cells with a row."""
    # Weeks never quite reach a month's ends, and its invoice should still count in full.
    week = 7 * _DAY * (calendar.frequency == "weekly")
    start, end, is_long = calendar.starts[0], calendar.ends[-1], last - first >= 27 * _DAY
    first = np.where(is_long & (first > start - week), np.maximum(first, start), first)
    last = np.where(is_long & (last < end + week), np.minimum(last, end), last)
    span, period, days = overlaps(first, last, calendar)
    parts = amounts[span] * (days / ((last - first).astype(int) + 1)[span])
    cell, shape = market[span] * len(calendar) + period, (markets, len(calendar))
    sums, figures, rows = (
        np.bincount(cell, weights, markets * len(calendar)).reshape(shape)
        for weights in (np.nan_to_num(parts), np.isfinite(parts), None)
    )
    return np.where(figures > 0, sums, np.nan), rows > 0


def market_sizes(target: Floats, present: Mask, population: Floats | None, calendar: Calendar) -> Floats:
    """(markets, periods): each market's weight in national spend; 0 while it isn't trading.

    Without a population it is the mean target of the market's first year, which later rows don't change.
    """
    selling = present & (target != 0)
    trading = (selling.cumsum(axis=1) > 0) & (selling[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
    known = trading & np.isfinite(target)
    early = known & (known.cumsum(axis=1) <= calendar.periods_in(DAYS_PER_YEAR))
    usual = np.abs(np.where(early, target, 0)).sum(axis=1) / np.maximum(early.sum(axis=1), 1)
    size = np.maximum(usual if population is None else population, np.finfo(float).eps)
    return size[:, None] * np.where(trading.any(axis=0), trading, present)


def shared_among_markets(national: Floats, sizes: Floats) -> Floats:
    return national * sizes / np.maximum(sizes.sum(axis=0), np.finfo(float).tiny)
