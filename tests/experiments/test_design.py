"""`design_test`: its limits, its choice, and its promises."""

from datetime import date
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.dataset import Calendar
from mmm.errors import InputError
from mmm.experiments.design.choice import CandidateGroups
from mmm.experiments.timing import first_start, peaks
from tests.experiments.regions import DATA, ROI, carried_out, regions


def design(table=None, test=None, **limits):
    config = {"data": DATA, "test": {"channel": "search"} | (test or {}), "design": limits}
    return mmm.design_test(config, regions() if table is None else table)


def test_the_search_finds_the_group_that_brute_force_does():
    sales = regions(markets=10).pivot(index="region", columns="date", values="sales").to_numpy()
    found = CandidateGroups.build(sales, np.arange(112), "daily", 14, np.zeros(10, bool), np.ones(10, bool))
    groups = [np.isin(range(10), group) for size in (1, 2, 3) for group in combinations(range(10), size)]
    np.testing.assert_array_equal(found.best(np.full((1, 10), 1 / 3)), min(groups, key=found.variance))


def test_noisy_markets_are_not_tested():
    table = regions()
    loud = table["region"] < "r08"
    table["sales"] = table["sales"].where(~loud, regions(noise=0.2)["sales"])
    assert min(design(table, lengths=14).tested) >= "r08"


def test_the_choice_does_not_see_the_latest_rows_but_the_promise_does():
    plain, table = design(lengths=14), regions()
    late = (table["date"] > "2024-03-26") & table["region"].isin(plain.tested)
    table["sales"] = table["sales"].where(~late, regions(noise=0.1)["sales"])
    worse = design(table, lengths=14)
    assert worse.tested == plain.tested
    assert worse.chosen.detectable > 2 * plain.chosen.detectable


def test_rows_from_the_start_on_are_never_used():
    table, dates = regions(), {"start": "2024-03-25", "end": "2024-04-07"}
    whole, past = design(table, dates), design(table[table["date"] < "2024-03-25"], dates)
    pd.testing.assert_frame_equal(whole.options, past.options)
    assert (whole.chosen.span.start, whole.chosen.span.end) == (date(2024, 3, 25), date(2024, 4, 7))


def test_every_limit_holds():
    offered = [f"r{index:02d}" for index in range(10)]
    found = design(
        test={"markets": offered, "leave_out": ["r15"], "cooldown": 7},
        include=["r02"],
        spare=["r11"],
        share=0.25,
        most_markets=3,
        blackout=[["2024-05-01", "2024-05-20"]],
        budget=9000,
        roi=ROI,
    )
    markets, options = found.tables()["test_design"].set_index("market"), found.options
    assert "r02" in found.tested and set(found.tested) <= set(offered)
    assert (markets["group"]["r11"], markets["group"]["r15"]) == ("control", "left out")
    assert options["share"].max() <= 0.25 and options["markets"].max() <= 3 and options["spend"].max() <= 9000
    assert (options["start"] == "2024-05-21").all()


def test_a_weak_test_grows_but_only_past_limits_that_nobody_set():
    table = regions(markets=30, rows=200, noise=0.1)
    limited = design(table, {"effect": 0.012}, share=0.3, lengths=[14, 28, 42, 56])
    grown = design(table, {"effect": 0.012})
    assert limited.options["share"].max() <= 0.3 and limited.options["periods"].max() == 56
    assert grown.chosen.power > limited.chosen.power + 0.1
    assert 0.3 < grown.options["share"][0] <= 0.5 and "Size" in {each.topic for each in grown.findings}
    assert design(table, {"effect": 0.1}).options["share"].max() <= 0.3
    assert design(table, {"effect": 0.001}).verdict.startswith("No test within the limits is likely")


def test_a_market_may_be_spared_from_those_on_offer():
    assert design(test={"markets": ["r01", "r02"]}, spare="r01", lengths=14).tested == ["r02"]


def test_a_market_without_the_channel_is_not_tested():
    table = regions()
    table.loc[table["region"] > "r03", "search"] = 0
    assert max(design(table, lengths=14).tested) <= "r03"


def test_it_takes_the_cheapest_test_with_enough_power_or_else_the_strongest():
    options = design(roi=0.25).options
    assert options["power"].min() < 0.8 <= options["power"][0]
    assert options["spend"][0] == options.query("power >= 0.8")["spend"].min()
    weak = design(roi=0.02)
    assert weak.chosen.power == weak.options["power"].max() < 0.8
    assert "Power" in [finding.topic for finding in weak.findings]


def test_the_promised_error_is_the_closed_form_and_the_readings():
    table = regions(rows=140)
    found = design(table[table["date"] < "2024-04-22"], lengths=28)
    sizes = table.groupby("region")["sales"].mean()[found.tested]
    spread = (sizes**2).sum() / sizes.sum() ** 2 + 1 / (16 - len(sizes))
    exact = 0.02 * np.sqrt(spread * (1 / 28 + 1 / 112))
    assert found.chosen.standard_error / found.chosen.target == pytest.approx(exact, rel=0.35)
    span = found.chosen.span
    table, truth = carried_out(table, found.tested, span.start, span.end)
    reading = mmm.read_test(found.config, table)
    assert reading.standard_error == pytest.approx(found.chosen.standard_error, rel=0.35)
    assert found.chosen.spend == pytest.approx(-truth / ROI, rel=0.15)


def test_hundreds_of_markets_are_pooled_within_the_limits():
    found = design(regions(markets=260, rows=30), include=["r07"], spare=["r08"], lengths=7, most_markets=20)
    assert "r07" in found.tested and "r08" not in found.tested and len(found.tested) <= 20


@pytest.mark.parametrize(
    ("test", "limits", "message"),
    [
        ({}, {"include": ["r01"], "spare": ["r01"]}, "design.include and design.spare both have r01"),
        ({}, {"include": ["r01", "r02"], "share": 0.01}, "over design.share"),
        ({}, {"share": 0.001}, "No market can be tested"),
        ({}, {"budget": 1}, "covers no test"),
        ({}, {"lengths": [999]}, "999 is too long"),
        ({"start": "2024-05-01"}, {"blackout": ["2024-05-03"]}, "design.blackout"),
        ({"start": "2042-05-01"}, {}, "far from the data"),
        ({"channel": "tv"}, {"budget": 100}, "needs the channel's spend"),
    ],
)
def test_impossible_limits_are_refused(test, limits, message):
    with pytest.raises(InputError, match=message):
        design(test=test, **limits)


def test_last_years_peak_returns_with_a_week_to_each_side():
    sales = np.random.default_rng(1000).normal(100, 2, (1, 104))
    sales[0, [8, 60, 99]] *= 1.6
    found = peaks(sales, Calendar("weekly", date(2022, 1, 3), 156))
    assert list(np.flatnonzero(found)) == [111, 112, 113, 150, 151, 152]


def test_a_start_avoids_peaks_if_it_can_and_blackouts_always():
    rows, spend = np.arange(20), np.ones(20)
    assert first_start(spend, rows == 3, rows == 8, 4, 1) == 9
    assert first_start(spend * (rows < 8), rows == 0, rows < 12, 4, 1) == 1
    assert first_start(spend, rows % 4 == 0, rows < 0, 4, 1) is None


def test_two_bare_dates_of_blackout_are_ambiguous():
    with pytest.raises(InputError, match=r"write \[\[2024-05-01, 2024-06-30\]\] for the span"):
        mmm.design_test({"data": DATA, "design": {"blackout": ["2024-05-01", "2024-06-30"]}}, regions())
