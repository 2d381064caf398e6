"""A model's residuals, and fresh noise that looks like them."""

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Calendar
from mmm.model import Model

_BLOCK_DAYS = 56
_SHORTEST_BLOCK = 3


def noise_like(residuals: Floats, calendar: Calendar, rng: np.random.Generator) -> Floats:
    """A wild block bootstrap: each stretch of the residuals (..., rows) gets a random sign.

    That keeps their outliers, their autocorrelation and their louder seasons. All markets get the same
    signs, which keeps the shocks that they share.
    """
    length = max(calendar.periods_in(_BLOCK_DAYS), _SHORTEST_BLOCK)
    blocks = (np.arange(residuals.shape[-1]) + rng.integers(length)) // length
    return residuals * rng.choice([-1.0, 1.0], blocks[-1] + 1)[blocks]


def residuals_of(model: Model) -> Floats:
    """(markets, window rows), of the mean draw; 0 on rows that weren't fitted."""
    return np.nan_to_num(
        [model.residuals(market).mean(axis=0) for market in range(len(model.dataset.markets))]
    )


def expected(model: Model) -> Floats:
    """(markets, window rows): the mean draw's target without its noise."""
    return np.array([model.predict(market).mean(axis=0) for market in range(len(model.dataset.markets))])
