"""The upper half of a logistic curve: straight at first, and flat sooner than a Hill curve."""

import math

from mmm.arrays import Floats
from mmm.kernels.compiler import step
from mmm.kernels.elementary import fast_exp
from mmm.transforms.saturation.hill import HALF_SATURATION
from mmm.transforms.transform import Saturation


@step
def _logistic(parameters: Floats, stock: Floats, response: Floats) -> None:
    rate = math.log(3.0) / parameters[0]  # so that the response is a half at the half-saturation point
    for row in range(len(stock)):
        left = fast_exp(-rate * stock[row])
        response[row] = (1.0 - left) / (1.0 + left) if stock[row] > 0.0 else 0.0


LOGISTIC = Saturation("logistic", (HALF_SATURATION,), _logistic)
