"""A quick linear model with normal priors, and a greedy search for further columns that it calls for."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.model.baseline.terms import crowd_bonus

_WIDEST_PRIOR = 4.0  # times the usual one
_NOISE_SHARES = np.geomspace(1e-5, 1, 60)  # of the target's variance


@dataclass(frozen=True, eq=False)
class Smoother:
    """Its columns and target are whitened, and each coefficient is standard normal a priori."""

    coefficients: Floats
    noise_variance: float
    log_evidence: float
    explained: Floats
    """(directions, rows), Z: what is left of a series x is x - Z'Zx."""

    @classmethod
    def fit(cls, columns: Floats, target: Floats, target_variance: float) -> "Smoother":
        powers, axes = np.linalg.eigh(columns @ columns.T)
        powers, rotated = np.maximum(powers, 0), axes.T @ columns
        pulls, variances = rotated @ target, target_variance * _NOISE_SHARES[:, None]
        squares = target @ target - (pulls**2 / (powers + variances)).sum(axis=1, keepdims=True)
        costs = squares / variances + len(target) * np.log(variances)
        costs = costs.ravel() + np.log1p(powers / variances).sum(axis=1)
        noise = float(variances[costs.argmin(), 0])
        explained = rotated / np.sqrt(powers + noise)[:, None]
        return cls(axes @ (pulls / (powers + noise)), noise, -0.5 * costs.min(), explained)

    def left_of(self, series: Floats) -> Floats:
        return series - series @ self.explained.T @ self.explained

    def surprises(self, candidates: Floats, series: Floats) -> Floats:
        """(candidates, series): each one's coefficient, were it added, over its error for noise of 1."""
        return candidates @ self.left_of(series).T / np.sqrt(self._unexplained(candidates))[:, None]

    def choose(
        self, candidates: Floats, target: Floats, log_odds: Floats, crowds: Ints, least_gain: float, most: int
    ) -> dict[int, float]:
        """The best candidate, then the best given that one, and so on, with their posterior log odds."""
        explained, left = self.explained, self.left_of(target)
        sizes, pulls, squares = self._unexplained(candidates), candidates @ left, float(target @ left)
        chosen: dict[int, float] = {}
        while len(chosen) < min(most, len(candidates)):
            fitted = np.minimum(pulls**2 / (self.noise_variance + sizes) / squares, 1 - 1e-9)
            gains = (
                -0.5 * (len(target) * np.log1p(-fitted) + np.log1p(sizes / self.noise_variance)) + log_odds
            )
            others = np.bincount(crowds[list(chosen)], minlength=crowds.max() + 1)[crowds]
            gains += crowd_bonus(others) * (crowds > 0)  # type: ignore[arg-type]
            gains[list(chosen)] = -np.inf
            best = int(gains.round(6).argmax())
            if not gains[best] > least_gain:
                break
            chosen[best] = float(gains[best])
            direction = candidates[best] - explained @ candidates[best] @ explained
            # Held to its usual prior, a huge event would call for look-alikes too, whose future dates differ.
            width = np.clip(abs(pulls[best]) / (self.noise_variance + sizes[best]), 1, _WIDEST_PRIOR)
            direction /= np.sqrt(self.noise_variance / width**2 + sizes[best])
            overlaps, pull = candidates @ direction, float(direction @ target)
            explained = np.vstack([explained, direction])
            sizes, pulls = np.maximum(sizes - overlaps**2, 0), pulls - overlaps * pull
            squares = max(squares - pull**2, 1e-300)
        return chosen

    def _unexplained(self, candidates: Floats) -> Floats:
        whole = (candidates**2).sum(axis=1)
        return np.maximum(whole - ((candidates @ self.explained.T) ** 2).sum(axis=1), 1e-12 * whole + 1e-300)
