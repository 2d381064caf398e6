"""Find the file that holds each channel's spend, exposure or volume."""

from dataclasses import replace

from mmm.config import Config
from mmm.errors import suggest
from mmm.formatting import listed
from mmm.inputs.assembly.columns import amount_columns, amount_role, exposure_role
from mmm.inputs.assembly.money_units import refuse_mixed_currencies, refuse_unequal_scales
from mmm.inputs.assembly.route import Route
from mmm.inputs.assembly.spend_file import SpendFile, read_spend_file
from mmm.inputs.files.table import InputTable
from mmm.inputs.wording import loose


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
            and config.media[name].exposure_columns
            and not files
            and not main.find(*columns[role])
        ):
            main.problems.append(
                f"media.{name} has exposure but no column of spend. Name one with `spend`, price the "
                "exposure with `unit_cost`, or list the column under `organic` for a contribution without an "
                "ROI."
            )
        reach = config.media[name].reach if name in config.media else None
        if reach and not main.find(reach) and any(file.table.find(reach) for file in files):
            main.problems.append(
                f"media.{name}.reach: a spend file's rows are added up, and reach doesn't add up. Put "
                f"each period's reach and frequency in {main.name}, or use impressions as `exposure`."
            )
        routes += own + _exposure_routes(name, columns.get(exposure_role(name), ()), [] if reach else own)
    _refuse_shared_labels(routes)
    spend = [route.column for route in routes if not route.file and route.is_spend]
    refuse_mixed_currencies(files, main, [config.data.target, *spend])
    refuse_unequal_scales(config, main, routes)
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
