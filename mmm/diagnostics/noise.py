"""A model's residuals, and fresh noise that looks like them."""

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Calendar
from mmm.dataset.counts import drawn_counts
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


def with_noise(target: Floats, draw: Model, rng: np.random.Generator) -> Floats:
    """An expected `target` (markets, window rows), with noise like a model's. Counts stay counts."""
    residuals, by_chance = residuals_of(draw), draw.dataset.counting_variances
    variances = (residuals**2).sum(axis=1) / draw.dataset.fitted.sum(axis=1)
    kept = np.sqrt(1 - by_chance / np.maximum(variances, by_chance + 1e-300))
    noisy = target + noise_like(residuals, draw.dataset.calendar, rng) * kept[:, None]
    noisy[by_chance > 0] = drawn_counts(np.nan_to_num(noisy[by_chance > 0]), rng)
    return noisy


def residuals_of(model: Model) -> Floats:
    """(markets, window rows), of the mean draw; 0 on rows that weren't fitted."""
    return np.nan_to_num(
        [model.residuals(market).mean(axis=0) for market in range(len(model.dataset.markets))]
    )


def expected(model: Model) -> Floats:
    """(markets, window rows): the mean draw's target without its noise."""
    return np.array([model.predict(market).mean(axis=0) for market in range(len(model.dataset.markets))])
