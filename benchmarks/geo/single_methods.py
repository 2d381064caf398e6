"""Textbook estimators, which share no code with mmm's. Each gives the tested total's counterfactual."""

import numpy as np
from scipy.optimize import nnls


def counterfactuals(tested: np.ndarray, controls: np.ndarray, start: int) -> dict[str, float]:
    """From the tested markets' total (days,) and the controls (markets, days)."""
    past, total = tested[:start], controls.sum(axis=0)
    geometric = np.exp(np.log(controls).mean(axis=0))
    both = np.vstack([tested, controls])
    scaled, logs = both / both[:, :start].mean(axis=1, keepdims=True), np.log(both)
    paths = {
        "ratio of totals": total[start:] * past.sum() / total[:start].sum(),
        "regression on the total": np.polyval(np.polyfit(total[:start], past, 1), total[start:]),
        "difference in differences of logs": geometric[start:] * past.sum() / geometric[:start].sum(),
        "synthetic control": past.mean() * _synthetic_control(scaled, start),
        "synthetic control of logs": np.exp(_synthetic_control(logs, start)),
        "synthetic difference in differences": past.mean() * _synthetic_did(scaled, start),
        "synthetic difference in differences of logs": np.exp(_synthetic_did(logs, start)),
    }
    return {name: float(path.sum()) for name, path in paths.items()}


def _synthetic_control(series: np.ndarray, start: int) -> np.ndarray:
    levels = series[:, :start].mean(axis=1, keepdims=True)
    centred = series - levels
    return levels[0] + _simplex(centred[1:, :start].T, centred[0, :start], 0) @ centred[1:, start:]


def _synthetic_did(series: np.ndarray, start: int) -> np.ndarray:
    """Penalised weights on markets, and weights on days. The noise is measured net of the common path."""
    centred, net = (
        series - series[:, :start].mean(axis=1, keepdims=True),
        series[1:] - series[1:].mean(axis=0),
    )
    penalty = np.sqrt(series.shape[1] - start) * np.diff(net[:, :start]).var() * start
    path = _simplex(centred[1:, :start].T, centred[0, :start], penalty) @ series[1:]
    days = _simplex(net[:, :start], net[:, start:].mean(axis=1), 1e-9)
    return path[start:] + days @ (series[0] - path)[:start]


def _simplex(columns: np.ndarray, wanted: np.ndarray, penalty: float) -> np.ndarray:
    count, large = columns.shape[1], 100 * np.abs(columns).max()
    system = np.vstack([columns, np.sqrt(penalty) * np.eye(count), np.full(count, large)])
    return nnls(system, np.r_[wanted, np.zeros(count), large], maxiter=100 * count)[0]
