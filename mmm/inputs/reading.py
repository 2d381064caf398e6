"""From the config and the user's tables to a `Dataset`."""

from dataclasses import dataclass, replace
from datetime import date

from mmm.config import Config
from mmm.dataset import Calendar, Dataset
from mmm.dataset.holidays import holiday_counts
from mmm.errors import InputError, refuse, suggest
from mmm.formatting import listed
from mmm.inputs.assembly.columns import column_roles
from mmm.inputs.assembly.controls import complete_controls
from mmm.inputs.assembly.draft import Draft, draft_dataset
from mmm.inputs.assembly.events import read_events, with_events
from mmm.inputs.assembly.gauges import refuse_unusable_funnel
from mmm.inputs.assembly.grid import Earlier
from mmm.inputs.assembly.ledger import Account, reconcile
from mmm.inputs.assembly.lift_tests import read_lift_tests, resolve_lift_tests
from mmm.inputs.assembly.tested_markets import without_unplaced_tests_rows
from mmm.inputs.assembly.trading import without_idle_ends
from mmm.inputs.assembly.week_labels import settle_week_labels
from mmm.inputs.assembly.weekly_sums import sum_into_weeks
from mmm.inputs.assembly.window import apply_window, rows_to_fit
from mmm.inputs.checks.blanks import broken_feeds, settle_blanks
from mmm.inputs.checks.new_rows import lacking_media, other_units
from mmm.inputs.checks.units import changed_units
from mmm.inputs.checks.validation import unfit_for_modelling
from mmm.inputs.files.sources import TableSource
from mmm.inputs.files.table import InputTable, read_table


@dataclass(frozen=True, eq=False)
class Inputs:
    dataset: Dataset
    accounts: tuple[Account, ...]
    """What became of the target and the spend in each file."""


def read_dataset(
    config: Config, data: TableSource | None = None, lift_tests: TableSource | None = None
) -> Dataset:
    """The validated data, or one error with every problem. The arguments replace the config's paths."""
    return read_inputs(config, data, lift_tests).dataset


def read_inputs(
    config: Config,
    data: TableSource | None = None,
    lift_tests: TableSource | None = None,
    earlier: Earlier | None = None,
) -> Inputs:
    """As `read_dataset`. With `earlier` data, the table's rows are added to it or put in place of its own."""
    problems = _stand_in_problems(config) or _holiday_problems(config)
    stated = read_lift_tests(config, lift_tests)
    try:
        events = read_events(config)
        inputs, media_is_sound = _read_tables(config, data, earlier, problems)
    except InputError as error:
        problems.extend(error.problems)
        raise InputError(*dict.fromkeys([*problems, *stated.problems])) from None
    tests = resolve_lift_tests(stated, inputs.dataset, config, media_is_sound)
    refuse([*problems, *stated.problems])
    findings = tuple(dict.fromkeys([*inputs.dataset.findings, *stated.findings]))
    dataset = without_unplaced_tests_rows(replace(inputs.dataset, lift_tests=tests, findings=findings))
    return replace(inputs, dataset=with_events(dataset, events))


def _read_tables(
    config: Config, data: TableSource | None, earlier: Earlier | None, problems: list[str]
) -> tuple[Inputs, bool]:
    """As much of a dataset as there is, and whether its media can be trusted. Raises if there is none."""
    settings = config.data
    source = settings.path if data is None else data
    if source is None:
        raise InputError("data.path is missing. Name the data file there or, from Python, pass a DataFrame.")
    name = "the new data" if earlier else "the data"
    tables = [table := read_table(source, name=name, expect=column_roles(config).values(), options=settings)]
    try:
        # Weeks can't be taken apart into days again, so there the table has to be whole.
        draft = draft_dataset(config, tables, None if settings.sum_into else earlier, is_new=not earlier)
        if earlier and settings.sum_into:
            _refuse_part(draft.dataset, earlier.dataset)
        dataset = _with_sound_feeds(draft, config, table, earlier, problems)
        if settings.sum_into:
            dataset = sum_into_weeks(dataset, settings)
        if earlier:
            problems.extend(other_units(dataset, earlier.dataset, config, table.name))
        dataset = apply_window(without_idle_ends(dataset), settings, problems)
        dataset = complete_controls(dataset, draft.control_tables)
        refuse_unusable_funnel(dataset, config, draft.control_tables)
        problems.extend(_unmatched_holidays(config, dataset))
        problems.extend(unfit_for_modelling(dataset, config, table, draft.media_is_sound))
        may_move = draft.follows_labels and not problems and not any(each.problems for each in tables)
        accounts = reconcile(draft.entries, draft.dataset.calendar, dataset)
        return Inputs(settle_week_labels(dataset, config, may_move), accounts), draft.media_is_sound
    finally:
        problems[:0] = [problem for each in tables for problem in each.problems]


def _with_sound_feeds(
    draft: Draft, config: Config, table: InputTable, earlier: Earlier | None, problems: list[str]
) -> Dataset:
    """Refuse feeds that broke, unless the config says what they mean."""
    dataset, feeds = draft.dataset, draft.feeds if draft.media_is_sound else []
    fitted = rows_to_fit(without_idle_ends(dataset), config.data)
    if earlier:
        problems.extend(lacking_media(feeds, dataset, fitted, earlier.dataset, config))
    else:
        problems.extend(broken_feeds(feeds, dataset, fitted, config))
        owners = {config.data.target: table} | draft.control_tables
        places = {name: f'{owner.name}, column "{owner.find(name)}"' for name, owner in owners.items()}
        jumps = changed_units(feeds, dataset, fitted, config, places, problems)
        dataset = replace(dataset, findings=(*dataset.findings, *jumps))
    return settle_blanks(feeds, dataset, fitted, config)


def _refuse_part(days: Dataset, old: Dataset) -> None:
    if not 0 <= (old.calendar.first_day - days.calendar.first_day).days < 7 or days.markets != old.markets:
        raise InputError(
            "With data.sum_into, a refresh needs the whole table: the same markets, "
            f"from {old.calendar.first_day} on."
        )


def _stand_in_problems(config: Config) -> list[str]:
    """Stand-in dates can't be matched with true ones."""
    data = config.data
    sides = (*data.spend_files, *data.controls_files)
    undated = [file.path.name for file in sides if file.first_date == "unknown"]
    dated = [file.path.name for file in sides if file.first_date != "unknown"]
    if data.first_date != "unknown":
        return [f"{name} has stand-in dates, unlike the main table. Give its first_date." for name in undated]
    return [
        f"{name} has true dates, and the main table has stand-ins. Give period 1's date in data.first_date."
        for name in dated + ["baseline.holidays"] * bool(config.baseline.regions)
    ]


def _holiday_problems(config: Config) -> list[str]:
    try:
        for region in config.baseline.regions:
            holiday_counts(region, Calendar("daily", date(2024, 1, 1), 1))
    except InputError as error:
        return list(error.problems)
    return []


def _unmatched_holidays(config: Config, dataset: Dataset) -> list[str]:
    if not isinstance(regions := config.baseline.holidays, dict):
        return []
    problems = [
        f'baseline.holidays: "{name}" is no market. {suggest(name, dataset.markets)}'
        for name in regions
        if name not in dataset.markets
    ]
    if not problems and (lacking := [name for name in dataset.markets if name not in regions]):
        problems.append(f"baseline.holidays has no country for {listed(lacking)}. Give one for each market.")
    return problems
