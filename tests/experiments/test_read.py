"""`read_test`, on tables with a known ROI."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.errors import InputError
from tests.experiments.regions import DATA, ROI, carried_out, regions

TEST = {"markets": ["r01", "r05"], "start": "2024-03-25", "end": "2024-04-14", "channel": "search"}


def changed(change=-1.0, **options):
    return carried_out(regions(**options), TEST["markets"], TEST["start"], TEST["end"], change)


def read(table, data=None, **test):
    return mmm.read_test({"data": DATA | (data or {}), "test": TEST | test}, table)


def messages(result, topic):
    return " ".join(finding.message for finding in result.findings if finding.topic == topic)


@pytest.mark.parametrize("change", [-1.0, -0.5, 0.5])
def test_holdouts_and_heavy_ups_give_the_true_effect_money_and_roi(change):
    table, truth = changed(change)
    reading = read(table, cooldown=7)
    row, lift = reading.tables()["test_result"].iloc[0], reading.lift_test().iloc[0]
    assert list(row.index[:4]) == ["effect", "effect_low", "effect_high", "standard_error"]
    assert abs(row["effect"] - truth) < 2.5 * row["standard_error"] < 0.25 * abs(truth)
    assert row["spend"] == lift["spend"] == pytest.approx(abs(truth) / ROI)
    assert row["roi_low"] < row["roi"] == pytest.approx(ROI, rel=0.2)
    assert (lift["lift"], lift["cooldown"]) == (abs(row["effect"]), 7)
    assert lift["added" if change > 0 else "withheld"] == pytest.approx(abs(change))
    by_market = regions().groupby("region")["search"].sum()
    assert lift["share"] == pytest.approx(by_market[TEST["markets"]].sum() / by_market.sum())
    assert reading.lift_test(panel=True)["markets"][0] == "r01+r05"
    assert reading.periods.query("phase != 'before'")["gap"].sum() == pytest.approx(row["effect"])
    assert (reading.methods["effect"] @ reading.methods["weight"]) == pytest.approx(row["effect"])
    assert ("raised" if change > 0 else "lowered") in reading.verdict


def test_conversions_get_a_cpa_that_is_never_negative():
    row = read(changed()[0], {"target_type": "conversions"}).result.iloc[0]
    assert row["cpa_low"] < row["cpa"] == pytest.approx(1 / row["roi"])
    useless = changed(seed=1001)[0].assign(sales=regions(1001)["sales"])
    row = read(useless, {"target_type": "conversions"}).result.iloc[0]
    assert row["cpa_low"] > 0 and row["cpa_high"] == np.inf


def test_no_effect_is_told_from_too_much_noise():
    quiet, loud = (
        changed(seed=1001)[0].assign(sales=regions(1001, noise=noise)["sales"]) for noise in (0.02, 0.4)
    )
    assert read(quiet).outcome == "no effect"
    assert read(loud).verdict.startswith("This test couldn't have seen")
    assert read(quiet, effect=0.001).outcome == "too noisy"


def test_spend_that_did_not_change_gives_no_roi_and_no_lift_test():
    reading = read(changed()[0].assign(search=regions()["search"]))
    assert reading.roi is None and "lift_test_national" not in reading.tables()
    assert "no real change" in messages(reading, "Spend")


def test_without_a_spend_column_the_direction_is_never_taken_from_the_result():
    table, truth = changed(0.5)
    table = table.drop(columns="search")
    assert read(table).lift_test() is None
    stated = read(table, added=0.5, spend=truth / ROI)
    assert stated.roi.value == pytest.approx(ROI, rel=0.2)
    assert read(table, withheld=1).lift.high < 0
    assert "against the spend" in messages(read(table, withheld=1), "Direction")


def test_a_stated_change_that_the_books_deny_is_flagged():
    reading = read(changed(-0.5)[0], withheld=1)
    assert reading.money.change == pytest.approx(-0.5)
    assert "not the stated" in messages(reading, "Spend")


@pytest.mark.parametrize("end", ["2024-09-23", "2024-09-29"])
def test_weekly_rows_may_be_named_by_label_or_by_day(end):
    table, truth = carried_out(regions(rows=44, frequency="7D"), TEST["markets"], "2024-09-02", end)
    reading = read(table, start="2024-09-02", end=end, cooldown=10)
    assert (reading.span.end, reading.span.cooldown) == (date(2024, 9, 29), 14)
    assert reading.effect == pytest.approx(truth, rel=0.2)
    assert reading.money.amount == pytest.approx(-truth / ROI)


def test_a_part_of_a_week_moves_only_its_own_money():
    table, truth = carried_out(regions(rows=280), TEST["markets"], "2024-09-04", "2024-09-26")
    reading = read(table, {"sum_into": "weeks"}, start="2024-09-04", end="2024-09-26")
    assert reading.money.change == -1
    assert reading.money.amount == pytest.approx(-truth / ROI, rel=0.03)


def test_a_market_that_is_left_out_has_no_say_and_a_strange_one_is_named():
    table = changed()[0]
    strange = table.assign(
        sales=table["sales"] * np.where((table["region"] == "r09") & (table["date"] >= "2024-03-25"), 2, 1)
    )
    assert "r09" in messages(read(strange), "Controls")
    without = read(table[table["region"] != "r09"]).effect
    assert read(strange, leave_out=["R09"]).effect == pytest.approx(without)
    assert read(strange, controls=["r02", "r03"]).markets["group"].value_counts()["left out"] == 12


def test_a_test_that_began_earlier_than_stated_is_flagged():
    table, _ = carried_out(regions(), TEST["markets"], "2024-03-11", TEST["end"])
    assert "already" in messages(read(table), "Before the test")
    assert "already" not in messages(read(changed()[0]), "Before the test")


def test_gaps_are_refused_unless_the_config_accepts_them():
    table, truth = changed()
    holed = table[(table["date"] != "2024-02-01") | (table["region"] != "r03")]
    with pytest.raises(InputError, match="no row for 2024-02-01 in r03"):
        read(holed)
    with pytest.raises(InputError, match="blank on 2024-02-01 in r03"):
        read(table.assign(sales=holed["sales"]))
    reading = read(holed, {"missing_periods": "leave_out"})
    assert reading.controls.sum() == 14 and pd.Timestamp("2024-02-01") not in set(reading.periods["date"])
    assert reading.effect == pytest.approx(truth, rel=0.1)


def test_a_market_that_opened_late_is_no_control():
    table = changed()[0]
    reading = read(table[(table["region"] != "r03") | (table["date"] > "2024-03-01")])
    assert messages(reading, "Left out") == "r03: rows are missing."


@pytest.mark.parametrize("markets", [2, 300])
def test_very_few_and_very_many_markets(markets):
    table, truth = carried_out(regions(markets=markets, rows=50), ["r01"], "2024-02-10", "2024-02-19")
    reading = read(table, markets="r01", start="2024-02-10", end="2024-02-19")
    assert abs(reading.effect - truth) < 3 * reading.standard_error < abs(truth) / 2
    assert reading.markets["weight"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ({"controls": ["r05", "r06"]}, "test.markets and test.controls both have r05"),
        ({"leave_out": "r01"}, "test.markets and test.leave_out both have r01"),
        ({"markets": ["r011"]}, 'no market "r011". Did you mean'),
        ({"markets": []}, "test.markets is missing"),
        ({"markets": [f"r{index:02d}" for index in range(16)]}, "No market is left to compare with"),
        ({"start": "2024-01-10"}, "9 days before the test"),
        ({"start": "2024-01-01"}, "0 days before the test"),
        ({"end": "2024-05-01"}, "not within the data, 2024-01-01 to 2024-04-21"),
        ({"cooldown": 8}, "a cooldown of 8 days is not within the data"),
        ({"end": "2024-03-01"}, "before it starts"),
        ({"withheld": 0.5, "added": 1}, "keep one"),
        ({"spend": "serch"}, 'no column "serch"'),
    ],
)
def test_bad_input_is_refused(test, message):
    with pytest.raises(InputError, match=message):
        read(changed()[0], **test)


def test_rows_missing_within_the_test_are_refused():
    with pytest.raises(InputError, match="no target on 2024-04-01, within the test"):
        read(changed()[0], {"exclude": ["2024-04-01"]})


def test_adjusting_for_a_local_campaign_removes_its_bias():
    table, truth = changed()
    rng = np.random.default_rng(1000)
    on_air = np.repeat(rng.random(16 * 16) < 0.3, 7) | (
        table["region"].isin(TEST["markets"]) & (table["date"] >= TEST["start"])
    )
    table["tv"] = on_air * regions()["search"]
    table["sales"] += 2 * table["tv"]
    plain, adjusted = read(table), read(table, adjust_for="tv")
    assert plain.effect > 0.7 * truth
    assert adjusted.effect == pytest.approx(truth, rel=0.1)
    assert adjusted.standard_error < plain.standard_error / 2
    with pytest.raises(InputError, match='"search": the test itself moves it'):
        read(table, adjust_for=["tv", "search"])
    with pytest.raises(InputError, match='"note" is not a column of numbers'):
        read(table.assign(note="a"), adjust_for="note")


def with_a_dead_feed(table, market):
    return table.assign(
        sales=table["sales"].mask((table["region"] == market) & (table["date"] > "2024-04-09"), 0)
    )


def test_a_feed_that_stops_during_the_test_does_not_pass_for_an_effect():
    table = changed()[0]
    reading = read(with_a_dead_feed(table, "r02"))
    assert reading.effect == pytest.approx(read(table, leave_out="r02").effect)
    assert "r02 is ten times beyond" in messages(reading, "Left out")
    with pytest.raises(InputError, match=r"sales in r01 is ten times beyond .* 2024-04-10 to 2024-04-14"):
        read(with_a_dead_feed(table, "r01"))
    assert read(with_a_dead_feed(table, "r01"), {"real_jumps": "sales"}).outcome == "effect"


def test_a_lost_day_in_a_tested_market_is_pointed_out():
    table = changed()[0]
    table.loc[(table["region"] == "r01") & (table["date"] == "2024-04-02"), "sales"] = 0
    assert "r01 is ten times beyond" in messages(read(table), "Tested markets")


def test_a_day_on_which_every_market_is_closed_is_no_broken_feed():
    table = changed()[0]
    assert (
        read(table.assign(sales=table["sales"].mask(table["date"] == "2024-04-01", 0))).controls.sum() == 14
    )


def test_totals_are_refused_as_markets_and_as_rows():
    table = changed()[0]
    whole = table.drop(columns="region").groupby("date", as_index=False).sum().assign(region="UK")
    with pytest.raises(InputError, match='"UK" is the sum of the others'):
        read(pd.concat([table, whole]))
    assert read(pd.concat([table, whole]), leave_out="UK").effect == pytest.approx(read(table).effect)
    with pytest.raises(InputError, match="as a running total does"):
        read(table.assign(sales=table.groupby("region")["sales"].cumsum()))


def test_markets_may_be_joined_in_one_text():
    assert read(changed()[0], markets="r01 + r05").tested.nonzero()[0].tolist() == [1, 5]


def test_a_precise_test_that_lands_between_zero_and_what_matters_is_not_called_blind():
    table = regions()
    null = read(table, cooldown=0)
    rows = table["region"].isin(TEST["markets"]) & table["date"].between(TEST["start"], TEST["end"])
    table.loc[rows, "sales"] += (1.5 * null.standard_error - null.effect) / rows.sum()
    reading = read(table, effect=2.8 * null.standard_error / null.counterfactual)
    assert reading.verdict.startswith("This test can't tell no effect from")
