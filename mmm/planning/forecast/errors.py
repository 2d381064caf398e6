"""The noise that a forecast allows for, and what lingers of the model's last errors."""

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.model import Model
from mmm.model.baseline.shared_shocks import mean_correlation

_LEAST_FROM_THE_RATE = 0.05  # of a count's variance


class Shocks:
    """Standard normal shocks, of which markets share a part."""

    def __init__(self, correlation: float, shape: tuple[int, int], rng: np.random.Generator) -> None:
        self._shared, self._correlation, self._rng = rng.standard_normal((2, *shape)), correlation, rng

    def for_a_market(self) -> Floats:
        """(2, paths, rows): for the noise's persistent part and its passing part."""
        own = self._rng.standard_normal(self._shared.shape)
        return np.sqrt(self._correlation) * self._shared + np.sqrt(1 - self._correlation) * own


class ComingErrors:
    """One market's errors on `rows`, where the target's expected `levels` are those given."""

    def __init__(self, model: Model, market: int, residuals: Floats, rows: slice, levels: Floats) -> None:
        dataset, window = model.dataset, model.dataset.window
        self._noise = noise = model.noise.take((slice(None), market))
        known = np.flatnonzero(dataset.fitted[market, window])
        past = np.nan_to_num(dataset.target[market, window] - residuals.mean(axis=0))[: known[-1] + 1]
        self._loudness = noise.loudness(levels, past[known])
        self._by_chance = np.maximum(levels, 0) * (dataset.counting_variances[market] > 0)
        last_mean, self._last_variance = noise.persistent_part(
            residuals[:, : len(past)], noise.loudness(past, past[known])
        )
        numbers = np.arange(rows.start, rows.stop)
        self._is_ahead, self._leads = (
            numbers >= window.stop,
            np.maximum(numbers - window.start - known[-1], 1),
        )
        fading = noise.persistence[:, None] ** self._leads * self._is_ahead
        self.lingering: Floats = last_mean[:, None] * fading
        """(draws, rows): their mean."""

    def drawn(self, draw_of: Ints, shocks: Shocks) -> Floats:
        """(paths, rows): departures from that mean. They start afresh after the window.

        For a count they are its rate's, and leave out what drawing the count will add.
        """
        noise, (persistent, passing) = self._noise.take(draw_of), shocks.for_a_market()
        share, persistence, loudness = noise.persistent_share, noise.persistence, self._loudness[draw_of]
        for row, is_ahead in enumerate(self._is_ahead):
            usual = share * loudness[:, row] ** 2
            if row and is_ahead == self._is_ahead[row - 1]:
                persistent[:, row] *= np.sqrt(usual * (1 - persistence**2))
                persistent[:, row] += persistence * persistent[:, row - 1]
            else:
                known = (usual - self._last_variance[draw_of]) * persistence ** (2 * self._leads[row])
                persistent[:, row] *= np.sqrt(usual - known * is_ahead)
        variances = ((1 - share) * noise.sd**2)[:, None] * loudness**2 - self._by_chance
        return persistent * noise.sd[:, None] + passing * np.sqrt(np.maximum(variances, 0))


def correlation_between(errors: list[Floats], by_chance: Floats) -> float:
    """The average correlation of two markets' errors. Shocks that they share don't cancel in their total.

    For counts it is that of their rates, without the variance (markets,) that is `by_chance`.
    """
    stacked = np.vstack(errors)
    variances = np.nanvar(stacked, axis=1)
    sds = np.sqrt(np.maximum(variances - by_chance, _LEAST_FROM_THE_RATE * variances + 1e-300))
    return mean_correlation(np.nan_to_num(stacked / sds[:, None]), np.isfinite(stacked))
