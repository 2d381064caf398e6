"""Put the spend files' rows on the main table's grid."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd

from mmm.arrays import Days, Floats, Ints, Mask
from mmm.config import Config
from mmm.config.fields import as_tuple
from mmm.dataset import Finding
from mmm.formatting import listed
from mmm.inputs.assembly.exports import CAMPAIGN_HEADERS, markets_of
from mmm.inputs.assembly.extra_rows import REPEATS, summed_rows
from mmm.inputs.assembly.feeds import Feed
from mmm.inputs.assembly.grid import Grid
from mmm.inputs.assembly.ledger import Entry
from mmm.inputs.assembly.repeated_totals import counted_once, repeats_setting, stated_repeats
from mmm.inputs.assembly.route import Route
from mmm.inputs.assembly.spend_file import Part, SpendFile
from mmm.inputs.assembly.spend_periods import covered_days
from mmm.inputs.assembly.spreading import shared_among_markets, spread
from mmm.inputs.parsing.dates import usual_step
from mmm.inputs.wording import loose, spans

_OUTSIDE = "outside the main table's dates"


@dataclass(eq=False)
class LaidSpend:
    feeds: list[Feed] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    follows_labels: bool = True
    """Whether all dates are the main table's labels, so that it doesn't matter which day those mark."""


@dataclass(frozen=True, eq=False)
class _Rows:
    """A part's rows, with those of the same market and days under one key."""

    rows: Ints
    keys: Ints
    market: Ints
    first: Days
    last: Days
    """These three are by key."""


def lay_spend(
    files: list[SpendFile], routes: list[Route], config: Config, grid: Grid, sizes: Floats
) -> LaidSpend:
    """Each route's feed, each file's entries, and what the reader should know. Problems go to the tables."""
    laid = LaidSpend()
    by_source: dict[tuple[str, str], list[tuple[SpendFile, Feed]]] = {}
    extents = {}
    for file in files:
        own = [route for route in routes if route.file is file]
        market = _markets(file, config, grid)
        placed = {
            label: _place(file, label, market, grid) for label in dict.fromkeys(route.label for route in own)
        }
        if not any(len(rows.rows) for rows in placed.values()):
            continue
        extents[file] = _extent(file, list(placed.values()))
        reach = grid.calendar.coverage(*extents[file]) > 0
        entries = _entries(file, grid)
        for route in own:
            feed, dropped = _feed(file, route, placed[route.label], reach, config, grid, sizes)
            by_source.setdefault((route.role, route.label), []).append((file, feed))
            laid.follows_labels &= _follows_labels(placed[route.label], grid)
            if not route.is_exposure:
                entry = entries[route.column]
                entry.laid[:] += np.nan_to_num(feed.values)
                for reason, amount in dropped.items():
                    entry.dropped[reason] = entry.dropped.get(reason, 0.0) + amount
        laid.entries += entries.values()
    for (_, label), sources in by_source.items():
        laid.feeds.append(_joined(label, sources, grid))
    for file in files:
        partners = [other for other in extents if other.parts.keys() & file.parts.keys()]
        short = _stops_short(file, [extents[other] for other in partners], grid) if file in extents else []
        laid.findings += [*file.table.findings, *file.findings, *short]
    return laid


def _markets(file: SpendFile, config: Config, grid: Grid) -> Ints:
    table, settings = file.table, file.settings
    if not config.data.market:
        return np.zeros(len(table), np.int64)
    column = settings.market or config.data.market
    if settings.national:
        by = "population" if config.data.population else f"mean {config.data.target} in their first year"
        message = f"{table.name}: national spend is shared among the markets by their {by}."
        file.findings.append(Finding("note", "Spread spend", message))
    if settings.national is True:
        return np.full(len(table), len(grid.markets))
    if not table.find(column):
        table.problems.append(
            f'{table.name} has no column "{column}". Under data.spend_file, name its column of markets with '
            "`market`, or set `national: true` to share its spend among them."
        )
        return np.full(len(table), -1)
    used = np.concatenate([np.zeros(0, np.int64), *(part.rows for part in file.parts.values())])
    return markets_of(table, column, grid, used, as_tuple(settings.national or None))


def _place(file: SpendFile, label: str, market: Ints, grid: Grid) -> _Rows:
    part = file.parts[loose(label)]
    last_days = file.days if file.last_days is None else file.last_days
    rows = part.rows[(last_days[part.rows] >= file.days[part.rows]) & (market[part.rows] >= 0)]
    first, last = covered_days(file, label, Part(part.column, rows), grid.calendar)
    keys = pd.DataFrame({"market": market[rows], "first": first.astype(int), "last": last.astype(int)})
    key_of = keys.groupby(list(keys), sort=False).ngroup().to_numpy().astype(np.int64)
    leads = np.unique(key_of, return_index=True)[1]
    return _Rows(rows, key_of, market[rows][leads], first[leads], last[leads])


def _feed(
    file: SpendFile, route: Route, placed: _Rows, reach: Mask, config: Config, grid: Grid, sizes: Floats
) -> tuple[Feed, dict[str, float]]:
    """The feed, and what its rows hold beyond it."""
    table, markets = file.table, len(grid.markets)
    values = (table.amounts(route.column) if route.is_exposure else file.amounts[route.column])[placed.rows]
    sums = _sums(file, route, placed, values, config)
    amounts, has_row = spread(placed.market, placed.first, placed.last, sums, markets + 1, grid.calendar)
    local, national = amounts[:-1], shared_among_markets(amounts[-1], sizes)
    amounts = np.where(np.isnan(local), national, local + np.nan_to_num(national))
    amounts[~grid.present] = np.nan
    has_row = (has_row[:-1] | has_row[-1]) & grid.present
    crosses = grid.calendar.period_of(placed.first) != grid.calendar.period_of(placed.last)
    is_spread = bool(crosses.any() or (placed.market == markets).any())
    place = f"{table.name}, {route.label}" + f' ("{route.column}")' * route.is_exposure
    feed = Feed(route.channel, route.role, place, amounts, has_row & np.isnan(amounts), reach, is_spread)
    feed = counted_once(feed, config, grid.calendar, sizes, table.problems)
    repeats = np.nansum(values) - np.nansum(sums) + np.nansum(amounts) - np.nansum(feed.values)
    return feed, {REPEATS: repeats, _OUTSIDE: np.nansum(sums) - np.nansum(amounts)}


def _sums(file: SpendFile, route: Route, placed: _Rows, values: Floats, config: Config) -> Floats:
    """By key. A total may be repeated on each of a campaign's ads, or on each campaign."""
    table, keys, stated = file.table, placed.keys, stated_repeats(config, route.channel)
    setting = repeats_setting(route.channel) if route.is_spend else None
    if campaign := file.settings.campaign or table.find(*CAMPAIGN_HEADERS):
        codes, names = table.labels(campaign)
        sums = summed_rows(
            table, route.column, keys * len(names) + codes[placed.rows], values, stated, setting
        )
        keys, values = sums.index.to_numpy() // len(names), sums.to_numpy().astype(float)
    return (
        summed_rows(table, route.column, keys, values, stated, setting, are_campaigns=bool(campaign))
        .to_numpy()
        .astype(float)
    )


def _entries(file: SpendFile, grid: Grid) -> dict[str, Entry]:
    entries = {}
    for column, values in file.amounts.items():
        # Where each channel has a column, the rows that are passed over are the same for all.
        rows = next((part.rows for part in file.parts.values() if part.column == column), np.zeros(0, int))
        dropped = dict(file.dropped) or {"in totals or copied rows": np.nansum(np.delete(values, rows))}
        factor = f" x {file.settings.multiply:g}" if file.settings.multiply else ""
        header = f"{file.table.find(column)}{factor}"
        entries[column] = Entry(
            file.table.name, header, float(np.nansum(values)), np.zeros(grid.present.shape), dropped
        )
    return entries


def _joined(label: str, sources: list[tuple[SpendFile, Feed]], grid: Grid) -> Feed:
    """One channel from several files, such as one for each platform or year. Overlaps are refused."""
    (_, joined), *others = sources
    for index, (file, feed) in enumerate(others, 1):
        for earlier_file, earlier in sources[:index]:
            both = (feed.values > 0) & (earlier.values > 0)
            same = both & np.isclose(feed.values, earlier.values, rtol=1e-3)
            if (
                feed.is_spend
                and same.any()
                and same.sum() >= 0.5 * (both.sum() - 2)
                and both.sum() < 4 * same.sum()
            ):
                file.table.problems.append(
                    f"{earlier_file.table.name} and {file.table.name} have the same spend for {label} on "
                    f"{spans(grid.calendar, same)}, which would count twice. Remove those dates from one."
                )
        values = np.where(np.isnan(joined.values), feed.values, joined.values + np.nan_to_num(feed.values))
        joined = replace(
            joined,
            place=f"{listed(file.table.name for file, _ in sources)}, {label}",
            values=values,
            blank=joined.blank | feed.blank,
            reach=np.logical_or(joined.reach, feed.reach),  # type: ignore[arg-type]
            is_spread=joined.is_spread or feed.is_spread,
        )
    return joined


def _extent(file: SpendFile, placed: list[_Rows]) -> tuple[date, date]:
    days = np.concatenate(
        [file.days[~np.isnat(file.days)], *(np.r_[rows.first, rows.last] for rows in placed)]
    )
    return days.min().item(), days.max().item()


def _follows_labels(placed: _Rows, grid: Grid) -> bool:
    offsets = (placed.first - grid.calendar.dates[0]).astype(int)
    return not (offsets % 7).any() and bool((placed.first == placed.last).all())


def _stops_short(file: SpendFile, extents: list[tuple[date, date]], grid: Grid) -> Iterator[Finding]:
    """`extents` are those of every file that shares a channel with this one."""
    calendar = grid.calendar
    first, last = min(first for first, _ in extents), max(last for _, last in extents)
    days = np.unique(file.days[~np.isnat(file.days)])
    opens, closes = (
        (calendar.starts, calendar.ends) if usual_step(days) == 1 else (calendar.ends, calendar.starts)
    )
    if (short := max((first - opens[0].item()).days, (closes[-1].item() - last).days)) > 0:
        message = (
            f"{file.table.name} runs only from {first} to {last}, so nothing was spent outside those dates. "
            "If spend is merely missing there, narrow data.window."
        )
        # An export leaves out the days without spend, so a flighted channel's is bound to start late.
        pauses = np.diff(days).astype(int) - usual_step(days)
        yield Finding("note" if (pauses >= short / 2).sum() >= 2 else "review", "Spend file", message)
