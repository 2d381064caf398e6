"""The best plan when every cell's curve is straight between the nodes of a grid.

A linear programme that may blend a cell's nodes bounds the optimum from above. Where it blends across the
dip of an S-curve, that cell's range is split and both halves are solved: branch and bound.
"""

import heapq
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.errors import MMMError
from mmm.planning.allocation.knapsack import best_blend
from mmm.planning.allocation.limits import SumLimit

_TOLERANCE = 1e-5  # of the most that the objective, or the target, varies in one cell
_INFEASIBLE = 2


@dataclass(frozen=True, eq=False)
class SpendGrid:
    """Maximise the `values`, within the `sums` of spend and with any `progress` adding up to `need`."""

    spend: Floats
    """(cells, nodes), rising along each row. `values` and `progress` are alike."""
    values: Floats
    sums: tuple[SumLimit, ...]
    progress: Floats | None = None
    need: float = 0.0

    @cached_property
    def curves(self) -> Floats:
        """(1 or 2, cells, nodes): the values and any progress, in units that suit the solver."""
        return np.stack([_scaled(each)[0] for each in (self.values, self.progress) if each is not None])

    @cached_property
    def constraints(self) -> Any:
        from scipy import sparse
        from scipy.optimize import LinearConstraint

        cells, nodes = self.spend.shape
        rows = [(each.weights[:, None] * self.spend, each.least, each.most) for each in self.sums]
        if self.progress is not None:
            rows.append((self.progress, self.need, np.inf))
        one_each = (np.ones(cells * nodes), np.arange(cells * nodes), np.arange(cells + 1) * nodes)
        blocks, ends = [sparse.csr_array(one_each)], [np.ones((cells, 2))]
        for terms, least, most in rows:
            scaled, offset, unit = _scaled(terms)
            blocks.append(sparse.csr_array(scaled.reshape(1, -1)))
            ends.append((np.array([[least, most]]) - offset) / unit)
        return LinearConstraint(sparse.vstack(blocks, format="csc"), *np.vstack(ends).T)


@dataclass(frozen=True, eq=False)
class _Branch:
    allowed: Mask
    blend: Floats
    """(cells, nodes): the weights on each cell's nodes."""
    spend: Floats
    bound: float
    excess: Floats
    """(1 or 2, cells): how far the blend's value, and its progress, lie above the curve."""

    @property
    def value(self) -> float:
        meets_target = self.excess[1:].sum() <= _TOLERANCE
        return self.bound - self.excess[0].sum() if meets_target else -np.inf


def best_on_grid(grid: SpendGrid, most_programmes: int) -> tuple[Floats, float] | None:
    """Each cell's spend, and how much more value another plan could have; None if no plan is feasible.

    That gap is negligible unless the programmes run out.
    """
    best = _relax(grid, np.ones(grid.spend.shape, bool))
    if best is None:
        return None
    order = count()
    waiting = [(-best.bound, next(order), best)]
    for _ in range(most_programmes // 2):
        if not waiting or waiting[0][2].bound <= best.value + _TOLERANCE:
            break
        for allowed in _halves(grid, heapq.heappop(waiting)[2]):
            if branch := _relax(grid, allowed):
                heapq.heappush(waiting, (-branch.bound, next(order), branch))
                best = max(best, branch, key=lambda each: each.value)
    if best.value == -np.inf:
        if not waiting:
            return None
        best = waiting[0][2]
    bound = waiting[0][2].bound if waiting else best.bound
    return best.spend, max(bound - best.bound + best.excess[0].sum(), 0.0) * _scaled(grid.values)[2]


def _relax(grid: SpendGrid, allowed: Mask) -> _Branch | None:
    if grid.progress is None and all((each.weights == 1).all() for each in grid.sums):
        least = max((each.least for each in grid.sums), default=-np.inf)
        most = min((each.most for each in grid.sums), default=np.inf)
        blend = best_blend(grid.spend, grid.curves[0], allowed, least, most)
    else:
        blend = _general_blend(grid, allowed)
    if blend is None:
        return None
    spend = (blend * grid.spend).sum(axis=1)
    excess = np.zeros(grid.curves.shape[:2])
    for cell in np.flatnonzero((blend > 0).sum(axis=1) > 1):
        for kind, curve in enumerate(grid.curves[:, cell]):
            excess[kind, cell] = blend[cell] @ curve - np.interp(spend[cell], grid.spend[cell], curve)
    return _Branch(allowed, blend, spend, float((blend * grid.curves[0]).sum()), np.maximum(excess, 0.0))


def _general_blend(grid: SpendGrid, allowed: Mask) -> Floats | None:
    from scipy.optimize import Bounds, milp

    found = milp(
        -grid.curves[0].ravel(),
        constraints=grid.constraints,
        bounds=Bounds(0.0, allowed.ravel().astype(np.float64)),
        options={"presolve": False},
    )
    if found.status == _INFEASIBLE:
        return None
    if not found.success or found.x is None:
        raise MMMError(
            f"The allocator's solver failed ({found.message}), so there is no plan. Narrow the bounds."
        )
    blend = np.maximum(found.x.reshape(allowed.shape), 0.0)
    return np.asarray(blend / blend.sum(axis=1, keepdims=True))


def _halves(grid: SpendGrid, branch: _Branch) -> tuple[Mask, Mask]:
    cell = branch.excess.sum(axis=0).argmax()
    first, last = np.flatnonzero(branch.blend[cell])[[0, -1]]
    node = np.clip(np.abs(grid.spend[cell] - branch.spend[cell]).argmin(), first + 1, last - 1)
    below, above = branch.allowed.copy(), branch.allowed.copy()
    below[cell, node + 1 :] = above[cell, :node] = False
    return below, above


def _scaled(terms: Floats) -> tuple[Floats, float, float]:
    """Terms (cells, nodes) measured from each cell's first and made at most 1; the offset; the unit."""
    moved = terms - terms[:, :1]
    # Where nothing can move, rounding error must not be blown up into a constraint.
    unit = float(max(np.abs(moved).max(), 1e-7 * np.abs(terms).max(axis=1).sum())) or 1.0
    return moved / unit, float(terms[:, 0].sum()), unit
