"""Columns of money whose headers put them in thousands or millions, when not all do so alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from mmm.inputs.roles.headers import Header

Key = TypeVar("Key")
_USUAL_SPEND = 0.03  # of the target, for one channel; it only has to be right within a factor of 30


@dataclass(frozen=True)
class Money:
    header: Header
    total: float
    is_target: bool = False

    @property
    def size(self) -> float:
        """The log of the target that it suggests."""
        return float(np.log(self.total / (1 if self.is_target else _USUAL_SPEND)))


def unequal_scales(columns: Mapping[Key, Money]) -> dict[Key, float]:
    """The factors that bring the columns to one scale. There are none if they have one already.

    A header that gives no scale may leave it unsaid, so there the figures have to bear the difference out.
    """
    money = {key: each for key, each in columns.items() if each.total > 0}
    scaled = {key: each for key, each in money.items() if each.header.scale != 1}
    factors = {key: each.header.scale for key, each in scaled.items()}
    if len(set(factors.values())) > 1:
        return factors
    if not (scaled and (plain := [each.size for key, each in money.items() if key not in scaled])):
        return {}
    shortfall = np.median(plain) - np.median([each.size for each in scaled.values()])
    return factors if shortfall > np.log(max(factors.values())) / 2 else {}
