"""A channel's transforms, and where each of their parameters lies in its row of numbers, its *shape*."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.transforms.transform import Adstock, Modifier, Parameter, Saturation, declared_in

ADSTOCKS = declared_in("mmm.transforms.adstock", Adstock)
SATURATIONS = declared_in("mmm.transforms.saturation", Saturation)
MODIFIERS = declared_in("mmm.transforms.modifiers", Modifier)
KIND, REACH, PLACE, PROFILE, USE_SIZE = range(5)


class Profiles(NamedTuple):
    """What one channel's modifiers work from, in one market."""

    values: Floats
    """(profiles, rows)."""
    uses: Ints
    """(modifiers, USE_SIZE): each one's kind, reach, first place in the shape, and row of `values`."""


NO_PROFILES = Profiles(np.zeros((0, 0)), np.zeros((0, USE_SIZE), np.int64))


class Stages(NamedTuple):
    """A `Layout`, for kernels."""

    adstock: int
    saturation: int
    saturation_place: int


@dataclass(frozen=True)
class Layout:
    adstock: str
    saturation: str
    modifiers: tuple[Modifier, ...] = ()

    @cached_property
    def parameters(self) -> tuple[Parameter, ...]:
        modifying = (parameter for modifier in self.modifiers for parameter in modifier.parameters)
        return (*ADSTOCKS[self.adstock].parameters, *SATURATIONS[self.saturation].parameters, *modifying)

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
        )

    def uses(self, profiles: list[int]) -> Ints:
        """`Profiles.uses`, given the row of each modifier's profile."""
        uses = [
            (list(MODIFIERS).index(each.name), each.reach, self.places[each.parameters[0].key], row)
            for each, row in zip(self.modifiers, profiles, strict=True)
        ]
        return np.array(uses, np.int64).reshape(-1, USE_SIZE)

    @property
    def carryover_alone(self) -> "Layout":
        """Its response, for the same shape, is the stock."""
        return Layout(self.adstock, "none")
