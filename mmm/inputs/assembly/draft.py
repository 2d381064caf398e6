"""Every file's figures on one grid, before any window or check."""

from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats, Texts
from mmm.config import Config
from mmm.dataset import Dataset, Finding
from mmm.errors import InputError
from mmm.formatting import counted, listed
from mmm.inputs.assembly.columns import activity_role, spend_role
from mmm.inputs.assembly.controls import bridged, read_control
from mmm.inputs.assembly.controls_file import ControlsFile, lay_controls, read_controls_files
from mmm.inputs.assembly.feeds import Feed, total_of
from mmm.inputs.assembly.gauges import as_impressions
from mmm.inputs.assembly.grid import Earlier, Grid, build_grid
from mmm.inputs.assembly.ledger import Entry
from mmm.inputs.assembly.main_table import MainTable
from mmm.inputs.assembly.repeated_totals import unexplained_repeats
from mmm.inputs.assembly.route import Route
from mmm.inputs.assembly.routing import find_routes
from mmm.inputs.assembly.spend_file import SpendFile
from mmm.inputs.assembly.spend_laying import lay_spend
from mmm.inputs.assembly.spreading import market_sizes
from mmm.inputs.files.table import InputTable
from mmm.inputs.wording import spans


@dataclass(frozen=True, eq=False)
class Draft:
    dataset: Dataset
    """With the whole calendar as its window."""
    feeds: list[Feed]
    entries: list[Entry]
    control_tables: dict[str, InputTable]
    media_is_sound: bool
    follows_labels: bool
    """Whether nothing in it depends on which day of a week its date marks."""


@dataclass(frozen=True, eq=False)
class _Sources:
    """Every file, read but not yet on the grid."""

    main: MainTable
    spend_files: list[SpendFile]
    routes: list[Route]
    controls_files: list[ControlsFile]
    control_tables: dict[str, InputTable]
    controls: dict[str, Floats | Texts]

    @property
    def own_routes(self) -> list[Route]:
        return [route for route in self.routes if route.file is None]


def draft_dataset(config: Config, tables: list[InputTable], earlier: Earlier | None, is_new: bool) -> Draft:
    """`tables` starts with the main one, and gains the others. Problems go to them.

    Repeated totals are looked for only while the model `is_new`, and its config can still say what they are.
    """
    table, main = tables[0], MainTable(tables[0], config)
    grid = build_grid(table, config.data, earlier)
    sources = _read_sources(config, main, tables, earlier)
    if grid is None:
        raise InputError(*table.problems)
    target, entry = main.lay_target(grid)
    if earlier:
        target = earlier.under(target, earlier.dataset.target, grid)
    if config.data.missing_periods == "zero":
        target[grid.gaps] = 0.0
    population = earlier.dataset.population if earlier else main.lay_population(grid)
    sizes = market_sizes(target, grid.present, population, grid.calendar)
    own = [main.lay_route(route, grid, sizes) for route in sources.own_routes]
    laid = lay_spend(sources.spend_files, sources.routes, config, grid, sizes)
    feeds = [_priced(feed, config) for feed in (*(feed for feed, _ in own), *laid.feeds)]
    controls, notes = _laid_controls(sources, config, grid, earlier)
    gauges = {name: controls.pop(name).astype(float) for name in config.gauges}
    feeds = [as_impressions(feed, gauges, config, grid.calendar, sources.control_tables) for feed in feeds]
    for feed in feeds if is_new else ():
        notes += unexplained_repeats(feed, config, grid.calendar, sizes, table.problems)
    spend, activity = _channels(feeds, sources, config, grid, earlier)
    dataset = Dataset(
        calendar=grid.calendar,
        window=slice(0, len(grid.calendar)),
        markets=grid.markets,
        paid=tuple(config.media),
        organic=tuple(config.organic),
        target=target,
        present=grid.present,
        excluded=np.zeros(len(grid.calendar), bool),
        spend=spend,
        activity=activity,
        controls=controls,
        gauges=gauges,
        population=population,
        findings=(
            *table.findings,
            *main.findings,
            *_gaps(config, grid, laid.feeds),
            *laid.findings,
            *_estimated_spend(config),
            *notes,
        ),
    )
    is_sound = all(table.is_sound(route.column) for route in sources.own_routes)
    return Draft(
        dataset,
        feeds,
        entries=[entry, *(entry for feed, entry in own if feed.is_spend), *laid.entries],
        control_tables=sources.control_tables,
        media_is_sound=is_sound and not any(file.table.problems for file in sources.spend_files),
        follows_labels=laid.follows_labels and not sources.controls_files,
    )


def _read_sources(
    config: Config, main: MainTable, tables: list[InputTable], earlier: Earlier | None
) -> _Sources:
    table = tables[0]
    spend_files, routes = find_routes(config, table)
    tables += [file.table for file in spend_files]
    controls_files = read_controls_files(config, table)
    tables += [file.table for file in controls_files]
    elsewhere = {name: file.table for file in controls_files for name in file.names}
    owners = dict.fromkeys([*config.controls, *config.gauges], table) | elsewhere
    main.read(
        [route for route in routes if route.file is None], [name for name in owners if name not in elsewhere]
    )
    fitted = earlier.dataset.controls if earlier else {}
    controls = {name: read_control(owner, name, config, fitted.get(name)) for name, owner in owners.items()}
    return _Sources(main, spend_files, routes, controls_files, owners, controls)


def _laid_controls(
    sources: _Sources, config: Config, grid: Grid, earlier: Earlier | None
) -> tuple[dict[str, Floats | Texts], list[Finding]]:
    laid: dict[str, Floats | Texts] = {}
    findings = []
    for file in sources.controls_files:
        added, notes = lay_controls(file, sources.controls, config, grid)
        laid |= added
        findings += notes
    before = {**earlier.dataset.controls, **earlier.dataset.gauges} if earlier else {}
    for name in sources.controls.keys() - laid.keys():
        values = sources.main.lay_control(sources.controls[name], grid, name)
        laid[name] = bridged(earlier.under(values, before[name], grid) if earlier else values, grid.gaps)
    return {name: laid[name] for name in sources.controls}, findings


def _channels(
    feeds: list[Feed], sources: _Sources, config: Config, grid: Grid, earlier: Earlier | None
) -> tuple[Floats, Floats]:
    """The dataset's spend and activity."""
    roles = [spend_role(name) for name in config.media] + [
        activity_role(config, name) for name in config.channels
    ]
    totals = np.zeros((len(grid.markets), len(roles), len(grid.calendar)))  # a geo test may have no role
    for place, role in enumerate(roles):
        totals[:, place] = total_of(feeds, role, grid.given.shape)
    if earlier:
        before = np.concatenate([earlier.dataset.spend, earlier.dataset.activity], axis=1)
        # Spend files are read whole each time, whereas a newer main table may hold only new rows.
        for index in np.flatnonzero(np.isin(roles, [route.role for route in sources.own_routes])):
            totals[:, index] = earlier.under(totals[:, index], before[:, index], grid)
    return totals[:, : len(config.media)].copy(), totals[:, len(config.media) :].copy()


def _priced(feed: Feed, config: Config) -> Feed:
    cost = config.media[feed.channel].unit_cost if feed.is_spend else None
    return feed if cost is None else replace(feed, values=feed.values * cost)


def _estimated_spend(config: Config) -> list[Finding]:
    if any(paid.unit_cost == 0 for paid in config.media.values()):
        message = (
            "No channel has spend, so the model gives contributions, and no ROI or plans. Where the data "
            "says little, it takes the channels to be of equal size."
        )
        return [Finding("note", "No spend", message)]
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
