"""Objectives, fronts, scores, clusters and convergence, each against a plain calculation."""

import numpy as np
import pytest

from mmm.errors import InputError
from mmm.search.clusters import cluster
from mmm.search.convergence import convergence
from mmm.search.objectives import OBJECTIVES, decomp_rssd, mape_lift, time_split
from mmm.search.pareto import MODELS_ON_FRONTS, pareto_fronts, scores


def fronts_by_brute_force(errors):
    limits = np.quantile(errors[np.isfinite(errors).all(axis=1)], [0.9, 0.9, 0.1], axis=0).diagonal()
    first_of_its_kind = {tuple(row): index for index, row in reversed(list(enumerate(errors)))}
    left = [index for index in first_of_its_kind.values() if (errors[index] <= limits).all()]
    fronts = np.zeros(len(errors), int)
    while left and np.count_nonzero(fronts) < MODELS_ON_FRONTS:
        rivals = errors[left]
        beaten = [((rivals <= own).all(axis=1) & (rivals < own).any(axis=1)).any() for own in rivals]
        fronts[[index for index, lost in zip(left, beaten, strict=True) if not lost]] = fronts.max() + 1
        left = [index for index in left if not fronts[index]]
    return fronts


@pytest.mark.parametrize("objectives", [1, 2, 3])
@pytest.mark.parametrize("decimals", [1, 2, 8])
@pytest.mark.parametrize("count", [150, 1500])
def test_fronts_equal_brute_force(objectives, decimals, count):
    rng = np.random.default_rng([objectives, decimals, count])
    errors = rng.random((count, objectives)).round(decimals)
    errors[rng.integers(count, size=10), -1] = np.inf
    found = pareto_fronts(errors, list(OBJECTIVES[:objectives]))
    np.testing.assert_array_equal(found, fronts_by_brute_force(errors))


def test_the_cuts_never_leave_nothing():
    errors = np.array([[0.1, 0.9, 0.5], [0.9, 0.1, 0.1]])
    assert pareto_fronts(errors, list(OBJECTIVES)).any()


def test_no_usable_candidate_is_explained():
    with pytest.raises(InputError, match="No candidate"):
        pareto_fronts(np.array([[0.1, np.inf]]), ["nrmse", "decomp_rssd"])


def test_scores_balance_the_scaled_errors():
    errors = np.array([[0.10, 5.0], [0.12, 2.0], [0.20, 1.0]])
    np.testing.assert_allclose(scores(errors, np.ones(2)), np.array([1, np.hypot(0.2, 0.25), 1]) / 2)
    assert [scores(errors, np.array(weights)).argmin() for weights in ([20, 1], [1, 20])] == [0, 2]


def test_rssd():
    effects, spend = np.array([[3.0, 1, 0, 0], [0, 0, 0, 0], [2, 1, 1, 0]]), np.array([2.0, 1, 1, 0])
    distance = np.hypot(0.25, 0.25)
    np.testing.assert_allclose(decomp_rssd(effects, spend, zero_penalty=False), [distance, np.inf, 0])
    # The channel that never ran is no reason for the penalty.
    np.testing.assert_allclose(decomp_rssd(effects, spend), [distance * 4 / 3, np.inf, 0])


def test_a_lift_near_zero_is_scaled_by_its_error():
    found = mape_lift(np.array([[120.0, 30]]), np.array([100.0, 0]), np.array([20.0, 60]))
    np.testing.assert_allclose(found, [(0.2 + 0.5) / 2])


def test_the_split_keeps_time_order_and_skips_unfitted_rows():
    fitted = np.arange(120) % 6 > 0
    parts = time_split(fitted, 0.7)
    assert [part.sum() for part in parts] == [70, 15, 15]
    np.testing.assert_array_equal(
        np.concatenate([np.flatnonzero(part) for part in parts]), np.flatnonzero(fitted)
    )
    with pytest.raises(InputError, match="train_size"):
        time_split(fitted, 0.99)


@pytest.mark.parametrize("groups", [3, 4, 5])
def test_clusters_find_planted_groups_in_any_units(groups):
    rng = np.random.default_rng(groups)
    truth = np.arange(120) % groups
    features = (np.eye(groups)[truth] + rng.normal(0, 0.02, (120, groups))) * 10.0 ** np.arange(groups)
    labels = cluster(features, np.arange(120.0)[::-1], None, rng)
    # The last model has the best score, so its group is number 1.
    np.testing.assert_array_equal(labels, (truth[-1] - truth) % groups + 1)


def test_clusters_of_few_or_equal_models():
    rng = np.random.default_rng(0)
    assert cluster(np.ones((5, 2)), np.arange(5.0), None, rng).tolist() == [1] * 5
    assert cluster(np.array([[0.0], [1], [0]]), np.arange(3.0), 8, rng).tolist() == [1, 2, 1]
    assert set(cluster(rng.random((60, 3)), np.arange(60.0), 2, rng)) == {1, 2}


def test_convergence_needs_both_a_narrower_spread_and_a_lower_median():
    noise, progress = np.random.default_rng(0).normal(0, 0.02, (3, 400)), np.linspace(0, 1, 400)
    narrowing, falling = noise * (1 - 0.9 * progress), 0.5 - 0.3 * progress
    assert convergence("nrmse", falling + narrowing).converged
    assert not convergence("nrmse", 0.5 + narrowing).converged
    assert not convergence("nrmse", falling + noise * (1 + progress)).converged
    assert convergence("nrmse", noise[:1, :25]) is None
