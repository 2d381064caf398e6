"""Which rows a request means: two dates, `last 13` or `next 13`."""

import re
from collections.abc import Iterable
from datetime import date, datetime

import numpy as np

from mmm.arrays import Mask
from mmm.dataset import Calendar
from mmm.errors import InputError
from mmm.model import Structure

Dates = str | tuple[date | str, date | str]
"""Two dates, both included, as a pair or as `FIRST to LAST`; or `last N` or `next N` periods."""
Blackout = Iterable[date | tuple[date, date]]

PERIODS_A_YEAR = {"daily": 364, "weekly": 52, "monthly": 12, "quarterly": 4}
"""364 days, so that a year back is the same weekday."""

_COUNTED = re.compile(r"(last|next)[ _]*(\d{1,9})(?: *(day|week|month)s?)?")
_BETWEEN = re.compile(r"\s*(?:\bto\b|\.\.|[:,])\s*|\s+")


def rows_for(dates: Dates, structure: Structure, *, future: bool = True) -> slice:
    """Rows from the window's first to the end of the model's horizon, or without `future`, of its window."""
    window = structure.dataset.window
    calendar = horizon(structure)
    stop = len(calendar) if future else window.stop
    counted = _COUNTED.fullmatch(dates.strip().lower()) if isinstance(dates, str) else None
    if counted:
        if counted[3] not in (None, calendar.period_name):
            raise InputError(
                f'dates: "{dates}" doesn\'t suit {calendar.frequency} data. '
                f"Count in {calendar.period_name}s, or give two dates."
            )
        other_end = window.stop + int(counted[2]) * (1 if counted[1] == "next" else -1)
        rows = slice(min(window.stop, other_end), max(window.stop, other_end))
        shown, is_inside = f'"{dates}"', window.start <= other_end <= stop
    else:
        first, last = two_dates(dates)
        wider = calendar.resized(len(calendar) + 1)
        rows, shown = wider.rows_between(first, last), f"{first} to {last}"
        days_early = (calendar.dates[window.start].item() - first).days
        is_inside = days_early < calendar.period_days and window.start <= rows.start and rows.stop <= stop
    allowed = calendar.span_of(slice(window.start, stop))
    if not is_inside:
        ahead = f", which is up to {stop - window.stop} {calendar.period_name}s ahead" if future else ""
        raise InputError(f"dates: {shown} reaches outside the model's range. Stay within {allowed}{ahead}.")
    if rows.start >= rows.stop:
        raise InputError(f"dates: {shown} holds no {calendar.period_name}. The model's run from {allowed}.")
    return rows


def horizon(structure: Structure) -> Calendar:
    """The data's calendar, carried on as far as the model can predict."""
    return structure.dataset.calendar.resized(structure.baseline.last_row)


def blacked_out(calendar: Calendar, blackout: Blackout) -> Mask:
    """The rows that hold any of its days."""
    rows = np.zeros(len(calendar), bool)
    for days in blackout:
        first, last = days if isinstance(days, tuple) else (days, days)
        rows |= calendar.coverage(first, last) > 0
    return rows


def two_dates(dates: Dates) -> tuple[date, date]:
    try:
        ends = _BETWEEN.split(dates.strip()) if isinstance(dates, str) else dates
        first, last = (datetime.fromisoformat(str(end)).date() for end in ends)
    except (TypeError, ValueError):
        raise InputError(
            f'dates: {dates!r} can\'t be read. Write "2025-01-06 to 2025-03-31", "last 13" or "next 13".'
        ) from None
    if first > last:
        raise InputError(f"dates: {first} is after {last}. Give the earlier one first.")
    return first, last
