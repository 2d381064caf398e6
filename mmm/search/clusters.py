"""Groups of Pareto models that tell the same story."""

import warnings

import numpy as np

from mmm.arrays import Floats, Ints

_FEWEST, _MOST = 3, 10
_ELBOW = 0.05  # one more cluster must explain this share of the total variance
_RESTARTS = 4


def cluster(features: Floats, scores: Floats, count: int | None, rng: np.random.Generator) -> Ints:
    """k-means labels for (models, features), numbered from 1 in order of each cluster's best score."""
    spreads = features.std(axis=0)
    varied = spreads > 1e-9 * np.abs(features).max(axis=0)
    if not varied.any():
        return np.ones(len(features), np.int64)
    scaled = (features - features.mean(axis=0))[:, varied] / spreads[varied]
    distinct = len(np.unique(scaled.round(6), axis=0))
    labels, scatter = _k_means(scaled, min(count or _FEWEST, distinct), rng)
    for size in range(_FEWEST + 1, min(_MOST, distinct) + 1) if count is None else ():
        finer_labels, finer_scatter = _k_means(scaled, size, rng)
        if scatter - finer_scatter < _ELBOW * scaled.size:
            break
        labels, scatter = finer_labels, finer_scatter
    numbers = {
        label: number for number, label in enumerate(dict.fromkeys(labels[np.argsort(scores)]), start=1)
    }
    return np.array([numbers[label] for label in labels])


def _k_means(points: Floats, size: int, rng: np.random.Generator) -> tuple[Ints, float]:
    """The best of a few starts: its labels, and its sum of squares within clusters."""
    from scipy.cluster.vq import kmeans2

    tries = []
    for _ in range(_RESTARTS):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # an empty cluster just gets no number
            centres, labels = kmeans2(points, size, minit="++", rng=rng)
        tries.append((labels.astype(np.int64), float(((points - centres[labels]) ** 2).sum())))
    return min(tries, key=lambda found: found[1])
