"""Spend in long form, from a file of its own."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Days, Floats, Ints, Mask, Texts
from mmm.config import Config
from mmm.config.side_files import SpendFileConfig
from mmm.dataset import NATIONAL, Finding
from mmm.errors import suggest
from mmm.formatting import counted, listed
from mmm.inputs.assembly.columns import column_roles, exposure_role, organic_role, spend_role
from mmm.inputs.assembly.grid import Grid, period_of
from mmm.inputs.files.table import Table, read_table
from mmm.inputs.parsing.dates import usual_step
from mmm.inputs.wording import loose


@dataclass(frozen=True)
class SpendFile:
    """The file's rows. A channel without a row in some period spent nothing then."""

    table: Table
    date_column: str
    market_column: str | None
    days: Days
    markets: Texts
    channels: Texts
    sources: dict[str, tuple[Mask, Floats]]
    """For each role that this file fills: the channel's rows, and the column to sum over them."""

    @property
    def used(self) -> Mask:
        return np.any([np.zeros(len(self.table), bool), *(rows for rows, _ in self.sources.values())], axis=0)

    def is_labelled_like(self, grid: Grid) -> bool:
        """Whether its dates are the main table's labels, so that it doesn't matter which day those mark."""
        offsets = (self.days - grid.calendar.dates[0]).astype(int)
        return not (offsets % 7).any()


def read_spend_file(settings: SpendFileConfig, config: Config, main: Table) -> SpendFile:
    """Read the file and find each channel in it. Problems go to its table."""
    settings = settings.model_copy(
        update={"spend": settings.spend or "spend", "channel": settings.channel or "channel"}
    )
    date, market = settings.date or config.data.date, settings.market or config.data.market
    options = settings.model_copy(
        update={
            name: value for name, value in config.data.for_other_files() if getattr(settings, name) is None
        }
    )
    table = read_table(settings.path, expect=[date, settings.channel, settings.spend], options=options)
    days, channels = table.dates(date, series=True), table.text(settings.channel)
    table.complain(settings.channel, channels == "", "names no channel. Fill in every row.")
    markets = table.text(market) if market and config.data.market else np.full(len(table), NATIONAL)
    sources = _sources(table, settings, channels, config, main)
    return SpendFile(table, date, market, days, markets, channels, sources)


def lay_spend(file: SpendFile, grid: Grid) -> tuple[dict[str, Floats], list[Finding]]:
    """Each role's sums as (markets, periods), and what the reader should know about them."""
    calendar, dated = grid.calendar, ~np.isnat(file.days)
    if usual_step(file.days[dated]) > 1.5 * calendar.period_days or _is_weekly_for_months(file, grid):
        file.table.reject(
            file.date_column,
            f"its dates are mostly {usual_step(file.days[dated])} days apart, which doesn't divide into "
            f"{calendar.frequency} data. Give spend by {calendar.period_name} or by day.",
        )
    market, period = _market_of(file, grid), period_of(file.days, calendar)
    inside = (market >= 0) & (period >= 0) & (period < len(calendar))
    inside[inside] = grid.present[market[inside], period[inside]]
    laid = {}
    for role, (rows, values) in file.sources.items():
        laid[role], taken = np.zeros(grid.present.shape), rows & inside
        np.add.at(laid[role], (market[taken], period[taken]), np.nan_to_num(values[taken]))
    return laid, _findings(file, grid, period, inside)


def _sources(
    table: Table, settings: SpendFileConfig, channels: Texts, config: Config, main: Table
) -> dict[str, tuple[Mask, Floats]]:
    spend, roles = table.amounts(settings.spend), column_roles(config)
    labels = np.unique(channels).tolist()
    sources: dict[str, tuple[Mask, Floats]] = {}
    claimed: dict[str, str] = {}
    for name in config.channels:
        role = spend_role(name) if name in config.media else organic_role(name)
        wanted = roles[role]
        rows = np.isin(channels, [label for label in labels if loose(label) == loose(wanted)])
        if not rows.any() and main.find(wanted):
            continue
        if not rows.any() and table.is_sound(settings.channel):
            table.reject(
                settings.channel,
                f'no row is for "{wanted}", nor is it a column of {main.name}. {suggest(wanted, labels)}',
            )
        elif main.find(wanted):
            table.reject(
                settings.channel, f'"{wanted}" is also a column of {main.name}. Remove it from one file.'
            )
        if claimed.setdefault(loose(wanted), role) != role:
            table.reject(
                settings.channel, f'"{wanted}" is used as {claimed[loose(wanted)]} and {role}. Keep one.'
            )
        sources[role] = rows, spend
        if (exposure := roles.get(exposure_role(name))) and table.find(exposure):
            sources[exposure_role(name)] = rows, table.amounts(exposure)
    _refuse_copies(table, settings, spend)
    return sources


def _refuse_copies(table: Table, settings: SpendFileConfig, spend: Floats) -> None:
    """Rows for one date and channel, such as campaigns, are summed; a row pasted twice must not be."""
    table.complain(
        settings.spend,
        table.repeated_rows() & (spend > 0),
        "is in a row that repeats an earlier one exactly. Delete it, or add the two together.",
    )


def _is_weekly_for_months(file: SpendFile, grid: Grid) -> bool:
    return grid.calendar.frequency == "monthly" and usual_step(file.days[~np.isnat(file.days)]) == 7


def _market_of(file: SpendFile, grid: Grid) -> Ints:
    index = {name.casefold(): position for position, name in enumerate(grid.markets)}
    market = np.array([index.get(name.casefold(), -1) for name in file.markets])
    if file.market_column:
        known = listed(grid.markets)
        file.table.complain(
            file.market_column, (market < 0) & file.used, f"is not one of the markets: {known}."
        )
    return market


def _findings(file: SpendFile, grid: Grid, period: Ints, inside: Mask) -> list[Finding]:
    name, calendar, used = file.table.name, grid.calendar, file.used
    findings = list(file.table.findings)

    def note(message: str) -> None:
        findings.append(Finding("note", "Spend file", f"{name}: {message}"))

    if not used.all():
        note(f"the config doesn't use {listed(np.unique(file.channels[~used]))}.")
    if outside := int((used & ~inside).sum()):
        note(f"left out {counted(outside, 'row')} outside the main table's dates.")
    if blanks := sum(int(np.isnan(values[rows]).sum()) for rows, values in file.sources.values()):
        note(f"{counted(blanks, 'blank cell')} read as 0.")
    cells = set(
        zip(file.markets[used & inside], file.channels[used & inside], period[used & inside], strict=True)
    )
    if len(cells) < (used & inside).sum():
        note(f"rows for the same channel and {calendar.period_name} were added together.")
    if inside.any():
        first, last = file.days[inside].min(), file.days[inside].max()
        is_daily = usual_step(file.days[inside]) == 1
        ends_short = is_daily and (first > calendar.starts[0] or last < calendar.ends[-1])
        if ends_short or period[inside].min() > 0 or period[inside].max() < len(calendar) - 1:
            message = (
                f"{name} runs only from {first} to {last}, so nothing was spent outside those dates. "
                "If spend is merely missing there, narrow data.window."
            )
            findings.append(Finding("review", "Spend file", message))
    return findings
