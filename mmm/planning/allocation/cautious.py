"""The plan whose gain over today's is best in a bad case."""

import numpy as np

from mmm.arrays import Floats
from mmm.planning.allocation.branching import SpendGrid, best_on_grid
from mmm.planning.allocation.optimum import SpendProblem

_ROUNDS = 50
_FIRST_RADIUS, _LAST_RADIUS, _GROWTH, _SHRINKAGE = 0.4, 1e-3, 1.2, 0.6
_NODES = np.linspace(-1, 1, 5)
_STRIDES = np.array([1.0, 0.5, 0.25, 0.1])
# A quantile is read as a bell-shaped average over neighbouring ranks: one draw alone is too jagged to climb.
_BELL_WIDTH = 0.3


def cautious_plan(
    problem: SpendProblem, quantile: float, best: Floats, today: Floats, usual: Floats
) -> Floats:
    """Climb from `best`, the optimum of the central estimate. `usual` is today's response in each draw.

    Near any plan the quantile is a weighted mean over the draws, which is again a sum over cells.
    """
    curves, objective = problem.curves, problem.objective
    ranks = (np.arange(len(usual)) + 0.5) / len(usual)
    bell = np.exp(-0.5 * ((ranks - quantile) / (_BELL_WIDTH * quantile)) ** 2)
    bell /= bell.sum()

    def pick(plans: Floats) -> tuple[Floats, float, Floats]:
        """The best of the plans (cells, plans), its value, and each draw's weight there."""
        gains = (
            objective.within * (curves.draws(plans) - usual) + objective.spend * plans.sum(axis=0)[:, None]
        )
        values = np.sort(gains, axis=1) @ bell
        index = values.argmax()
        return plans[:, index], values[index], bell[gains[index].argsort().argsort()]

    may_stay = problem.limits.allow(today)
    starts = today[:, None] + (best - today)[:, None] * _STRIDES[:-1] if may_stay else best[:, None]
    spend, value, weights = pick(starts)
    radius, heading = np.full(len(spend), _FIRST_RADIUS), np.zeros(len(spend))
    for _ in range(_ROUNDS):
        nodes = problem.spend_at(curves.axis.position_of(spend[:, None]) + radius[:, None] * _NODES)
        values = objective.within * curves.weighed(nodes, weights) + objective.spend * nodes
        if radius.max() < _LAST_RADIUS or not (
            found := best_on_grid(SpendGrid(nodes, values, problem.limits.sums), 0)
        ):
            break
        move = found[0] - spend
        tried = pick(spend[:, None] + move[:, None] * _STRIDES)
        # A cell that keeps its direction may stride further; one that turns back has overshot.
        is_steady = (move * heading >= 0) & (tried[1] > value)
        radius, heading = np.minimum(radius * np.where(is_steady, _GROWTH, _SHRINKAGE), _FIRST_RADIUS), move
        if tried[1] > value:
            spend, value, weights = tried
    if may_stay and pick(today[:, None])[1] >= value:
        return today
    return np.clip(spend, problem.limits.lower, problem.limits.upper)
