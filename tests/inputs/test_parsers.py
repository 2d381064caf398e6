from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mmm.inputs.parsing.dates import parse_dates
from mmm.inputs.parsing.numbers import parse_numbers

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
STYLES = [
    ("", "."),
    (",", "."),
    (".", ","),
    ("", ","),
    ("\xa0", ","),
    ("\u202f", ","),
    ("'", "."),
    (" ", "."),
]


def cells(values):
    return np.array(values, dtype=object)


def written(value, style, places):
    return f"{abs(value):,.{places}f}".translate({ord(","): style[0], ord("."): style[1]})


@seeded
@given(
    cents=st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=8),
    style=st.sampled_from(STYLES),
    currency=st.sampled_from(["{}", "${}", " £ {} ", "{} €", "{} EUR", "CHF {}", "R$ {}", "{} zł", "₹{}"]),
    negative=st.sampled_from(["-{}", "({})", "\u2212{}"]),
)
def test_money_in_any_style_reads_back(cents, style, currency, negative):
    texts = [
        (negative if cent < 0 else "{}").format(currency.format(written(cent / 100, style, 2)))
        for cent in cents
    ]
    assert parse_numbers(cells(texts)).values.tolist() == [cent / 100 for cent in cents]


@seeded
@given(
    st.lists(st.integers(0, 10**8), min_size=1, max_size=4), st.sampled_from(STYLES), st.sampled_from([0, 3])
)
def test_a_number_is_right_or_doubted_never_wrong(whole, style, places):
    truth = np.array(whole) / 10**places
    texts = cells([written(value, style, places) for value in truth])
    parsed = parse_numbers(texts)
    assert ((parsed.values == truth) | parsed.doubtful).all()
    assert (parse_numbers(texts, "point" if style[1] == "." else "comma").values == truth).all()


@seeded
@given(st.lists(st.text() | st.text("0123456789.,-/()%$e :"), min_size=1, max_size=4))
def test_any_text_gives_a_value_or_a_verdict(texts):
    parsed = parse_numbers(cells(texts))
    assert not np.isinf(parsed.values).any()
    assert np.isnan(parsed.values[parsed.unreadable | parsed.doubtful]).all()
    days = parse_dates(cells(texts), series=True).days
    assert all(1950 <= day.year < 2150 for day in days.tolist() if day)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12.5%", 0.125),
        (" $-   ", 0),
        ("- €", 0),
        ("10,94,411.35", 1094411.35),
        ("1.5E+06", 1.5e6),
        ("1200-", -1200),
        ("12,5 k€", 12_500),
        ("$1.2M", 1_200_000),
        ("3 Mio. EUR", 3e6),
        ("12k", 12_000),
        ("12 kr", 12),
        ("12 MXN", 12),
    ],
)
def test_special_forms(text, value):
    assert parse_numbers(cells([text])).values[0] == value


@pytest.mark.parametrize(
    "text", ["12m", "3 lakh", "1.2.3", "1,23,4", "ca. 12", "inf", "1e36", "--5", "(5", "1-2", True]
)
def test_what_is_not_plainly_a_number_is_unreadable(text):
    assert parse_numbers(cells([text, "1.5"])).unreadable.tolist() == [True, False]


def test_a_bare_number_beside_thousands_is_another_unit():
    assert parse_numbers(cells(["12 k€", "13"])).units == ("", "€")
    assert parse_numbers(cells(["12 k€", "950 €", "0"])).units == ("€",)


def test_a_stray_decimal_comma_is_unreadable():
    assert parse_numbers(cells(["1.5", "2.25", "12,5"])).unreadable.tolist() == [False, False, True]


DATE_FORMS = [
    *(
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y%m%d",
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%m/%d/%y",
        "%y-%m-%d",
        "%d-%b-%y",
    ),
    *("%B %d, %Y", "%A, %d %B %Y", "%Y-%m-%dT00:00:00Z", "%m/%d/%Y 12:00:00 AM", "%Y-%m-%d 00:00:00+01:00"),
]


@seeded
@given(
    st.dates(date(1990, 1, 1), date(2040, 1, 1)),
    st.sampled_from([1, 7]),
    st.sampled_from(DATE_FORMS),
    st.randoms(),
)
def test_a_series_of_dates_reads_back_in_any_order(first, step, form, random):
    days = [first + timedelta(step * index) for index in range(40)]
    random.shuffle(days)
    parsed = parse_dates(cells([day.strftime(form) for day in days]), series=True)
    assert parsed.days.tolist() == days
    assert not parsed.doubtful.any()


@seeded
@given(
    st.lists(st.dates(date(1990, 1, 1), date(2040, 1, 1)), min_size=1, max_size=3),
    st.sampled_from(DATE_FORMS[3:7]),
)
def test_a_date_is_right_or_doubted_never_wrong(days, form):
    parsed = parse_dates(cells([day.strftime(form) for day in days]))
    assert ((parsed.days == np.array(days, "datetime64[D]")) | parsed.doubtful).all()


@pytest.mark.parametrize(
    "form", ["%d/%m/%Y", "%m/%d/%Y", "%b %Y", "%b-%y", "%Y-%m", "%m/%Y", "%Y%m", "%B %Y"]
)
def test_firsts_of_months_are_settled_by_their_regularity(form):
    months = [date(2016 + index // 12, index % 12 + 1, 1) for index in range(30)]
    parsed = parse_dates(cells([month.strftime(form) for month in months]), series=True)
    assert parsed.days.tolist() == months
    assert not parsed.doubtful.any()


@pytest.mark.parametrize(
    "cell", [45292, 45292.0, "45292", 20240101, "2024-W01", "1st Jan 2024", "2024年1月1日"]
)
def test_other_spellings_of_a_day(cell):
    assert parse_dates(cells([cell])).days.tolist() == [date(2024, 1, 1)]


@pytest.mark.parametrize("cell", [7, 2024, "2024-02-30", "31/31/2024", "soon", None, "3 Ju 2024"])
def test_what_is_not_a_date(cell):
    assert np.isnat(parse_dates(cells([cell])).days[0])
