"""Pareto fronts, and the score that ranks the models on them."""

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.errors import InputError

MODELS_ON_FRONTS = 100
# Robyn's cuts: the worst tenth by fit or decomposition, and all but the best tenth by lift error.
_KEPT_QUANTILE = {"nrmse": 0.9, "decomp_rssd": 0.9, "mape_lift": 0.1}


def pareto_fronts(objectives: Floats, names: list[str]) -> Ints:
    """Each candidate's front, 1 being the best, or 0 for none. `objectives` is (candidates, names)."""
    finite = np.isfinite(objectives).all(axis=1)
    if not finite.any():
        raise InputError(
            "No candidate gave any paid channel an effect, so DECOMP.RSSD can't rank them. Check that spend "
            "and target are on the same dates, or set objectives.decomp_rssd to 0."
        )
    kept = finite.copy()
    for column, name in enumerate(names):
        within = kept & (
            objectives[:, column] <= np.quantile(objectives[finite, column], _KEPT_QUANTILE[name])
        )
        kept = within if within.any() else kept
    # Candidates with the same errors are, for the reader, the same model.
    _, distinct = np.unique(objectives[kept].round(12), axis=0, return_index=True)
    rows = np.flatnonzero(kept)[np.sort(distinct)]
    fronts = np.zeros(len(objectives), np.int64)
    for number, members in enumerate(peel_fronts(objectives[rows], MODELS_ON_FRONTS), start=1):
        fronts[rows[members]] = number
    return fronts


def peel_fronts(objectives: Floats, enough: int) -> list[Ints]:
    """The rows of each non-dominated front, until they hold `enough`."""
    from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

    if objectives.shape[1] == 1:
        return list(np.argsort(objectives[:, 0], kind="stable")[:enough, None])
    return list(NonDominatedSorting().do(objectives, n_stop_if_ranked=enough))


def scores(objectives: Floats, weights: Floats) -> Floats:
    """The length of each model's min-max scaled, weighted errors. Lower is better."""
    spread = np.ptp(objectives, axis=0)
    scaled = (objectives - objectives.min(axis=0)) / np.where(spread > 0, spread, 1.0)
    return np.linalg.norm(scaled * weights / weights.sum(), axis=1)
