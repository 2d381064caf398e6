"""Dates in which a spreadsheet swapped day and month wherever it could: on days 1 to 12."""

import numpy as np

from mmm.arrays import Days, Mask

_FEWEST = 4


def unswapped(days: Days, left_as_text: Mask) -> tuple[Days, str]:
    """A series' distinct dates, in the order of its rows, mended if they show the damage; and a note if so.

    `left_as_text` marks those such as 1/16/2023, which only one order can read.
    """
    known = ~np.isnat(days)
    month, day = days.astype("datetime64[M]"), (days - days.astype("datetime64[M]")).astype(int)
    early = known & (day < 12)
    late = known & ~early
    if min(early.sum(), late.sum()) < _FEWEST:
        return days, ""
    year, mended = days.astype("datetime64[Y]"), days.copy()
    mended[early] = (year.astype("datetime64[M]")[early] + day[early]).astype("datetime64[D]")
    mended[early] += (month - year).astype(int)[early]
    before, after = days[known], mended[known]
    is_split = left_as_text[late].all() and not left_as_text[early].any()
    is_weekly_again = _weekdays(after) == 1 < _weekdays(before)
    is_sorted_again = _turns(before) >= max(_FEWEST, 10 * _turns(after))
    is_worse = _weekdays(before) == 1 or _turns(after) > _turns(before) or np.ptp(after) > np.ptp(before)
    if not (is_weekly_again or is_sorted_again or (is_split and not is_worse)):
        return days, ""
    changed = np.flatnonzero(early & (mended != days))
    if not len(changed):
        return days, ""
    return mended, (
        f"a spreadsheet has swapped day and month in {len(changed):,} of the dates, those on days 1 to 12. "
        f"They are swapped back: {days[changed[0]]} is read as {mended[changed[0]]}."
    )


def _weekdays(days: Days) -> int:
    return len(np.unique(days.astype(int) % 7))


def _turns(days: Days) -> int:
    """How many steps go against the usual direction."""
    steps = np.diff(days).astype(int)
    return int(min((steps > 0).sum(), (steps < 0).sum()))
