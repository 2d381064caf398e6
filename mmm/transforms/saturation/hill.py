"""The Hill curve, which is concave or S-shaped."""

from mmm.arrays import Floats
from mmm.kernels.compiler import step
from mmm.kernels.elementary import fast_exp, fast_log
from mmm.transforms.transform import Parameter, Saturation

SLOPE = Parameter(
    "alpha",
    "Hill slope: above 1 the curve is S-shaped.",
    mean=0.1,
    sd=0.25,
    shared_sd=0.18,
    searched=(0.9, 2.5),
    heavy_tails=True,
)
HALF_SATURATION = Parameter(
    "gamma",
    "The half-saturation point, as a share of the largest adstocked value in the window.",
    mean=0.7,
    sd=0.7,
    shared_sd=0.6,
    # Robyn's 0.3 to 1 lets an always-on channel's curve lie flat where it runs, which leaves its level free.
    searched=(0.5, 3.0),
    heavy_tails=True,
    level="half_saturation",
)


@step
def _hill(parameters: Floats, stock: Floats, response: Floats) -> None:
    slope, log_half = parameters[0], fast_log(parameters[1])
    for row in range(len(stock)):
        hill = 1.0 / (1.0 + fast_exp(slope * (log_half - fast_log(stock[row]))))
        response[row] = hill if stock[row] > 0.0 else 0.0


HILL = Saturation("hill", (SLOPE, HALF_SATURATION), _hill)
