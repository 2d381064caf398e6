"""A quick linear model with normal priors."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats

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
        return candidates @ self.left_of(series).T / np.sqrt(self.unexplained(candidates))[:, None]

    def unexplained(self, candidates: Floats) -> Floats:
        whole = (candidates**2).sum(axis=1)
        return np.maximum(whole - ((candidates @ self.explained.T) ** 2).sum(axis=1), 1e-12 * whole + 1e-300)
