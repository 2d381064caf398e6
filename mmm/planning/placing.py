"""A later table's rows, put on a fitted model's calendar and markets."""

import numpy as np

from mmm.arrays import Ints
from mmm.config import Config
from mmm.dataset import Calendar, Dataset
from mmm.errors import refuse
from mmm.formatting import listed
from mmm.inputs import InputTable
from mmm.inputs.assembly.grid import Grid


def place_rows(table: InputTable, config: Config, dataset: Dataset, calendar: Calendar) -> Grid:
    """Rows dated before or after the calendar are left unplaced. Bad dates and markets are refused."""
    date_column = table.find(config.data.date, "date") or config.data.date
    days = table.dates(date_column, series=True)
    market = _markets(table, config, dataset)
    refuse(table.problems)
    period = calendar.period_of(days)
    placed = (period >= 0) & (period < len(calendar))
    if calendar.frequency == "weekly":
        labels = calendar.dates
        table.complain(
            date_column,
            placed & (days != labels[np.clip(period, 0, len(labels) - 1)]),
            f"isn't one of the model's weeks, which are dated on a {labels[0].item():%A}. "
            "Give a row for each week.",
        )
        refuse(table.problems)
    cell = np.where(placed, market * len(calendar) + period, -1 - np.arange(len(table)))
    is_repeat = np.ones(len(table), bool)
    is_repeat[np.unique(cell, return_index=True)[1]] = False
    each = calendar.period_name + " and market" * dataset.is_panel
    table.complain(date_column, is_repeat, f"repeats a {calendar.period_name}. Give one row for each {each}.")
    refuse(table.problems)
    return Grid(calendar, dataset.markets, placed, market[placed], period[placed])


def _markets(table: InputTable, config: Config, dataset: Dataset) -> Ints:
    if not dataset.is_panel or config.data.market is None:
        return np.zeros(len(table), np.int64)
    column = table.find(config.data.market, "market") or config.data.market
    index = {name.casefold(): position for position, name in enumerate(dataset.markets)}
    market = np.array([index.get(name.casefold(), -1) for name in table.text(column)])
    table.complain(
        column,
        market < 0,
        f"is not one of the model's markets ({listed(dataset.markets)}). Correct it or, to add a market, "
        "use `mmm run`.",
    )
    return market
