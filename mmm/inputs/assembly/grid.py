"""Put a table's rows on one calendar, market by market."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mmm.arrays import Days, Ints, Mask, Texts
from mmm.config.data import DataConfig
from mmm.dataset import NATIONAL, Calendar, Frequency
from mmm.formatting import counted, listed
from mmm.inputs.assembly.week_labels import stated_marks
from mmm.inputs.files.table import Table
from mmm.inputs.parsing.dates import frequency_of, usual_step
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
        started = np.logical_or.accumulate(self.given, axis=1)
        return started & np.logical_or.accumulate(self.given[:, ::-1], axis=1)[:, ::-1]

    @property
    def gaps(self) -> Mask:
        return self.present & ~self.given


def build_grid(table: Table, settings: DataConfig) -> Grid | None:
    """The grid, or None if the dates allow none. Problems go to the table."""
    days = table.dates(settings.date, series=True)
    names = _market_names(table, settings.market)
    placed = ~np.isnat(days) & (names != "")
    if not placed.any() or not (frequency := _frequency(table, settings.date, days[placed])):
        return None
    placed &= _in_step(table, settings.date, days, placed, frequency)
    calendar = _calendar(days[placed], frequency, stated_marks(settings) or "start")
    markets, market = np.unique(names[placed], return_inverse=True)
    if problem := _over_limits(calendar, len(markets)):
        table.reject(settings.date, problem)
        return None
    grid = Grid(calendar, tuple(markets.tolist()), placed, market, period_of(days[placed], calendar))
    _refuse_repeats(table, settings, grid)
    # A row with a bad date leaves a gap, which would only repeat that complaint.
    if settings.missing_periods == "refuse" and placed.all():
        _refuse_gaps(table, settings, grid)
    return grid


def period_of(days: Days, calendar: Calendar) -> Ints:
    """The period that holds each day; -1 or the calendar's length outside it."""
    return np.searchsorted(calendar.edges, days, "right") - 1


def _market_names(table: Table, column: str | None) -> Texts:
    if column is None:
        return np.full(len(table), NATIONAL)
    names = table.text(column)
    table.complain(column, names == "", "names no market. Fill in every row, and unmerge merged cells.")
    return names


def _frequency(table: Table, column: str, days: Days) -> Frequency | None:
    frequency = frequency_of(days)
    if frequency is None:
        step = usual_step(days)
        seen = f"the dates are mostly {step} days apart" if step else f"every date is {days[0]}"
        table.reject(column, f"{seen}. Give a row for each day, week or calendar month.")
    return frequency


def _in_step(table: Table, column: str, days: Days, placed: Mask, frequency: Frequency) -> Mask:
    """The rows on the usual day of the week or month."""
    if frequency == "daily":
        return placed
    if frequency == "weekly":
        phase = days.astype(int) % 7
    else:
        months = days.astype("datetime64[M]")
        phase = np.where(_ends_month(days), 0, (days - months).astype(int) + 1)
        if (phase[placed] == 28).mean() > 0.5:  # The 28th is also February's last day.
            phase = (days - months).astype(int) + 1
    in_step = phase == np.bincount(phase[placed]).argmax()
    example = days[placed & in_step][0]
    usual = f"on a {example.item():%A}" if frequency == "weekly" else f"like {example}"
    table.complain(
        column, placed & ~in_step, f"is out of step: the other {frequency} dates fall {usual}. Correct it."
    )
    return in_step


def _ends_month(days: Days) -> Mask:
    return (days + np.timedelta64(1, "D")).astype("datetime64[M]") != days.astype("datetime64[M]")


def _calendar(days: Days, frequency: Frequency, week_marks: Literal["start", "end"]) -> Calendar:
    first, last = days.min(), days.max()
    if frequency == "monthly":
        month = first.astype("datetime64[M]")
        length = int((last.astype("datetime64[M]") - month).astype(int)) + 1
        return Calendar(frequency, month.item(), length, "end" if _ends_month(days).all() else "start")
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
        f"{counted(markets, 'market')}. The limits are {MOST_PERIODS:,} periods, {MOST_MARKETS:,} "
        "markets and "
        f"{MOST_MARKET_PERIODS:,} of both together. Look for a mistyped year, or use less data."
    )


def _refuse_repeats(table: Table, settings: DataConfig, grid: Grid) -> None:
    cell = grid.market * len(grid.calendar) + grid.period
    cells, counts = np.unique(cell, return_counts=True)
    repeated = cells[counts > 1]
    if not len(repeated):
        return

    def described(index: int) -> str:
        market, period = divmod(index, len(grid.calendar))
        lines = listed(map(table.line, np.flatnonzero(grid.placed)[cell == index][:3]))
        where = f" in {grid.markets[market]}" if settings.market else ""
        return f"{grid.calendar.dates[period]}{where} ({lines})"

    remedy = "Delete the extra row, or add the rows together."
    if len(repeated) > len(cells) / 2:
        remedy = (
            "If the rows are markets, name their column in data.market. "
            "If they are channels, give this file as data.spend_file."
        )
    more = f" and {len(repeated) - 3:,} more" if len(repeated) > 3 else ""
    dates = "; ".join(map(described, repeated[:3]))
    table.reject(settings.date, f"there is more than one row for {dates}{more}. {remedy}")


def _refuse_gaps(table: Table, settings: DataConfig, grid: Grid) -> None:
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
