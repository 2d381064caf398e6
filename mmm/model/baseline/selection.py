"""A stepwise search for the few candidates that a quick fit calls for."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.model.baseline.smoother import Smoother
from mmm.model.baseline.terms import crowd_bonus

_WIDEST_PRIOR = 4.0  # times the usual one
_MOST_REVISIONS = 3

Chosen = dict[int, float]
"""For each chosen candidate: its prior SD, over the usual one."""


@dataclass(frozen=True, eq=False)
class Selection:
    """The `candidates` (candidates, rows) and the `target` are whitened, as the smoother's columns are."""

    smoother: Smoother
    candidates: Floats
    target: Floats
    log_odds: Floats
    crowds: Ints
    most: int
    _overlaps: dict[int, Floats] = field(default_factory=dict, init=False)

    def extended(self, chosen: Chosen, least_gain: float) -> Chosen:
        """With the best further candidate, then the best given that one, and so on."""
        chosen = dict(chosen)
        while len(chosen) < self.most and (found := self._best(chosen, least_gain)):
            chosen |= found
        return chosen

    def revised(self, chosen: Chosen) -> Chosen:
        """A set that no one addition, removal or exchange makes likelier.

        An early choice is often a compromise between two events, or stands in for part of one.
        """
        for _ in range(_MOST_REVISIONS):
            before = chosen = self.extended(chosen, 0.0)
            for index in reversed(before):
                chosen = _without(chosen, index)
                chosen |= self._best(chosen, 0.0)
            if chosen.keys() == before.keys():
                break
        return chosen

    def support(self, chosen: Chosen) -> dict[int, float]:
        """Each one's posterior log odds, given the others."""
        return {index: self._gains(_without(chosen, index))[0][index] for index in chosen}

    def score(self, chosen: Chosen) -> float:
        """The log odds of these against none."""
        pairs = list(chosen.items())
        return sum(self._gains(dict(pairs[:count]))[0][index] for count, index in enumerate(chosen))

    def _best(self, chosen: Chosen, least_gain: float) -> Chosen:
        gains, weights = self._gains(chosen)
        best = int(gains.round(6).argmax())
        # Held to its usual prior, a huge event would call for look-alikes too, whose future dates differ.
        return (
            {best: float(np.clip(abs(weights[best]), 1, _WIDEST_PRIOR))} if gains[best] > least_gain else {}
        )

    def _gains(self, chosen: Chosen) -> tuple[Floats, Floats]:
        """(candidates,) twice: the posterior log odds of adding each, and the weight that it would get."""
        (sizes, pulls, squares), noise, own = self._alone, self.smoother.noise_variance, list(chosen)
        if chosen:
            overlaps = np.array([self._overlap(index) for index in own])
            factor = np.linalg.cholesky(overlaps[:, own] + np.diag(noise / np.square([*chosen.values()])))
            inverse = np.linalg.inv(factor)
            overlaps, taken = inverse @ overlaps, inverse @ pulls[own]
            sizes, pulls = np.maximum(sizes - (overlaps**2).sum(axis=0), 0), pulls - taken @ overlaps
            squares = max(squares - float(taken @ taken), 1e-300)
        fitted = np.minimum(pulls**2 / (noise + sizes) / squares, 1 - 1e-9)
        gains = self.log_odds - 0.5 * (len(self.target) * np.log1p(-fitted) + np.log1p(sizes / noise))
        others = np.bincount(self.crowds[own], minlength=self.crowds.max() + 1)
        gains += np.append(0.0, crowd_bonus(others[1:]))[self.crowds]  # type: ignore[arg-type]
        gains[own] = -np.inf
        return gains, pulls / (noise + sizes)

    @cached_property
    def _alone(self) -> tuple[Floats, Floats, float]:
        left = self.smoother.left_of(self.target)
        return self.smoother.unexplained(self.candidates), self.candidates @ left, float(self.target @ left)

    def _overlap(self, index: int) -> Floats:
        if index not in self._overlaps:
            self._overlaps[index] = self.candidates @ self.smoother.left_of(self.candidates[index])
        return self._overlaps[index]


def _without(chosen: Chosen, index: int) -> Chosen:
    return {other: width for other, width in chosen.items() if other != index}
