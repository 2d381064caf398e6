"""Config: the files of spend and controls beside the main table."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from mmm.config.fields import Names, Positive
from mmm.config.reading import RepeatedRows, SideFileConfig

Period = Literal["day", "week", "month", "quarter"]


class SpendFileConfig(SideFileConfig):
    """Spend by date: one channel's export, a row for each date and channel, or a column for each channel."""

    spend: str | None = None
    """The column of amounts. By default, one with a usual name such as spend, Cost or Amount spent."""
    channel: str | None = None
    """The column that names each row's channel. By default `channel`, if the file has it."""
    name: str | None = None
    """The channel of every row that nothing else assigns. By default, the file's name without its ending."""
    campaigns: dict[str, Names] = {}
    """Channels, each with its campaigns' names. `*` stands for any text; the first match wins."""
    ignore: Names = ()
    """Campaign or channel names, with `*` for any text, whose spend is left out on purpose."""
    campaign: str | None = None
    """The column of campaign names. By default, one with a usual name such as Campaign."""
    end: str | None = None
    """A column with each row's last day. The amount is spread evenly from its date to that day."""
    period: Period | dict[str, Period] | None = None
    """What one row covers, for the file or by channel. By default, what the dates show."""
    national: bool | Names = False
    """For a panel: `true` shares all the spend among the markets; names share the rows of those markets."""
    multiply: Positive | None = None
    """A factor for the amounts, such as an exchange rate, or 0.000001 for micros."""
    repeated_rows: RepeatedRows | None = None
    """What to do with a row that equals another in every cell."""


class ControlsFileConfig(SideFileConfig):
    """Controls by date, at any frequency. Without a market column, they hold for every market."""


def _paths_alone(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [{"path": item} if isinstance(item, str | Path) else item for item in value]
    return {"path": value} if isinstance(value, str | Path) else value


PathsAlone = BeforeValidator(_paths_alone)
SpendFiles = Annotated[SpendFileConfig | tuple[SpendFileConfig, ...] | None, PathsAlone]
ControlsFiles = Annotated[ControlsFileConfig | tuple[ControlsFileConfig, ...] | None, PathsAlone]
