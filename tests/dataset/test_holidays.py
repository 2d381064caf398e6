"""Holidays keep one name through the years, and a country's code gives its main ones."""

import re
from collections import Counter
from datetime import date

import holidays
import numpy as np
import pandas as pd
import pytest
from small_markets import fit, market

import mmm
from mmm.dataset import Calendar
from mmm.dataset.holidays import DAY_IN_LIEU, holiday_counts, holiday_days

YEARS = Calendar("daily", date(2024, 1, 1), 1827)
COUNTRIES = holidays.list_supported_countries(include_aliases=False)


def names_on(region, day):
    return [name for _, name in holiday_days(region, Calendar("daily", date.fromisoformat(day), 1))]


def test_no_country_loses_a_day_or_has_a_name_that_depends_on_the_year():
    for country in COUNTRIES:
        days = holiday_days(country, YEARS)
        assert not [
            name for _, name in days if re.search(r"estimated|\(observed|substituted|\(in lieu", name)
        ]
    for country in ("CN", "EG", "JP", "RU", "TH", "US"):
        listed = holidays.country_holidays(country, years=range(2024, 2029))
        assert {day for day, _ in holiday_days(country, YEARS)} == set(listed)


def test_a_forecast_keeps_a_feast_whose_date_is_still_estimated():
    # The library calls every date estimated from some year on, so the data ends just before that.
    def eid(year):
        found = holidays.country_holidays("EG", years=year, language="en_US")
        return {
            day: found[day] for day in found if "Eid al-Fitr" in found[day] and "observed" not in found[day]
        }

    year = next(year for year in range(2024, 2060) if "estimated" in str(eid(year)))
    weeks = pd.date_range(end=f"{year - 1}-12-15", periods=156, freq="W-MON")
    weeks = weeks.append(weeks[-52:] + pd.Timedelta(weeks=52))
    days = pd.to_datetime([day for each in range(year - 4, year + 1) for day in eid(each)])
    planted = 20_000.0 * np.array(
        [((week <= days) & (days < week + pd.Timedelta(weeks=1))).sum() for week in weeks]
    )
    table = market(rows=156).assign(date=weeks[:156])
    run = fit(table.assign(revenue=table["revenue"] + planted[:156]), baseline={"holidays": "EG"})
    found = mmm.forecast(run, dates="next 52").periods["holidays"]
    assert found[planted[156:] > 0].sum() == pytest.approx(planted[156:].sum(), rel=0.25)


@pytest.mark.parametrize(
    ("region", "day", "name"),
    [
        ("US", "2021-07-04", "Independence Day"),
        ("US", "2021-07-05", DAY_IN_LIEU),
        ("US", "2021-12-31", DAY_IN_LIEU),
        ("CN", "2024-02-15", DAY_IN_LIEU),
        ("CO", "2024-01-08", "Epiphany"),  # moved from the 6th, which is then a working day
        ("BR", "2024-02-13", "Carnival"),
        ("BR-SP", "2024-02-13", "Carnival"),
        ("CA", "2024-10-14", "Thanksgiving Day"),
        ("CH", "2024-03-29", "Good Friday"),
        ("GB", "2024-04-01", "Easter Monday"),
        ("MY", "2024-01-01", "New Year's Day"),
    ],
)
def test_known_days(region, day, name):
    assert names_on(region, day) == [name]


def test_a_bare_country_has_each_day_that_two_thirds_of_its_parts_keep():
    year = Calendar("daily", date(2024, 1, 1), 366)
    lacking = {}
    for country, parts in COUNTRIES.items():
        kept = Counter(day for part in parts for day in holidays.country_holidays(country, part, 2024))
        ours = {day for day, _ in holiday_days(country, year)}
        if days := [day for day, count in kept.items() if count > 2 / 3 * len(parts) and day not in ours]:
            lacking[country] = days
    # Remembrance Day is a working day in Ontario and Quebec, where most Canadians live.
    assert lacking.pop("CA") == [date(2024, 11, 11)]
    # Older releases of the library list Ambedkar's birthday by state alone.
    assert lacking in ({}, {"IN": [date(2024, 4, 14)]})


def test_every_subdivision_can_be_named_in_any_case():
    day = Calendar("daily", date(2024, 8, 8), 1)
    for country, parts in COUNTRIES.items():
        for part in (each for each in parts if each != each.upper()):
            assert holiday_days(f"{country}-{part}".lower(), day) == holiday_days(f"{country}-{part}", day)
    assert names_on("us-tx", "2024-03-02") == ["Texas Independence Day"] != names_on("US", "2024-03-02")


@pytest.mark.parametrize(
    ("region", "message"),
    [("XX", "not a known country"), ("sun", "not a known country"), ("GB-SCO", 'Did you mean "SCT"')],
)
def test_an_unknown_region_is_explained(region, message):
    with pytest.raises(mmm.InputError, match=message):
        holiday_counts(region, YEARS)


def test_weeks_and_months_count_the_same_days():
    for calendar in (Calendar("weekly", date(2024, 1, 1), 52), Calendar("monthly", date(2024, 1, 1), 12)):
        assert sum(holiday_counts("DE", calendar).values()).sum() == 9
    assert holiday_counts("DE", calendar)["German Unity Day"].argmax() == 9
