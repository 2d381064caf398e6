"""Geometric carryover that may also peak after a delay, or leave a slow tail. Most channels do neither."""

import math

from mmm.arrays import Floats
from mmm.kernels.compiler import step
from mmm.transforms.adstock.geometric import THETA
from mmm.transforms.transform import Adstock, Parameter, Scale

DELAY = Parameter(
    "delay",
    "Auto: the mean wait, in periods, before the prompt effect starts to fade.",
    mean=-0.8,
    sd=0.7,
    shared_sd=0.7,
    scale=Scale.SELDOM,
    allows="non_negative",
    unit=28.0,
    in_days=True,
)
TAIL = Parameter(
    "tail",
    "Auto: the slow part of the effect, as a multiple of the prompt part.",
    mean=-0.6,
    sd=0.7,
    shared_sd=0.7,
    scale=Scale.SELDOM,
    allows="non_negative",
    unit=1.5,
)
_TAIL_THETA = Parameter(
    "tail_theta",
    "Auto: the share of the slow part that carries into the next period.",
    mean=math.log(110.0),
    sd=0.5,
    scale=Scale.LOG_ODDS,
    allows="decay",
    in_days=True,
    needs=TAIL.name,
)
# The delay is a chain of short waits, which spreads it like a gamma density.
_WAITS = 4


@step
def _rates(parameters: Floats) -> tuple[float, float]:
    """What each wait keeps from one period to the next, and the weight of the slow stock."""
    theta, delay, tail, tail_theta = parameters[0], parameters[1], parameters[2], parameters[3]
    return delay / (_WAITS + delay), tail * (1.0 - tail_theta) / (1.0 - theta)


@step
def _first_weight(parameters: Floats, weights: Floats) -> int:
    kept, slow_weight = _rates(parameters)
    weights[0] = (1.0 - kept) ** _WAITS + slow_weight
    return 1


@step
def _spread(parameters: Floats, weights: Floats, media: Floats, stock: Floats) -> None:
    theta, tail_theta = parameters[0], parameters[3]
    kept, slow_weight = _rates(parameters)
    passed = (1.0 - kept) ** _WAITS
    prompt = first = second = third = fourth = slow = 0.0
    for row in range(len(media)):
        prompt = media[row] + theta * prompt
        first = prompt + kept * first
        second = first + kept * second
        third = second + kept * third
        fourth = third + kept * fourth
        slow = media[row] + tail_theta * slow
        stock[row] = passed * fourth + slow_weight * slow


AUTO = Adstock("auto", (THETA, DELAY, TAIL, _TAIL_THETA), _first_weight, _spread)
