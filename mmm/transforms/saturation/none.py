"""An effect in proportion to the stock."""

from mmm.arrays import Floats
from mmm.kernels.compiler import step
from mmm.transforms.transform import Saturation


@step
def _straight(parameters: Floats, stock: Floats, response: Floats) -> None:
    for row in range(len(stock)):
        response[row] = stock[row] if stock[row] > 0.0 else 0.0


NONE = Saturation("none", (), _straight)
