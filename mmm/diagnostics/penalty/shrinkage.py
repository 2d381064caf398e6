"""How much of the fit the penalty takes away: in all, and by principal direction."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.diagnostics.penalty.problem import Design, Problem
from mmm.kernels.ridge import Rotation, rotate

# A direction with less than this share of its size penalised is the intercept's, or an unpenalised column's.
_UNPENALISED = 1e-9
_NAMED_SHARE = 0.8
_MOST_NAMED = 3


def degrees_of_freedom(design: Design, lambdas: Floats) -> Floats:
    """(lambdas,): the trace of the hat matrix, counting the intercept.

    A coefficient that sits on a limit, or that the lasso has dropped, doesn't respond to the data.
    """
    fits = design.fit(lambdas)
    free = (fits.coefficients > design.lower) & (fits.coefficients < design.upper) & (fits.coefficients != 0)
    states, which = np.unique(np.column_stack([free, fits.intercepts != 0]), axis=0, return_inverse=True)
    freedom = np.zeros(len(lambdas))
    for index, (*columns, intercept) in enumerate(states):
        rotation = rotate(
            design.columns[columns],
            design.penalties[columns],
            design.target,
            design.train.astype(float),
            intercept,
        )
        freedom[which == index] = _kept(design, rotation, lambdas[which == index]).sum(axis=1)
    return freedom


def shrinkage_table(problem: Problem, lambdas: Floats) -> pd.DataFrame:
    """The share of each principal direction that survives each lambda, in the largest market.

    Sign limits and the lasso's part of a penalty act on single columns, not directions, and are left out.
    """
    market = int(problem.weights.argmax())
    design = problem.designs[market]
    intercept = bool(design.fit(np.array([problem.searched_lambda])).intercepts[0])
    rotation = rotate(design.columns, design.penalties, design.target, design.train.astype(float), intercept)
    order = np.flatnonzero(rotation.fit_share < 1 - _UNPENALISED)[::-1]
    loadings = rotation.basis[1:, order].T * design.columns[:, design.train].std(axis=1)
    shares = rotation.fit_share[order]
    directions = pd.DataFrame(
        {
            "direction": np.arange(len(order)) + 1,
            "eigenvalue": shares / (1 - shares),
            "mostly": [_leading(loading, problem.components) for loading in loadings],
        }
    )
    table = pd.DataFrame({"lambda": lambdas}).merge(directions, how="cross")
    table["kept"] = _kept(design, rotation, lambdas)[:, order].ravel()
    if problem.dataset.is_panel:
        table.insert(0, "market", problem.dataset.markets[market])
    return table


def _kept(design: Design, rotation: Rotation, lambdas: Floats) -> Floats:
    """(lambdas, directions): d / (d + penalty) for a direction whose eigenvalue is d."""
    rates = lambdas[:, None] * design.lambda_share * (1 - design.l1_ratio) / rotation.target_scale
    share = rotation.fit_share
    return share / np.maximum(share + rates * (1 - share), 1e-13)


def _leading(loading: Floats, components: Sequence[str]) -> str:
    """The few components that make up most of a direction."""
    parts = pd.Series(loading**2).groupby(list(components)).sum().sort_values(ascending=False)
    needed = int((parts.cumsum() < _NAMED_SHARE * parts.sum()).sum()) + 1
    return ", ".join(parts.index[: min(needed, _MOST_NAMED)])
