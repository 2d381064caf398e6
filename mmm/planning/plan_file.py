"""A table of spend by date: a plan to forecast, or a pattern to allocate by."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats, Mask, Texts
from mmm.config import Config
from mmm.config.fields import as_tuple
from mmm.dataset import Finding
from mmm.errors import InputError, refuse, suggest
from mmm.formatting import counted, listed
from mmm.inputs import InputTable, TableSource, read_table
from mmm.inputs.assembly.controls import read_control
from mmm.inputs.assembly.grid import Grid
from mmm.inputs.files.own_files import reading_of
from mmm.inputs.wording import spans
from mmm.planning.dates import horizon
from mmm.planning.placing import place_rows
from mmm.planning.schedule import Schedule, is_blank
from mmm.results import Run

_MOST_COLUMNS_NAMED = 5
_OUR_HEADER = rb"(scenario,)?date,"


class PricePart(NamedTuple):
    """A column that a plan may have for each paid channel."""

    name: str
    usual: float
    least: float
    most: float

    def heading(self, channel: str) -> str:
        return f"{channel} ({self.name})"


PRICE_PARTS = PricePart("price", 1.0, 0.1, 10.0), PricePart("price rise", 0.0, 0.0, 0.9)
"""A scenario's `season` and `rise`."""


@dataclass(frozen=True, eq=False)
class StatedPlan:
    """Arrays are (markets, every row that the model can predict), and blank where the table has none."""

    rows: slice
    given: Mask
    amounts: dict[str, Floats]
    """Spend, or an organic channel's volume, for the channels that the table has."""
    controls: dict[str, Floats | Texts]
    prices: dict[str, Floats]
    """By heading, those of the `PRICE_PARTS` that the table has."""
    findings: tuple[Finding, ...]

    def over(self, usual: Schedule, channels: tuple[str, ...]) -> Schedule:
        """The usual schedule, which must reach the plan's last row, with all that the plan states."""
        rows, paid = self.rows, usual.spend.shape[1]
        amounts = np.concatenate([usual.spend[..., rows], usual.media[:, paid:, rows]], axis=1)
        for name, values in self.amounts.items():
            np.copyto(amounts[:, channels.index(name)], values[:, rows], where=self.given[:, rows])
        planned = usual.with_spend(rows, amounts[:, :paid])
        planned.media[:, paid:, rows] = amounts[:, paid:]
        controls = dict(usual.controls)
        for name, control in self.controls.items():
            stated = control[:, : len(usual.calendar)]
            controls[name] = np.where(is_blank(stated), controls[name], stated)
        return replace(planned, controls=controls)


def read_plan(source: TableSource, run: Run, usual: Schedule) -> StatedPlan:
    """A row for each date (and market), and a column for any of the channels and controls."""
    config, dataset = run.config, run.dataset
    known = _data_columns(config)
    table = read_table(
        source,
        name="the plan",
        expect=["date", *known, *dataset.channels],
        options=reading_of(source, config.data.for_other_files(), _OUR_HEADER, written_by="allocate"),
    )
    is_stacked = table.find("scenario") and "scenario" not in known
    if is_stacked and len(names := np.unique(table.text("scenario"))) > 1:
        raise InputError(
            f"{table.name} holds several scenarios ({listed(names)}). "
            "Keep one's rows, or allocate again with --only NAME."
        )
    grid = place_rows(table, config, dataset, horizon(run.structure))
    rows = _rows(table, grid, run, usual)
    columns = _channel_columns(table, run)
    amounts = {name: _summed(table, headers) for name, headers in columns.items()}
    controls = {name: _control(table, name, run) for name in dataset.controls if table.find(name)}
    prices = dict(_prices(table, dataset.paid))
    if not amounts and not controls:
        table.problems.append(
            f"{table.name} has no column for any channel. Give it a column of spend for each of "
            f"{listed(dataset.paid)} that it plans."
        )
    refuse(table.problems)
    expected = [*known, config.data.population or "", "date", "market", "scenario"]
    used = {*chain(*columns.values()), *map(table.find, expected), *(_header(table, name) for name in prices)}
    return StatedPlan(
        rows,
        grid.given,
        {name: grid.lay(np.nan_to_num(values)) for name, values in amounts.items()},
        {
            name: grid.lay(values, np.nan if values.dtype.kind == "f" else "")
            for name, values in controls.items()
        },
        {heading: grid.lay(values) for heading, values in prices.items()},
        (
            *table.findings,
            *_findings(table, amounts, [name for name in table.headers if name not in used], run),
        ),
    )


def read_pattern(path: Path, run: Run, usual: Schedule, rows: slice) -> Floats:
    """Weights (markets, paid channels, rows). A channel or market that the table lacks keeps today's."""
    plan, weights = read_plan(path, run, usual), usual.spend[..., rows].copy()
    has_market = np.asarray(plan.given.any(axis=1))
    problems = [finding.message for finding in plan.findings if finding.status == "review"]
    if (lacking := has_market[:, None] & usual.present[:, rows] & ~plan.given[:, rows]).any():
        missing = spans(usual.calendar, np.pad(lacking, ((0, 0), (rows.start, 0))))
        problems.append(
            f"pattern: {path.name} has no row for {missing}. Give one for each of the plan's dates."
        )
    for channel, name in enumerate(run.dataset.paid):
        if name in plan.amounts:
            weights[has_market, channel] = np.nan_to_num(plan.amounts[name][has_market, rows])
            if not weights[has_market, channel].any():
                problems.append(
                    f'pattern: {path.name} gives "{name}" no weight. To stop it, give it a max of 0.'
                )
    refuse(problems)
    return weights


def _rows(table: InputTable, grid: Grid, run: Run, usual: Schedule) -> slice:
    calendar, window = grid.calendar, run.dataset.window
    column = table.find(run.config.data.date, "date") or ""
    allowed = calendar.span_of(slice(window.start, len(calendar)))
    early = grid.rows_in(np.broadcast_to(np.arange(len(calendar)) < window.start, grid.given.shape))
    table.complain(column, ~grid.placed | early, f"is outside the model's range. Stay within {allowed}.")
    last_known = np.minimum(np.arange(len(calendar)), len(usual.calendar) - 1)
    absent = grid.rows_in(~usual.present[:, last_known])
    table.complain(column, absent, "is before its market's data starts, or after it stops. Remove the row.")
    if grid.gaps.any():
        table.reject(
            column, f"there is no row for {spans(calendar, grid.gaps)}. Add it, with 0 for no spend."
        )
    refuse(table.problems)
    return slice(int(grid.period.min()), int(grid.period.max()) + 1)


def _data_columns(config: Config) -> list[str]:
    """A plan may be a copy of the data, so none of these is a surprise in it."""
    data = config.data
    exposures = (paid.exposure_columns for paid in config.media.values())
    keys = [data.date, data.target, *as_tuple(data.market)]
    return list(chain(keys, *_sources(config).values(), *exposures, config.controls, config.gauges))


def _sources(config: Config) -> dict[str, tuple[str, ...]]:
    """The data's columns that add up to each channel's spend or volume."""
    named = {name: as_tuple(paid.spend or name) for name, paid in config.media.items()}
    return named | {name: as_tuple(organic.column or name) for name, organic in config.organic.items()}


def _channel_columns(table: InputTable, run: Run) -> dict[str, list[str]]:
    """The data's own columns are tried first, since the channel's name may be its exposure's."""
    columns = {}
    for name, sources in _sources(run.config).items():
        found = list(filter(None, map(table.find, sources)))
        if len(found) == len(sources):
            columns[name] = found
        elif header := _header(table, name):
            columns[name] = [header]
        elif found:
            table.problems.append(
                f'{table.name} has only {listed(found)} of the columns that make up "{name}". '
                f'Give all of {listed(sources)}, or their sum as "{name}".'
            )
    return columns


def _header(table: InputTable, name: str) -> str | None:
    """A name that looks like a formula is written with an apostrophe before it."""
    return table.find(name, f"'{name}")


def _prices(table: InputTable, paid: tuple[str, ...]) -> Iterator[tuple[str, Floats]]:
    for name, part in product(paid, PRICE_PARTS):
        if header := _header(table, part.heading(name)):
            values = table.numbers(header)
            remedy = f"Give {part.least:g} to {part.most:g}, where {part.usual:g} is what the model assumes."
            table.complain(header, (values < part.least) | (values > part.most), f"is out of range. {remedy}")
            yield part.heading(name), values


def _summed(table: InputTable, headers: list[str]) -> Floats:
    """Blank only where every column is."""
    parts = np.array([table.amounts(header) for header in headers])
    return np.where(np.isnan(parts).all(axis=0), np.nan, np.nansum(parts, axis=0))


def _control(table: InputTable, name: str, run: Run) -> Floats | Texts:
    fitted = run.dataset.controls[name]
    values = read_control(table, name, run.config, fitted)
    if fitted.dtype.kind != "f":
        seen = np.unique(fitted[run.dataset.in_window])
        message = f"is a category that the model never saw. Use one of {listed(seen, 10)}."
        table.complain(name, ~np.isin(values, seen), message)
    return values


def _findings(
    table: InputTable, amounts: dict[str, Floats], unused: list[str], run: Run
) -> Iterator[Finding]:
    if blanks := sum(int(np.isnan(values).sum()) for values in amounts.values()):
        yield Finding("note", "Blank spend", f"{table.name}: {counted(blanks, 'blank cell')} read as 0.")
    named = chain(*(paid.exposure_columns for paid in run.config.media.values()))
    if exposures := list(filter(table.find, named)):
        message = f"{table.name}: {listed(exposures)} is not read. Exposure follows the planned spend."
        yield Finding("note", "Exposure", message)
    if gauges := list(filter(table.find, run.config.gauges)):
        message = f"{table.name}: {listed(gauges)} is not read. The funnel follows the planned spend"
        message += ", and frequencies keep their recent level."
        yield Finding("note", "Funnel and frequency", message)
    known = [*run.dataset.channels, *run.dataset.controls]
    for name in unused[:_MOST_COLUMNS_NAMED]:
        message = f'{table.name}: the column "{name}" is not in the model, so it has no effect. '
        yield Finding("review", "Unused column", message + suggest(name, known))
