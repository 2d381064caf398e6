"""Amounts of media on the grid, one source at a time, before they are added into channels."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Feed:
    """One column of the main table, or one channel's rows in the spend files."""

    channel: str
    role: str
    place: str
    """Such as `sales.csv, column "tv"`."""
    values: Floats
    """(markets, periods); NaN where blank or without a row."""
    blank: Mask
    """Where there is a row, but no figure in it."""
    reach: Mask | None = None
    """For spend files: the periods that they cover."""
    is_spread: bool = False
    """Whether we shared it out over periods or markets, so that equal figures say nothing."""

    @property
    def is_spend(self) -> bool:
        return self.role.endswith(".spend")

    @property
    def absent(self) -> Mask:
        """Where a spend file has no row."""
        return np.isnan(self.values) & ~self.blank & (self.reach is not None)


def total_of(feeds: Iterable[Feed], role: str, shape: tuple[int, ...]) -> Floats:
    return sum((np.nan_to_num(feed.values) for feed in feeds if feed.role == role), np.zeros(shape))
