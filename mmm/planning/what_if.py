"""What each channel would bring at other budgets, worked out beforehand for the planner and the workbook.

A channel's budget is a multiple of its `base`, spread over dates and markets as today's is. Its response is
exact at a few multiples. Between them it is close to straight in logarithms, so a spline there does the rest.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.planning.allocation.effects import WITHIN, Effects
from mmm.planning.dates import PERIODS_A_YEAR, horizon
from mmm.planning.forecast.prediction import predict
from mmm.planning.schedule import Schedule, with_carryover
from mmm.results import Run

MOST_MULTIPLE = 3.0
LOG_RANGE = 24.0
"""Below a channel's largest response by this much, in logarithms, a response counts as none."""
STEPS = np.r_[np.geomspace(1e-3, 0.05, 9)[:-1], np.arange(2, 40 * MOST_MULTIPLE + 1) / 40]
"""The multiples at which `Outlook.weights` is given."""
_NODES = np.array([0.08, 0.25, 0.55, 1.0, 1.75, MOST_MULTIPLE])
# One ridge model's curve can be steep, and has no other draws to even out the spline's error.
_RIDGE_NODES = np.array([0.03, 0.08, 0.16, 0.25, 0.35, 0.45, 0.55, 0.7, 0.85, 1.0, 1.2, 1.45, 1.75, 2.3, 3.0])
_PARTS_OF_A_YEAR = (4, 2, 1)


@dataclass(frozen=True, eq=False)
class Outlook:
    """One stretch of coming periods. Arrays start with the paid channels; a response is the spend's own."""

    effects: Effects
    nodes: Floats
    """The multiples that were worked out."""
    shares: Floats
    """(markets, paid channels, rows): spend at a multiple of 1."""
    response: Floats
    """(channels, nodes): the headline figure, within the dates and after."""
    within: Floats
    """(channels, nodes): the part of it that falls within the dates."""
    draws: Floats
    """(channels, nodes, draws), of `response`."""
    target: float
    """The whole target over the dates, at today's spend."""
    target_paths: Floats
    """What it may come to. Path `i` goes with draw `i % draws`."""

    @property
    def base(self) -> Floats:
        """Today's spend or, for a channel that is off on these dates, its average."""
        return self.shares.sum(axis=(0, 2))

    @property
    def today(self) -> Floats:
        return self.effects.today.reshape(self.shares.shape[:2]).sum(axis=0)

    @property
    def dates(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.effects.schedule.calendar.dates[self.effects.rows])

    @property
    def last_day(self) -> np.datetime64:
        return self.effects.schedule.calendar.ends[self.effects.rows][-1]

    @cached_property
    def weights(self) -> Floats:
        """(STEPS, nodes): they turn the logarithms at the nodes into that at each step."""
        knots = np.log(self.nodes)

        # A cubic spline that is straight below its first knot. scipy's takes too long to import.
        def basis(at: Floats) -> Floats:
            return np.column_stack([np.ones_like(at), at, np.maximum(at[:, None] - knots[:-2], 0) ** 3])

        return basis(np.log(STEPS)) @ np.linalg.inv(basis(knots))

    def at_steps(self, values: Floats) -> Floats:
        """(channels, STEPS), from `response` or `within`."""
        return values.max(axis=1, keepdims=True) * np.exp(relative_logs(values, 1) @ self.weights.T)

    def tried(self) -> Floats:
        """(channels, 2): the budgets between which no period spends less or more than any that was fitted."""
        dataset, effects = self.effects.model.dataset, self.effects
        seen = dataset.in_window[:, None]
        highest = dataset.spend.max(axis=2, keepdims=True, where=seen, initial=0.0)
        lowest = dataset.spend.min(axis=2, keepdims=True, where=seen, initial=np.inf)
        spends = (self.shares > 0) & effects.schedule.present[:, None, effects.rows]
        shares = np.where(spends, self.shares, 1.0)
        least = (lowest / shares).max(axis=(0, 2), where=spends, initial=0.0)
        most = (highest / shares).min(axis=(0, 2), where=spends, initial=MOST_MULTIPLE)
        return np.column_stack([least, most]) * self.base[:, None]


def outlooks(run: Run) -> list[Outlook]:
    """For the next quarter, half-year and year, as far as the model can see."""
    dataset, start = run.dataset, run.dataset.window.stop
    year, reach = PERIODS_A_YEAR[dataset.calendar.frequency], len(horizon(run.structure)) - start
    lengths = [year // parts for parts in _PARTS_OF_A_YEAR if year // parts <= reach]
    if not lengths:
        return []
    longest = slice(start, start + lengths[-1])
    prediction = predict(run, with_carryover(dataset, longest), longest)
    point, paths = prediction.point.sum(axis=0), prediction.paths.sum(axis=1)
    return [
        _outlook(
            run, slice(start, start + length), float(point[:length].sum()), paths[:, :length].sum(axis=1)
        )
        for length in lengths
    ]


def relative_logs(values: Floats, axis: int | tuple[int, ...]) -> Floats:
    """From `-LOG_RANGE` to 0, which is the largest along `axis`."""
    largest = np.maximum(values.max(axis=axis, keepdims=True), np.finfo(float).tiny)
    return np.log(np.maximum(values / largest, np.exp(-LOG_RANGE)))


def _outlook(run: Run, rows: slice, target: float, paths: Floats) -> Outlook:
    schedule = with_carryover(run.dataset, rows)
    shares = _shares(run, schedule, rows)
    cells = shares.reshape(-1, shares.shape[2])
    effects = Effects(run.model, run.interval_model, schedule, rows, np.zeros(cells.shape))
    nodes = _NODES if run.model.draws > 1 else _RIDGE_NODES
    nothing, figures = effects.of_nothing, []
    for multiple in nodes:
        outcome = effects.of_periods(multiple * cells)
        parts = *effects.own_response(outcome), (outcome.point - nothing.point)[:, WITHIN]
        figures.append([part.reshape(*shares.shape[:2], *part.shape[1:]).sum(axis=0) for part in parts])
    response, draws, within = (np.stack(part, axis=1) for part in zip(*figures, strict=True))
    return Outlook(effects, nodes, shares, response, within, draws, target, paths)


def _shares(run: Run, schedule: Schedule, rows: slice) -> Floats:
    dataset, today = run.dataset, schedule.spend[..., rows]
    average = dataset.window_spend / np.maximum(dataset.in_window.sum(axis=1, keepdims=True), 1)
    even = average[..., None] * schedule.present[:, None, rows]
    return np.where(today.any(axis=(0, 2), keepdims=True), today, even)
