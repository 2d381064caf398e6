"""The simulator is the yardstick, so it is checked against facts worked out from its tables alone."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import yaml
from pandas.testing import assert_frame_equal

from benchmarks.cases import simulated_cases
from benchmarks.peers.stored import PEERS
from benchmarks.recovery import score_peer
from benchmarks.scoring import Estimate, score
from benchmarks.seed_sets import peer_markets, report_markets, tuning_markets
from data.make_demo import demo_files
from mmm.errors import InputError
from mmm.simulation import KINDS, SimulatedMarket, simulate

SEEDS = range(6)
EVERY_LAYOUT = pytest.mark.parametrize(
    ("kind", "markets"), [*((kind, 1) for kind in KINDS), ("mixed", 12), ("monthly", 5)]
)


def spend_of(market: SimulatedMarket) -> pd.DataFrame:
    return market.data[list(market.channels)]


def media_share(market: SimulatedMarket) -> float:
    return market.totals["contribution"].sum() / market.data["revenue"].sum()


def impulse_response(market: SimulatedMarket, channel: str) -> np.ndarray:
    """The response to one period of ordinary spend, from that period on."""
    plan = market.data[["date"]].assign(**{channel: 0.0})
    plan.loc[50, channel] = market.data[channel].mean()
    return market.response(plan)[channel].to_numpy()[50:]


def budget_correlation(market: SimulatedMarket) -> float:
    return spend_of(market).corr().to_numpy()[np.triu_indices(len(market.channels), 1)].mean()


def search_follows_baseline(market: SimulatedMarket) -> float:
    return market.data["search"].corr(market.contributions["baseline"])


def dark_share(market: SimulatedMarket) -> float:
    return (spend_of(market) == 0).to_numpy().mean()


def noise_persistence(market: SimulatedMarket) -> float:
    return market.contributions["noise"].autocorr()


def unexplained_baseline(market: SimulatedMarket) -> float:
    """What a line, two harmonics and the controls leave of the baseline, relative to its mean."""
    years = (market.data["date"] - market.data["date"][0]).dt.days.to_numpy() / 365.25
    waves = [wave(2 * np.pi * harmonic * years) for wave in (np.sin, np.cos) for harmonic in (1, 2)]
    design = np.column_stack([np.ones_like(years), years, *waves, market.data[["price", "promo"]]])
    baseline = market.contributions["baseline"].to_numpy()
    return (baseline - design @ np.linalg.lstsq(design, baseline)[0]).std() / baseline.mean()


def growth_of_season(market: SimulatedMarket) -> float:
    baseline = market.contributions["baseline"]
    return baseline[-52:].std() / baseline[:52].std()


@EVERY_LAYOUT
def test_components_add_up_to_revenue(kind: str, markets: int) -> None:
    market = simulate(kind, 1, markets=markets)
    channels, parts = list(market.channels), market.contributions
    np.testing.assert_allclose(
        parts[["baseline", *channels, "noise"]].sum(axis=1), market.data[market.target], atol=1e-9
    )
    np.testing.assert_allclose(parts[channels].sum(), market.totals["contribution"])
    np.testing.assert_allclose(spend_of(market).sum(), market.totals["spend"])
    assert (parts["baseline"] > 0).all()
    assert (parts[channels] >= 0).all(axis=None)
    if kind != "few_orders":
        assert 0.01 < parts["noise"].std() / market.data["revenue"].mean() < 0.15


@EVERY_LAYOUT
def test_a_future_leaves_the_history_alone(kind: str, markets: int) -> None:
    short, long = (simulate(kind, 2, markets=markets, future_periods=periods) for periods in (0, 30))
    assert_frame_equal(short.data, long.data, check_exact=True)
    assert_frame_equal(short.lift_tests, long.lift_tests, check_exact=True)
    assert list(long.future) == list(long.data)
    assert len(long.future) == 30 * markets
    assert long.future["date"].min() > long.data["date"].max()


@EVERY_LAYOUT
def test_curves_are_the_response_to_scaled_spend(kind: str, markets: int) -> None:
    market = simulate(kind, 3, markets=markets)
    channels = list(market.channels)
    plan = market.data.assign(**{channel: 1.5 * market.data[channel] for channel in channels})
    np.testing.assert_allclose(market.response(plan)[channels].sum(), market.curves.loc[1.5])
    np.testing.assert_allclose(market.curves.loc[1.0], market.totals["contribution"])
    assert (market.curves.loc[0.0] == 0).all()
    assert (market.curves.diff().dropna() >= 0).all(axis=None)


@pytest.mark.parametrize(
    ("kind", "markets"), [("flighted", 1), ("always_on", 1), ("daily", 1), ("monthly", 1), ("plain", 7)]
)
def test_lift_is_the_response_lost_by_switching_off(kind: str, markets: int) -> None:
    market = simulate(kind, 0, markets=markets, lift_tests=60)
    data, ratios = market.data, []
    for test in market.lift_tests.itertuples():
        during = data["date"].between(test.start, test.end)
        if markets > 1:
            during &= data["region"].isin(test.markets.split("+"))
        switched_off = market.response(data.assign(**{test.channel: data[test.channel].mask(during, 0.0)}))
        ratios.append(
            test.lift / (market.contributions[test.channel] - switched_off[test.channel])[during].sum()
        )
        assert test.spend == pytest.approx(data.loc[during, test.channel].sum())
        assert test.standard_error == pytest.approx(0.1 * test.lift, abs=0.01)
        assert 42 <= (test.end - test.start).days + 1 <= 62
        assert test.start in set(data["date"])
    # Three standard errors of the mean and of the deviation of 60 draws.
    assert np.mean(ratios) == pytest.approx(1, abs=0.04)
    assert np.std(ratios) == pytest.approx(0.1, abs=0.03)


def test_lift_tests_go_to_the_largest_budgets_and_leave_the_data_alone() -> None:
    market = simulate("plain", 4)
    assert list(market.lift_tests["channel"]) == list(spend_of(market).sum().nlargest(2).index)
    assert_frame_equal(market.data, simulate("plain", 4, lift_tests=0).data)


def test_the_seed_alone_decides_the_market() -> None:
    assert simulate(seed=5).files() == simulate(seed=5).files()
    assert simulate(seed=5).files()["data.csv"] != simulate(seed=6).files()["data.csv"]


@pytest.mark.parametrize(
    ("kind", "measure", "least_excess"),
    [
        ("correlated_budgets", budget_correlation, 0.25),
        ("follows_demand", search_follows_baseline, 0.3),
        ("flighted", dark_share, 0.15),
        ("autocorrelated", noise_persistence, 0.45),
        ("drifting", unexplained_baseline, 0.03),
        ("multiplicative", growth_of_season, 0.15),
    ],
)
def test_a_kind_has_more_of_its_trait_than_a_plain_market(
    kind: str, measure: Callable[[SimulatedMarket], float], least_excess: float
) -> None:
    own, plain = (np.mean([measure(simulate(name, seed)) for seed in SEEDS]) for name in (kind, "plain"))
    assert own > plain + least_excess


@pytest.mark.parametrize("seed", SEEDS)
def test_kinds_of_return(seed: int) -> None:
    assert 0.09 < media_share(simulate("plain", seed)) < 0.36
    assert 0.02 < media_share(simulate("small_media", seed)) < 0.045
    assert 0.54 < media_share(simulate("large_media", seed)) < 0.66
    assert (simulate("useless_channel", seed).totals["contribution"] == 0).sum() == 1
    worst = simulate("largest_is_worst", seed).totals
    assert worst["spend"].idxmax() == worst["roi"].idxmin()
    rois = simulate("tenfold_roi", seed).totals["roi"]
    assert rois.max() >= 10 * rois.min()


@pytest.mark.parametrize("seed", SEEDS)
def test_kinds_of_timing(seed: int) -> None:
    assert dark_share(simulate("always_on", seed)) == 0
    assert impulse_response(simulate("plain", seed), "tv").argmax() == 0
    assert 1 <= impulse_response(simulate("delayed_peaks", seed), "tv").argmax() <= 4
    assert set(simulate("daily", seed).data["date"].diff().dt.days.dropna()) == {1}
    months = simulate("monthly", seed).data["date"]
    assert 48 <= len(months) <= 72
    assert (months.dt.day == 1).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_kinds_of_curve(seed: int) -> None:
    curves = simulate("never_flat", seed).curves
    np.testing.assert_allclose(curves.loc[2.0] / curves.loc[1.0], curves.loc[0.2] / curves.loc[0.1])
    assert (simulate("other_curves", seed).curves.diff().diff().dropna() < 0).all(axis=None)


def test_a_plan_for_the_future_changes_only_its_own_channel_and_dates() -> None:
    market = simulate("plain", 0, periods=104, future_periods=13)
    usual = market.response(market.future)
    dark = market.response(market.future[["date"]].assign(search=0.0))
    assert_frame_equal(dark[:104], usual[:104])
    assert_frame_equal(dark.drop(columns="search"), usual.drop(columns="search"))
    assert 0 < dark["search"][104] < usual["search"][104]


def test_panels_are_ragged_and_small_markets_are_noisier() -> None:
    market = simulate("plain", 0, markets=30, periods=104)
    regions = market.data.groupby("region")
    assert regions.size().min() < regions.size().max() == 104
    assert (market.market_totals["spend"] == 0).any()
    population = regions["population"].first()
    assert population.max() > 10 * population.min()
    noise = (market.contributions["noise"] / market.data["revenue"]).groupby(market.data["region"]).std()
    assert noise.corr(population, method="spearman") < -0.8


@pytest.mark.parametrize("spread", [0.0, 0.2, 0.8])
def test_market_spread_is_the_deviation_of_log_roi(spread: float) -> None:
    rois = simulate("plain", 0, markets=30, market_spread=spread).market_totals["roi"]
    assert np.log(rois).groupby("channel").std().mean() == pytest.approx(spread, rel=0.15, abs=1e-9)


@pytest.mark.parametrize("markets", [1, 3])
def test_files_agree_with_each_other(markets: int) -> None:
    files = simulate(markets=markets, channels=40).files()
    config, truth = yaml.safe_load(files["config.yaml"]), json.loads(files["truth.json"])
    data = pd.read_csv(io.StringIO(files[config["data"]["path"]]))
    by_period = pd.read_csv(io.StringIO(files["truth_periods.csv"]))
    assert len(pd.read_csv(io.StringIO(files[config["lift_tests"]]))) == 2
    assert config["data"].get("market") == truth.get("geo")
    assert len(config["media"]) == 40
    for channel in config["media"]:
        assert data[channel].sum() == pytest.approx(truth["channels"][channel]["spend"])
        assert by_period[channel].sum() == pytest.approx(truth["channels"][channel]["contribution"], abs=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "flihgted"}, "Did you mean flighted"),
        ({"seed": -1}, "seed is -1"),
        ({"periods": 5}, "periods is 5"),
        ({"channels": 41}, "from 1 to 40"),
        ({"channels": 2.5}, "whole number"),
        ({"frequency": "hourly"}, "daily, weekly, monthly"),
        ({"markets": 0}, "markets is 0"),
        ({"market_spread": float("nan")}, "market_spread"),
        ({"lift_tests": -1}, "lift_tests"),
        ({"start": "soon"}, "start is 'soon'"),
    ],
)
def test_bad_arguments_are_refused(arguments: dict[str, Any], message: str) -> None:
    with pytest.raises(InputError, match=message):
        simulate(**arguments)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ({"date": ["2021-01-05"], "tv": [1.0]}, "2021-01-05"),
        ({"date": ["2021-01-04"] * 2, "tv": [1.0, 2.0]}, "repeated"),
        ({"date": ["2021-01-04"], "tv": [-1.0]}, "negative"),
        ({"date": ["2021-01-04"], "television": [1.0]}, "any of tv"),
    ],
)
def test_bad_plans_are_refused(plan: dict[str, list[Any]], message: str) -> None:
    with pytest.raises(InputError, match=message):
        simulate().response(pd.DataFrame(plan))


def test_the_demo_is_what_its_script_makes() -> None:
    for name, text in demo_files().items():
        assert (Path(__file__).parents[2] / "data" / name).read_text() == text


def test_scores_match_a_worked_example() -> None:
    estimates = {"search": Estimate(20, 10, 35), "tv": Estimate(90, 50, 120), "radio": Estimate(10)}
    assert score(estimates, {"tv": 60, "search": 40, "radio": 0}) == (0.6, 1.2, 2, 1)


def test_no_market_is_both_tuned_and_reported_on() -> None:
    assert len(set(report_markets())) >= 75
    assert not set(report_markets()) & set(tuning_markets(per_kind=1000))


@pytest.mark.parametrize("peer", PEERS)
def test_stored_answers_are_for_the_markets_the_simulator_makes(peer: str) -> None:
    assert len(score_peer(peer, simulated_cases(peer_markets()))) >= 12
