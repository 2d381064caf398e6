"""The global optimum on the curves: branch and bound on a grid, then ever finer grids around its plan."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats
from mmm.planning.allocation.branching import SpendGrid, best_on_grid
from mmm.planning.allocation.discount import Discount
from mmm.planning.allocation.interpolation import Curves
from mmm.planning.allocation.limits import Limits

_NODES_IN_ALL, _FEWEST_NODES, _MOST_NODES = 2000, 13, 129
# A search may solve as many programmes as hold this many nodes together.
_SEARCH_WORK, _FINE_WORK, _ROUGH_WORK = 400_000, 2_000, 10_000
_FINE_STEPS = np.linspace(-1, 1, 9)
_FINE_RADII = 0.25 * 0.5 ** np.arange(13)


@dataclass(frozen=True)
class Measure:
    """A weighted sum of a plan's spend, its response within the dates, and its response after them."""

    spend: float = 0.0
    within: float = 0.0
    later: float = 0.0

    def of(self, spend: Floats, response: Floats) -> Floats:
        """For spend (...) and its response (..., WITHIN and LATER)."""
        return self.spend * spend + response @ np.array([self.within, self.later])


@dataclass(frozen=True, eq=False)
class SpendProblem:
    """Maximise `objective` within the limits, with any `target` at or above `need`."""

    curves: Curves
    limits: Limits
    objective: Measure
    target: Measure | None = None
    need: float = 0.0
    discount: Discount | None = None
    """With one, the objective counts only what the evidence carries. The target is always the model's."""

    def spend_at(self, positions: Floats) -> Floats:
        """On the curves' axis, but within the limits, which may be narrower."""
        return np.clip(
            self.curves.axis.spend_at(positions), self.limits.lower[:, None], self.limits.upper[:, None]
        )

    def values(self, spend: Floats, response: Floats) -> Floats:
        """The objective (cells, points), for spend alike and the model's response to it."""
        if self.discount and self.objective.later:
            response = self.discount.steady_response(spend, response)
        return self.objective.of(spend, response)

    def grid(self, spend: Floats, response: Floats | None = None) -> SpendGrid:
        """By default with the curves' response."""
        response = self.curves.points(spend) if response is None else response
        progress = self.target.of(spend, response) if self.target else None
        return SpendGrid(spend, self.values(spend, response), self.limits.sums, progress, self.need)


def optimum(problem: SpendProblem, plans: Sequence[Floats] = ()) -> tuple[Floats, float] | None:
    """The best plan, and how much better another could be; None if there is none. `plans` join the grid."""
    found = _search(problem, plans, _SEARCH_WORK)
    return found and (refine(problem, found[0]), found[1])


def rough_optimum(problem: SpendProblem, plans: Sequence[Floats]) -> Floats | None:
    """The best plan on the first grid, after a short search: near enough for a chart."""
    found = _search(problem, plans, _ROUGH_WORK)
    return found[0] if found else None


def refine(problem: SpendProblem, spend: Floats) -> Floats:
    """The best plan near this one."""
    axis = problem.curves.axis
    for radius in _FINE_RADII:
        nodes = problem.spend_at(axis.position_of(spend[:, None]) + radius * _FINE_STEPS)
        if found := best_on_grid(problem.grid(nodes), _FINE_WORK // nodes.size):
            spend = found[0]
    return np.clip(spend, problem.limits.lower, problem.limits.upper)


def _search(problem: SpendProblem, plans: Sequence[Floats], work: int) -> tuple[Floats, float] | None:
    limits = problem.limits
    count = np.clip(_NODES_IN_ALL // len(limits.lower), _FEWEST_NODES, _MOST_NODES)
    even = problem.spend_at(np.linspace(-1, 1, count)[None])
    nodes = np.sort(np.column_stack([even, *(np.clip(plan, limits.lower, limits.upper) for plan in plans)]))
    return best_on_grid(problem.grid(nodes), work // nodes.size)
