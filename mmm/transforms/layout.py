"""A channel's transforms, and where each of their parameters lies in its row of numbers, its *shape*."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mmm.transforms.modifiers import Modifier
from mmm.transforms.transform import Adstock, Parameter, Saturation, declared_in

ADSTOCKS = declared_in("mmm.transforms.adstock", Adstock)
SATURATIONS = declared_in("mmm.transforms.saturation", Saturation)


class Stages(NamedTuple):
    """A `Layout`, for kernels."""

    adstock: int
    saturation: int
    saturation_place: int
    modifiers_place: int


@dataclass(frozen=True)
class Layout:
    adstock: str
    saturation: str
    modifiers: tuple[Modifier, ...] = ()

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        powers = (modifier.power for modifier in self.modifiers)
        return (*ADSTOCKS[self.adstock].parameters, *SATURATIONS[self.saturation].parameters, *powers)

    @cached_property
    def places(self) -> dict[str, int]:
        """By each parameter's key."""
        return {parameter.key: place for place, parameter in enumerate(self.parameters)}

    @cached_property
    def stages(self) -> Stages:
        return Stages(
            list(ADSTOCKS).index(self.adstock),
            list(SATURATIONS).index(self.saturation),
            len(ADSTOCKS[self.adstock].parameters),
            len(self.parameters) - len(self.modifiers),
        )

    @property
    def carryover_alone(self) -> "Layout":
        """Its response, for the same shape, is the stock."""
        return Layout(self.adstock, "none")
