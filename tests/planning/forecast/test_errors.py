"""A forecast's errors against the normal that the noise's dense covariance gives, given the past errors."""

import numpy as np
import plain_formulas as plain
import pytest
from planning_cases import fitted, with_noise

from mmm.planning.forecast.errors import ComingErrors, Shocks, correlation_between

SD, PATHS = 5000.0, 40_000


@pytest.mark.parametrize("skipped", [0, 3], ids=["next", "later"])
@pytest.mark.parametrize(
    ("persistence", "share", "unevenness"), [(0.9, 0.6, 0), (0.8, 1, 0), (-0.5, 0.7, 0), (0.9, 0.5, 1)]
)
def test_coming_errors_are_the_conditional_normal(persistence, share, unevenness, skipped):
    model = with_noise(fitted()[1].model.take(slice(1)), SD, persistence, share, unevenness)
    residuals = model.residuals(0)
    residuals *= SD / residuals.std()
    past = model.dataset.target[0] - residuals[0]
    rows = slice(len(past) + skipped, len(past) + skipped + 6)
    levels = np.full(6, past[-1])
    errors = ComingErrors(model, 0, residuals, rows, levels)

    loudness = np.r_[past, levels] ** unevenness / np.sqrt(np.mean(past ** (2 * unevenness)))
    joint = plain.noise_covariance(np.r_[: len(past), rows], persistence, share, SD * loudness)
    weights = np.linalg.solve(joint[:-6, :-6], joint[:-6, -6:]).T
    np.testing.assert_allclose(errors.lingering[0], weights @ residuals[0], atol=1e-6 * SD)
    drawn = errors.drawn(np.zeros(PATHS, int), Shocks(0.3, (PATHS, 6), np.random.default_rng(0)))
    np.testing.assert_allclose(drawn.mean(axis=0), 0, atol=0.02 * SD)
    np.testing.assert_allclose(
        np.cov(drawn.T), joint[-6:, -6:] - weights @ joint[:-6, -6:], atol=0.03 * SD**2
    )


def test_the_correlation_between_markets_is_found_again_in_their_shocks():
    shocks = Shocks(0.4, (1, 5000), np.random.default_rng(1))
    residuals = [size * shocks.for_a_market()[0] for size in (1, 30, 900)]
    residuals[0][:, :1000] = np.nan
    assert correlation_between(residuals, np.zeros(len(residuals))) == pytest.approx(0.4, abs=0.03)
    assert correlation_between(residuals[:1], np.zeros(1)) == pytest.approx(0)
