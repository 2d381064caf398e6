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


def kinds_of_chains():
    """(chains, draws) each. `RandomState` promises the same numbers in every version of numpy."""
    shocks = np.random.RandomState(0).normal(size=(4, 1001))
    sticky, first = lfilter([1], [1, -0.9], shocks), np.arange(4)[:, None] == 0
    return {
        "independent": shocks[:, :1000],
        "sticky, of odd length": sticky,
        "heavy tails": np.sinh(sticky),
        "often zero": np.maximum(sticky, 0),
        "one chain elsewhere": shocks + 0.7 * first,
        "one chain with 5% of the spread": shocks * np.where(first, 0.05, 1),
        "drifting": shocks + np.linspace(-0.5, 0.5, 1001),
        "two chains": sticky[:2],
    }


# `arviz.rhat` and `arviz.ess`, version 0.23.4.
ARVIZ = {
    "independent": (0.9995628, 3971.86),
    "sticky, of odd length": (1.0100928, 256.45),
    "heavy tails": (1.0100928, 256.45),
    "often zero": (1.0082618, 260.26),
    "one chain elsewhere": (1.0483122, 56.35),
    "one chain with 5% of the spread": (1.3917444, 3912.53),
    "drifting": (1.0324452, 81.92),
    "two chains": (1.0148686, 95.07),
}


@pytest.mark.parametrize("kind", ARVIZ)
def test_both_equal_arvizs(kind):
    (r_hat,), (ess,) = r_hat_and_ess(kinds_of_chains()[kind][..., None])
    # ArviZ folds round a median without an odd chain's middle draw, and ends Geyer's sum a lag apart.
    assert r_hat == pytest.approx(ARVIZ[kind][0], rel=1e-4)
    assert ess == pytest.approx(ARVIZ[kind][1], rel=0.01)
