"""When a stated prior or a lift test contradicts the sales data, the right one gives way and is named."""

from functools import cache

import numpy as np
import pytest

from .shop import ROI, TEST, checks, figures, fit, shop

TABLE, LIFT, _ = shop(share=0.35)
HOLDOUT = TEST | {"share": 0.35}


@cache
def alone():
    return figures(fit(TABLE))


@pytest.mark.parametrize("stated", [[6, 8], [0.2, 0.4], [1500, 2500]], ids=str)
def test_strong_data_overrules_a_stated_prior(stated):
    run = fit(TABLE, {"tv": {"roi_prior": stated}})
    assert figures(run).loc["tv", "roi"] == pytest.approx(ROI["tv"], rel=0.15)
    (conflict,) = checks(run, "Prior conflict")
    assert conflict.status != "pass" and "roi_prior of tv" in conflict.message


def test_a_prior_that_agrees_stands_and_narrows_the_figure():
    run = fit(TABLE, {"search": {"roi_prior": [2.7, 3.3]}})
    search, without = figures(run).loc["search"], alone().loc["search"]
    assert not checks(run, "Prior conflict")
    assert search["roi"] == pytest.approx(ROI["search"], rel=0.07)
    assert search["roi_high"] - search["roi_low"] < 0.7 * (without["roi_high"] - without["roi_low"])


def test_an_odd_prior_stands_on_a_channel_that_the_data_cannot_measure():
    table = TABLE.assign(tiny=np.random.default_rng(3).gamma(2, 5, len(TABLE)))
    run = fit(table, {"tiny": {"roi_prior": [6, 8]}})
    assert not checks(run, "Prior conflict")
    assert figures(run).loc["tiny", "roi"] == pytest.approx(np.sqrt(6 * 8), rel=0.05)


@pytest.mark.parametrize("error", [0.05, None], ids=["a stated error", "the default error"])
@pytest.mark.parametrize("slip", [10, 1000, 0.001])
def test_a_lift_of_the_wrong_scale_is_set_aside(slip, error):
    test = HOLDOUT | {"lift": slip * LIFT, "standard_error": error and error * slip * LIFT}
    run = fit(TABLE, lift_tests=[test])
    np.testing.assert_allclose(figures(run)["roi"], alone()["roi"], rtol=0.15)
    (conflict,) = checks(run, "Lift test conflict")
    assert conflict.status == "fail"
    assert f"search test from {TEST['start']}" in conflict.message and "set aside" in conflict.message


@pytest.mark.parametrize("others", [[], [HOLDOUT | {"lift": LIFT}]], ids=["alone", "beside a true one"])
def test_the_search_leaves_out_a_test_that_is_set_aside(others):
    slipped = HOLDOUT | {"channel": "tv", "lift": 1, "standard_error": 0.1}
    run, without = fit(TABLE, lift_tests=[slipped, *others]), fit(TABLE, lift_tests=others or None)
    np.testing.assert_allclose(figures(run)["pareto_roi"], figures(without)["pareto_roi"], rtol=0.02)
    assert ("MAPE.LIFT" in run.search.reason) == bool(others)


def test_a_true_lift_raises_no_conflict():
    run = fit(TABLE, lift_tests=[HOLDOUT | {"lift": LIFT, "standard_error": 0.05 * LIFT}])
    assert not checks(run, "Lift test conflict")
    assert figures(run).loc["search", "roi"] == pytest.approx(ROI["search"], rel=0.15)


def test_an_honest_test_counts_against_confounded_data():
    table, lift, _ = shop(share=0.35, noise=25_000, demand_pull=35_000)
    run = fit(table, lift_tests=[HOLDOUT | {"lift": lift, "standard_error": 0.05 * lift}])
    assert figures(fit(table)).loc["search", "roi"] > 2 * ROI["search"]
    assert all(conflict.status != "fail" for conflict in checks(run, "Lift test conflict"))
    assert run.lift_tests["modelled"][0] == pytest.approx(lift, rel=0.2)


@pytest.mark.parametrize(
    ("test", "is_doubted"),
    [
        ({"channel": "social", "lift": 100_000}, True),
        ({"channel": "tv+search", "lift": 900_000}, False),
        ({"channel": "tv+search", "lift": 900_000_000}, True),
    ],
    ids=["of a small channel", "of the two largest", "set aside"],
)
def test_a_high_media_share_is_doubted_unless_tests_back_most_of_it(test, is_doubted):
    table = shop()[0]
    table["revenue"] -= 690_000
    (share,) = checks(fit(table, lift_tests=[TEST | test]), "Media share")
    assert ("unusually high" in share.message) == is_doubted
