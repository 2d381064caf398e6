"""Dates as people write them, with the order of day and month settled from the whole column."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from mmm.arrays import Days, Mask
from mmm.config.reading import DateOrder
from mmm.dataset import Frequency
from mmm.inputs.parsing.cells import Cells, distinct
from mmm.inputs.parsing.date_text import ORDERS, readings
from mmm.inputs.parsing.swapped_dates import unswapped
from mmm.inputs.parsing.times import local_days, split_time


@dataclass(frozen=True)
class ParsedDates:
    """A column read as dates."""

    days: Days
    """NaT where blank or unreadable."""
    doubtful: Mask
    """Cells such as 01/02/2024 in a column that doesn't show which part is the day."""
    assumptions: tuple[str, ...] = ()
    """Where the dates differ from what the cells show, and why."""


def parse_dates(
    cells: Cells,
    order: DateOrder | None = None,
    pattern: str | None = None,
    *,
    series: bool = False,
    zone: str | None = None,
) -> ParsedDates:
    """Read a column. In a series, a reading that gives regular periods beats one that doesn't."""
    moment_of, moments = distinct(cells)
    written, clocks = np.empty(len(moments), object), np.empty(len(moments), object)
    for index, moment in enumerate(moments):
        written[index], clocks[index] = (moment, "") if pattern else split_time(moment)
    day_of, texts = distinct(written)
    options = np.array([readings(text, pattern) for text in texts], "datetime64[D]").reshape(-1, len(ORDERS))
    by_order = dict(zip(ORDERS, options.T, strict=True))
    best, *rivals = [by_order[order]] if order else _likeliest(by_order, series)
    doubtful = ~np.isnat(best) & (best != (rivals[0] if rivals else best))
    swap = ""
    if series and not pattern and not doubtful.any():
        is_text = np.array([not isinstance(text, date) for text in texts], bool)
        best, swap = unswapped(best, is_text & (np.isnat(options[:, 0]) != np.isnat(options[:, 1])))
    days, shift = local_days(best[day_of], clocks, zone)
    return ParsedDates(days[moment_of], doubtful[day_of][moment_of], tuple(filter(None, (swap, shift))))


def usual_step(days: Days) -> int:
    """The commonest number of days from one distinct date to the next."""
    steps, counts = np.unique(np.diff(np.unique(days)).astype(int), return_counts=True)
    return int(steps[counts.argmax()]) if len(steps) else 0


def frequency_of(days: Days) -> Frequency | None:
    step = usual_step(days)
    if 28 <= step <= 31 or 89 <= step <= 92:
        is_whole_weeks = not (np.diff(np.unique(days)).astype(int) % 7).any()
        return None if is_whole_weeks else "monthly" if step <= 31 else "quarterly"
    return "daily" if step == 1 else "weekly" if step == 7 else None


def ends_month(days: Days) -> Mask:
    return (days + np.timedelta64(1, "D")).astype("datetime64[M]") != days.astype("datetime64[M]")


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
