"""Read the columns that the config names, each as its role requires."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Texts
from mmm.config import Config
from mmm.config.media import ControlConfig
from mmm.formatting import listed
from mmm.inputs.files.table import Table

_TRUTH = {"true": 1.0, "false": 0.0, "": np.nan}


@dataclass(frozen=True)
class Columns:
    """One value for each of the table's rows."""

    target: Floats
    amounts: dict[str, Floats]
    """Spend, exposure and organic volume, by the config's name for the column."""
    controls: dict[str, Floats | Texts]
    population: Floats | None


def read_columns(table: Table, config: Config, elsewhere: set[str]) -> Columns:
    """Every column but those whose roles the spend file fills. Problems go to the table."""
    settings = config.data
    used = {role: column for role, column in column_roles(config).items() if role not in elsewhere}
    _refuse_shared_columns(table, used)
    return Columns(
        target=table.numbers(settings.target),
        amounts={
            column: table.amounts(column)
            for role, column in used.items()
            if role.startswith(("media.", "organic."))
        },
        controls={name: _control(table, name, control) for name, control in config.controls.items()},
        population=table.amounts(settings.population) if settings.population else None,
    )


def column_roles(config: Config) -> dict[str, str]:
    """The column that each setting names, by the setting's path."""
    data = config.data
    roles = {"data.date": data.date, "data.target": data.target, "data.market": data.market}
    for name, paid in config.media.items():
        roles |= {spend_role(name): paid.spend or name, exposure_role(name): paid.exposure}
    roles |= {organic_role(name): organic.column or name for name, organic in config.organic.items()}
    roles |= {f"controls.{name}": name for name in config.controls}
    return {role: column for role, column in roles.items() if column}


def spend_role(channel: str) -> str:
    return f"media.{channel}.spend"


def exposure_role(channel: str) -> str:
    return f"media.{channel}.exposure"


def organic_role(channel: str) -> str:
    return f"organic.{channel}.column"


def _refuse_shared_columns(table: Table, roles: dict[str, str]) -> None:
    by_header: dict[str, list[str]] = {}
    for role, column in roles.items():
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


def _control(table: Table, name: str, control: ControlConfig) -> Floats | Texts:
    if control.categorical:
        labels = table.text(name)
    elif table.number_share(name) >= 0.5:
        return table.numbers(name)
    else:
        labels = table.text(name)
        if {label.lower() for label in np.unique(labels)} <= _TRUTH.keys():
            return np.array([_TRUTH[label.lower()] for label in labels])
    if control.limits != (None, None) and not control.categorical:
        table.reject(name, f"it holds text, so controls.{name}.limits has no units. Remove the limits.")
    return labels
