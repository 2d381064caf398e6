"""What all Metropolis moves share. A move changes the state in place, and puts it back if rejected."""

import numpy as np
from numpy.random import Generator

from mmm.kernels.compiler import step

_TARGET_ACCEPTANCE = 0.4
_LARGEST_STEP = 4.0


@step
def accepted(rng: Generator, log_ratio: float) -> bool:
    """Never true for NaN, which an impossible proposal can give."""
    return log_ratio >= 0.0 or rng.random() < np.exp(log_ratio)


@step
def jump(rng: Generator) -> float:
    """A symmetric step that avoids the near-zero sizes which waste a random walk's evaluations."""
    uniform = 2.0 * rng.random() - 1.0
    return uniform + (0.25 if uniform > 0.0 else -0.25)


@step
def tuned(size: float, success: bool, rate: float) -> float:
    return min(size * (1.0 + rate * (success - _TARGET_ACCEPTANCE)), _LARGEST_STEP)
