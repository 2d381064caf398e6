"""The noise's Kalman filters against its dense covariance."""

import numpy as np
import plain_formulas as plain
import pytest

from mmm.model.noise import FILTER_SIZE, Noise, build_filter, settings_from, whitened


@pytest.mark.parametrize("seed", range(20))
def test_whitening_is_the_inverse_cholesky_factor_at_a_determinant_of_1(seed):
    rng = np.random.default_rng(seed)
    rows = 3 + np.cumsum(rng.choice([1, 1, 1, 2, 9], 50))
    unbounded, log_levels = rng.normal([0.5, 0, 0.6], [1.5, 3, 0.7]), rng.normal(0, 0.5, 50)
    outliers = np.where(rng.random(50) < 0.1, rng.uniform(1, 30, 50), 1.0)
    persistence, share, unevenness = settings_from(unbounded)
    loudness = np.exp(unevenness * log_levels)
    covariance = plain.noise_covariance(rows, persistence, share, loudness, outliers)
    scale = np.exp(np.linalg.slogdet(covariance)[1] / 50)

    found = whitened(unbounded, rows, log_levels, outliers, np.eye(50)).T
    np.testing.assert_allclose(found, np.linalg.inv(np.linalg.cholesky(covariance / scale)), atol=1e-9)
    sd = build_filter(unbounded, rows, log_levels, outliers, np.empty((FILTER_SIZE, 50)))
    assert sd == pytest.approx(np.sqrt(np.mean((loudness * outliers) ** 2) / scale))


@pytest.mark.parametrize("extreme", [-50.0, 50.0])
def test_extreme_settings_still_give_a_finite_filter(extreme):
    white = whitened(np.full(3, extreme), np.arange(30), np.linspace(-1.6, 2, 30), np.ones(30), np.eye(30))
    assert np.linalg.slogdet(white)[1] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("persistence", "share"), [(0.9, 0.4), (-0.5, 0.8), (0.7, 1.0), (0.0, 0.5)])
@pytest.mark.parametrize("unknown", [[], [4, 5, 27], [28, 29]], ids=str)
def test_the_persistent_part_is_its_conditional_normal(persistence, share, unknown):
    errors = np.random.default_rng(1).normal(0, 7, (1, 30))
    errors[:, unknown] = np.nan
    known = np.flatnonzero(np.isfinite(errors[0]))
    with_last = share * persistence ** (29 - known)
    weights = np.linalg.solve(plain.noise_covariance(known, persistence, share), with_last)
    mean, variance = Noise(*np.array([[7.0], [persistence], [share], [0.0]])).persistent_part(
        errors, np.ones((1, 30))
    )
    assert mean[0] == pytest.approx(weights @ errors[0, known])
    assert variance[0] == pytest.approx(share - weights @ with_last)
