"""The decision that a test informs: how to split a year's budget between the channels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmm.arrays import Floats
from mmm.experiments.suggest.information import Results
from mmm.model import Model
from mmm.planning.allocation.effects import Effects
from mmm.planning.allocation.interpolation import Curves
from mmm.planning.schedule import Schedule

_STEPS_IN_THE_BUDGET = 400


@dataclass(frozen=True, eq=False)
class Decision:
    """Budget moves between channels in equal steps, within bounds.

    The allocator solves one problem exactly; valuing tests takes thousands of rough solutions.
    """

    gains: list[Floats]
    """For each paid channel (draws, levels): the response gained at each level of spend, from its lowest."""
    steps_freed: int
    """With every channel at its lowest level, the steps that are left to hand out."""
    moves: tuple[Floats, ...] = ()
    """For each paid channel (levels,): each level's spend, less today's."""

    @classmethod
    def build(cls, model: Model, schedule: Schedule, rows: slice, bounds: tuple[float, float]) -> "Decision":
        """A channel keeps its pattern over periods and markets."""
        by_cell = schedule.spend[..., rows].reshape(-1, rows.stop - rows.start)
        today, (least, most) = by_cell.sum(axis=1), bounds
        effects = Effects(model, model, schedule, rows, by_cell / np.where(today > 0, today, 1.0)[:, None])
        curves = Curves.build(effects, least * today, most * today)
        unmoved, step = curves.draws(today[:, None]), today.sum() / _STEPS_IN_THE_BUDGET
        channels = np.arange(len(today)) % len(model.dataset.paid)
        gains, moves, freed = [], [], 0
        for channel in range(len(model.dataset.paid)):
            own = today * (channels == channel)
            down, up = int((1 - least) * own.sum() / step), int((most - 1) * own.sum() / step)
            up = min(up, _STEPS_IN_THE_BUDGET)
            moves.append(step * np.arange(-down, up + 1))
            plans = today[:, None] + np.outer(own / (own.sum() or 1.0), moves[-1])
            gains.append((curves.draws(plans) - unmoved).T)
            freed += down
        return cls(gains, freed, tuple(moves))

    @cached_property
    def gain_today(self) -> float:
        """What the best plan on today's beliefs should add to the usual plan."""
        return float(self._best([gains.mean(axis=0, keepdims=True) for gains in self.gains])[0])

    def value_of(self, results: Results) -> float:
        """What choosing the plan after a test, rather than before it, should add."""
        after = self._best([results.beliefs @ gains for gains in self.gains])
        return float(results.chances @ after - self.gain_today)

    def value_of_certainty(self) -> float:
        """The same, for learning which draw is true."""
        return float(self._best(self.gains).mean() - self.gain_today)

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
