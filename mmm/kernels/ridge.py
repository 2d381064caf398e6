"""glmnet's bounded ridge and elastic net, solved exactly for a batch of designs that share some columns.

Shared columns without limits are rotated once, so that for any lambda their part of the normal equations is
diagonal. Each fit then solves only for the other, *explicit*, columns.
"""

import math
from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.kernels.active_set import minimise_bounded
from mmm.kernels.algebra import add_scaled, dot, multiply
from mmm.kernels.compiler import kernel, step

# A column whose SD is below this share of its root mean square is constant, and glmnet leaves it out.
CONSTANT = 1e-10
# The lasso has no L2 term to keep dependent columns solvable, so it gets this share of each diagonal entry.
_LASSO_JITTER = 1e-11
FAILED, SOLVED, NEGATIVE_INTERCEPT = range(3)


class Rotation(NamedTuple):
    """The shared columns, with the intercept first, in a basis that makes fit and penalty both diagonal."""

    columns: Floats
    """(directions, rows)."""
    fit_share: Floats
    """(directions,): each one's mean square. Its penalty is 1 less this."""
    basis: Floats
    """(1 + shared columns, directions): takes rotated coefficients back."""
    target_scale: float
    """glmnet's scale for the target: its SD with an intercept, its root mean square without."""
    has_intercept: bool


def rotate(columns: Floats, penalties: Floats, target: Floats, train: Floats, intercept: bool) -> Rotation:
    """`columns` is (shared columns, rows); `train` is 1 on the rows to fit and 0 elsewhere."""
    weights = train / train.sum()
    means = columns @ weights
    spreads = np.sqrt((columns - means[:, None]) ** 2 @ weights)
    varies = spreads > CONSTANT * np.sqrt(columns**2 @ weights)
    # Standardising first keeps the eigenproblem well conditioned in any units.
    scaling = np.diag(
        np.r_[float(intercept), np.divide(1, spreads, out=np.zeros_like(spreads), where=varies)]
    )
    if intercept:
        scaling[0, 1:] = -means * scaling.diagonal()[1:]
    standardised = scaling.T @ np.vstack([np.ones_like(target), columns])
    gram = (standardised * weights) @ standardised.T
    sizes, axes = np.linalg.eigh(gram + np.diag(np.r_[0.0, penalties * varies]))
    spanned = sizes > 1e-14 * max(sizes.max(), 1.0)
    whitening = axes[:, spanned] / np.sqrt(sizes[spanned])
    fit_share, turn = np.linalg.eigh(whitening.T @ gram @ whitening)
    centre = target @ weights if intercept else 0.0
    return Rotation(
        np.ascontiguousarray((whitening @ turn).T @ standardised),
        np.clip(fit_share, 0, 1),
        np.ascontiguousarray(scaling @ whitening @ turn),
        math.sqrt((target - centre) ** 2 @ weights),
        intercept,
    )


class Designs(NamedTuple):
    """What differs between the fits of a batch, and what they must satisfy."""

    columns: Floats
    """(fits, explicit columns, rows)."""
    penalties: Floats
    """(fits, explicit columns): lambda times the rescaled penalty factor."""
    shared_penalty: Floats
    """(fits,): lambda times the rescaling, for the shared columns."""
    lower: Floats
    upper: Floats
    l1_ratio: float
    target: Floats
    train: Floats


class Solutions(NamedTuple):
    explicit: Floats
    """(fits, explicit columns)."""
    shared: Floats
    """(fits, 1 + shared columns), the intercept first."""
    predicted: Floats
    """(fits, rows)."""
    status: Ints


class _Workspace(NamedTuple):
    masked: Floats
    centres: Floats
    crossed: Floats
    shrunk: Floats
    gram: Floats
    factor: Floats
    vectors: Floats
    free: Ints


def solve(designs: Designs, rotation: Rotation, which: Ints, solutions: Solutions) -> None:
    """Fill in the solutions of the fits listed in `which`."""
    _, explicit, rows = designs.columns.shape
    directions = len(rotation.columns)
    workspace = _Workspace(
        np.empty((explicit + 1, rows)),
        np.empty(explicit),
        np.empty((explicit + 1, directions)),
        np.empty((2, directions)),
        np.empty((explicit + 1, explicit + 1)),
        np.empty((explicit, explicit)),
        np.empty((7, explicit)),
        np.empty(explicit, np.int64),
    )
    # The target rides along as the last column.
    workspace.masked[-1] = designs.target * designs.train
    workspace.crossed[-1] = rotation.columns @ workspace.masked[-1] / designs.train.sum()
    _solve_all(designs, rotation, which, solutions, workspace)


@kernel
def _solve_all(designs: Designs, rotation: Rotation, which: Ints, out: Solutions, work: _Workspace) -> None:
    moments, l1, lower, upper = work.vectors[0], work.vectors[1], work.vectors[2], work.vectors[3]
    for fit in which:
        _normal_equations(designs, rotation, fit, work)
        solved = minimise_bounded(
            work.gram, moments, l1, lower, upper, out.explicit[fit], work.factor, work.vectors[4:], work.free
        )
        _predict(designs.columns[fit], rotation, out.explicit[fit], work, out.shared[fit], out.predicted[fit])
        out.status[fit] = FAILED if not solved else NEGATIVE_INTERCEPT if out.shared[fit, 0] < 0.0 else SOLVED


@step
def _normal_equations(designs: Designs, rotation: Rotation, fit: int, work: _Workspace) -> None:
    """The explicit columns' penalised Gram matrix and moments, with the shared columns solved out."""
    train, gram = designs.train, work.gram
    moments, l1, lower, upper = work.vectors[0], work.vectors[1], work.vectors[2], work.vectors[3]
    per_row = 1.0 / dot(train, train)
    l2_rate = (1.0 - designs.l1_ratio) / rotation.target_scale
    inverse, shrunk = work.shrunk[0], work.shrunk[1]
    for direction in range(len(inverse)):
        share = rotation.fit_share[direction]
        inverse[direction] = 1.0 / max(share + l2_rate * designs.shared_penalty[fit] * (1.0 - share), 1e-13)

    explicit = len(moments)
    for column in range(explicit - 1, -1, -1):
        values, masked, crossed = designs.columns[fit, column], work.masked[column], work.crossed[column]
        mean = dot(values, train) * per_row
        # The intercept absorbs a column's level, which would otherwise swamp a small variance in rounding.
        centre = mean if rotation.has_intercept else 0.0
        work.centres[column] = centre
        variance = 0.0
        for row in range(len(train)):
            masked[row] = (values[row] - centre) * train[row]
            variance += (values[row] - mean) ** 2 * train[row] * per_row
        lower[column], upper[column] = designs.lower[column], designs.upper[column]
        multiply(rotation.columns, masked, crossed)
        for direction in range(len(inverse)):
            crossed[direction] *= per_row
            shrunk[direction] = crossed[direction] * inverse[direction]
        multiply(work.masked[column:], masked, gram[column][column:])
        for other in range(column, explicit + 1):
            gram[column, other] = gram[column, other] * per_row - dot(shrunk, work.crossed[other])
            gram[other, column] = gram[column, other]
        moments[column] = gram[column, explicit]
        penalty = designs.penalties[fit, column]
        l1[column] = penalty * designs.l1_ratio * math.sqrt(variance)
        gram[column, column] = max(gram[column, column] + penalty * l2_rate * variance, 1e-14 * variance)
        if designs.l1_ratio == 1.0:
            gram[column, column] *= 1.0 + _LASSO_JITTER
        if variance <= (CONSTANT * mean) ** 2:
            lower[column] = upper[column] = min(max(0.0, lower[column]), upper[column])
            gram[column, column], moments[column] = 1.0, 0.0


@step
def _predict(
    columns: Floats, rotation: Rotation, explicit: Floats, work: _Workspace, shared: Floats, predicted: Floats
) -> None:
    inverse, rotated = work.shrunk[0], work.shrunk[1]
    level = dot(explicit, work.centres)
    for row in range(len(predicted)):
        predicted[row] = -level
    for direction in range(len(rotated)):
        left_over = work.crossed[len(explicit), direction]
        for column in range(len(explicit)):
            left_over -= explicit[column] * work.crossed[column, direction]
        rotated[direction] = left_over * inverse[direction]
        add_scaled(rotated[direction], rotation.columns[direction], predicted)
    for column in range(len(explicit)):
        add_scaled(explicit[column], columns[column], predicted)
    multiply(rotation.basis, rotated, shared)
    shared[0] -= level
