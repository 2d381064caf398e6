"""The transforms that a config can name, with their parameters and default search ranges."""

from dataclasses import dataclass

from mmm.config.fields import Span, span_of
from mmm.config.media import ChannelConfig
from mmm.dataset import Frequency
from mmm.kernels import adstock, saturation
from mmm.kernels.response import Kinds

SHAPE_SIZE = 4
"""A channel's shape: two adstock parameters, then the Hill slope and half-saturation. Unused ones are 1."""

# Name: the kernel's code, and the config's names for its two places in the shape.
_ADSTOCKS: dict[str, tuple[int, tuple[str | None, str | None]]] = {
    "none": (adstock.NO_ADSTOCK, (None, None)),
    "geometric": (adstock.GEOMETRIC, ("theta", None)),
    "weibull_cdf": (adstock.WEIBULL_CDF, ("shape", "scale")),
    "weibull_pdf": (adstock.WEIBULL_PDF, ("shape", "scale")),
}
_SATURATIONS: dict[str, tuple[int, tuple[str | None, str | None]]] = {
    "none": (saturation.NO_SATURATION, (None, None)),
    "hill": (saturation.HILL, ("alpha", "gamma")),
}
# Each frequency allows about the same longest carryover in days.
_THETA = {"daily": (0.0, 0.95), "weekly": (0.0, 0.8), "monthly": (0.0, 0.5)}
_SCALE = {"daily": (1.0, 45.0), "weekly": (0.5, 8.0), "monthly": (0.3, 3.0)}
_SHAPE = {"weibull_cdf": (0.5, 2.0), "weibull_pdf": (1.0, 5.0)}
_HILL = {"alpha": (0.5, 3.0), "gamma": (0.3, 1.0)}


@dataclass(frozen=True)
class Parameter:
    name: str
    place: int
    """Its index in the shape."""
    span: Span
    is_stated: bool
    """Whether the user gave the range. A default range bounds the search, but not the consensus."""


def kinds_of(channel: ChannelConfig) -> Kinds:
    return _ADSTOCKS[channel.adstock.kind][0], _SATURATIONS[channel.saturation.kind][0]


def parameters_of(channel: ChannelConfig, frequency: Frequency) -> list[Parameter]:
    names = _ADSTOCKS[channel.adstock.kind][1] + _SATURATIONS[channel.saturation.kind][1]
    stated = dict(channel.adstock) | dict(channel.saturation)
    defaults = _HILL | {"theta": _THETA[frequency], "scale": _SCALE[frequency]}
    if channel.adstock.kind in _SHAPE:
        defaults["shape"] = _SHAPE[channel.adstock.kind]
    return [
        Parameter(name, place, defaults[name], False)
        if stated[name] is None
        else Parameter(name, place, span_of(stated[name]), True)
        for place, name in enumerate(names)
        if name
    ]
