"""Keep few draws that stand for many."""

import numpy as np

from mmm.arrays import Floats, Ints

_MATCHED_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


def balanced_subset(quantities: Floats, count: int, rng: np.random.Generator) -> Ints:
    """`count` rows of (draws, quantities), shuffled, whose quantiles are close to those of all the rows.

    Keeping every nth draw would add as much noise to a median as the chains leave in it. Here each halving
    keeps, from every pair, the draw that best offsets the imbalance so far.
    """
    halvings = int(np.log2(len(quantities) / count))
    kept = rng.permutation(np.linspace(0, len(quantities) - 1, count << halvings).round().astype(np.int64))
    # A chain repeats values, up to rounding. Those at a mark must all fall on one side of it.
    marks = np.quantile(quantities, _MATCHED_QUANTILES, axis=0) * (1 + 1e-9)
    below = (quantities[:, None] <= marks).reshape(len(quantities), -1).astype(np.float64)
    for _ in range(halvings):
        pairs = kept.reshape(-1, 2)
        imbalance, second = np.zeros(below.shape[1]), np.zeros(len(pairs), bool)
        for pair, difference in enumerate(below[pairs[:, 0]] - below[pairs[:, 1]]):
            second[pair] = imbalance @ difference > 0
            imbalance += -difference if second[pair] else difference
        kept = np.where(second, pairs[:, 1], pairs[:, 0])
    return kept
