"""The baseline's blocks, on a shop in which something was planted."""

import re
from datetime import date

import numpy as np
import pandas as pd
import pytest

import mmm
from tests.consensus.shop import ROI, WEEKS, checks, figures, fit, shop

QUICK = {"consensus": {"chains": 2, "sweeps": 600, "draws": 200}}
BLACK_FRIDAY_WEEKS = ["2022-11-21", "2023-11-20"]


def planted(rows, amount):
    table = shop()[0]
    table.loc[rows, "revenue"] += amount
    return table


def forecast(run, dates, column="predicted"):
    return mmm.forecast(run, dates=dates).periods[column]


def test_black_friday_is_forecast_in_its_own_week():
    run = fit(planted(WEEKS.isin(pd.to_datetime(BLACK_FRIDAY_WEEKS)), 500_000), **QUICK)
    peaks = run.baseline_events.query("event == 'yearly peak' and effect > 250_000")
    assert peaks["start"].tolist() == list(pd.to_datetime(BLACK_FRIDAY_WEEKS))
    # 53 weeks after the last, so the same date and the same week of the year are both wrong.
    coming = forecast(run, "2024-11-11:2024-12-08", "peaks")
    assert coming.tolist() == pytest.approx([0, 0, 500_000, 0], abs=50_000)


def test_a_stock_out_is_listed_with_its_dates_and_credited_to_no_channel():
    table = shop(share=1)[0]  # search is off in rows 90 to 97
    table.loc[90:97, "revenue"] -= 200_000
    run = fit(table, **QUICK)
    (episode,) = run.baseline_events.itertuples()
    assert (episode.event, episode.start, episode.end.date()) == ("episode", WEEKS[90], date(2023, 11, 19))
    assert episode.effect_low < -200_000 < episode.effect_high
    assert figures(run).loc["search", "roi"] < 1.6 * ROI["search"]
    (note,) = checks(run, "Events")
    assert "1 episode" in note.message and "2023-09-25" in note.message
    a_year_on = forecast(run, "2024-09-23:2024-11-17")
    assert a_year_on.mean() == pytest.approx(table["revenue"].loc[90:97].mean() + 200_000, rel=0.04)


def test_a_pause_that_costs_less_than_expected_is_no_rise_in_demand():
    rng = np.random.default_rng(0)
    spend = 10_000 * rng.lognormal(0, 0.3, len(WEEKS))
    spend[70:73] = 0
    # Rising returns: a straight line through ordinary weeks would lose far more in the pause.
    revenue = 200_000 + 30_000 * (spend / 10_000) ** 1.6 + rng.normal(0, 2_000, len(WEEKS))
    config = {
        "data": {"date": "date", "target": "revenue"},
        "media": ["search"],
        "search": {"iterations": 20},
    }
    run = mmm.run(config | QUICK, pd.DataFrame({"date": WEEKS, "revenue": revenue, "search": spend}))
    assert run.baseline_events.empty
    assert run.channels["contribution"][0] == pytest.approx((revenue - 200_000).sum(), rel=0.15)


def test_a_closure_that_recovers_slowly_is_not_credited_to_the_budgets_that_were_cut():
    market = mmm.simulate("shut_down", 19)
    run = mmm.run(market.config | QUICK | {"search": {"iterations": 20}}, market.data)
    truth = market.totals["contribution"]
    assert (figures(run)["contribution"] - truth).abs().sum() < 0.5 * truth.sum()


def test_a_step_is_kept():
    table = planted(slice(100, None), 150_000)
    run = fit(table, **QUICK)
    (step,) = run.baseline_events.query("event == 'step'").itertuples()
    assert (step.start, step.effect) == (WEEKS[100], pytest.approx(150_000, rel=0.15))
    coming = forecast(run, "2024-07-01:2024-12-29")
    assert coming.mean() == pytest.approx(table["revenue"][100:].mean(), rel=0.04)


def test_one_odd_month_at_the_end_is_no_lasting_step():
    table = shop()[0][:36].assign(date=pd.date_range("2021-01-01", periods=36, freq="MS"))
    table.loc[35, "revenue"] *= 0.6
    run = fit(table, **QUICK)
    assert forecast(run, "next 12").mean() == pytest.approx(table["revenue"][23:35].mean(), rel=0.1)


def test_a_slight_episode_does_not_blur_the_dates_of_a_great_one():
    table = planted(slice(60, 63), -700_000)
    table.loc[54:59, "revenue"] -= 50_000
    events = fit(table, **QUICK).baseline_events
    (great,) = events.query("effect < -300_000").itertuples()
    assert (great.start, great.effect) == (WEEKS[60], pytest.approx(-700_000, rel=0.1))


def test_a_forecast_says_when_it_leaves_out_a_sale_that_came_on_other_dates_each_year():
    table = shop()[0]
    for start in (len(table) - 50, len(table) - 96):
        table.loc[start : start + 1, "revenue"] += 1_500_000
    run = fit(table, **QUICK)
    soon, later = (
        [each for each in mmm.forecast(run, dates=dates).findings if each.topic == "Episodes"]
        for dates in ("next 13", "next 6")
    )
    assert not later  # only one year had a sale in those weeks
    added = re.findall(r"([\d.]+)M", soon[0].message)
    assert list(map(float, added)) == pytest.approx([3, 3], rel=0.15)


def test_the_dip_after_a_promotion_is_found():
    promotion = (np.random.default_rng(5).random(len(WEEKS)) < 0.12).astype(float)
    table = shop()[0].assign(promotion=promotion)
    effect = np.convolve(promotion, [150_000, -40_000, -40_000])[: len(WEEKS)]
    table["revenue"] += effect
    found = fit(table, controls=["promotion"], **QUICK).contributions["promotion"]
    np.testing.assert_allclose(found - found.median(), effect, atol=15_000)


def test_a_plain_shop_has_no_events():
    run = fit(shop()[0], **QUICK)
    assert run.baseline_events.empty and "baseline_events" not in run.tables()
    assert not checks(run, "Events")
