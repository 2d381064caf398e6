"""The lines of a table of returns: single channels, the config's groups, and all paid media."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats
from mmm.model import Structure

CHANNEL, GROUP, TOTAL = "channel", "group", "total"
ALL_MEDIA = "all media"


@dataclass(frozen=True, eq=False)
class Lines:
    names: tuple[str, ...]
    levels: tuple[str, ...]
    members: Floats
    """(paid channels, lines): 1 where a line holds a channel."""

    @classmethod
    def of(cls, structure: Structure, *levels: str) -> "Lines":
        """Those of some levels; by default, of all three."""
        paid = structure.dataset.paid
        lines = [(name, CHANNEL, (name,)) for name in paid]
        every = [*lines, *((name, GROUP, held) for name, held in structure.config.groups.items())]
        kept = [line for line in (*every, (ALL_MEDIA, TOTAL, paid)) if not levels or line[1] in levels]
        members = np.array([[name in held for *_, held in kept] for name in paid], np.float64)
        return cls(tuple(line[0] for line in kept), tuple(line[1] for line in kept), members)

    def summed(self, values: Floats) -> Floats:
        """(..., lines), from (..., channels). Organic channels are left out."""
        return values[..., : len(self.members)] @ self.members
