"""What all Metropolis moves share. A move changes the state in place, and puts it back if rejected."""

import numpy as np
from numpy.random import Generator

from mmm.kernels.compiler import step

_TARGET_ACCEPTANCE = 0.4
_LARGEST_STEP = 4.0


@step
def accepted(rng: Generator, log_ratio: float) -> bool:
    """Never true for NaN, which an impossible proposal can give.

    It always draws a number. Otherwise rounding, in a ratio of exactly 1, would change all later ones.
    """
    return rng.random() < (1.0 if log_ratio >= 0.0 else np.exp(log_ratio))


@step
def jump(rng: Generator) -> float:
    """A symmetric step that avoids the near-zero sizes which waste a random walk's evaluations."""
    uniform = 2.0 * rng.random() - 1.0
    return uniform + (0.25 if uniform > 0.0 else -0.25)


@step
def standard_normal(rng: Generator) -> float:
    """Box and Muller's. The generator's own takes seconds to compile."""
    return np.sqrt(-2.0 * np.log(1.0 - rng.random())) * np.cos(2.0 * np.pi * rng.random())


@step
def chi_square(rng: Generator, degrees: int) -> float:
    """Marsaglia and Tsang's, for 2 degrees of freedom or more."""
    centre = 0.5 * max(degrees, 2) - 1.0 / 3.0
    while True:
        score = standard_normal(rng)
        cube = (1.0 + score / np.sqrt(9.0 * centre)) ** 3
        if cube > 0.0 and accepted(rng, 0.5 * score**2 + centre * (1.0 - cube + np.log(cube))):
            return 2.0 * centre * cube


@step
def tuned(size: float, success: bool, rate: float) -> float:
    return min(size * (1.0 + rate * (success - _TARGET_ACCEPTANCE)), _LARGEST_STEP)
