"""Which controls stand in for a market: from difference in differences to synthetic control."""

import numpy as np

from mmm.arrays import Floats

# Each pulls a regression on the controls toward their precision-weighted mean, which the last one is.
_PENALTIES = {
    "Ridge, lightly held": 0.3,
    "Ridge": 1.5,
    "Ridge, firmly held": 7.0,
    "Difference in differences": 1e4,
}
_PENALTY_ON_CHANGES = 3.0
_CHANGE = 0.8  # the share of the last row that is taken off each row
_NEAREST = 24
_SMOOTHED_ROWS = 7
METHODS = (*_PENALTIES, "Ridge on changes", "Synthetic control", "Synthetic control on moving averages")
_TINY_VARIANCE = 1e-14
_JITTER = 1e-10


def control_weights(departures: Floats, shares: Floats) -> Floats:
    """(methods, 1 + controls, controls): for the tested group, then for each control from the others.

    `departures` (units, rows) has the tested units first, whose `shares` make the group. Weights add up to 1.
    """
    tested = len(shares)
    if len(departures) - tested == 1:
        return np.ones((len(METHODS), 2, 1))
    levels = _centred(departures)
    changes = _centred(levels[:, 1:] - _CHANGE * levels[:, :-1])
    weights = np.array(
        [
            *_ridge(levels, tested, list(_PENALTIES.values())),
            *_ridge(changes, tested, [_PENALTY_ON_CHANGES]),
            _synthetic_control(levels, tested),
            _synthetic_control(_smoothed(levels), tested),
        ]
    )
    return np.concatenate([(shares @ weights[:, :tested])[:, None], weights[:, tested:]], axis=1)


def _ridge(series: Floats, tested: int, penalties: list[float]) -> list[Floats]:
    """(units, controls) for each penalty. One inverse gives every control's regression on the others."""
    controls = series[tested:]
    norms = np.sqrt(_variances(controls) * series.shape[1])
    spectrum, directions = np.linalg.eigh(controls @ controls.T / np.outer(norms, norms))
    directions /= norms[:, None]
    products = series[:tested] @ controls.T
    weights = []
    for penalty in penalties:
        inverse = directions / (spectrum + penalty) @ directions.T
        mean = inverse.sum(axis=1) / inverse.sum()
        precision = inverse - np.outer(inverse.sum(axis=1), mean)
        others = np.eye(len(controls)) - precision / np.diag(precision)[:, None]
        weights.append(np.vstack([products @ precision + mean, others]))
    return weights


def _synthetic_control(series: Floats, tested: int) -> Floats:
    """(units, controls): the closest average, with no negative weight, of a unit's nearest controls.

    The mean of all controls is on offer too, for a market that has no twin.
    """
    from scipy.optimize import nnls

    controls = series[tested:]
    is_itself = np.eye(len(series), len(controls), -tested, dtype=bool)
    distances = np.where(is_itself, np.inf, (controls**2).sum(axis=1) - 2 * series @ controls.T)
    nearest = np.argsort(distances, axis=1)[:, : min(_NEAREST, len(controls) - 1)]
    weights = np.where(is_itself, 0.0, 1 / _variances(controls))
    weights /= weights.sum(axis=1, keepdims=True)
    misses = np.concatenate([controls[nearest], (weights @ controls)[:, None]], axis=1) - series[:, None]
    products = misses @ misses.transpose(0, 2, 1)
    products /= np.maximum(products.max(axis=(1, 2), keepdims=True), _TINY_VARIANCE)
    # The misses are linear in the weights, so a soft row for their sum gives the exact answer, rescaled.
    roots = np.linalg.cholesky(products + 1 + _JITTER * np.eye(misses.shape[1]))
    wanted = np.linalg.solve(roots, np.ones((*roots.shape[:2], 1)))[..., 0]
    for unit, donors in enumerate(nearest):
        found = nnls(roots[unit].T, wanted[unit], maxiter=100 * len(donors) + 100)[0]
        found /= found.sum()
        weights[unit] *= found[-1]
        weights[unit, donors] += found[:-1]
    return weights


def _smoothed(series: Floats) -> Floats:
    """A test's total feels only the slow swings, and a twin in those may be hidden by the rows' noise."""
    from scipy.ndimage import uniform_filter1d

    return _centred(uniform_filter1d(series, min(_SMOOTHED_ROWS, max(series.shape[1] // 3, 1)), axis=1))


def _centred(series: Floats) -> Floats:
    return series - series.mean(axis=1, keepdims=True)


def _variances(series: Floats) -> Floats:
    """A market that happens to lie on the common path must not pass for a perfect control."""
    variances = (series**2).mean(axis=1)
    return np.maximum(variances, max(0.01 * float(np.median(variances)), _TINY_VARIANCE))
