"""A model's residuals, and fresh noise that looks like them."""

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Calendar
from mmm.model import Model
from mmm.results.tables import components

_BLOCK_DAYS = 56
_SHORTEST_BLOCK = 3


def noise_like(residuals: Floats, calendar: Calendar, rng: np.random.Generator) -> Floats:
    """A wild block bootstrap: each stretch of the residuals (..., rows) gets a random sign.

    That keeps their outliers, their autocorrelation and their louder seasons.
    """
    length = max(calendar.periods_in(_BLOCK_DAYS), _SHORTEST_BLOCK)
    blocks = (np.arange(residuals.shape[-1]) + rng.integers(length)) // length
    return residuals * rng.choice([-1.0, 1.0], (*residuals.shape[:-1], blocks[-1] + 1))[..., blocks]


def residuals_of(model: Model) -> Floats:
    """(markets, window rows); 0 on rows that weren't fitted."""
    dataset = model.dataset
    return np.where(
        dataset.fitted[:, dataset.window], dataset.target[:, dataset.window] - expected(model), 0.0
    )


def expected(model: Model) -> Floats:
    """(markets, window rows): the target without its noise."""
    markets = range(len(model.dataset.markets))
    return np.array([np.sum(list(components(model, market).values()), axis=0) for market in markets])
