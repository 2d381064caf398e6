"""Each kind of business shows in its tables what its name says."""

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.simulation import BUSINESS_KINDS, simulate
from mmm.simulation.retail_days import black_friday

SEEDS = range(6)


def markets_of(kind, **options):
    """Those in which nothing else happens."""
    markets = (simulate(kind, seed, **options) for seed in range(16))
    return [market for market in markets if len(market.traits.happenings) <= 1][:6]


def total_spend(market):
    return market.data[list(market.channels)].sum(axis=1)


def against_usual(series, weeks=41):
    return series / series.rolling(weeks, center=True, min_periods=1).median()


def test_black_friday_follows_the_fourth_thursday():
    assert [black_friday(year).day for year in (2018, 2019, 2023, 2024)] == [23, 29, 24, 29]


def test_black_friday_lifts_demand_budgets_and_what_media_yields():
    spend = []
    for market in markets_of("retail_peaks", periods=156):
        week = market.data.index[market.data["date"] == "2022-11-21"][0]
        assert against_usual(market.contributions["baseline"], 13)[week] > 1.15
        steady = market.response(market.data[["date"]].assign(search=market.data["search"].mean()))["search"]
        assert steady[week] > steady[week - 4]
        spend.append(against_usual(market.data["search"])[week])
    assert np.mean(spend) > 1.3


def test_sales_are_in_no_column():
    for market in markets_of("unrecorded_sales"):
        lift = against_usual(market.contributions["baseline"], 13)
        assert (lift[market.data["promo"] == 0] > 1.2).sum() >= 3


def test_promotions_are_followed_by_a_dip():
    for market in markets_of("promotion_dips"):
        lift, promo = against_usual(market.contributions["baseline"], 13), market.data["promo"]
        assert lift[promo == 1].mean() > 1.15
        assert lift[promo.diff() == -1].mean() < 0.97


def test_sales_and_budgets_grow_about_sixfold():
    markets = markets_of("growth", periods=208)
    for series in ([market.data["revenue"] for market in markets], map(total_spend, markets)):
        assert 4 < np.median([each[-13:].mean() / each[:13].mean() for each in series]) < 10


@pytest.mark.parametrize(("kind", "most"), [("stock_outs", 0.87), ("shut_down", 0.75)])
def test_breaks_cut_sales_and_search_together(kind, most):
    def demand_when_search_is_lowest(market):
        week = against_usual(market.data["search"], 81).idxmin()
        return against_usual(market.contributions["baseline"], 81)[week]

    # A median, since a mild stock-out can fall in the high season.
    assert np.median([demand_when_search_is_lowest(market) for market in markets_of(kind)]) < most


def test_a_relaunch_is_a_lasting_step():
    def largest_step(market):
        level = market.contributions["baseline"].rolling(6).median()
        return (level / level.shift(8)).max()

    assert np.median([largest_step(market) for market in markets_of("relaunch")]) > 1.35


def test_budgets_follow_the_month_before_and_not_the_month_after():
    def correlation(market, shift):
        return market.data["search"].corr(market.data["revenue"].rolling(4).mean().shift(shift))

    markets = markets_of("follows_sales")
    before, after = (np.mean([correlation(market, shift) for market in markets]) for shift in (1, -4))
    assert before > max(after, 0.5)


def test_few_orders_are_counts_with_a_counts_noise():
    for market in markets_of("few_orders"):
        orders, noise = market.data["orders"], market.contributions["noise"]
        assert (orders == orders.round()).all()
        assert 1 < orders.mean() < 10
        assert 0.8 < noise.var() / orders.mean() < 1.35


@pytest.mark.parametrize(("kind", "share"), [("no_media", 0), ("faint_media", 0.03), ("dominant_media", 0.8)])
@pytest.mark.parametrize("seed", SEEDS)
def test_media_has_its_share(kind, share, seed):
    market = simulate(kind, seed)
    assert (market.totals["spend"] > 0).all()
    assert market.totals["contribution"].sum() / market.data["revenue"].sum() == pytest.approx(share, rel=0.2)


@pytest.mark.parametrize("kind", BUSINESS_KINDS)
@pytest.mark.parametrize(("frequency", "periods"), [("daily", 140), ("weekly", 20), ("monthly", 12)])
def test_the_shortest_histories_are_whole(kind, frequency, periods):
    market = simulate(kind, 0, frequency=frequency, periods=periods, markets=2)
    assert np.isfinite(market.contributions.select_dtypes("number")).all(axis=None)


@pytest.mark.parametrize(("kind", "markets"), [("mixed", 8), ("few_orders", 1), ("no_media", 1)])
def test_the_files_are_read_as_written(kind, markets, tmp_path):
    for name, text in simulate(kind, markets=markets).files().items():
        (tmp_path / name).write_text(text)
    if markets > 1:
        assert pd.read_csv(tmp_path / "lift.csv")["markets"].str.contains("+", regex=False).all()
    assert len(mmm.check(tmp_path / "config.yaml").dataset.lift_tests) == 2
