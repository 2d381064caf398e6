"""Modifiers scale a channel's effect in each row by a profile, raised to a power that is learned."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.transforms.transform import Parameter, Scale


@dataclass(frozen=True)
class Modifier:
    power: Parameter
    stretches: bool
    """Whether the spend that saturates the channel scales too."""


class Profiles(NamedTuple):
    """One market's."""

    logs: Floats
    """(modifiers, rows)."""
    stretches: Ints
    """(modifiers,): 1 or 0."""


NO_PROFILES = Profiles(np.zeros((0, 0)), np.zeros(0, np.int64))


def _power(name: str, meaning: str, mean: float) -> Parameter:
    return Parameter(name, meaning, mean, sd=0.25, shared_sd=0.35, scale=Scale.LINEAR, limits=(0.0, 1.0))


SIZE = Modifier(_power("size_power", "How far the whole curve grows with the business.", 0.6), stretches=True)
SEASON = Modifier(_power("season_power", "How far the effect rises with demand.", 0.3), stretches=False)
MODIFIERS = {modifier.power.name: modifier for modifier in (SIZE, SEASON)}
