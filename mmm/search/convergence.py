"""Robyn's check that the trials have settled."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats

_BINS = 20


@dataclass(frozen=True)
class Convergence:
    objective: str
    medians: tuple[float, ...]
    """Over all trials, in each twentieth of the iterations."""
    spreads: tuple[float, ...]
    """The SD in each."""

    @property
    def converged(self) -> bool:
        early_spread = float(np.mean(self.spreads[:3]))
        narrowed = self.spreads[-1] < early_spread
        return narrowed and self.medians[-1] < abs(self.medians[0] - 2 * early_spread)


def convergence(objective: str, errors: Floats) -> Convergence | None:
    """`errors` is (trials, iterations). None when too few candidates were scored to tell."""
    bins = [part[np.isfinite(part)] for part in np.array_split(errors, _BINS, axis=1)]
    if min(map(len, bins)) < 2:
        return None
    medians = tuple(float(np.median(part)) for part in bins)
    return Convergence(objective, medians, tuple(float(part.std(ddof=1)) for part in bins))
