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

    def unbounded(self, values: Floats) -> Floats:
        if self == Scale.LINEAR:
            return values
        with np.errstate(divide="ignore"):
            return np.maximum(np.log(values if self == Scale.LOG else values / (1 - values)), _LOG_OF_ZERO)


_LINEAR, _LOG = int(Scale.LINEAR), int(Scale.LOG)


@step
def natural(scale: int, value: float) -> float:
    """The inverse of `Scale.unbounded`."""
    if scale == _LINEAR:
        return value
    return np.exp(value) if scale == _LOG else 0.5 + 0.5 * np.tanh(0.5 * value)


@dataclass(frozen=True)
class Parameter:
    name: str
    """Its key in the config."""
    meaning: str
    mean: float
    sd: float
    """Of each channel's own prior, on `scale`."""
    shared_sd: float
    """Of a further shift that all channels share, so that what is clear in one informs the others."""
    searched: Span | Mapping[str, Span] = (0.0, 0.0)
    """The search's default range, or one for each frequency."""
    scale: Scale = Scale.LOG
    allows: Literal["positive", "non_negative", "decay"] = "positive"
    limits: Span = (-np.inf, np.inf)
    """Of the prior, on `scale`."""
    in_days: bool = False
    """Whether the prior is that of a time in days, while the parameter counts periods."""
    level: str | None = None
    """For a level of adstocked media: its name in a model, which holds it in the media's units. The config
    gives it as a share of the peak, and its prior is relative to the typical level."""

    @property
    def key(self) -> str:
        """Its name in a fitted model."""
        return self.level or self.name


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


Kind = TypeVar("Kind", Adstock, Saturation)


def declared_in(package: str, kind: type[Kind]) -> dict[str, Kind]:
    """Every transform that a package's modules declare, by name."""
    found: dict[str, Kind] = {}
    for module in pkgutil.iter_modules(importlib.import_module(package).__path__):
        members = vars(importlib.import_module(f"{package}.{module.name}")).values()
        found |= {member.name: member for member in members if isinstance(member, kind)}
    return found
