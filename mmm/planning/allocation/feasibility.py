"""Whether limits can be kept at all, and the range that they leave."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mmm.arrays import Floats
from mmm.errors import InputError, refuse
from mmm.planning.allocation.branching import SpendGrid, best_on_grid
from mmm.planning.allocation.limits import Limits, SumLimit


def budget_range(limits: Limits) -> tuple[float, float]:
    """The least and the most that can be spent. Limits that contradict each other are refused."""
    everything = np.ones(len(limits.lower))
    if (found := _range(limits, everything)) is None:
        refuse(_conflicts(limits))
        raise InputError("The limits can't all be kept. Loosen one of them.")
    return found


def figure(value: float) -> str:
    """A number that the user may type back in, so with all the digits that matter."""
    return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.5g}"


def _range(limits: Limits, weights: Floats) -> tuple[float, float] | None:
    ends = np.column_stack([limits.lower, limits.upper])
    low, high = (
        best_on_grid(SpendGrid(ends, sign * weights[:, None] * ends, limits.sums), 0) for sign in (-1, 1)
    )
    return (float(weights @ low[0]), float(weights @ high[0])) if low and high else None


def _conflicts(limits: Limits) -> Iterator[str]:
    """Add the limits one by one, and name each that the earlier ones rule out."""
    kept = replace(limits, sums=())
    for limit in limits.sums:
        tighter = replace(kept, sums=(*kept.sums, limit))
        if _range(tighter, limit.weights):
            kept = tighter
        elif reach := _range(kept, limit.members.astype(np.float64)):
            total = _range(kept, np.ones(len(limit.members))) if limit.share else None
            of_total = f" of a total of {figure(total[0])} to {figure(total[1])}" if total else ""
            yield (
                f"{limit.name}: {_wanted(limit)} can't be met. The other bounds and locks let it spend "
                f"{figure(reach[0])} to {figure(reach[1])}{of_total}. Loosen it, or them."
            )


def _wanted(limit: SumLimit) -> str:
    if limit.share:
        return f"a share of at {'least' if limit.least == 0 else 'most'} {limit.share:g}"
    ends = {"at least": limit.least, "at most": limit.most}
    return " and ".join(f"{side} {figure(end)}" for side, end in ends.items() if np.isfinite(end))
