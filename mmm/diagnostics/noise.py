"""Fresh noise that looks like a model's residuals."""

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Calendar

_BLOCK_DAYS = 56
_SHORTEST_BLOCK = 3


def noise_like(residuals: Floats, calendar: Calendar, rng: np.random.Generator) -> Floats:
    """A wild block bootstrap: each stretch of the residuals (..., rows) gets a random sign.

    That keeps their outliers, their autocorrelation and their louder seasons.
    """
    length = max(calendar.periods_in(_BLOCK_DAYS), _SHORTEST_BLOCK)
    blocks = (np.arange(residuals.shape[-1]) + rng.integers(length)) // length
    return residuals * rng.choice([-1.0, 1.0], (*residuals.shape[:-1], blocks[-1] + 1))[..., blocks]
