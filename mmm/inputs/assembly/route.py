"""Where some of a channel's figures come from."""

from dataclasses import dataclass

from mmm.inputs.assembly.columns import exposure_role
from mmm.inputs.assembly.spend_file import SpendFile


@dataclass(frozen=True, eq=False)
class Route:
    """A column of the main table, or a label's rows in a spend file."""

    channel: str
    role: str
    column: str
    file: SpendFile | None = None
    """None for the main table."""
    label: str = ""
    """In a spend file: what its rows are assigned to."""

    @property
    def is_spend(self) -> bool:
        return self.role.endswith(".spend")

    @property
    def is_exposure(self) -> bool:
        return self.role == exposure_role(self.channel)
