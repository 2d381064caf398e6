"""Take out what other local drivers did, such as another channel's flights or a regional price."""

from collections.abc import Sequence

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.experiments.comparison.series import size_of

_WEEKLY_DECAYS = (0.5, 0.8)
_TERMS_A_DRIVER = len(_WEEKLY_DECAYS) + 2
_CELLS_A_TERM = 10
_PENALTY = 0.01
_CHANGE = 0.5  # the share of the last row that is taken off each row, since gaps persist


def most_drivers(markets: int, rows: int) -> int:
    """How many a past of this size can tell apart."""
    return (markets - 1) * (rows - 1) // (_CELLS_A_TERM * _TERMS_A_DRIVER)


def without_drivers(sales: Floats, drivers: Sequence[Floats], past: Mask, period_days: float) -> Floats:
    """`sales` (markets, rows), had the `drivers` (each alike) moved the same way in every market.

    Their effects are shared by the markets and learned on the `past` alone, so a test can't leak into them.
    """
    sizes = size_of(sales[:, past])[:, None]
    terms = np.array([term for driver in drivers for term in _terms(driver, sizes, past, period_days)])
    terms = _own_part(terms, past)
    columns, target = (_changes(each[..., past]) for each in (terms, _own_part(sales / sizes, past)))
    # Noisy markets count for less.
    spreads = target.std(axis=1, keepdims=True)
    spreads = np.maximum(spreads, np.median(spreads) / 2 or 1.0)
    columns, target = (columns / spreads).reshape(len(terms), -1), (target / spreads).ravel()
    products = columns @ columns.T
    effects = np.linalg.lstsq(products + _PENALTY * np.diag(np.diag(products)), columns @ target)[0]
    return sales - sizes * np.tensordot(effects, terms, 1)


def _terms(driver: Floats, sizes: Floats, past: Mask, period_days: float) -> list[Floats]:
    """The driver, its carryover, and a term that bends. Spend is put in proportion to size; a price isn't."""
    usual = np.nan_to_num(driver[:, past]).mean(axis=1, keepdims=True)
    values = np.where(np.isnan(driver), usual, driver)
    levels = np.abs(values[:, past]).mean(axis=1, keepdims=True)
    if _unevenness(levels / sizes) < _unevenness(levels):
        values = values / sizes
    values = values / (np.abs(values[:, past]).mean() or 1.0)
    carried = [_carried(values, decay ** (period_days / 7)) for decay in _WEEKLY_DECAYS]
    terms = [values, *carried, np.sqrt(np.abs(carried[0]))]
    # A driver that is the same everywhere is already in the controls.
    return terms if np.ptp(values[:, past], axis=0).max() > 1e-9 else [0 * values]


def _unevenness(levels: Floats) -> float:
    return float(levels.std() / (levels.mean() or 1.0))


def _carried(values: Floats, decay: float) -> Floats:
    carried = values.copy()
    for row in range(1, values.shape[1]):
        carried[:, row] = decay * carried[:, row - 1] + (1 - decay) * values[:, row]
    return carried


def _own_part(series: Floats, past: Mask) -> Floats:
    """(..., markets, rows), less each market's past level and what all share in each row."""
    centred = series - series[..., past].mean(axis=-1, keepdims=True)
    return centred - centred.mean(axis=-2, keepdims=True)


def _changes(series: Floats) -> Floats:
    return series[..., 1:] - _CHANGE * series[..., :-1]
