"""Few draws that stand for many."""

import numpy as np
import pytest

from mmm.consensus.thinning import balanced_subset


def test_thinning_keeps_the_medians_and_the_spread():
    rng = np.random.default_rng(3)
    draws = rng.normal(size=(8000, 6))
    kept = balanced_subset(draws[:, :5], 1000, rng)
    assert len(set(kept)) == 1000
    # A random thousand would miss a median by about 0.03 each.
    assert np.median(draws[kept, :5], axis=0) == pytest.approx(np.median(draws[:, :5], axis=0), abs=0.012)
    assert draws[kept].std(axis=0) == pytest.approx(1, abs=0.06)
