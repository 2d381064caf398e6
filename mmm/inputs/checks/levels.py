"""Sudden and lasting changes in a series' level."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import Calendar
from mmm.formatting import amount

_CLEAR_GAP = 3
_FEWEST_ROWS = 3


@dataclass(frozen=True)
class Step:
    """A lasting change of level."""

    row: int
    before: float
    after: float

    @property
    def factor(self) -> float:
        return max(self.after / self.before, self.before / self.after)

    @property
    def rises(self) -> bool:
        return self.after > self.before

    def described(self, calendar: Calendar) -> str:
        return (
            f"goes from about {amount(self.before)} to about {amount(self.after)} on "
            f"{calendar.dates[self.row]}, a factor of {amount(self.factor)}"
        )


@dataclass(frozen=True)
class Stretch:
    """One run of rows at another level than all the rest."""

    step: Step
    """Its first edge, between the two levels."""
    jump: float
    """The factor across that edge itself."""
    low: Floats
    """The values at the lower level."""
    strays: float
    """The rows that lie at the other side's level, for each row of the shorter side."""


def steps_in(values: Floats, factor: float, calendar: Calendar) -> list[Step]:
    """Where the positive values jump by the factor, and stay clear of their old level for a month or so."""
    rows = np.flatnonzero(values > 0)
    logs, steps = np.log(values[rows]), []
    for at in (np.flatnonzero(np.abs(np.diff(logs)) >= np.log(max(factor / 10, _CLEAR_GAP))) + 1).tolist():
        before, after = _around(logs, at, calendar)
        gap = max(after.min() - before.max(), before.min() - after.max())
        if min(len(before), len(after)) >= _FEWEST_ROWS and gap >= np.log(_CLEAR_GAP):
            step = Step(int(rows[at]), float(np.exp(np.median(before))), float(np.exp(np.median(after))))
            steps += [step] * (step.factor >= factor)
    return steps


def odd_stretch(values: Floats, factor: float, calendar: Calendar) -> Stretch | None:
    """The cleanest run of positive values that lie so many times above or below the others."""
    rows = np.flatnonzero(values > 0)
    logs, found = np.log(values[rows]), []
    if len(rows) < 2 * _FEWEST_ROWS or np.ptp(logs) < np.log(factor):
        return None
    edges = np.searchsorted(rows, [step.row for step in steps_in(values, factor, calendar)])
    by_steps = [np.searchsorted(edges, np.arange(len(rows)), "right") == 1] * (0 < len(edges) <= 2)
    for inside in (*_runs_of_a_level(logs), *by_steps):
        shorter = min(inside.sum(), (~inside).sum())
        if shorter < _FEWEST_ROWS:
            continue
        first = inside == inside[0]
        at, before, after = int(first.argmin()), np.median(logs[first]), np.median(logs[~first])
        is_low = first == (before < after)
        jump = np.exp(np.ptp([np.median(side) for side in _around(logs, at, calendar)]))
        strays = ((logs < (before + after) / 2) != is_low).sum() / shorter
        step = Step(int(rows[at]), float(np.exp(before)), float(np.exp(after)))
        if step.factor >= factor and jump**2 >= step.factor:
            found.append(Stretch(step, float(jump), values[rows][is_low], float(strays)))
    return min(found, key=lambda stretch: stretch.strays, default=None)


def _around(logs: Floats, at: int, calendar: Calendar) -> tuple[Floats, Floats]:
    span = 14 if calendar.frequency == "daily" else 4
    return logs[max(at - span, 0) : at], logs[at : at + span]


def _runs_of_a_level(logs: Floats) -> Iterator[Mask]:
    """Split the values into high and low (Otsu's method), and find the run that has most of each."""
    ordered, counts = np.sort(logs - logs.mean()), np.arange(1, len(logs))
    split = np.argmax(ordered.cumsum()[:-1] ** 2 / (counts * counts[::-1]))
    is_high = logs - logs.mean() > ordered[split]
    for level in (is_high, ~is_high):
        lead = np.r_[0, np.where(level, 1, -1).cumsum()]
        stop = int(np.argmax(lead - np.minimum.accumulate(lead)))
        run = np.zeros(len(logs), bool)
        run[np.argmin(lead[: stop + 1]) : stop] = True
        yield run
