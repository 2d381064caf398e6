"""The same share of the stock carries into each next period."""

import math

from mmm.arrays import Floats
from mmm.kernels.compiler import step
from mmm.transforms.transform import Adstock, Parameter, Scale

# Its odds are the mean lag, so the prior is on that.
THETA = Parameter(
    "theta",
    "Geometric: the share that carries into the next period.",
    mean=math.log(4.5),
    sd=1.0,
    shared_sd=0.5,
    # Each frequency allows about the same longest carryover in days.
    searched={"daily": (0.0, 0.95), "weekly": (0.0, 0.8), "monthly": (0.0, 0.5), "quarterly": (0.0, 0.3)},
    scale=Scale.LOG_ODDS,
    allows="decay",
    limits=(-math.inf, math.log(90.0)),
    in_days=True,
)


@step
def first_weight_alone(parameters: Floats, weights: Floats) -> int:
    weights[0] = 1.0
    return 1


@step
def _decay(parameters: Floats, weights: Floats, media: Floats, stock: Floats) -> None:
    theta, level = parameters[0], 0.0
    for row in range(len(media)):
        level = media[row] + theta * level
        stock[row] = level


GEOMETRIC = Adstock("geometric", (THETA,), first_weight_alone, _decay)
