"""The main table's own columns, with the rows of a date and market added up where the config says so."""

from dataclasses import replace

import numpy as np

from mmm.arrays import Floats, Texts
from mmm.config import Config
from mmm.config.fields import as_tuple
from mmm.dataset import Finding
from mmm.errors import suggest
from mmm.inputs.assembly.columns import refuse_shared_columns
from mmm.inputs.assembly.controls import pooled_control
from mmm.inputs.assembly.extra_rows import (
    COPIES,
    REPEATS,
    TOTAL_ROWS,
    copied_rows,
    refuse_unlike_rows,
    summed_rows,
    total_rows,
)
from mmm.inputs.assembly.feeds import Feed
from mmm.inputs.assembly.grid import Grid
from mmm.inputs.assembly.ledger import Entry
from mmm.inputs.assembly.repeated_totals import counted_once, repeats_setting, stated_repeats
from mmm.inputs.assembly.route import Route
from mmm.inputs.files.table import InputTable


class MainTable:
    """Make it before the dates are read, `read` it after, and then lay its columns on the grid."""

    def __init__(self, table: InputTable, config: Config) -> None:
        self.findings: list[Finding] = []
        self._table, self._config = table, config
        self._columns: dict[str, Floats] = {}
        self._totals, self._copies = np.zeros((2, len(table)), bool)
        if config.data.sum_rows:
            self._totals = total_rows(table, table.glimpse(config.data.target))
            table.ignore(self._totals)

    def read(self, routes: list[Route], controls: list[str]) -> None:
        """Problems go to the table."""
        table, data, gauges = self._table, self._config.data, self._config.gauges
        keys = [("data.date", data.date), ("data.target", data.target), ("data.market", data.market or "")]
        amounts = [(route.role, route.column) for route in routes]
        refuse_shared_columns(
            table, [*keys, *amounts, *((gauges.get(name, f"controls.{name}"), name) for name in controls)]
        )
        target = table.totals(data.target)
        names = [column for _, column in amounts] + [data.population] * bool(data.population)
        self._columns = {name: table.amounts(name) for name in names if name} | {data.target: target}
        self._multiply()
        if data.sum_rows and data.repeated_over != "rows":
            refuse_unlike_rows(table, data.target, ~self._totals)
            together = np.zeros(len(table), np.int64)
            self._copies, self.findings = copied_rows(
                table, data.target, target * ~self._totals, together, data.repeated_rows, "data.repeated_rows"
            )

    def lay_target(self, grid: Grid) -> tuple[Floats, Entry]:
        data = self._config.data
        entry = self._lay(data.target, grid, as_tuple(data.repeated_over), "data.repeated_over")
        return entry.laid.copy(), replace(entry, is_target=True)

    def lay_route(self, route: Route, grid: Grid, sizes: Floats) -> tuple[Feed, Entry]:
        table, config = self._table, self._config
        setting = repeats_setting(route.channel) if route.is_spend else None
        entry = self._lay(route.column, grid, stated_repeats(config, route.channel), setting)
        place = f'{table.name}, column "{entry.column}"'
        blank = np.isnan(entry.laid) & grid.given & table.is_sound(route.column)
        feed = Feed(route.channel, route.role, place, entry.laid, blank)
        feed = counted_once(feed, config, grid.calendar, sizes, table.problems)
        repeats = entry.dropped[REPEATS] + np.nansum(entry.laid) - np.nansum(feed.values)
        return feed, replace(entry, laid=feed.values, dropped=entry.dropped | {REPEATS: repeats})

    def lay_control(self, values: Floats | Texts, grid: Grid, name: str = "") -> Floats | Texts:
        """Where rows are added up, a frequency is weighted by its reach, so that impressions add up too."""
        config = self._config
        reach = next((paid.reach for paid in config.media.values() if paid.frequency == name), None)
        weights = None
        if reach and config.data.sum_rows:
            weights = (np.nan_to_num(self._columns[reach]) * ~self._copies)[grid.placed]
        return pooled_control(values[grid.placed], grid.cells, grid.given.shape, weights)

    def lay_population(self, grid: Grid) -> Floats | None:
        if not (column := self._config.data.population):
            return None
        laid = self.lay_control(self._columns[column], grid).astype(float)
        return np.nansum(laid, axis=1) / np.maximum(np.isfinite(laid).sum(axis=1), 1)

    def _multiply(self) -> None:
        table = self._table
        names = {table.find(name): name for name in self._columns}
        for column, factor in self._config.data.multiply.items():
            if not (header := table.find(column)):
                table.problems.append(
                    f'data.multiply: {table.name} has no column "{column}". {suggest(column, table.headers)}'
                )
            elif header in names:
                self._columns[names[header]] *= factor

    def _lay(self, column: str, grid: Grid, stated: tuple[str, ...], setting: str | None) -> Entry:
        table, values = self._table, self._columns[column]
        kept = ~self._copies[grid.placed]
        rows = values[grid.placed][kept]
        # Without `sum_rows`, a date's second row has been refused already.
        sums = summed_rows(
            table, column, grid.cells[kept], rows, stated, setting if self._config.data.sum_rows else None
        )
        laid = np.full(grid.given.shape, np.nan)
        laid.flat[sums.index.to_numpy()] = sums.to_numpy()
        dropped = {
            TOTAL_ROWS: np.nansum(values[self._totals]),
            COPIES: np.nansum(values[self._copies]),
            REPEATS: np.nansum(rows) - np.nansum(laid),
        }
        return Entry(table.name, table.find(column) or column, float(np.nansum(values)), laid, dropped)
