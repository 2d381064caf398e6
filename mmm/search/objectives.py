"""The three errors that candidates are scored on, each for a batch."""

import math

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.config import Config
from mmm.dataset import Dataset
from mmm.errors import InputError

OBJECTIVES = ("nrmse", "decomp_rssd", "mape_lift")
ERROR_NAMES = {name: name.upper().replace("_", ".") for name in OBJECTIVES}


def nrmse(predicted: Floats, actual: Floats, rows: Mask) -> Floats:
    """(fits,): the root mean squared error on some rows, over the target's range on those rows."""
    errors = predicted - actual
    errors *= errors
    spread = np.ptp(actual[rows]) or np.abs(actual).max()
    return np.sqrt(errors @ (rows / rows.sum())) / spread


def decomp_rssd(effects: Floats, spend: Floats, zero_penalty: bool = True) -> Floats:
    """(fits,): the distance of the effect shares (fits, paid channels) from the spend shares."""
    ran = spend > 0
    totals = effects[:, ran].sum(axis=1, keepdims=True)
    shares = effects[:, ran] / np.where(totals > 0, totals, 1.0)
    distance = np.linalg.norm(shares - spend[ran] / spend.sum(), axis=1)
    if zero_penalty:
        distance *= 1 + (shares.round(4) == 0).mean(axis=1)
    return np.where(totals[:, 0] > 0, distance, np.inf)


def mape_lift(predicted: Floats, measured: Floats, errors: Floats) -> Floats:
    """(fits,): the mean relative miss. A test that measured less than its own error is scaled by that."""
    if not len(measured):
        return np.full(len(predicted), np.nan)
    return (np.abs(predicted - measured) / np.maximum(np.abs(measured), errors)).mean(axis=1)


def time_split(fitted: Mask, train_size: float) -> tuple[Mask, Mask, Mask]:
    """Robyn's training, validation and test rows, in time order."""
    count = int(fitted.sum())
    train = math.floor(1 + (count - 1) * train_size)
    validation = math.floor(count * (1 - train_size) / 2)
    if train_size < 1 and (validation < 2 or count - train - validation < 2):
        raise InputError(
            f"search.train_size: {train_size} leaves too few of the {count} rows to validate and test on. "
            "Lower it, or set it to 1."
        )
    rank = np.where(fitted, fitted.cumsum(), 0)
    return fitted & (rank <= train), (rank > train) & (rank <= train + validation), rank > train + validation


def objective_weights(config: Config, dataset: Dataset, has_tests: bool) -> dict[str, float]:
    """The objectives that are on and can tell candidates apart."""
    informative = {
        "nrmse": True,
        "decomp_rssd": np.count_nonzero(dataset.window_spend.sum(axis=0)) > 1,
        "mape_lift": has_tests,
    }
    weights = {name: getattr(config.objectives, name) for name in OBJECTIVES if informative[name]}
    if not any(weights.values()):
        raise InputError(
            "objectives: none that is on applies. DECOMP.RSSD needs two paid channels and MAPE.LIFT needs "
            "a lift test that isn't set aside; give nrmse a weight above 0."
        )
    return {name: weight for name, weight in weights.items() if weight > 0}
