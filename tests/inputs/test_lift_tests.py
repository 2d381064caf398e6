from datetime import date

import pandas as pd
import pytest

from mmm.dataset import LiftTest
from tests.inputs.market import findings, panel, read, refusal, saved, table

TEST = {"channel": "tv", "start": "2022-03-07", "end": "2022-04-03", "lift": 5000}


def frame_of(**changes):
    return pd.DataFrame([TEST | changes])


def test_a_file_a_frame_and_a_list_agree(tmp_path):
    text = "Channel;Start date;End date;Lift;Standard error;Scope\n"
    text += "TV;07.03.2022;31.03.2022;-1.000,50;800;Total\n"
    listed = TEST | {"end": "2022-03-31", "lift": -1000.5, "standard_error": 800, "scope": "total"}
    expected = (LiftTest(("tv",), date(2022, 3, 7), date(2022, 3, 31), -1000.5, 800, scope="total"),)
    assert read(table(), lift_tests=saved(tmp_path, text)).lift_tests == expected
    assert read(table(), lift_tests=[listed]).lift_tests == expected
    assert read(table(), tests=pd.DataFrame([listed]), lift_tests=[TEST]).lift_tests == expected


def test_the_row_that_read_test_writes_is_read_beside_data_with_decimal_commas(tmp_path):
    text = "channel,start,end,lift,standard_error\ntv,2022-03-07,2022-03-31,950.125,800.0625\n"
    (test,) = read(table(), {"decimal": "comma"}, lift_tests=saved(tmp_path, text)).lift_tests
    assert (test.lift, test.standard_error) == (950.125, 800.0625)


def test_robyns_file_is_read_as_it_is(shared):
    folder = shared / "reference" / "robyn" / "own"
    media = ["tv", "search", "social", "video", "display", "radio"]
    tests = read(folder / "data.csv", tests=folder / "lift.csv", media=media).lift_tests
    assert [test.lift for test in tests] == pd.read_csv(folder / "lift.csv")["liftAbs"].tolist()
    assert (tests[3].channels, tests[4].scope, tests[4].spend) == (("search", "display"), "total", 0)
    assert "Lift test spend" not in findings(folder / "data.csv", tests=folder / "lift.csv", media=media)


@pytest.mark.parametrize(
    ("named", "channels"),
    [
        ("search", ("a+b",)),
        ("grp", ("a",)),
        ("a+b", ("a+b",)),
        ("b + a", ("b", "a")),
        ("a+b+b", ("a+b", "b")),
    ],
)
def test_channels_by_key_or_column(named, channels):
    media = {"a": {"spend": "tv", "exposure": "grp"}, "b": {"spend": "price"}, "a+b": {"spend": "search"}}
    assert (
        read(table().assign(grp=1), tests=frame_of(channel=named), media=media).lift_tests[0].channels
        == channels
    )


def test_markets():
    frame, data = panel(north=60, south=60, west=60), {"market": "region"}
    assert read(frame, data, frame_of(markets="North+west")).lift_tests[0].markets == ("north", "west")
    assert read(frame, data, lift_tests=[TEST | {"markets": "north+west"}]).lift_tests[0].markets == (
        "north",
        "west",
    )
    assert 'Did you mean "south"' in refusal(frame, data, frame_of(markets="suth"))[0]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"channel": "tv+serch"}, 'Did you mean "search"'),
        ({"start": "2021-12-01"}, "not within the data"),
        ({"end": "2023-12-31", "cooldown": 1}, "cooldown of 1"),
        ({"end": "2022-01-10"}, "before it starts"),
        ({"lift": 0}, "needs a standard_error"),
        ({"lift": -5000}, "entered as a positive lift"),
        ({"added": 0.5, "withheld": 0.5}, "keep one"),
        ({"added": 0.5, "spend": 1e9}, "the data has only"),
        ({"lift": None}, "without its lift"),
        ({"lift": "5%"}, "not a percentage"),
        ({"standard_error": -1}, "row 0, standard_error: -1.0 must be above 0"),
        ({"scope": "imediate"}, 'Did you mean "immediate"'),
        ({"metric": "visits"}, "is not the target"),
        ({"markets": "north"}, "the data has none"),
        ({"start": "03/04/2022", "end": "05/05/2022"}, "day first or month first"),
    ],
)
def test_tests_that_cannot_be_used(changes, words):
    (problem,) = refusal(table(), tests=frame_of(**changes))
    assert words in problem


def test_a_repeated_test_is_refused():
    assert "repeats lift_tests[1]" in refusal(table(), lift_tests=[TEST, TEST])[0]


def test_the_channel_must_have_run_unless_carryover_counts():
    frame = table()
    frame.loc[9:12, "tv"] = 0
    assert "shows no tv" in refusal(frame, tests=frame_of())[0]
    assert read(frame, tests=frame_of(scope="total")).lift_tests[0].scope == "total"


@pytest.mark.parametrize(
    ("stated", "of_booked", "expected"),
    [
        ({}, 1, ("planned", 1, 1)),
        ({}, 1 / 4, ("actual", 0.2, 1)),
        ({"share": 0.25}, 1 / 3, ("actual", 0.25, 1)),
        ({"share": 0.25, "books": "planned"}, 1 / 4, ("planned", 0.25, 1)),
        ({"withheld": 0.5}, 1, ("actual", 1, 0.5)),
        ({"share": 0.5, "withheld": 0.4}, 1 / 4, ("actual", 0.5, 0.4)),
        ({"share": 0.5, "added": 0.5}, 1 / 5, ("actual", 0.5, -0.5)),
    ],
)
def test_stated_spend_sizes_the_test(stated, of_booked, expected):
    tests = frame_of(spend=table()["tv"][9:13].sum() * of_booked, **stated)
    (test,) = read(table(), tests=tests).lift_tests
    assert (test.books, test.share, test.cut) == pytest.approx(expected)
    assert ("Lift test spend" in findings(table(), tests=tests)) == (not stated and of_booked != 1)


def test_a_switch_off_stands_in_for_its_rows():
    frame = table()
    frame.loc[9:12, "tv"] = 0
    dataset = read(frame, tests=frame_of(spend=4000))
    assert (dataset.lift_tests[0].books, dataset.lift_tests[0].share) == ("actual", 1)
    assert (~dataset.fitted[0]).nonzero()[0].tolist() == [9, 10, 11, 12]
    cooled = read(frame, tests=frame_of(spend=4000, cooldown=14))
    assert (~cooled.fitted[0]).nonzero()[0].tolist() == [9, 10, 11, 12, 13, 14]


@pytest.mark.parametrize(
    ("changes", "stray"),
    [({"start": "2022-03-03", "end": "2022-04-06"}, 0), ({}, 0.05)],
    ids=["in part of a week", "with stray spend"],
)
def test_a_switch_off_is_no_platform_study_of_what_was_left(changes, stray):
    frame = table().astype({"tv": float})
    frame.loc[9:12, "tv"] *= [stray, 0, 0, 0]
    assert "give the money withheld" in refusal(frame, tests=frame_of(**changes))[0]
    (test,) = read(frame, tests=frame_of(spend=table()["tv"][9:13].sum(), **changes)).lift_tests
    assert (test.books, test.share, test.cut) == ("actual", 1, 1)


def test_a_switch_off_within_one_row_is_told_from_a_platform_study():
    booked, days = table()["tv"][9], {"start": "2022-03-07", "end": "2022-03-09"}
    (study,) = read(table(), tests=frame_of(spend=booked * 3 / 7, **days)).lift_tests
    (switch_off,) = read(table(), tests=frame_of(spend=booked * 3 / 4, **days)).lift_tests
    assert study.books == "planned"
    assert (switch_off.books, switch_off.share) == ("actual", pytest.approx(1))


def test_books_that_are_stated_to_be_actual_are_taken_so():
    (test,) = read(table(), tests=frame_of(spend=table()["tv"][9:13].sum(), books="actual")).lift_tests
    assert (test.books, test.share) == ("actual", pytest.approx(0.5))
    assert "give the money withheld" in refusal(table(), tests=frame_of(books="actual"))[0]


def test_a_panels_other_markets_show_what_a_holdout_withheld():
    frame = pd.concat([table().assign(region="north"), table().assign(region="south", tv=3 * table()["tv"])])
    frame.iloc[9:13, frame.columns.get_loc("tv")] = 0
    dataset = read(frame, {"market": "region"}, frame_of(markets="north"))
    assert dataset.lift_tests[0].spend == pytest.approx(table()["tv"][9:13].sum())
    assert (~dataset.fitted).sum(axis=1).tolist() == [4, 0]


def test_dating_a_test_by_its_rows_labels_is_pointed_out():
    assert "Lift test dates" not in findings(table(), tests=frame_of())
    message = findings(table(), tests=frame_of(end="2022-03-28"))["Lift test dates"]
    assert "write 2022-03-07 to 2022-04-03" in message


def test_a_tiny_lift_without_an_error_is_not_taken_as_exact():
    data = table()
    tested = data.loc[pd.to_datetime(data["date"]).between(TEST["start"], TEST["end"]), "revenue"].sum()
    (assumed,) = read(data, tests=frame_of(lift=1)).lift_tests
    (stated,) = read(data, tests=frame_of(lift=1, standard_error=0.5)).lift_tests
    assert assumed.error == pytest.approx(0.002 * tested)
    assert stated.error == 0.5


def five_regions(change):
    """North, a fifth of the market, had its tv changed for the test's four weeks."""
    frame = pd.concat([table().assign(region=name) for name in ("north", "a", "b", "c", "d")])
    frame.iloc[9:13, frame.columns.get_loc("tv")] *= 1 + change
    return frame


@pytest.mark.parametrize(("said", "change"), [({}, -1), ({"withheld": 0.5}, -0.5), ({"added": 0.5}, 0.5)])
def test_a_national_row_in_a_panel_that_holds_the_test_becomes_the_panels_row(said, change):
    national, own = (
        read(five_regions(change), {"market": "region"}, frame_of(**said, **where))
        for where in ({"share": 0.2}, {"markets": "north"})
    )
    assert national.lift_tests == own.lift_tests
    assert dict(zip(national.markets, (~national.fitted).sum(axis=1), strict=True)) == {
        "north": 4,
        **dict.fromkeys("abcd", 0),
    }


def test_a_share_that_no_markets_show_keeps_every_markets_rows_out_of_the_fit():
    frame, test = five_regions(0), frame_of(share=0.2, cooldown=7)
    assert (~read(frame, {"market": "region"}, test).fitted).sum(axis=1).tolist() == [5] * 5
    assert "Name its `markets`" in findings(frame, {"market": "region"}, test)["Lift test markets"]
    assert read(frame, {"market": "region"}, test.assign(books="planned")).fitted.all()
