"""Every file's figures on one grid, before any window or check."""

from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats
from mmm.config import Config
from mmm.dataset import Dataset, Finding
from mmm.errors import InputError
from mmm.formatting import counted, listed
from mmm.inputs.assembly.columns import activity_role, spend_role
from mmm.inputs.assembly.controls import bridged, read_control
from mmm.inputs.assembly.controls_file import lay_controls, read_controls_files
from mmm.inputs.assembly.feeds import Feed, total_of
from mmm.inputs.assembly.grid import Earlier, Grid, build_grid
from mmm.inputs.assembly.ledger import Entry
from mmm.inputs.assembly.main_table import MainTable
from mmm.inputs.assembly.repeated_totals import unexplained_repeats
from mmm.inputs.assembly.routing import find_routes
from mmm.inputs.assembly.spend_laying import lay_spend
from mmm.inputs.assembly.spreading import market_sizes
from mmm.inputs.files.table import Table
from mmm.inputs.wording import spans


@dataclass(frozen=True, eq=False)
class Draft:
    dataset: Dataset
    """With the whole calendar as its window."""
    feeds: list[Feed]
    entries: list[Entry]
    control_tables: dict[str, Table]
    media_is_sound: bool
    follows_labels: bool
    """Whether nothing in it depends on which day of a week its date marks."""


def draft_dataset(config: Config, tables: list[Table], earlier: Earlier | None, is_new: bool) -> Draft:
    """`tables` starts with the main one, and gains the others. Problems go to them.

    Repeated totals are looked for only while the model `is_new`, and its config can still say what they are.
    """
    table, settings = tables[0], config.data
    main = MainTable(table, config)
    grid = build_grid(table, settings, earlier)
    spend_files, routes = find_routes(config, table)
    controls_files = read_controls_files(config, table)
    tables += [*(file.table for file in spend_files), *(file.table for file in controls_files)]
    owners = dict.fromkeys(config.controls, table) | {
        name: file.table for file in controls_files for name in file.names
    }
    own_routes = [route for route in routes if route.file is None]
    own_controls = [name for name, owner in owners.items() if owner is table]
    main.read(own_routes, own_controls)
    fitted = earlier.dataset.controls if earlier else {}
    columns = {name: read_control(owners[name], name, config, fitted.get(name)) for name in config.controls}
    if grid is None:
        raise InputError()

    target, entry = main.lay_target(grid)
    population = main.lay_population(grid)
    controls = {name: main.lay_control(columns[name], grid) for name in own_controls}
    if earlier:
        target, population = earlier.under(target, earlier.dataset.target, grid), earlier.dataset.population
        controls = {name: earlier.under(values, fitted[name], grid) for name, values in controls.items()}
    if settings.missing_periods == "zero":
        target[grid.gaps] = 0.0
    controls = {name: bridged(values, grid.gaps) for name, values in controls.items()}
    sizes = market_sizes(target, grid.present, population, grid.calendar)
    own = [main.lay_route(route, grid, sizes) for route in own_routes]
    laid = lay_spend(spend_files, routes, config, grid, sizes)
    feeds = [_priced(feed, config) for feed in (*(feed for feed, _ in own), *laid.feeds)]
    findings = [*table.findings, *main.findings, *_gaps(config, grid, laid.feeds), *laid.findings]
    findings += _estimated_spend(config)
    for file in controls_files:
        added, notes = lay_controls(file, columns, config, grid)
        controls |= added
        findings += notes
    for feed in feeds if is_new else ():
        findings += unexplained_repeats(feed, config, grid.calendar, sizes, table.problems)

    def stacked(roles: list[str], before: Floats | None) -> Floats:
        totals = np.zeros((len(grid.markets), len(roles), len(grid.calendar)))
        for index, role in enumerate(roles):
            totals[:, index] = total_of(feeds, role, target.shape)
            # Spend files are read whole each time, whereas a newer main table may hold only new rows.
            if earlier and before is not None and any(route.role == role for route in own_routes):
                totals[:, index] = earlier.under(totals[:, index], before[:, index], grid)
        return totals

    old = earlier.dataset if earlier else None
    dataset = Dataset(
        calendar=grid.calendar,
        window=slice(0, len(grid.calendar)),
        markets=grid.markets,
        paid=tuple(config.media),
        organic=tuple(config.organic),
        target=target,
        present=grid.present,
        excluded=np.zeros(len(grid.calendar), bool),
        spend=stacked([spend_role(name) for name in config.media], old.spend if old else None),
        activity=stacked(
            [activity_role(config, name) for name in config.channels], old.activity if old else None
        ),
        controls={name: controls[name] for name in config.controls},
        population=population,
        findings=tuple(findings),
    )
    return Draft(
        dataset,
        feeds,
        [entry, *(entry for feed, entry in own if feed.is_spend), *laid.entries],
        owners,
        not any(file.table.problems for file in spend_files)
        and all(table.is_sound(route.column) for route in own_routes),
        laid.follows_labels and not controls_files,
    )


def _priced(feed: Feed, config: Config) -> Feed:
    cost = config.media[feed.channel].unit_cost if feed.is_spend else None
    return replace(feed, values=feed.values * cost) if cost else feed


def _estimated_spend(config: Config) -> list[Finding]:
    names = [name for name, paid in config.media.items() if paid.unit_cost]
    message = f"{listed(names)}: spend is exposure times `unit_cost`, so the ROI rests on that price."
    return [Finding("note", "Estimated spend", message)] if names else []


def _gaps(config: Config, grid: Grid, from_files: list[Feed]) -> list[Finding]:
    if not grid.gaps.any():
        return []
    target = "a target of 0" if config.data.missing_periods == "zero" else "an unknown target"
    taken = f"taken as no spend and {target}"
    if from_files:
        others = {feed.channel for feed in from_files} != set(config.channels)
        taken = (
            f"taken as {target}. They keep their spend from the spend file"
            + "; other channels have none" * others
        )
    message = f"{counted(int(grid.gaps.sum()), 'missing row')} ({spans(grid.calendar, grid.gaps)}): {taken}."
    return [Finding("note", "Missing periods", message)]
