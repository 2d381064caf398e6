"""The stepwise search, against dense algebra and brute force."""

from itertools import combinations

import numpy as np
import pytest

from mmm.model.baseline.selection import Selection
from mmm.model.baseline.smoother import Smoother

ROWS, LOG_ODDS = 60, -4.0


def selection(candidates, target):
    columns = 3 * np.ones((1, ROWS))
    smoother, count = Smoother.fit(columns, target, target.var()), len(candidates)
    found = Selection(smoother, candidates, target, np.full(count, LOG_ODDS), np.zeros(count, int), count)

    def dense(chosen):
        own = np.vstack([columns, *(candidates[index] for index in chosen)])
        covariance = np.eye(ROWS) + own.T @ own / smoother.noise_variance
        squares = target @ np.linalg.solve(covariance, target)
        return -0.5 * (ROWS * np.log(squares) + np.linalg.slogdet(covariance)[1]) + LOG_ODDS * len(chosen)

    return found, lambda chosen: dense(chosen) - dense([])


def test_a_score_is_the_marginal_likelihood():
    rng = np.random.default_rng(0)
    candidates = rng.normal(size=(6, ROWS))
    found, dense = selection(candidates, 0.5 * candidates[:3].sum(axis=0) + rng.normal(size=ROWS))
    chosen = dict.fromkeys([4, 0, 2], 1.0)
    assert found.score(chosen) == pytest.approx(dense([0, 2, 4]))
    assert found.support(chosen)[0] == pytest.approx(dense([0, 2, 4]) - dense([2, 4]))


@pytest.mark.parametrize("seed", range(4))
def test_a_poor_start_is_revised_to_what_brute_force_finds(seed):
    rows = np.arange(ROWS)
    spans = [(10, 20), (36, 46), (10, 25), (30, 46), (50, 55)]
    candidates = np.array([(first <= rows) & (rows < stop) for first, stop in spans], float)
    noise = np.random.default_rng(seed).normal(0, 0.1, ROWS)
    found, dense = selection(candidates, 0.5 * (candidates[0] + candidates[1]) + noise)
    subsets = [each for size in range(6) for each in combinations(range(5), size)]
    assert tuple(sorted(found.revised(dict.fromkeys([2, 3, 4], 1.0)))) == max(subsets, key=dense) == (0, 1)
