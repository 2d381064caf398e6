"""The exact minimum of x'Ax/2 - b'x + sum(l1 |x|) within limits, by a primal active-set method."""

from mmm.arrays import Floats, Ints
from mmm.kernels.algebra import cholesky, dot, solve_lower, solve_upper
from mmm.kernels.compiler import step

_GUESSING_SWEEPS = 4
_RELATIVE_TOLERANCE = 1e-11


@step
def minimise_bounded(
    gram: Floats,
    moments: Floats,
    l1: Floats,
    lower: Floats,
    upper: Floats,
    solution: Floats,
    factor: Floats,
    scratch: Floats,
    free: Ints,
) -> bool:
    """Fill in `solution`, and return whether it is optimal. `scratch` is (3, size).

    Each free variable lives on a segment where the objective is smooth: its limits, cut at zero under L1.
    """
    size = len(moments)
    floor, ceiling, optimum = scratch[0], scratch[1], scratch[2]
    _guess_by_coordinates(gram, moments, l1, lower, upper, solution)
    count = 0
    for index in range(size):
        value = solution[index]
        if lower[index] < value < upper[index] and (value != 0.0 or l1[index] == 0.0):
            _set_segment(index, value > 0.0, l1, lower, upper, floor, ceiling)
            free[count] = index
            count += 1

    for _ in range(100 + 20 * size):
        _newton_step(gram, moments, l1, solution, ceiling, free[:count], factor, optimum[:count])
        blocked = _advance(optimum, floor, ceiling, free[:count], solution)
        if blocked >= 0:
            count -= 1
            free[blocked] = free[count]
            continue
        index, rising = _worst_violation(gram, moments, l1, lower, upper, solution, free[:count])
        if index < 0:
            return True
        positive = solution[index] > 0.0 or (solution[index] == 0.0 and rising)
        _set_segment(index, positive, l1, lower, upper, floor, ceiling)
        free[count] = index
        count += 1
    return False


@step
def _guess_by_coordinates(
    gram: Floats, moments: Floats, l1: Floats, lower: Floats, upper: Floats, solution: Floats
) -> None:
    """A few cheap sweeps find most of the limits that bind, which saves a factorisation for each."""
    for index in range(len(moments)):
        solution[index] = min(max(0.0, lower[index]), upper[index])
    for _ in range(_GUESSING_SWEEPS):
        for index in range(len(moments)):
            pull = moments[index] - dot(solution, gram[index]) + gram[index, index] * solution[index]
            shrunk = pull - min(max(pull, -l1[index]), l1[index])
            solution[index] = min(max(shrunk / gram[index, index], lower[index]), upper[index])


@step
def _set_segment(
    index: int, positive: bool, l1: Floats, lower: Floats, upper: Floats, floor: Floats, ceiling: Floats
) -> None:
    kinked = l1[index] > 0.0
    floor[index] = max(lower[index], 0.0) if kinked and positive else lower[index]
    ceiling[index] = min(upper[index], 0.0) if kinked and not positive else upper[index]


@step
def _newton_step(
    gram: Floats,
    moments: Floats,
    l1: Floats,
    solution: Floats,
    ceiling: Floats,
    free: Ints,
    factor: Floats,
    change: Floats,
) -> None:
    for row in range(len(free)):
        index = free[row]
        slope = l1[index] if ceiling[index] > 0.0 else -l1[index]
        change[row] = moments[index] - dot(solution, gram[index]) - slope
        for column in range(row + 1):
            factor[row, column] = gram[index, free[column]]
    cholesky(factor, len(free))
    solve_lower(factor, change)
    solve_upper(factor, change)


@step
def _advance(change: Floats, floor: Floats, ceiling: Floats, free: Ints, solution: Floats) -> int:
    """Go as far along `change` as the segments allow. Returns the place in `free` that stopped it, or -1."""
    reach, blocked, stop_at = 1.0, -1, 0.0
    for row in range(len(free)):
        index = free[row]
        edge = ceiling[index] if change[row] > 0.0 else floor[index]
        if abs(edge - solution[index]) < reach * abs(change[row]):
            reach, blocked, stop_at = abs((edge - solution[index]) / change[row]), row, edge
    for row in range(len(free)):
        index = free[row]
        solution[index] = min(max(solution[index] + reach * change[row], floor[index]), ceiling[index])
    if blocked >= 0:
        solution[free[blocked]] = stop_at
    return blocked


@step
def _worst_violation(
    gram: Floats, moments: Floats, l1: Floats, lower: Floats, upper: Floats, solution: Floats, free: Ints
) -> tuple[int, bool]:
    """The held variable that gains most from moving, and whether it would rise; -1 if none does."""
    scale = 0.0
    for index in range(len(moments)):
        scale += moments[index] ** 2 / gram[index, index]
    worst, worst_gain, rising = -1, _RELATIVE_TOLERANCE**2 * scale, False
    for index in range(len(moments)):
        held = True
        for row in range(len(free)):
            held = held and free[row] != index
        if not held:
            continue
        value = solution[index]
        pull = moments[index] - dot(solution, gram[index])
        up = pull - (l1[index] if value >= 0.0 else -l1[index]) if value < upper[index] else 0.0
        down = -pull - (l1[index] if value <= 0.0 else -l1[index]) if value > lower[index] else 0.0
        gain = max(up, down, 0.0) ** 2 / gram[index, index]
        if gain > worst_gain:
            worst, worst_gain, rising = index, gain, up > down
    return worst, rising
