"""What an impression is worth, given how often each person sees one.

A person's response is a Hill curve of their frequency, so an impression's is that over the frequency.
"""

import math

from mmm.arrays import Floats
from mmm.kernels.compiler import step
from mmm.kernels.elementary import fast_exp, fast_log
from mmm.transforms.transform import Modifier, Parameter, Reach

_SLOPE = Parameter(
    "frequency_slope",
    "Above 1, the first sight counts for less than the next.",
    mean=math.log(2.3),
    sd=0.45,
    by_market=False,
)
_HALF = Parameter(
    "frequency_half",
    "The frequency at which a person responds half as much as they could.",
    mean=math.log(3.0),
    sd=0.8,
    by_market=False,
)


@step
def _worth(parameters: Floats, log_frequencies: Floats, logs: Floats) -> None:
    slope, log_half = parameters[0], fast_log(parameters[1])
    for row in range(len(log_frequencies)):
        short = log_half - log_frequencies[row]
        logs[row] += short - fast_log(1.0 + fast_exp(slope * short))


FREQUENCY = Modifier("frequency", (_SLOPE, _HALF), _worth, Reach.MEDIA, by_channel=True)
