"""The vectorised exp and log against numpy's."""

import numpy as np

from mmm.kernels.compiler import kernel
from mmm.kernels.elementary import fast_exp, fast_log


@kernel
def logs_and_exps(values, logs, exps):
    for index in range(len(values)):
        logs[index], exps[index] = fast_log(values[index]), fast_exp(values[index])


def both(values):
    logs, exps = np.empty((2, len(values)))
    logs_and_exps(values, logs, exps)
    return logs, exps


def test_fast_log_equals_numpys():
    rng = np.random.default_rng(1)
    values = np.r_[10 ** rng.uniform(-307, 308, 50_000), 1 + rng.normal(0, 1e-9, 99), 1, 2, 0.5**0.5, 2**0.5]
    np.testing.assert_allclose(both(values)[0], np.log(values), rtol=1e-14, atol=0)


def test_fast_exp_equals_numpys():
    rng = np.random.default_rng(2)
    values = np.r_[rng.uniform(-700, 700, 50_000), rng.normal(size=5_000), 0]
    np.testing.assert_allclose(both(values)[1], np.exp(values), rtol=1e-13, atol=0)


def test_fast_exp_stays_finite_and_positive():
    found = both(np.array([-np.inf, -1e300, -800, 800, 1e300, np.inf]))[1]
    np.testing.assert_allclose(found, np.exp([-700.0] * 3 + [700.0] * 3), rtol=1e-12)
