"""Dates by number, with times, or damaged; and what a workbook hides."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import mmm
from tests.inputs.market import changed, config, findings, read, refusal, saved, table
from tests.inputs.test_files import assert_holds

WEEKS = table(start="2020-01-06")  # 2020 has a week 53.
ISO = WEEKS["date"].dt.isocalendar()


@pytest.mark.parametrize(
    ("form", "data"),
    [
        ("%G%V", {}),
        ("%G%V", {"date_format": "%G%V"}),
        ("%G-%V", {}),
        ("KW %V/%G", {}),
        ("%Y %W", {"date_format": "%Y %W"}),
    ],
)
def test_year_and_week_in_one_column(form, data):
    assert_holds(read(WEEKS.assign(date=WEEKS["date"].dt.strftime(form)), data), WEEKS)


@pytest.mark.parametrize("form", ["%G%V", "%Y%m%d"])
def test_dates_in_digits_among_units_and_notes(tmp_path, form):
    text = WEEKS.assign(date=WEEKS["date"].dt.strftime(form)).to_csv(index=False, lineterminator="\n")
    assert_holds(read(saved(tmp_path, text.replace("\n", "\n,$,$,$,$\n", 1) + "Source: finance\n")), WEEKS)
    assert_holds(read(WEEKS.assign(date=WEEKS["date"].dt.strftime(form + ".0"))), WEEKS)


def test_six_digits_are_months_unless_they_count_higher():
    months = table(36, "2020-01-01", "MS")
    assert_holds(read(months.assign(date=months["date"].dt.strftime("%Y%m").astype(int))), months)
    numbers = WEEKS.assign(date=ISO["year"] * 100 + ISO["week"])
    assert_holds(read(numbers), WEEKS)
    assert '"202153" is not a date' in refusal(changed(numbers, 103, date=202153))[0]


@pytest.mark.parametrize(
    ("freq", "part", "data"),
    [
        ("MS", lambda days: days.month, {}),
        ("MS", lambda days: days.month_name(), {}),
        ("QS", lambda days: days.quarter, {}),
        ("QS", lambda days: "Q" + days.quarter.astype(str), {}),
        ("D", lambda days: days.day, {"month": "m"}),
    ],
)
def test_years_in_a_column_of_their_own(freq, part, data):
    frame = table(60, "2005-01-01", freq)
    days = frame["date"].dt
    assert_holds(read(frame.assign(date=part(days), y=days.year, m=days.month), {"year": "y"} | data), frame)
    assert_holds(read(WEEKS.assign(date=ISO["week"], y=ISO["year"]), {"year": "y"}), WEEKS)


@pytest.mark.parametrize(
    "label", [lambda q: q.start_time, lambda q: q.end_time.date, lambda q: q.strftime("Q%q %Y")]
)
def test_quarters(label):
    quarters = pd.period_range("2015Q2", periods=30, freq="Q")
    calendar = read(table(30).assign(date=label(quarters))).calendar
    assert (calendar.frequency, calendar.starts.tolist()) == ("quarterly", list(quarters.start_time.date))


def test_quarters_are_fitted_and_forecast():
    frame = table(40, "2015-01-01", "QS")
    frame["revenue"] = 5e4 + 3 * frame["tv"] + frame["search"] + 100 * frame["price"]
    run = mmm.run(
        config(search={"iterations": 60, "trials": 1, "polish": False}, consensus={"sweeps": 300}), frame
    )
    assert run.channels["roi"][0] == pytest.approx(3, rel=0.3)
    assert mmm.forecast(run).periods["date"].tolist() == [pd.Timestamp("2025-01-01")]


@pytest.mark.parametrize(
    "zone", ["Europe/Berlin", "Europe/London", "Asia/Kolkata", "Pacific/Auckland", "America/Denver"]
)
@pytest.mark.parametrize("as_text", [False, True])
def test_local_midnights_stored_as_utc(zone, as_text):
    utc = WEEKS["date"].dt.tz_localize(zone).dt.tz_convert("UTC")
    frame = WEEKS.assign(date=utc.dt.strftime("%Y-%m-%dT%H:%M:%S.000Z") if as_text else utc)
    assert_holds(read(frame), WEEKS)
    assert_holds(read(frame, {"time_zone": zone}), WEEKS)


@pytest.mark.parametrize("time", ["T23:59:59Z", "T12:00:00Z", " 6:00 PM", "T23:00:00+01:00"])
def test_other_times_leave_the_day_alone(time):
    assert_holds(read(WEEKS.assign(date=WEEKS["date"].dt.strftime("%Y-%m-%d") + time)), WEEKS)


@pytest.mark.parametrize("frame", [WEEKS, table(365, "2021-01-01", "D")])
@pytest.mark.parametrize("form", ["%m/%d/%Y", "%d.%m.%Y", "%Y-%m-%d"])
def test_half_swapped_dates_are_mended_and_named(frame, form):
    swapped = [
        day.replace(month=day.day, day=day.month) if day.day < 13 else f"{day:{form}}"
        for day in frame["date"]
    ]
    assert_holds(read(frame.assign(date=swapped)), frame)
    assert "swapped day and month" in findings(frame.assign(date=swapped))["Dates"]


@pytest.mark.parametrize("seed", range(20))
def test_sound_dates_in_any_order_are_never_swapped(seed):
    frame = table(60 + 20 * seed, f"2021-03-{seed + 1:02}", "D" if seed % 2 else "7D")
    written = frame.assign(date=frame["date"].dt.strftime("%m/%d/%Y"))
    for rows in (written.sample(frac=1, random_state=seed), written.sort_values("date"), written[::-1]):
        assert_holds(read(rows), frame)
    day_first = frame.assign(date=frame["date"].dt.strftime("%d/%m/%Y"))
    assert_holds(read(day_first.sort_values("date")), frame)


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
@pytest.mark.parametrize("rows", [3, slice(None)])
def test_formulas_that_were_never_calculated_are_refused(tmp_path, engine, rows):
    changed(WEEKS.drop(columns="price"), rows, search="=C2*2").to_excel(
        tmp_path / "a.xlsx", index=False, engine=engine
    )
    assert '"=C2*2 (never calculated)" is a formula' in refusal(tmp_path / "a.xlsx")[0]
    assert read(tmp_path / "a.xlsx", media=["tv"]).spend.sum() == pytest.approx(WEEKS["tv"].sum())


def test_formulas_with_results_are_read(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        WEEKS.to_excel(book, sheet_name="Data", index=False)
        book.sheets["Data"].write_formula("C2", "=6*7", None, 42)
        book.sheets["Data"].write_formula("C3", "=6*0", None, 0)
    assert read(tmp_path / "a.xlsx").spend[0, 0, :2].tolist() == [42, 0]


def workbook(folder, frame, alter):
    frame.to_excel(folder / "a.xlsx", index=False, engine="openpyxl")
    book = openpyxl.load_workbook(folder / "a.xlsx")
    alter(book)
    book.save(folder / "a.xlsx")
    return folder / "a.xlsx"


def test_a_merged_label_or_control_holds_for_each_row_and_a_merged_amount_is_refused(tmp_path):
    def merge(*ranges):
        return lambda book: [book.active.merge_cells(cells) for cells in ranges]

    path = workbook(tmp_path, WEEKS.assign(region="north"), merge("E2:E5", "F2:F105"))
    dataset = read(path, {"market": "region"}, controls=["price"])
    np.testing.assert_allclose(dataset.controls["price"][0, :5], WEEKS["price"][[0, 0, 0, 0, 4]])
    for cells in ("C2:C5", "B2:B5", "C2:D2"):
        assert "merged cell" in refusal(workbook(tmp_path, WEEKS, merge(cells)))[0]


def test_serial_numbers_in_a_1904_workbook(tmp_path):
    serials = WEEKS.assign(date=(WEEKS["date"] - pd.Timestamp("1904-01-01")).dt.days)
    assert_holds(
        read(workbook(tmp_path, serials, lambda book: setattr(book, "epoch", CALENDAR_MAC_1904))), WEEKS
    )


@pytest.mark.parametrize("stated", ["utf-8-sig", "utf-8"])
@pytest.mark.parametrize("written", ["utf-8-sig", "utf-8"])
def test_a_stated_encoding_with_or_without_its_mark(tmp_path, stated, written):
    assert_holds(read(saved(tmp_path, WEEKS, encoding=written), {"encoding": stated}), WEEKS)
