"""The estimator, against plain regressions, closed forms and known truths."""

import numpy as np
import pytest
from scipy.optimize import minimize

from mmm.experiments.comparison import GeoSeries, compare
from mmm.experiments.comparison.anchors import anchor_weights
from mmm.experiments.comparison.blend import best_blend
from mmm.experiments.comparison.series import pooling
from mmm.experiments.comparison.weights import METHODS, control_weights


def compared(sales, tested=1, past=60):
    return compare(GeoSeries.build(sales[:tested], sales[tested:], past, np.arange(sales.shape[1]), "daily"))


def noisy(seed, markets=15, rows=74, persistence=0.0):
    rng = np.random.default_rng(seed)
    noise = rng.normal(0, 0.05, (markets, rows))
    for row in range(1, rows):
        noise[:, row] += persistence * noise[:, row - 1]
    return rng.lognormal(6, 0.5, (markets, 1)) * rng.uniform(0.8, 1.2, rows) * (1 + noise)


def solved(cost, count, bounds=None):
    adds_up = {"type": "eq", "fun": lambda weights: weights.sum() - 1}
    return minimize(cost, np.full(count, 1 / count), bounds=bounds, constraints=adds_up, tol=1e-12).x


def test_each_controls_ridge_weights_are_its_own_penalised_regression():
    series = np.random.default_rng(1000).normal(size=(6, 40))
    series -= series.mean(axis=1, keepdims=True)
    found = control_weights(series, np.ones(1))[METHODS.index("Ridge")]
    for unit in range(6):
        donors = [other for other in range(1, 6) if other != unit]
        penalties = 1.5 * (series[donors] ** 2).sum(axis=1)

        def cost(weights, unit=unit, donors=donors, penalties=penalties):
            return ((series[unit] - weights @ series[donors]) ** 2).sum() + penalties @ weights**2

        np.testing.assert_allclose(found[unit, np.array(donors) - 1], solved(cost, len(donors)), atol=1e-5)


def test_a_twin_in_slow_swings_is_found_behind_noisy_rows():
    rng, time = np.random.default_rng(1003), np.arange(140)
    series = np.sin(time / rng.uniform(4, 12, (12, 1)) + rng.uniform(0, 6, (12, 1)))
    series[0] = series[1]
    series[1] += 2 * (-1.0) ** time
    plain, smoothed = control_weights(series, np.ones(1))[METHODS.index("Synthetic control") :, 0, 0]
    assert plain < 0.3 and smoothed > 0.6


def test_a_group_picked_for_its_lucky_past_gets_no_narrower_interval_for_it():
    errors = []
    for seed in range(12):
        sales, rng = noisy(seed, markets=24), np.random.default_rng(seed)
        relative = sales / sales[:, :45].mean(axis=1, keepdims=True)
        sales = relative * 100
        orders = np.array([rng.permutation(24) for _ in range(3000)])
        gaps = (relative - relative.mean(axis=0))[orders[:, :8], :45].sum(axis=1)
        picked = orders[gaps.std(axis=1).argmin()]
        errors.append([compared(sales[order], tested=8).standard_error for order in (picked, orders[0])])
    # The markets are alike and independent, so every group's true error is the same.
    picked, random = np.mean(errors, axis=0)
    assert picked > 0.9 * random


def test_synthetic_control_is_the_closest_average_without_negative_weights():
    series = np.random.default_rng(1001).normal(size=(31, 60))
    series[0] = 0.7 * series[3] + 0.3 * series[8]
    found = control_weights(series, np.ones(1))[METHODS.index("Synthetic control")]
    np.testing.assert_allclose(found[0, [2, 7]], [0.7, 0.3], atol=1e-6)
    assert found.min() >= 0 and not np.diag(found[1:]).any()
    np.testing.assert_allclose(found.sum(axis=1), 1)


def test_without_drift_the_anchor_is_the_pasts_mean():
    weights, variances = anchor_weights(np.arange(40), np.arange(40, 50), "weekly")
    np.testing.assert_allclose(weights[0], 1 / 40, rtol=1e-4)
    assert variances[0] == pytest.approx(1 / 40 + 1 / 10, rel=1e-3)
    assert weights[-1, -1, 0] > 10 * abs(weights[-1, 0, 0])


def test_the_blend_follows_the_placebos_and_never_the_result():
    rng = np.random.default_rng(1002)
    rehearsed, during = rng.normal(size=(6, 2, 2, 30)), rng.normal(size=(2, 2, 30))
    rehearsed[:, 1, 0] /= 10
    during[1, 0] /= 10
    blend = best_blend(rehearsed, during)
    assert blend[1, 0] > 0.9
    during[..., 0] = 1000 * rng.normal(size=(2, 2))
    np.testing.assert_array_equal(best_blend(rehearsed, during), blend)


@pytest.mark.parametrize("tested", [1, 4])
def test_an_effect_moves_the_estimate_by_itself_and_leaves_the_error_alone(tested):
    sales = noisy(1003)
    lifted = sales.copy()
    lifted[:tested, 60:] += 25
    before, after = compared(sales, tested), compared(lifted, tested)
    assert after.effect - before.effect == pytest.approx(25 * 14 * tested)
    assert after.standard_error == pytest.approx(before.standard_error)


def test_units_and_the_order_of_markets_change_nothing():
    sales = noisy(1004)
    plain, other = compared(sales, 3), compared(1e6 * sales[[2, 0, 1, *range(14, 2, -1)]], 3)
    assert other.effect == pytest.approx(1e6 * plain.effect, rel=1e-6)
    assert other.standard_error == pytest.approx(1e6 * plain.standard_error, rel=1e-6)


@pytest.mark.parametrize("persistence", [0.0, 0.8])
def test_intervals_hold_whether_or_not_noise_persists(persistence):
    results = [compared(noisy(seed, persistence=persistence)) for seed in range(1000, 1060)]
    scores = np.array([each.effect / each.standard_error for each in results])
    # Taking rows as independent would give about 3 for the persistent noise.
    assert 0.75 < np.sqrt((scores**2).mean()) < 1.25


def test_a_twin_is_found_and_cancels_its_shocks():
    sales = noisy(1005, persistence=0.9)
    sales[0] = 2 * sales[7] * np.random.default_rng(1).normal(1, 0.002, 74)
    found = compared(sales)
    assert found.control_weights[6] > 0.8
    assert abs(found.effect) < 0.01 * sales[0, 60:].sum()


def test_wild_dates_widen_the_interval():
    sales = noisy(1006, markets=30)
    wild = sales.copy()
    wild[:, 60:] *= np.random.default_rng(2).normal(1, 0.08, (30, 1))
    assert compared(wild).standard_error > 3 * compared(sales).standard_error


def test_days_on_which_nothing_sells_and_exact_tables_are_no_trouble():
    sales = np.outer([3.0, 1, 2, 5], 1 + np.arange(74) % 5) * (np.arange(74) % 7 > 0)
    sales[0, 60:] *= 1.1
    found = compared(sales)
    assert found.effect == pytest.approx(sales[0, 60:].sum() / 11)
    assert 0 < found.standard_error < 1e-6 * found.effect


def test_pooling_keeps_every_market_once_and_the_largest_single():
    sizes = np.random.default_rng(1007).lognormal(size=50)
    members = pooling(sizes, 10)
    assert members.shape == (10, 50)
    np.testing.assert_array_equal(members.sum(axis=0), 1)
    np.testing.assert_array_equal(members[:5] @ sizes, np.sort(sizes)[::-1][:5])


def test_one_noisy_control_gives_no_bias():
    tables = (np.random.default_rng(seed).lognormal(0, 0.4, (2, 74)) for seed in range(1000, 1040))
    # A plain mean of daily ratios would be 17% too high.
    assert abs(np.mean([compared(sales).effect / sales[0, 60:].sum() for sales in tables])) < 0.06
