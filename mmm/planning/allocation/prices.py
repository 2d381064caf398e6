"""Media prices that change with the season, or rise with a period's spend."""

from calendar import month_name
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Calendar, Dataset
from mmm.errors import InputError, refuse, suggest
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.dates import two_dates
from mmm.planning.plan_file import PRICE_PARTS
from mmm.planning.schedule import Schedule, usual_on_air

_MONTHS = {name.lower()[:length]: month for month, name in enumerate(month_name) if name for length in (3, 9)}


@dataclass(frozen=True, eq=False)
class Prices:
    """As multiples of the prices that the model would take by itself."""

    season: Floats
    """(cells, rows)."""
    rise: Floats
    """(cells, rows): how much higher the price is at twice the usual spend."""
    usual: Floats
    """(cells,): that spend, for one period."""

    @classmethod
    def of(cls, dataset: Dataset, season: Floats, rise: Floats) -> "Prices":
        """From (markets, paid channels, rows) each. A cell that never ran has no usual spend to rise from."""
        usual = usual_on_air(dataset).ravel()
        season, rise = (each.reshape(len(usual), -1) for each in (season, rise))
        return cls(season, rise * (usual > 0)[:, None], np.where(usual > 0, usual, 1.0))

    def worth(self, cell: int, spend: Floats) -> Floats:
        """The spend (rows,) that would buy as much at the model's prices."""
        return spend / (self.season[cell] * (1 + self.rise[cell] * (spend / self.usual[cell] - 1)))


def build_prices(scenario: Scenario, dataset: Dataset, schedule: Schedule, rows: slice) -> Prices | None:
    if not scenario.prices:
        return None
    shape, problems = (*dataset.window_spend.shape, rows.stop - rows.start), []
    season, rise = np.ones(shape), np.zeros(shape)
    for name, price in scenario.prices.items():
        if name not in dataset.paid:
            problems.append(
                f'prices.{name}: there is no paid channel "{name}". {suggest(name, dataset.paid)}'
            )
            continue
        channel = dataset.paid.index(name)
        rise[:, channel] = price.rise
        try:
            season[:, channel] = _index(price.season, schedule.calendar, f"prices.{name}.season")[rows]
        except InputError as error:
            problems.extend(error.problems)
    refuse(problems)
    return Prices.of(dataset, season, rise)


def price_columns(prices: Prices | None, dataset: Dataset) -> dict[str, Floats]:
    """(markets, rows) by heading, for a plan's table, so that its forecast pays them too."""
    columns = {}
    for part, values in zip(PRICE_PARTS, (prices.season, prices.rise), strict=True) if prices else ():
        by_channel = values.reshape(*dataset.window_spend.shape, -1).swapaxes(0, 1)
        for name, own in zip(dataset.paid, by_channel, strict=True):
            if (own != part.usual).any():
                columns[part.heading(name)] = own
    return columns


def _index(season: dict[str, float], calendar: Calendar, place: str) -> Floats:
    """Each period's mean over its days. Where entries overlap, the later one holds."""
    days = np.arange(calendar.edges[0], calendar.edges[-1])
    months, index = days.astype("datetime64[M]").astype(int) % 12 + 1, np.ones(len(days))
    for when, price in season.items():
        if month := _MONTHS.get(when.strip().lower()):
            index[months == month] = price
            continue
        try:
            first, last = map(np.datetime64, two_dates(when))
        except InputError:
            raise InputError(
                f'{place}: "{when}" is no month or dates. Write december, or "2025-11-24 to 2025-12-21".'
            ) from None
        index[(first <= days) & (days <= last)] = price
    edges = (calendar.edges - calendar.edges[0]).astype(int)
    return np.add.reduceat(index, edges[:-1]) / np.diff(edges)
