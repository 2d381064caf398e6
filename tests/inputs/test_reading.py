from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.inputs.market import changed, findings, panel, read, refusal, saved, table

BY_REGION = {"market": "region"}


def test_every_problem_is_reported_at_once():
    frame = changed(changed(table(), 3, tv=-5), 9, search="lots", price=None).drop(index=20)
    tests = [{"channel": "radio", "start": "2022-03-01", "end": "2022-04-01", "lift": 5}]
    problems = refusal(
        frame,
        {"window": ["2020-01-01", None]},
        controls=["price"],
        baseline={"holidays": "XX"},
        lift_tests=tests,
    )
    expected = [
        "negative",
        '"lots"',
        "blank on 2022-03-07",
        "no row for 2022-05-23",
        "2020-01-01",
        '"XX"',
        '"radio"',
    ]
    assert [sum(words in problem for problem in problems) for words in expected] == [1] * 7
    assert len(problems) == 7


@pytest.mark.parametrize(
    ("frame", "sections", "words"),
    [
        (table().assign(revenue=5), {}, "the same throughout"),
        (table().assign(revenue=-table()["revenue"]), {}, "never above 0"),
        (table().assign(revenue=None), {}, "blank in every row"),
        (table(12, freq="MS"), {}, "need at least 24. Add 12 months"),
        (
            table(30).assign(**{f"c{n}": np.arange(30) % (n + 2) for n in range(40)}),
            {"controls": [f"c{n}" for n in range(40)]},
            "at least 52",
        ),
        (table(), {"media": {"tv": {}, "video": {"spend": "TV"}}}, "media.tv.spend and media.video.spend"),
        (table(), {"controls": ["revenue"]}, "can't explain itself"),
        (table().assign(grp=0), {"media": {"tv": {"exposure": "grp"}}}, '"grp" is 0 throughout'),
        (table().assign(tv=0, search=0), {}, "no paid channel has any spend"),
        (changed(table(), 4, price="tbc"), {"controls": ["price"]}, '"tbc" is not a number'),
        (table().assign(note=[f"n{n}" for n in range(104)]), {"controls": ["note"]}, "104 different labels"),
        (table(freq="14D"), {}, "14 days apart"),
        (table(freq="28D"), {}, "28 days apart"),
        (changed(table(), 7, date="2022-02-22"), {}, "fall on a Monday"),
        (table().assign(date=range(1, 105)), {}, '"1" is not a date'),
        (table(), {"media": ["serch"]}, 'Did you mean "search"'),
    ],
)
def test_data_that_cannot_be_modelled(frame, sections, words):
    (problem,) = refusal(frame, **sections)
    assert words in problem


@pytest.mark.parametrize("row", [1, 50, 102])
def test_a_missing_or_repeated_period_is_named_anywhere(row):
    day = str(table()["date"][row].date())
    assert day in refusal(table().drop(index=row))[0]
    assert day in refusal(pd.concat([table(), table().iloc[[row]]]))[0]


@pytest.mark.parametrize(("remedy", "target"), [("leave_out", np.nan), ("zero", 0)])
def test_missing_periods_have_a_remedy(remedy, target):
    dataset = read(table().drop(index=5), {"missing_periods": remedy}, controls=["price"])
    np.testing.assert_equal(dataset.target[0, 5], target)
    assert dataset.fitted[0, 5] == (remedy == "zero")
    assert not dataset.spend[0, :, 5].any()
    assert dataset.controls["price"][0, 5] == pytest.approx(table()["price"][[4, 6]].mean())


@pytest.mark.parametrize(("freq", "marks"), [("MS", "start"), ("ME", "end")])
def test_months_keep_their_labels(freq, marks):
    frame = table(36, "2021-02-01", freq)
    calendar = read(frame).calendar
    assert (calendar.frequency, calendar.first_day, calendar.marks) == ("monthly", date(2021, 2, 1), marks)
    assert calendar.dates.tolist() == frame["date"].dt.date.tolist()


def test_a_window_includes_both_ends_and_other_rows_may_be_blank():
    frame = changed(changed(table(), 0, revenue=None, price=None), 103, revenue=None, price=None)
    dataset = read(frame, {"window": ["2022-01-17", "2023-12-11"]}, controls=["price"])
    assert dataset.window == slice(2, 102)
    assert dataset.spend[0, 0, 0] == frame["tv"][0]
    assert read(frame, controls=["price"]).window == slice(1, 103)
    assert read(table(), {"window": ["2022-01-01", "2023-12-31"]}).window == slice(0, 104)


def test_blank_and_excluded_periods_leave_the_fit_but_keep_their_spend():
    frame = changed(changed(changed(table(), 10, revenue=None), 2, price=None), 30, revenue=-5)
    dataset = read(frame, {"exclude": ["2022-01-19", ["2022-02-07", "2022-02-14"]]}, controls=["price"])
    assert np.flatnonzero(~dataset.fitted[0]).tolist() == [2, 5, 6, 10]
    assert dataset.window_spend[0, 0] == pytest.approx(frame["tv"].sum())
    assert np.isfinite(dataset.controls["price"]).all()
    assert "data.exclude: 2019-01-01" in refusal(table(), {"exclude": ["2019-01-01"]})[0]


def test_channels_follow_the_config_and_exposure_stays_apart_from_spend():
    frame = table().assign(tv_2=7.0, grp=3.0, mail=2.0)
    dataset = read(
        frame, media={"tv_2": {}, "tv": {"exposure": "grp"}}, organic={"letter": {"column": "mail"}}
    )
    assert dataset.channels == ("tv_2", "tv", "letter")
    assert dataset.spend[0, :, 0].tolist() == [7, frame["tv"][0]]
    assert dataset.activity[0, :, 0].tolist() == [7, 3, 2]


def test_kinds_of_control():
    frame = table().assign(
        event=["na", "Sale", "sale", "sale", None, "na", "na", "na"] * 13,
        code=[1, 2] * 52,
        flag=[True, False] * 52,
    )
    controls = read(frame, controls={"event": {}, "code": {"categorical": True}, "flag": {}}).controls
    assert controls["event"][0, :5].tolist() == ["na", "sale", "sale", "sale", "none"]
    assert controls["code"][0, :2].tolist() == ["1", "2"]
    assert controls["flag"][0, :2].tolist() == [1.0, 0.0]


def test_markets_may_start_late_end_early_or_lack_a_channel():
    frame = panel(south=104, north=80).drop(index=range(10))
    frame = frame.assign(
        tv=frame["tv"].where(frame["region"] == "south"), people=frame["region"].map({"south": 9, "north": 4})
    )
    dataset = read(
        frame.sample(frac=1, random_state=0), BY_REGION | {"population": "people"}, controls=["price"]
    )
    assert dataset.markets == ("north", "south")
    assert [np.flatnonzero(rows)[[0, -1]].tolist() for rows in dataset.present] == [[0, 79], [10, 103]]
    assert dataset.active.tolist() == [[False, True], [True, True]]
    assert dataset.population.tolist() == [4, 9]
    np.testing.assert_allclose(dataset.window_spend, frame.groupby("region")[["tv", "search"]].sum())


def test_a_panels_problems_name_the_market():
    assert "2022-01-24 in south" in refusal(panel(north=60, south=60).drop(index=63), BY_REGION)[0]
    assert "in south" in refusal(panel(north=60, south=5), BY_REGION)[0]
    assert "data.market" in refusal(panel(north=60, south=60))[0]


@pytest.mark.parametrize(("first", "rule"), [("monday", "W-SUN"), ("sunday", "W-SAT")])
def test_days_are_summed_into_whole_weeks(first, rule):
    frame = table(400, "2022-01-05", "D").assign(event=["none"] * 20 + ["fair"] + ["none"] * 379)
    dataset = read(frame, {"sum_into": "weeks", "week_starts": first}, controls=["price", "event"])
    weeks = frame.drop(columns="event").resample(rule, on="date")
    sums = weeks.sum()[weeks.size() == 7]
    assert dataset.calendar.ends.tolist() == list(sums.index.date)
    np.testing.assert_allclose(dataset.target[0], sums["revenue"])
    np.testing.assert_allclose(dataset.spend[0].T, sums[["tv", "search"]])
    np.testing.assert_allclose(dataset.controls["price"][0], sums["price"] / 7)
    assert (dataset.controls["event"] == "fair").sum() == 1


def test_a_setting_that_stops_the_reading_does_not_hide_other_problems():
    negative, weekly = refusal(changed(table(), 3, tv=-5), {"sum_into": "weeks"})
    assert "is negative" in negative
    assert "needs daily rows" in weekly


def long_form(frame, *keys):
    return frame.melt(["date", *keys], ["tv", "search"], "channel", "spend")


def test_daily_long_spend_is_summed_into_the_targets_weeks(tmp_path):
    days = table(728, freq="D")
    path = saved(tmp_path, long_form(days).assign(views=2), "spend.csv")
    dataset = read(
        table()[["date", "revenue"]], {"spend_file": path}, media={"tv": {"exposure": "views"}, "search": {}}
    )
    np.testing.assert_allclose(dataset.spend[0, 0], days["tv"].to_numpy().reshape(-1, 7).sum(axis=1))
    assert (dataset.activity[0, 0] == 14).all()


def test_long_spend_in_a_panel(tmp_path):
    frame = panel(north=60, south=60)
    path = saved(tmp_path, long_form(frame, "region"), "spend.csv")
    dataset = read(frame.drop(columns=["tv", "search"]), BY_REGION | {"spend_file": path})
    np.testing.assert_allclose(dataset.spend, read(frame, BY_REGION).spend)


@pytest.mark.parametrize(
    ("spend", "words"),
    [
        (long_form(table()).iloc[[*range(208), 4]], "repeats an earlier one"),
        (long_form(table()).replace("search", "serch"), 'no row is for "search"'),
    ],
)
def test_long_spend_that_would_mislead(tmp_path, spend, words):
    (problem,) = refusal(table()[["date", "revenue"]], {"spend_file": saved(tmp_path, spend, "spend.csv")})
    assert words in problem


def test_long_spend_that_stops_early_is_pointed_out(tmp_path):
    path = saved(tmp_path, long_form(table(90)), "spend.csv")
    assert "to 2023-09-18" in findings(table()[["date", "revenue"]], {"spend_file": path})["Spend file"]


@pytest.mark.parametrize(
    ("header", "marks"), [("Week Ending", "end"), ("w/e", "end"), ("wk_end_dt", "end"), ("week", "start")]
)
def test_the_header_can_say_which_day_names_a_week(header, marks):
    calendar = read(table().rename(columns={"date": header}), {"date": header}).calendar
    assert (calendar.marks, calendar.dates[0].item()) == (marks, date(2022, 1, 3))


def with_holidays(start, seed, *, effect, after=0.0):
    """Weeks labelled by their first day, with an effect in the weeks of three holidays and in the next."""
    frame = table(208, start, seed=seed)
    days = pd.DataFrame({day: frame["date"] + pd.Timedelta(days=day) for day in range(7)})
    holiday = days.map(lambda day: (day.month, day.day) in {(5, 1), (10, 3), (12, 25)}).any(axis=1)
    return frame.assign(revenue=frame["revenue"] + effect * holiday + after * holiday.shift(fill_value=False))


@pytest.mark.parametrize("weekday", range(7))
def test_holidays_reveal_weeks_labelled_by_their_last_day(weekday):
    frame, german = with_holidays(f"2020-01-0{weekday + 1}", weekday, effect=4e4), {"holidays": "DE"}
    as_ends = frame.assign(date=frame["date"] + pd.Timedelta(days=6))
    for labelled in (frame, as_ends):
        assert read(labelled, baseline=german).calendar.first_day == date(2020, 1, weekday + 1)
    assert read(as_ends, {"date_marks": "start"}, baseline=german).calendar.marks == "start"


@pytest.mark.parametrize(("effect", "after"), [(0, 0), (4e4, -4e4)])
def test_neither_noise_nor_a_slump_after_holidays_moves_the_weeks(effect, after):
    for seed in range(5):
        frame = with_holidays("2020-01-06", seed, effect=effect, after=after)
        assert read(frame, baseline={"holidays": "DE"}).calendar.marks == "start"
