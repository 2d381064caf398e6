"""Whether a column moves with the target's noise, or with spend, once the calendar is allowed for."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import DAYS_PER_YEAR
from mmm.inputs.roles.history import History, unit

_FEWEST_SPARE_ROWS = 12


@dataclass(frozen=True)
class Ties:
    """What a column's moves from one period to the next go with."""

    noise: float
    """The correlation with those of the target that calendar, spend and known controls don't explain."""
    spend: float
    """The share that spend explains, beyond what chance would."""
    error: float
    """The standard error of `noise` for an unrelated column."""


def ties_of(
    history: History, names: list[str], target: str, paid: list[str], controls: list[str]
) -> dict[str, Ties]:
    """Changes are compared, not levels: slow drifts would make any two columns look related."""

    def changes(values: Floats) -> Floats:
        scaled = history.within_markets(values)
        return (scaled - history.lagged(scaled, 1))[history.age > 0]

    room = len(history) // 3
    spend = history.matrix(paid)
    media = np.hstack([spend, history.lagged(spend, 1)]) if 2 * len(paid) <= room else spend
    if media.shape[1] > room:
        media = spend.sum(axis=1, keepdims=True)
    known = np.hstack([calendar_columns(history), history.matrix(controls)])[:, :room]
    spare = int((history.age > 0).sum()) - known.shape[1] - media.shape[1]
    if not names or spare < _FEWEST_SPARE_ROWS:
        return {}
    columns = changes(history.matrix([*names, target]))
    before = unexplained(columns, changes(known))
    after = unexplained(columns, changes(np.hstack([known, media])))
    noise = unit(after).T @ unit(after[:, -1])
    left = (after**2).sum(axis=0) / np.maximum((before**2).sum(axis=0), 1e-300)
    # Taking changes ties each row to its neighbours, which leaves two thirds of the evidence.
    by_chance = 1.5 * media.shape[1] / spare
    is_left = (before**2).sum(axis=0) > 1e-6 * (columns**2).sum(axis=0)
    return {
        name: Ties(float(noise[index]), float(1 - left[index] * (1 + by_chance)), (1.5 / spare) ** 0.5)
        for index, name in enumerate(names)
        if is_left[index]
    }


def calendar_columns(history: History) -> Floats:
    day = history.days.astype(int)
    angles = 2 * np.pi * np.outer(day / DAYS_PER_YEAR, (1, 2))
    is_daily = np.median(np.diff(day)) == 1
    weekdays = (day % 7)[:, None] == np.arange(6 if is_daily else 0)
    return np.column_stack([day, weekdays, np.sin(angles), np.cos(angles)])


def unexplained(columns: Floats, by: Floats) -> Floats:
    return columns - by @ np.linalg.lstsq(by, columns, rcond=1e-8)[0]
