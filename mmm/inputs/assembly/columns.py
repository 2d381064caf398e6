"""The columns that the config names, by their roles."""

from collections.abc import Iterable

from mmm.config import Config
from mmm.config.fields import as_tuple
from mmm.formatting import listed
from mmm.inputs.files.table import InputTable


def column_roles(config: Config) -> dict[str, str]:
    """The column that each setting names, by the setting's path. A list's later ones end in [1], [2]..."""
    data = config.data
    roles = {"data.date": data.date, "data.target": data.target, "data.market": data.market}
    for role, columns in amount_columns(config).items():
        roles |= {role + f"[{index}]" * bool(index): column for index, column in enumerate(columns)}
    roles |= {f"controls.{name}": name for name in config.controls}
    roles |= {role: name for name, role in config.gauges.items()}
    return {role: column for role, column in roles.items() if column}


def amount_columns(config: Config) -> dict[str, tuple[str, ...]]:
    """The columns that add up to each channel's spend, exposure or volume, by role."""
    roles: dict[str, tuple[str, ...]] = {}
    for name, paid in config.media.items():
        roles |= {
            spend_role(name): as_tuple((paid.spend or name) if paid.unit_cost is None else paid.exposure),
            exposure_role(name): paid.exposure_columns,
        }
    roles |= {organic_role(name): (organic.column or name,) for name, organic in config.organic.items()}
    return {role: columns for role, columns in roles.items() if columns}


def spend_role(channel: str) -> str:
    return f"media.{channel}.spend"


def exposure_role(channel: str) -> str:
    return f"media.{channel}.exposure"


def organic_role(channel: str) -> str:
    return f"organic.{channel}.column"


def amount_role(config: Config, channel: str) -> str:
    """A paid channel's spend, or an organic one's volume."""
    return spend_role(channel) if channel in config.media else organic_role(channel)


def activity_role(config: Config, channel: str) -> str:
    """What the channel is modelled on."""
    has_exposure = channel in config.media and config.media[channel].exposure_columns
    return exposure_role(channel) if has_exposure else amount_role(config, channel)


def refuse_shared_columns(table: InputTable, roles: Iterable[tuple[str, str]]) -> None:
    """`roles` are pairs of a setting and its column."""
    by_header: dict[str, list[str]] = {}
    for role, column in roles:
        if header := table.find(column):
            by_header.setdefault(header, []).append(role)
    for header, users in by_header.items():
        # Robyn's users name the spend column again when a channel has no exposure.
        is_own_exposure = len(users) == 2 and users[1] == users[0].removesuffix(".spend") + ".exposure"
        if len(users) > 1 and not is_own_exposure:
            reason = "The target can't explain itself" if "data.target" in users else "It would count twice"
            table.problems.append(
                f'{table.name}, column "{header}" is used as {listed(users)}. {reason}: keep one.'
            )
