"""No carryover."""

from mmm.arrays import Floats
from mmm.kernels.algebra import copy
from mmm.kernels.compiler import step
from mmm.transforms.adstock.geometric import first_weight_alone
from mmm.transforms.transform import Adstock


@step
def _unchanged(parameters: Floats, weights: Floats, media: Floats, stock: Floats) -> None:
    copy(media, stock)


NONE = Adstock("none", (), first_weight_alone, _unchanged)
