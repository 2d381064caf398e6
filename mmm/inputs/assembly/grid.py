"""Put a table's rows on one calendar, market by market."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mmm.arrays import Days, Ints, Mask, Texts
from mmm.config.data import DataConfig
from mmm.dataset import NATIONAL, Calendar, Dataset, Frequency
from mmm.dataset.calendar import MONTHS_PER_PERIOD
from mmm.formatting import counted, listed
from mmm.inputs.assembly.week_labels import marks_of
from mmm.inputs.files.table import InputTable
from mmm.inputs.parsing.dates import ends_month, frequency_of, usual_step
from mmm.inputs.wording import spans

MOST_PERIODS = 10_000
MOST_MARKETS = 2_000
MOST_MARKET_PERIODS = 1_000_000


@dataclass(frozen=True)
class Grid:
    """Where each of a table's rows belongs."""

    calendar: Calendar
    markets: tuple[str, ...]
    placed: Mask
    """(table rows,): those that have a usable date and market."""
    market: Ints
    period: Ints
    """Both (placed rows,)."""
    kept: Mask | None = None
    """(markets, periods): where earlier data stays, because the table has no row."""

    @property
    def cells(self) -> Ints:
        """(placed rows,): positions in a flattened (markets, periods)."""
        return self.market * len(self.calendar) + self.period

    def lay(self, values: NDArray[Any], blank: Any = np.nan) -> NDArray[Any]:
        """A column as (markets, periods)."""
        laid = np.full((len(self.markets), len(self.calendar)), blank, dtype=values.dtype)
        laid[self.market, self.period] = values[self.placed]
        return laid

    def rows_in(self, cells: Mask) -> Mask:
        """The table's rows that lie in a (markets, periods) mask."""
        rows = np.zeros_like(self.placed)
        rows[self.placed] = cells[self.market, self.period]
        return rows

    @cached_property
    def given(self) -> Mask:
        return self.lay(self.placed, False)

    @cached_property
    def present(self) -> Mask:
        """From each market's first row to its last."""
        started = np.logical_or.accumulate(self._filled, axis=1)
        return started & np.logical_or.accumulate(self._filled[:, ::-1], axis=1)[:, ::-1]

    @property
    def gaps(self) -> Mask:
        return self.present & ~self._filled

    @property
    def _filled(self) -> Mask:
        return self.given if self.kept is None else self.given | self.kept


@dataclass(frozen=True, eq=False)
class Earlier:
    """A fitted model's data, to which a newer table adds."""

    dataset: Dataset
    rows: int
    """How many of its rows say anything. Empty ones at the end give way."""

    def under(self, new: NDArray[Any], old: NDArray[Any], grid: Grid) -> NDArray[Any]:
        """(markets, periods): the old values where the newer table has no row."""
        assert grid.kept is not None
        return np.where(grid.kept, old[:, np.minimum(np.arange(new.shape[1]), old.shape[1] - 1)], new)


def build_grid(table: InputTable, settings: DataConfig, earlier: Earlier | None = None) -> Grid | None:
    """The grid, or None if the dates allow none. Problems go to the table."""
    likely = earlier.dataset.calendar.frequency if earlier else None
    days = table.dates(settings.date, series=True, likely=likely)
    names = _market_names(table, settings.market)
    placed = ~np.isnat(days) & (names != "")
    if not placed.any():
        return None
    grid = (
        _continued(table, settings, days, names, placed, earlier)
        if earlier
        else _new(table, settings, days, names, placed)
    )
    if grid is None:
        return None
    if problem := _over_limits(grid.calendar, len(grid.markets)):
        table.reject(settings.date, problem)
        return None
    if earlier:
        kept = np.zeros_like(grid.given)
        kept[:, : earlier.rows] = earlier.dataset.present[:, : earlier.rows]
        grid = replace(grid, kept=kept & ~grid.given)
    is_whole = table.is_sound(settings.date) and table.is_sound(settings.market or "")
    if not settings.sum_rows:
        _refuse_repeats(table, settings, grid)
    # A row with a bad date leaves a gap, which would only repeat that complaint.
    if settings.missing_periods == "refuse" and is_whole:
        _refuse_gaps(table, settings, grid)
    return grid


def _new(table: InputTable, settings: DataConfig, days: Days, names: Texts, placed: Mask) -> Grid | None:
    if not (frequency := _frequency(table, settings.date, days[placed])):
        return None
    placed = placed & _in_step(table, settings.date, days, placed, frequency)
    calendar = _calendar(days[placed], frequency, marks_of(settings.date_marks, settings.date) or "start")
    markets, market = np.unique(names[placed], return_inverse=True)
    return Grid(calendar, tuple(markets.tolist()), placed, market, calendar.period_of(days[placed]))


def _continued(
    table: InputTable, settings: DataConfig, days: Days, names: Texts, placed: Mask, earlier: Earlier
) -> Grid | None:
    """On the earlier calendar and markets, so that rows keep their numbers. Earlier rows are skipped."""
    old = earlier.dataset
    index = {name.casefold(): position for position, name in enumerate(old.markets)}
    market = np.array([index.get(name.casefold(), -1) for name in names.tolist()])
    table.complain(
        settings.market or "",
        placed & (market < 0),
        f"is not one of the model's markets ({listed(old.markets)}). Correct it or, to add a market, "
        "use `mmm run`.",
    )
    longest = old.calendar.resized(MOST_PERIODS + 1)
    period = np.minimum(longest.period_of(days), MOST_PERIODS)
    placed = placed & (market >= 0) & (period >= 0)
    if longest.frequency == "weekly":
        is_off = placed & (days != longest.dates[period])
        weekday = f"{longest.dates[0].item():%A}"
        table.complain(
            settings.date,
            is_off,
            f"isn't one of the model's weeks, which are dated on a {weekday}. Give a row for each week.",
        )
        placed &= ~is_off
    if not placed.any():
        if not table.problems:
            table.problems.append(f"{table.name} has no row from {longest.dates[0]} on. Give the newer rows.")
        return None
    calendar = longest.resized(max(earlier.rows, int(period[placed].max()) + 1))
    return Grid(calendar, old.markets, placed, market[placed], period[placed])


def _market_names(table: InputTable, column: str | None) -> Texts:
    if column is None:
        return np.full(len(table), NATIONAL)
    names = table.text(column)
    table.complain(column, names == "", "names no market. Fill in every row, and unmerge merged cells.")
    return names


def _frequency(table: InputTable, column: str, days: Days) -> Frequency | None:
    frequency = frequency_of(days)
    if frequency is None:
        step = usual_step(days)
        seen = f"the dates are mostly {step} days apart" if step else f"every date is {days[0]}"
        table.reject(column, f"{seen}. Give a row for each day, week, calendar month or quarter.")
    return frequency


def _in_step(table: InputTable, column: str, days: Days, placed: Mask, frequency: Frequency) -> Mask:
    """The rows on the usual day of the week or month."""
    if frequency == "daily":
        return placed
    if frequency == "weekly":
        phase = days.astype(int) % 7
    else:
        months = days.astype("datetime64[M]")
        phase = np.where(ends_month(days), 0, (days - months).astype(int) + 1)
        if (phase[placed] == 28).mean() > 0.5:  # The 28th is also February's last day.
            phase = (days - months).astype(int) + 1
        phase += 32 * (months.astype(int) % MONTHS_PER_PERIOD[frequency])
    in_step = phase == np.bincount(phase[placed]).argmax()
    example = days[placed & in_step][0]
    usual = f"on a {example.item():%A}" if frequency == "weekly" else f"like {example}"
    table.complain(
        column, placed & ~in_step, f"is out of step: the other {frequency} dates fall {usual}. Correct it."
    )
    return in_step


def _calendar(days: Days, frequency: Frequency, week_marks: Literal["start", "end"]) -> Calendar:
    first, last = days.min(), days.max()
    if months := MONTHS_PER_PERIOD.get(frequency):
        month, at_end = first.astype("datetime64[M]"), bool(ends_month(days).all())
        length = int((last.astype("datetime64[M]") - month).astype(int)) // months + 1
        # A quarter may be dated by its first month, its last day, or another day of the calendar's quarter.
        back = months - 1 if at_end else 0 if first == month else month.astype(int) % months
        return Calendar(frequency, (month - back).item(), length, "end" if at_end else "start")
    span = int((last - first).astype(int))
    if frequency == "daily":
        return Calendar(frequency, first.item(), span + 1)
    first_day = first - np.timedelta64(6 if week_marks == "end" else 0, "D")
    return Calendar(frequency, first_day.item(), span // 7 + 1, week_marks)


def _over_limits(calendar: Calendar, markets: int) -> str | None:
    if (
        len(calendar) <= MOST_PERIODS
        and markets <= MOST_MARKETS
        and markets * len(calendar) <= MOST_MARKET_PERIODS
    ):
        return None
    return (
        f"{calendar.dates[0]} to {calendar.dates[-1]} is {counted(len(calendar), calendar.period_name)}, in "
        f"{counted(markets, 'market')}. The limits are {MOST_PERIODS:,} periods, {MOST_MARKETS:,} markets "
        f"and {MOST_MARKET_PERIODS:,} of both together. Look for a mistyped year, or use less data."
    )


def _refuse_repeats(table: InputTable, settings: DataConfig, grid: Grid) -> None:
    cell = grid.cells
    cells, counts = np.unique(cell, return_counts=True)
    repeated = cells[counts > 1]
    if not len(repeated):
        return

    def described(index: int) -> str:
        market, period = divmod(index, len(grid.calendar))
        lines = listed(map(table.line, np.flatnonzero(grid.placed)[cell == index][:3]))
        where = f" in {grid.markets[market]}" if settings.market else ""
        return f"{grid.calendar.dates[period]}{where} ({lines})"

    remedy = "Delete the extra row, or set data.sum_rows: true to add the rows together."
    if len(repeated) > len(cells) / 2:
        remedy = (
            "If the rows are orders, products or stores, set data.sum_rows: true to add them up. "
            "If they are markets, name their column in data.market. "
            "If they are channels, give this file as data.spend_file."
        )
    more = f" and {len(repeated) - 3:,} more" if len(repeated) > 3 else ""
    dates = "; ".join(map(described, repeated[:3]))
    table.reject(settings.date, f"there is more than one row for {dates}{more}. {remedy}")


def _refuse_gaps(table: InputTable, settings: DataConfig, grid: Grid) -> None:
    gaps = grid.gaps
    patterns: dict[bytes, list[int]] = {}
    for market in np.flatnonzero(gaps.any(axis=1)).tolist():
        patterns.setdefault(gaps[market].tobytes(), []).append(market)
    for markets in patterns.values():
        where = f" in {listed(grid.markets[market] for market in markets)}" if settings.market else ""
        rows = gaps[markets[0]]
        table.reject(
            settings.date,
            f"there is no row for {spans(grid.calendar, rows)}{where} "
            f"({counted(int(rows.sum()), grid.calendar.period_name)}). Add what is missing, or set "
            "data.missing_periods to leave_out (the target is unknown) or zero (nothing was sold).",
        )
