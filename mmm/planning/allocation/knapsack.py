"""The allocator's linear programme where only the total is limited, which needs no general solver.

At the right price of spend, each cell simply takes its most profitable node.
"""

import numpy as np

from mmm.arrays import Floats, Ints, Mask

_SLACK = 1e-7  # of the most that one cell's spend can move, as the general solver allows
_ROUNDING = 1e-12


def best_blend(spend: Floats, values: Floats, allowed: Mask, least: float, most: float) -> Floats | None:
    """The weights (cells, nodes) with the most value for a total in that range; None if there are none.

    Spend rises along each row, and values are about 1 in size. At most one cell blends two nodes.
    """
    cells, extra = np.arange(len(spend)), spend - spend[:, :1]
    least, most = least - spend[:, 0].sum(), most - spend[:, 0].sum()

    def total(terms: Floats, nodes: Ints) -> float:
        return float(terms[cells, nodes].sum())

    def best_at(price: float) -> Ints:
        return np.where(allowed, values - price * extra, -np.inf).argmax(axis=1)

    low, high = allowed.argmax(axis=1), allowed.shape[1] - 1 - allowed[:, ::-1].argmax(axis=1)
    slack = _SLACK * extra.max() + _ROUNDING * spend[:, -1].sum()
    if max(total(extra, low), least) > min(total(extra, high), most) + slack:
        return None
    free = best_at(0.0)
    budget = float(np.clip(np.clip(total(extra, free), least, most), total(extra, low), total(extra, high)))
    if budget == total(extra, free):
        low = high = free
    # Price spend so that a plan below the budget ties with one above. Any better plan replaces one of them.
    while (width := total(extra, high) - total(extra, low)) > 0:
        price = (total(values, high) - total(values, low)) / width
        nodes, profits = best_at(price), values - price * extra
        is_better = total(profits, nodes) - total(profits, low) > _ROUNDING * len(cells)
        # The two close in at every step, so rounding can't keep this going.
        if not (is_better and total(extra, low) < total(extra, nodes) < total(extra, high)):
            break
        low, high = (nodes, high) if total(extra, nodes) <= budget else (low, nodes)
    steps = extra[cells, high] - extra[cells, low]
    rising = np.maximum(steps, 0.0)
    left = budget - total(extra, low) - (rising.cumsum() - rising)
    shares = np.divide(left, rising, out=np.zeros(len(cells)), where=rising > 0).clip(0, 1)
    blend = np.zeros(spend.shape)
    blend[cells, low] = 1 - shares
    blend[cells, high] += shares
    return blend
