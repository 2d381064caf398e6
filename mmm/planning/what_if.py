"""What each channel would bring at other budgets, worked out beforehand for the planner and the workbook.

A channel's budget is a multiple of its `base`, spread over dates and markets as today's is. Its response is
exact at a few multiples. Between them it is close to straight in logarithms, so a spline there does the rest.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.planning.allocation.discount import Discount
from mmm.planning.allocation.effects import WITHIN, Effects, Outcome, shares_of
from mmm.planning.allocation.findings import changed_mix
from mmm.planning.dates import PERIODS_A_YEAR, horizon
from mmm.planning.forecast.prediction import predict
from mmm.planning.schedule import seen_range, with_carryover
from mmm.results import Run

MOST_MULTIPLE = 3.0
LOG_RANGE = 24.0
"""Below a channel's largest response by this much, in logarithms, a response counts as none."""
STEPS = np.r_[np.geomspace(1e-3, 0.05, 9)[:-1], np.arange(2, 40 * MOST_MULTIPLE + 1) / 40]
"""The multiples at which `Outlook.weights` is given."""
_NODES = np.array([0.08, 0.25, 0.55, 1.0, 1.75, MOST_MULTIPLE])
# One ridge model's curve can be steep, and has no other draws to even out the spline's error.
_RIDGE_NODES = np.array([0.03, 0.08, 0.16, 0.25, 0.35, 0.45, 0.55, 0.7, 0.85, 1.0, 1.2, 1.45, 1.75, 2.3, 3.0])
_PARTS_OF_A_YEAR, _FEWER_PARTS = (12, 4, 2, 1), (4, 1)
_MOST_CELLS_FOR_ALL_PARTS = 50
"""Markets times channels. Each period costs time and a part of the page for every one."""
_MOST_VALUES_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Outlook:
    """One stretch of coming periods. A response is what the spend itself buys, within the dates and after."""

    run: Run
    effects: Effects
    shares: Floats
    """(markets, paid channels, rows): spend at a multiple of 1."""
    target: float
    """The whole target over the dates, at today's spend."""
    target_paths: Floats
    """What it may come to. Path `i` goes with draw `i % draws`."""

    @property
    def nodes(self) -> Floats:
        """The multiples that are worked out."""
        return _NODES if self.run.model.draws > 1 else _RIDGE_NODES

    @property
    def base(self) -> Floats:
        """(channels,): today's spend or, for a channel that is off on these dates, its average."""
        return self.shares.sum(axis=(0, 2))

    @property
    def today(self) -> Floats:
        return self._by_channel(self.effects.today)

    @property
    def dates(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.effects.schedule.calendar.dates[self.effects.rows])

    @property
    def warning(self) -> str:
        """About today's plan, from which every gain is measured."""
        change = changed_mix(self.run.dataset, self.effects.rows, self.today)
        return change and f"{change} If that change is meant to last, set its budget first."

    @property
    def response(self) -> Floats:
        """(channels, nodes): the model's headline figure."""
        return self._by_channel(self._own.sum(axis=2))

    @property
    def within(self) -> Floats:
        """(channels, nodes): the part of `response` that falls within the dates."""
        return self._by_channel(self._own[..., WITHIN])

    @property
    def within_draws(self) -> Floats:
        """(channels, nodes, draws): the model's own, which a forecast's interval holds."""
        nothing = self.effects.of_nothing.draws[:, WITHIN]
        return np.stack(
            [self._by_channel(each.draws[:, WITHIN] - nothing) for each in self._outcomes], axis=1
        )

    @cached_property
    def likely(self) -> tuple[Floats, Floats]:
        """(channels, nodes) and its draws (channels, nodes, draws), allowing that the model may be wrong.

        A plan's gain is a difference of these.
        """
        cells = self._cells.sum(axis=1)
        nothing, points, draws = self._discount.outcome(0 * cells, self.effects.of_nothing), [], []
        for multiple, modelled in zip(self.nodes, self._outcomes, strict=True):
            outcome = self._discount.outcome(multiple * cells, modelled)
            points.append(self._by_channel((outcome.point - nothing.point).sum(axis=1)))
            draws.append(self._by_channel((outcome.draws - nothing.draws).sum(axis=1)))
        return np.stack(points, axis=1), np.stack(draws, axis=1)

    def held_back(self) -> Floats:
        """(channels, STEPS): the default plan maximises `likely` less this."""
        effects, discount = self.effects, self._discount
        spend = self._cells.sum(axis=1, keepdims=True) * STEPS
        modelled = np.repeat(effects.of_nothing.point[:, None], len(STEPS), axis=1)
        modelled[..., WITHIN] += self.at_steps(self._own.sum(axis=2))
        aim = modelled
        if effects.interval_model.draws > 1:
            size = max(_MOST_VALUES_AT_ONCE // self.shares.size, 1)
            parts = (np.s_[:, start : start + size] for start in range(0, len(STEPS), size))
            aim = np.hstack([discount.steady_response(spend[at], modelled[at]) for at in parts])
        return self._by_channel((discount.response(spend, modelled) - aim).sum(axis=2))

    def tried(self) -> Floats:
        """(channels, 2): the budgets between which no period spends less or more than any that was fitted."""
        lowest, highest = (end[..., None] for end in seen_range(self.run.dataset))
        spends = self.shares > 0
        shares = np.where(spends, self.shares, 1.0)
        least = (lowest / shares).max(axis=(0, 2), where=spends, initial=0.0)
        most = (highest / shares).min(axis=(0, 2), where=spends, initial=MOST_MULTIPLE)
        return np.column_stack([least, most]) * self.base[:, None]

    @cached_property
    def weights(self) -> Floats:
        """(STEPS, nodes): they turn the logarithms at the nodes into that at each step."""
        knots = np.log(self.nodes)

        # A cubic spline that is straight below its first knot. scipy's takes too long to import.
        def basis(at: Floats) -> Floats:
            return np.column_stack([np.ones_like(at), at, np.maximum(at[:, None] - knots[:-2], 0) ** 3])

        return basis(np.log(STEPS)) @ np.linalg.inv(basis(knots))

    def at_steps(self, values: Floats) -> Floats:
        """(..., STEPS), from values at the nodes."""
        return values.max(axis=1, keepdims=True) * np.exp(relative_logs(values) @ self.weights.T)

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        return [self.effects.of_periods(multiple * self._cells) for multiple in self.nodes]

    @cached_property
    def _discount(self) -> Discount:
        return Discount.build(self.run, self.effects)

    @property
    def _own(self) -> Floats:
        """(cells, nodes, WITHIN and LATER)."""
        return np.stack([each.point - self.effects.of_nothing.point for each in self._outcomes], axis=1)

    @property
    def _cells(self) -> Floats:
        return self.shares.reshape(-1, self.shares.shape[2])

    def _by_channel(self, cells: Floats) -> Floats:
        return cells.reshape(*self.shares.shape[:2], *cells.shape[1:]).sum(axis=0)


def outlooks(run: Run) -> list[Outlook]:
    """For the next month, quarter, half-year and year, as far as the model can see."""
    dataset, start = run.dataset, run.dataset.window.stop
    year, reach = PERIODS_A_YEAR[dataset.calendar.frequency], len(horizon(run.structure)) - start
    offered = _PARTS_OF_A_YEAR if dataset.window_spend.size <= _MOST_CELLS_FOR_ALL_PARTS else _FEWER_PARTS
    lengths = [year // parts for parts in offered if 0 < year // parts <= reach]
    if not lengths:
        return []
    longest = slice(start, start + lengths[-1])
    prediction = predict(run, with_carryover(dataset, longest), longest)
    point, paths = prediction.point.sum(axis=0), prediction.paths.sum(axis=1)
    found = (_outlook(run, length, point[:length].sum(), paths[:, :length].sum(axis=1)) for length in lengths)
    return [outlook for outlook in found if outlook.base.any()]


def relative_logs(values: Floats) -> Floats:
    """From `-LOG_RANGE` to 0, which is the largest of each row."""
    largest = np.maximum(values.max(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.log(np.maximum(values.clip(0) / largest, np.exp(-LOG_RANGE)))


def _outlook(run: Run, length: int, target: float, paths: Floats) -> Outlook:
    dataset = run.dataset
    rows = slice(dataset.window.stop, dataset.window.stop + length)
    schedule = with_carryover(dataset, rows)
    today = schedule.spend[..., rows]
    average = dataset.window_spend / np.maximum(dataset.in_window.sum(axis=1, keepdims=True), 1)
    even = average[..., None] * schedule.present[:, None, rows]
    shares = np.where(today.any(axis=(0, 2), keepdims=True), today, even)
    effects = Effects(run.model, run.interval_model, schedule, rows, shares_of(shares.reshape(-1, length)))
    return Outlook(run, effects, shares, float(target), paths)
