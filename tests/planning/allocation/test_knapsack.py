"""The quick solver for a lone budget agrees with the general one."""

import numpy as np
import pytest

from mmm.planning.allocation.branching import SpendGrid, _general_blend
from mmm.planning.allocation.knapsack import best_blend
from mmm.planning.allocation.limits import SumLimit


@pytest.mark.parametrize("is_tied", [False, True])
def test_it_finds_the_linear_programmes_optimum(is_tied):
    rng, solved = np.random.default_rng(0), 0
    for _ in range(200):
        shape = rng.integers(1, 7), rng.integers(2, 9)
        spend, values = rng.uniform(0, 3, (2, *shape)).round(0 if is_tied else 9)
        spend = spend.cumsum(axis=1)
        if is_tied:  # equal nodes have equal values, as on a curve
            values = np.round(2 * np.sin(spend) + spend)
        ends = np.sort(rng.integers(0, shape[1], (2, shape[0], 1)), axis=0)
        allowed = (ends[0] <= np.arange(shape[1])) & (np.arange(shape[1]) <= ends[1])
        most = round(rng.uniform(spend[:, 0].sum(), spend[:, -1].sum()), 0 if is_tied else 9)
        least = rng.choice([-np.inf, most - 2, most])
        grid = SpendGrid(spend, values, (SumLimit("budget", np.ones(shape[0], bool), least, most),))
        found, expected = (
            best_blend(spend, grid.curves[0], allowed, least, most),
            _general_blend(grid, allowed),
        )
        assert (found is None) == (expected is None)
        if found is not None:
            solved += 1
            assert (found * values).sum() == pytest.approx((expected * values).sum(), abs=1e-6)
            assert least - 1e-9 <= (found * spend).sum() <= most + 1e-9
            assert not found[~allowed].any()
            assert ((found > 0).sum(axis=1) > 1).sum() <= 1
    assert solved > 50


def test_straight_curves_where_every_plan_ties_still_spend_the_budget():
    rng = np.random.default_rng(1)
    for _ in range(50):
        spend = 1 + 1e-5 * rng.uniform(size=(3, 9)).cumsum(axis=1)
        budget = spend[:, 4].sum()
        blend = best_blend(spend, 1e4 * (spend - spend[:, :1]), np.ones((3, 9), bool), budget, budget)
        assert (blend * spend).sum() == pytest.approx(budget, rel=1e-12)
