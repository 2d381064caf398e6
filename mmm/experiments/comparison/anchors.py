"""Which rows of the past set a market's level against its controls: all alike, or mostly the latest."""

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.dataset import Frequency

# Of a gap's variance: the share that drifts, and (in daily rows) a market's own weekday pattern beside it.
_KINDS = {
    "the whole past": (0.0, 0.0),
    "a little more on recent rows": (0.1, 0.1),
    "recent rows": (0.4, 0.1),
    "the latest rows": (0.9, 0.02),
}
ANCHORS = tuple(_KINDS)
_PERSISTENCE = {"daily": 0.95, "weekly": 0.9, "monthly": 0.8, "quarterly": 0.6}
_UNKNOWN_LEVEL = 1e4


def anchor_weights(known: Ints, wanted: Ints, frequency: Frequency) -> tuple[Floats, Floats]:
    """The best linear forecast of a gap at some times from others, if it drifts as each anchor supposes.

    Returns the weights (anchors, known, wanted), and the variance (anchors,) of the forecasts' mean error.
    """
    times = np.r_[known, wanted]
    lags, cut = np.abs(np.subtract.outer(times, times)), len(known)
    drift, weekdays = _PERSISTENCE[frequency] ** lags, (lags % 7 == 0) & (frequency == "daily")
    weights, variances = [], []
    for drifting, weekly in _KINDS.values():
        kernel = (1 - drifting) * (lags == 0) + drifting * drift + weekly * weekdays + _UNKNOWN_LEVEL
        weights.append(np.linalg.solve(kernel[:cut, :cut], kernel[:cut, cut:]))
        variances.append((kernel[cut:, cut:] - kernel[cut:, :cut] @ weights[-1]).mean())
    return np.array(weights), np.array(variances)
