"""Public holidays, under names that stay the same from year to year."""

from collections import defaultdict
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from mmm.arrays import Floats
from mmm.dataset.calendar import Calendar
from mmm.errors import InputError, suggest

if TYPE_CHECKING:
    from holidays import HolidayBase

DatedHoliday = tuple[date, str]
DAY_IN_LIEU = "Day off in lieu"
"""Every day off that makes up for a holiday on a weekend, or bridges one. Each alone is too rare to fit."""

# For a bare country the library lists only the days that all its parts share. Here that leaves out main
# holidays, so a large part stands for the whole.
_STANDS_FOR = {
    "AU": "NSW", "BA": "BIH", "CA": "ON", "CH": "ZH", "ES": "MD", "GB": "ENG", "MY": "14", "UK": "ENG",
}  # fmt: skip
# Here main holidays, such as Carnival or Christmas Eve, are in a category that the library lists apart.
_BY_CUSTOM = {
    **dict.fromkeys(("BR", "DK", "HK", "IE", "MO", "PT", "TT"), "optional"),
    "ME": "orthodox", "SE": "de_facto", "UY": "bank",
}  # fmt: skip
_FARTHEST_MOVE = timedelta(days=14)


def holiday_counts(region: str, calendar: Calendar) -> dict[str, Floats]:
    """For each holiday of a country ("DE") or subdivision ("GB-ENG"), its number of days in each period."""
    return count_by_period(holiday_days(region, calendar), calendar)


def count_by_period(days: list[DatedHoliday], calendar: Calendar) -> dict[str, Floats]:
    counts: dict[str, Floats] = defaultdict(lambda: np.zeros(len(calendar)))
    for day, name in days:
        counts[name][calendar.period_of(np.datetime64(day))] += 1
    return dict(counts)


def holiday_days(region: str, calendar: Calendar) -> list[DatedHoliday]:
    """The region's days off within the calendar, in order. A holiday that is moved keeps its name."""
    country, subdivision = _place(region)
    subdivision = subdivision or _STANDS_FOR.get(country)
    categories = {"public", _BY_CUSTOM.get(country)} & set(_library(country).supported_categories)
    kept, unmoved = (
        _listed(_library(country, subdiv=subdivision, categories=categories, observed=each), calendar)
        for each in (True, False)
    )
    moved = sorted(unmoved - kept)

    def lasting_name(day: date, name: str) -> str:
        if (day, name) in unmoved:
            return DAY_IN_LIEU if "substituted from" in name else name
        near = (own for due, own in moved if own in name and abs(day - due) <= _FARTHEST_MOVE)
        return max(near, key=len, default=DAY_IN_LIEU)

    return _within({(day, lasting_name(day, name)) for day, name in kept}, calendar)


def statutory_days(region: str, calendar: Calendar) -> list[DatedHoliday]:
    """The library's own list, with a name for each day in lieu. Robyn's table came from an older release."""
    country, subdivision = _place(region)
    if country in ("GB", "UK"):
        subdivision = subdivision or _STANDS_FOR[country]
    return _within(_listed(_library(country, subdiv=subdivision), calendar), calendar)


def _place(region: str) -> tuple[str, str | None]:
    """The country's code, and any subdivision as the library spells it."""
    country, _, part = (each.strip() for each in region.partition("-"))
    try:
        known = _library(country.upper())
    except (NotImplementedError, TypeError):  # it looks codes up among its own constants, such as SUN
        raise InputError(
            f'baseline.holidays: "{region}" is not a known country or subdivision. '
            "Use an ISO code such as DE or US, or one such as GB-SCT."
        ) from None
    spelling = {name.casefold(): name for name in (*known.subdivisions_aliases, *known.subdivisions)}
    if part and part.casefold() not in spelling:
        choices = suggest(part, known.subdivisions) if known.subdivisions else ""
        raise InputError(
            f'baseline.holidays: "{region}" is not a known subdivision. {choices} '
            f"For the whole country, write {country.upper()}."
        )
    return country.upper(), spelling.get(part.casefold())


def _library(country: str, **options: Any) -> "HolidayBase":
    from holidays import country_holidays

    # The language would otherwise follow the user's locale, and the columns' names with it.
    return country_holidays(country, language="en_US", **options)


def _listed(found: "HolidayBase", calendar: Calendar) -> set[DatedHoliday]:
    """A lunar feast is called "estimated" until its date is announced, but it is the same feast."""
    days = np.arange(
        calendar.edges[0] - _FARTHEST_MOVE.days, calendar.edges[-1] + _FARTHEST_MOVE.days
    ).tolist()
    return {
        (day, name.replace(" (estimated)", "").replace(", estimated)", ")"))
        for day in days
        if day in found
        for name in found.get_list(day)
    }


def _within(days: set[DatedHoliday], calendar: Calendar) -> list[DatedHoliday]:
    first, stop = calendar.edges[[0, -1]].tolist()
    return sorted((day, name) for day, name in days if first <= day < stop)
