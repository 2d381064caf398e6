"""Markets whose target collapsed or exploded during a test, as when a feed stops or changes its units."""

import numpy as np

from mmm.arrays import Floats, Mask

_STEADY = 0.25  # of its usual level: a market that never fell below this doesn't sell nothing by chance
_FACTOR = 10


def broken_rows(sales: Floats, past: Mask, measured: slice) -> Mask:
    """(markets, rows): those of the test that lie far outside all that the market did before.

    What the typical market did on the same day, such as closing for a holiday, is allowed for.
    """
    relative = sales / np.abs(sales[:, past]).mean(axis=1, keepdims=True)
    path = np.median(relative, axis=0)
    own = relative / np.where(path > _STEADY, path, np.nan)
    least, most = (extreme.reduce(own[:, past], axis=1, keepdims=True) for extreme in (np.fmin, np.fmax))
    broken = np.zeros(sales.shape, bool)
    during = own[:, measured]
    broken[:, measured] = (least > _STEADY) & ((during < least / _FACTOR) | (during > most * _FACTOR))
    return broken
