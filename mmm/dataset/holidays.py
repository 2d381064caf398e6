"""Public holidays, counted by period."""

from collections import defaultdict

import numpy as np

from mmm.arrays import Floats
from mmm.dataset.calendar import Calendar
from mmm.errors import InputError


def holiday_counts(region: str, calendar: Calendar) -> dict[str, Floats]:
    """For each holiday of a country ("DE") or subdivision ("GB-ENG"), its number of days in each period."""
    import holidays

    country, _, subdivision = region.upper().partition("-")
    if country in ("GB", "UK") and not subdivision:
        # Without a subdivision the library lists only the days that all four nations share.
        subdivision = "ENG"
    years = range(calendar.first_day.year, calendar.edges[-1].item().year + 1)
    try:
        # The language would otherwise follow the user's locale, and the columns' names with it.
        found = holidays.country_holidays(country, subdiv=subdivision or None, years=years, language="en_US")
    except NotImplementedError:
        raise InputError(
            f'baseline.holidays: "{region}" is not a known country or subdivision. '
            "Use an ISO code such as DE or US, or one such as GB-SCT."
        ) from None
    counts: dict[str, Floats] = defaultdict(lambda: np.zeros(len(calendar)))
    for day in sorted(found):
        row = np.searchsorted(calendar.edges, np.datetime64(day), "right") - 1
        if 0 <= row < len(calendar):
            for name in found.get_list(day):
                counts[name][row] += 1
    return dict(counts)
