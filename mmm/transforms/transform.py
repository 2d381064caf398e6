"""What a transform declares: its parameters, with their priors and search ranges, and its kernels."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, TypeVar

import numpy as np

from mmm.arrays import Floats
from mmm.kernels.compiler import step

Span = tuple[float, float]
_LOG_OF_ZERO = -800.0  # its exponential is exactly 0


class Scale(IntEnum):
    """How a parameter is put on the whole number line, where its prior is normal."""

    LINEAR = 0
    LOG = 1
    LOG_ODDS = 2
    SELDOM = 3
    """Exactly 0 for all negative values, so that having none of it has a chance of its own."""
    SELDOM_SIGNED = 4
    """Likewise, between -1 and 1."""

    def unbounded(self, values: Floats) -> Floats:
        if self == Scale.LINEAR:
            return values
        if self >= Scale.SELDOM:
            return np.sign(values) * (values**2 + (self == Scale.SELDOM_SIGNED))
        with np.errstate(divide="ignore"):
            return np.maximum(np.log(values if self == Scale.LOG else values / (1 - values)), _LOG_OF_ZERO)


_LINEAR, _LOG, _LOG_ODDS, _SELDOM = (int(each) for each in list(Scale)[:4])


@step
def natural(scale: int, value: float) -> float:
    """The inverse of `Scale.unbounded`. The roots keep what isn't 0 well away from it."""
    if scale == _LINEAR:
        return value
    if scale == _LOG:
        return np.exp(value)
    if scale == _LOG_ODDS:
        return 0.5 + 0.5 * np.tanh(0.5 * value)
    if scale == _SELDOM:
        return np.sqrt(np.maximum(value, 0.0))
    return np.sign(value) * np.sqrt(np.maximum(np.abs(value) - 1.0, 0.0))


@dataclass(frozen=True)
class Parameter:
    name: str
    """Its key in the config."""
    meaning: str
    mean: float
    sd: float
    """Of each channel's own prior, on `scale`."""
    shared_sd: float = 0.0
    """Of a further shift that all channels share, so that what is clear in one informs the others."""
    searched: Span | Mapping[str, Span] = (0.0, 0.0)
    """The search's default range, or one for each frequency."""
    scale: Scale = Scale.LOG
    allows: Literal["positive", "non_negative", "decay"] = "positive"
    limits: Span = (-np.inf, np.inf)
    """Of the prior, on `scale`."""
    unit: float = 1.0
    """For a seldom parameter: what its scale counts in."""
    needs: str | None = None
    """A seldom parameter, without which this one has no effect."""
    by_market: bool = True
    """Whether it may differ between markets. No seldom parameter does, nor one that needs it."""
    heavy_tails: bool = False
    """Whether its prior is Student's t, which lets clear data take it far from the usual."""
    in_days: bool = False
    """Whether the prior is that of a time in days, while the parameter counts periods."""
    level: str | None = None
    """For a level of adstocked media: its name in a model, which holds it in the media's units. The config
    gives it as a share of the peak, and its prior is relative to the typical level."""

    @property
    def key(self) -> str:
        """Its name in a fitted model."""
        return self.level or self.name

    @property
    def is_seldom(self) -> bool:
        return self.scale >= Scale.SELDOM

    def unit_for(self, period_days: float) -> float:
        return self.unit / period_days if self.in_days and self.is_seldom else self.unit


@dataclass(frozen=True)
class Adstock:
    name: str
    parameters: tuple[Parameter, ...]
    lag_weights: Callable[[Floats, Floats], int]
    """(parameters, weights): fill in the weight of each lag, and return how many `spread` needs."""
    spread: Callable[[Floats, Floats, Floats, Floats], None]
    """(parameters, those weights, media, stock): carry the media over into later rows."""


@dataclass(frozen=True)
class Saturation:
    name: str
    parameters: tuple[Parameter, ...]
    saturate: Callable[[Floats, Floats, Floats], None]
    """(parameters, stock, response): the response to each row's stock, for a coefficient of 1."""


class Reach(IntEnum):
    """What a modifier's factors apply to."""

    MEDIA = 0
    """Before it is carried over."""
    CURVE = 1
    """The effect, and the spend that saturates it too."""
    EFFECT = 2


@dataclass(frozen=True)
class Modifier:
    """A factor for each row, made from a *profile* over time and from parameters that are learned."""

    name: str
    parameters: tuple[Parameter, ...]
    add_logs: Callable[[Floats, Floats, Floats], None]
    """(parameters, profile, logs): add each row's log factor. Not called while the first parameter is 0."""
    reach: Reach
    by_channel: bool = False
    """Whether each channel has a profile of its own."""

    def profile_name(self, channel: str) -> str:
        return f"{self.name} of {channel}" if self.by_channel else self.name


Kind = TypeVar("Kind", Adstock, Saturation, Modifier)


def declared_in(package: str, kind: type[Kind]) -> dict[str, Kind]:
    """Every transform that a package's modules declare, by name."""
    found: dict[str, Kind] = {}
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        members = vars(importlib.import_module(f"{package}.{module.name}")).values()
        found |= {member.name: member for member in members if isinstance(member, kind)}
    return found
