"""An effect that scales with the business, or with demand, to a power that is learned."""

from mmm.arrays import Floats
from mmm.kernels.algebra import add_scaled
from mmm.kernels.compiler import step
from mmm.transforms.transform import Modifier, Parameter, Reach, Scale


def _power(name: str, meaning: str, mean: float) -> Parameter:
    return Parameter(
        name, meaning, mean, sd=0.25, shared_sd=0.35, scale=Scale.LINEAR, limits=(0.0, 1.0), by_market=False
    )


@step
def _raised(parameters: Floats, log_profile: Floats, logs: Floats) -> None:
    add_scaled(parameters[0], log_profile, logs)


SIZE = Modifier(
    "size_power",
    (_power("size_power", "How far the curve grows with the business.", 0.6),),
    _raised,
    Reach.CURVE,
)
SEASON = Modifier(
    "season_power",
    (_power("season_power", "How far the effect rises with demand.", 0.3),),
    _raised,
    Reach.EFFECT,
)
