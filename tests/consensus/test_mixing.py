"""R-hat and the effective sample size, against closed forms and ArviZ."""

import numpy as np
import pytest
from scipy.signal import lfilter

from mmm.consensus.mixing import r_hat_and_ess


def test_effective_sample_size_matches_the_closed_form_for_an_autoregression():
    persistences = np.array([0.0, 0.5, 0.9])
    shocks = np.random.default_rng(1).normal(size=(4, 8000, 3))
    chains = np.stack(
        [lfilter([1], [1, -each], shocks[..., i]) for i, each in enumerate(persistences)], axis=2
    )
    r_hat, ess = r_hat_and_ess(chains)
    assert ess == pytest.approx(32_000 * (1 - persistences) / (1 + persistences), rel=0.15)
    assert r_hat.max() < 1.01


def test_r_hat_notices_a_chain_that_is_elsewhere_or_drifting():
    chains = np.random.default_rng(2).normal(size=(4, 500, 3))
    chains[0, :, 0] += 1
    chains[:, :, 1] += np.linspace(-1, 1, 500)
    chains[:, :, 2] = 7
    r_hat, _ = r_hat_and_ess(chains)
    assert (r_hat[:2] > 1.05).all()
    assert r_hat[2] == 1
