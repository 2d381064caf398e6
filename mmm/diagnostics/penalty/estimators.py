"""The same regression under other penalties: none, ridge, elastic net and lasso."""

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.diagnostics.penalty.cross_validation import cross_validate
from mmm.diagnostics.penalty.problem import Problem
from mmm.results.estimate import per

ESTIMATORS = {
    "ols": "OLS",
    "limited_ols": "OLS with sign limits",
    "ridge": "Ridge",
    "elastic_net": "Elastic net",
    "lasso": "Lasso",
}
# Two channels whose ROIs never differ by this share of the overall ROI are level, in either order.
_LEVEL = 0.1


def compare_estimators(problem: Problem) -> tuple[pd.DataFrame, dict[str, float]]:
    """Each paid channel's ROI and rank under each estimator, and the lambdas used.

    The run's own penalty keeps its searched lambda. The others get their cross-validated best, since one
    lambda doesn't mean the same under another penalty.
    """
    own = problem.l1_ratio
    lambdas = {"ols": 0.0, "limited_ols": 0.0}
    problems = {"ols": problem.without_limits(), "limited_ols": problem}
    for name, l1_ratio in {"ridge": 0.0, "elastic_net": own if 0 < own < 1 else 0.5, "lasso": 1.0}.items():
        problems[name] = variant = problem.with_l1_ratio(l1_ratio)
        is_own = l1_ratio == own
        lambdas[name] = (
            problem.searched_lambda if is_own else cross_validate(variant, variant.lambdas()).minimum
        )

    spend = problem.dataset.window_spend.sum(axis=0)
    roi = pd.DataFrame(
        {name: per(problems[name].contributions(np.array([at]))[0], spend) for name, at in lambdas.items()}
    )
    ranks = roi.rank(ascending=False, method="min").astype("Int64").add_suffix("_rank")
    table = pd.concat([pd.DataFrame({"channel": problem.dataset.paid}), roi, ranks], axis=1)
    overall = np.nansum(roi["limited_ols"] * spend) / spend.sum()
    table["rank_changes"] = _swaps_places(roi.to_numpy().T, _LEVEL * overall)
    return table, lambdas


def _swaps_places(roi: Floats, margin: float) -> list[bool]:
    """For (estimators, channels): who is clearly ahead of a channel under one, yet behind under another."""
    leads = roi[:, :, None] - roi[:, None, :]
    overturned = np.asarray((leads > margin).any(axis=0) & (leads < -1e-6 * margin).any(axis=0))
    return [bool(row.any()) for row in overturned | overturned.T]
