"""Account for every amount in the user's files: what was used, and what was dropped and why."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import Calendar, Dataset

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Entry:
    """A column of the target or of spend, as far as the grid."""

    file: str
    column: str
    total: float
    laid: Floats
    """(markets, periods): what reached the grid."""
    dropped: dict[str, float] = field(default_factory=dict)
    """What didn't, by reason."""
    is_target: bool = False


@dataclass(frozen=True)
class Account:
    """A column's total, and where it went."""

    file: str
    column: str
    total: float
    used: float
    """In the window's totals."""
    dropped: dict[str, float]
    """The rest, by reason."""


def reconcile(entries: Iterable[Entry], calendar: Calendar, dataset: Dataset) -> tuple[Account, ...]:
    """The entries, which lie on `calendar`, against the finished dataset."""
    inside = _on_calendar(dataset.in_window, dataset, calendar)
    known = _on_calendar(np.isfinite(dataset.target), dataset, calendar)
    accounts = []
    for entry in entries:
        used, laid = inside & known if entry.is_target else inside, np.nan_to_num(entry.laid)
        dropped = entry.dropped | {
            "outside the window": laid[~inside].sum(),
            "in periods that are left out": laid[inside & ~used].sum(),
        }
        real = {why: float(part) for why, part in dropped.items() if abs(part) > _ROUNDING * abs(entry.total)}
        accounts.append(Account(entry.file, entry.column, entry.total, float(laid[used].sum()), real))
    return tuple(accounts)


def _on_calendar(cells: Mask, dataset: Dataset, calendar: Calendar) -> Mask:
    if calendar.frequency == dataset.calendar.frequency:
        return cells
    return np.pad(cells, ((0, 0), (1, 1)))[:, dataset.calendar.period_of(calendar.starts) + 1]
