"""Diminishing returns. A `shape` holds a channel's four parameters; the last two are the saturation's."""

from mmm.arrays import Floats
from mmm.kernels.compiler import step
from mmm.kernels.elementary import fast_exp, fast_log

NO_SATURATION, HILL = range(2)
SLOPE, HALF_SATURATION = 2, 3


@step
def saturate(kind: int, shape: Floats, stock: Floats, response: Floats) -> None:
    """The response to each row's `stock`, for a coefficient of 1. The two arrays must not overlap."""
    if kind == NO_SATURATION:
        for row in range(len(stock)):
            response[row] = stock[row] if stock[row] > 0.0 else 0.0
        return
    slope = shape[SLOPE]
    log_half = fast_log(shape[HALF_SATURATION])
    for row in range(len(stock)):
        hill = 1.0 / (1.0 + fast_exp(slope * (log_half - fast_log(stock[row]))))
        response[row] = hill if stock[row] > 0.0 else 0.0
