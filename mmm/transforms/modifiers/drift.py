"""A channel that becomes more or less effective: suddenly, or over the years."""

import math

import numpy as np

from mmm.arrays import Floats
from mmm.kernels.compiler import step
from mmm.kernels.elementary import fast_exp
from mmm.transforms.transform import Modifier, Parameter, Reach, Scale

CHANGE = Parameter(
    "drift",
    "The log of the effect after the change over that before it.",
    mean=0.0,
    sd=0.7,
    scale=Scale.SELDOM_SIGNED,
    unit=2.0,
)
_MIDDLE = Parameter(
    "drift_middle",
    "When it is half done, as a share of the window.",
    mean=0.0,
    sd=1.1,
    scale=Scale.LOG_ODDS,
    needs=CHANGE.name,
)
_PACE = Parameter(
    "drift_time",
    "A quarter of the time that most of it takes, as a share of the window.",
    mean=math.log(0.1),
    sd=0.8,
    limits=(math.log(0.02), math.log(0.4)),
    needs=CHANGE.name,
)


def progress(window: slice, rows: int) -> Floats:
    """The profile. It stops at the window's end, so that plans get the latest level."""
    return np.clip((np.arange(rows) - window.start) / max(window.stop - 1 - window.start, 1), 0, 1)


@step
def _changing(parameters: Floats, times: Floats, logs: Floats) -> None:
    change, middle, rate = parameters[0], parameters[1], 1.0 / parameters[2]
    for row in range(len(times)):
        logs[row] += change / (1.0 + fast_exp(rate * (middle - times[row])))


DRIFT = Modifier("drift", (CHANGE, _MIDDLE, _PACE), _changing, Reach.EFFECT)
