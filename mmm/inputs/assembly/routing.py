"""Find the file that holds each channel's spend, exposure or volume."""

from dataclasses import dataclass, replace

import numpy as np

from mmm.config import Config
from mmm.errors import suggest
from mmm.formatting import listed
from mmm.inputs.assembly.columns import amount_columns, amount_role, exposure_role
from mmm.inputs.assembly.exports import currencies
from mmm.inputs.assembly.spend_file import SpendFile, read_spend_file
from mmm.inputs.files.table import InputTable
from mmm.inputs.roles.headers import Header
from mmm.inputs.roles.scales import Money, unequal_scales
from mmm.inputs.wording import loose


@dataclass(frozen=True, eq=False)
class Route:
    """Where some of a channel's figures come from."""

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


def find_routes(config: Config, main: InputTable) -> tuple[list[SpendFile], list[Route]]:
    """Read the spend files. What isn't in one is looked for in the main table. Problems go to the tables."""
    columns = amount_columns(config)
    wanted = [label for name in config.channels for label in columns[amount_role(config, name)]]
    files = [read_spend_file(settings, config, wanted) for settings in config.data.spend_files]
    routes: list[Route] = []
    for name in config.channels:
        role = amount_role(config, name)
        own = [route for label in columns[role] for route in _routes(name, role, label, files, main)]
        if (
            name in config.media
            and config.media[name].exposure
            and not files
            and not main.find(*columns[role])
        ):
            main.problems.append(
                f"media.{name} has exposure but no column of spend. Name one with `spend`, price the "
                "exposure with `unit_cost`, or list the column under `organic` for a contribution without an "
                "ROI."
            )
        routes += own + _exposure_routes(name, columns.get(exposure_role(name), ()), own)
    _refuse_shared_labels(routes)
    spend = [route.column for route in routes if not route.file and route.is_spend]
    _refuse_mixed_currencies(files, main, [config.data.target, *spend])
    _refuse_unequal_scales(config, main, routes)
    for file in files:
        if not file.parts and not any(each.table.problems for each in files):
            file.table.problems.append(
                f"{file.table.name} holds {listed(file.labels)}, which no channel uses. Add it under media, "
                "or say whose spend it is with `name`, `channel` or `campaigns` under data.spend_file."
            )
    return files, routes


def _routes(channel: str, role: str, label: str, files: list[SpendFile], main: InputTable) -> list[Route]:
    holders = [file for file in files if loose(label) in file.parts]
    if not files or (not holders and main.find(label)):
        return [Route(channel, role, label)]
    if not holders and not any(file.table.problems and not file.parts for file in files):
        known = [name for file in files for name in file.labels]
        files[0].table.problems.append(
            f'{listed(file.table.name for file in files)}: no row is for "{label}", nor is it a column of '
            f"{main.name}. {suggest(label, known)} Under data.spend_file, `name` makes a whole file one "
            "channel, and `channel` names a column of channels."
        )
    elif holders and main.find(label):
        holders[0].table.problems.append(
            f'{holders[0].table.name}: "{label}" is also a column of {main.name}. Remove it from one file.'
        )
    return [Route(channel, role, file.parts[loose(label)].column, file, label) for file in holders]


def _exposure_routes(channel: str, columns: tuple[str, ...], spending: list[Route]) -> list[Route]:
    """A spend file gives the exposure of its own rows, from whichever of the columns it has."""
    role = exposure_role(channel)
    routes: list[Route] = []
    for column in columns:
        holders = [route for route in spending if route.file and route.file.table.find(column)]
        # In a file with a column for each channel, an exposure column belongs to no label in particular.
        by_rows = {
            (route.file, route.label if route.column != route.label else ""): route for route in holders
        }
        found = [replace(route, role=role, column=column) for route in by_rows.values()]
        routes += found or [Route(channel, role, column)]
    if routes and all(route.file for route in routes):
        for file in {route.file for route in spending if route.file} - {route.file for route in routes}:
            file.table.problems.append(
                f"{file.table.name} has spend for {channel}, but no column {listed(columns)}. "
                f"List its own column in {role} too, or remove `exposure` to model the spend."
            )
    return routes


def _refuse_shared_labels(routes: list[Route]) -> None:
    claimed: dict[tuple[SpendFile, str], Route] = {}
    for route in routes:
        if route.file and not route.is_exposure:
            first = claimed.setdefault((route.file, loose(route.label)), route)
            if first is not route:
                route.file.table.problems.append(
                    f'{route.file.table.name}: "{route.label}" is used as {first.role} and {route.role}. '
                    "Keep one."
                )


def _refuse_unequal_scales(config: Config, main: InputTable, routes: list[Route]) -> None:
    """A column or file with `multiply` is taken to have been converted."""
    data, money = config.data, {}
    factors = {main.find(column): factor for column, factor in data.multiply.items()}
    paying = [route for route in routes if route.is_spend and not config.media[route.channel].unit_cost]
    own = [route.column for route in paying if not route.file]
    for column in filter(None, map(main.find, own + [data.target] * (data.target_type == "revenue"))):
        total = np.nansum(main.glimpse(column)) * factors.get(column, 1)
        header = Header("" if column in factors else column)
        money[main.name, column] = Money(header, total, is_target=column == main.find(data.target))
    for file, column in ((route.file, route.column) for route in paying if route.file):
        header = Header("" if file.settings.multiply else column)
        money[file.table.name, column] = Money(header, np.nansum(file.amounts[column]))
    for (name, column), factor in unequal_scales(money).items():
        setting = (
            f'data.multiply: {{"{column}": {factor:.0f}}}'
            if name == main.name
            else f"`multiply: {factor:.0f}` under data.spend_file"
        )
        main.problems.append(
            f'{name}, column "{column}": its header puts it in units of {factor:,.0f}, unlike the other '
            f"money. Set {setting}, or a factor of 1 if the header is wrong."
        )


def _refuse_mixed_currencies(files: list[SpendFile], main: InputTable, columns: list[str]) -> None:
    """`columns` hold the main table's money. A file with `multiply` is taken to have been converted."""
    stated: dict[str, str] = {}
    for column in columns:
        if code := Header(column).currency:
            stated.setdefault(code, f'column "{column}" of {main.name}')
    in_main = len(stated)
    for file in (file for file in files if file.parts):
        parts = list(file.parts.values())
        codes = currencies(file.table, parts[0].column, np.concatenate([part.rows for part in parts]))
        if len(codes) > 1:
            file.table.reject(
                parts[0].column, f"it mixes {listed(sorted(codes))}. Give each currency its own file."
            )
        elif codes and not file.settings.multiply:
            stated.setdefault(codes.pop(), file.table.name)
    if len(stated) > 1:
        each = listed(f"{place} is in {code}" for code, place in stated.items())
        remedy = (
            "Convert them to one currency, and correct the headers."
            if in_main > 1
            else "Under data.spend_file, give the rate into the target's currency with `multiply`."
        )
        main.problems.append(f"{each}. {remedy}")
