"""The decision that a test informs: how to split a year's budget between the channels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.experiments.suggest.information import Results


@dataclass(frozen=True, eq=False)
class Decision:
    """Budget moves between channels in equal steps, within bounds.

    The allocator solves one problem exactly; valuing tests takes thousands of rough solutions.
    """

    gains: list[Floats]
    """For each paid channel (draws, levels): the response gained at each level of spend, from its lowest."""
    steps_freed: int
    """With every channel at its lowest level, the steps that are left to hand out."""
    todays: tuple[int, ...] = ()
    """For each paid channel: the level that is today's spend."""

    def holding(self, held: Mask) -> "Decision":
        """With some paid channels kept at today's spend."""
        free = np.flatnonzero(~held)
        todays = tuple(self.todays[channel] for channel in free)
        unmoved = np.zeros((len(self.gains[0]), 1))
        return Decision([unmoved, *(self.gains[channel] for channel in free)], sum(todays), (0, *todays))

    @cached_property
    def gain_today(self) -> float:
        """What the best plan on today's beliefs should add to the usual plan."""
        return float(self._best([gains.mean(axis=0, keepdims=True) for gains in self.gains])[0])

    def value_of(self, results: Results) -> float:
        """What choosing the plan after a test, rather than before it, should add."""
        after = self._best([results.beliefs @ gains for gains in self.gains])
        return float(results.chances @ after - self.gain_today)

    @property
    def gain_if_certain(self) -> float:
        """What the best plan should add, were it known which draw is true."""
        return float(self._best(self.gains).mean())

    def _best(self, curves: list[Floats]) -> Floats:
        """(beliefs,): the best plan's gain, for each channel's curves (beliefs, levels).

        Dynamic programming over the steps handed out so far, which S-curves can't mislead.
        """
        states = self.steps_freed + 1
        best = np.full((states, len(curves[0])), -np.inf)
        best[0] = 0.0
        for curve in curves:
            before, best = best, np.full_like(best, -np.inf)
            for steps, gain in enumerate(curve.T[:states]):
                np.maximum(best[steps:], before[: states - steps] + gain, out=best[steps:])
        return best[-1]
