"""What a budget does in each market and channel, exactly, through the model's response function."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.model import Model
from mmm.planning.allocation.pacing import Pacing
from mmm.planning.allocation.prices import Prices
from mmm.planning.schedule import Schedule, media_bought

WITHIN, LATER = range(2)
"""A response falls within the plan's dates, or carries over past them."""


@dataclass(frozen=True, eq=False)
class Outcome:
    point: Floats
    """(cells, WITHIN and LATER): the headline figures."""
    draws: Floats
    """(cells, WITHIN and LATER, draws): the draws that give their intervals."""


@dataclass(frozen=True, eq=False)
class Effects:
    """A cell is one paid channel in one market; cells run market by market."""

    model: Model
    interval_model: Model
    """Whose draws give the intervals: the model itself or, for a ridge candidate, the consensus."""
    schedule: Schedule
    """Today's plan. It runs on past `rows`, so that later carryover meets later spend."""
    rows: slice
    pattern: Floats
    """(cells, rows): the share of a cell's budget that each period gets."""
    pacing: Pacing | None = None
    """Its floors and caps bend the pattern."""
    prices: Prices | None = None

    @property
    def today_by_period(self) -> Floats:
        """(cells, rows)."""
        return self.schedule.spend[..., self.rows].reshape(self.pattern.shape)

    @cached_property
    def today(self) -> Floats:
        """(cells,): today's spend."""
        return self.today_by_period.sum(axis=1)

    @cached_property
    def of_today(self) -> Outcome:
        return _stacked(self._of_cell(*each) for each in enumerate(self.today_by_period))

    @cached_property
    def of_nothing(self) -> Outcome:
        """With no spend on the dates: what earlier and later spend bring, whatever the plan."""
        return self.of_periods(np.zeros(self.pattern.shape))

    def own_response(self, outcome: Outcome) -> tuple[Floats, Floats]:
        """What the money on the dates buys, within them and after: (cells,) and its draws (cells, draws).

        Every ratio of response to spend starts from this.
        """
        nothing = self.of_nothing
        return (outcome.point - nothing.point).sum(axis=1), (outcome.draws - nothing.draws).sum(axis=1)

    def of(self, spend: Floats) -> Outcome:
        """For a budget in each cell."""
        return self.of_periods(self.spread(spend))

    def spread(self, spend: Floats) -> Floats:
        """(cells, rows). A cell that keeps its budget and pattern gets today's spend to the last digit."""
        spread = self.pacing.spread(spend, self.pattern) if self.pacing else spend[:, None] * self.pattern
        today = self.today_by_period
        return np.where(np.isclose(spread, today, rtol=1e-12, atol=0), today, spread)

    def of_periods(self, spend: Floats) -> Outcome:
        """For spend (cells, rows)."""
        is_same = (spend == self.today_by_period).all(axis=1)
        return _stacked(
            (self.of_today.point[cell], self.of_today.draws[cell])
            if is_same[cell]
            else self._of_cell(cell, own)
            for cell, own in enumerate(spend)
        )

    def mean_response(self, model: Model, cell: int, weights: Floats) -> Callable[[Floats], float]:
        """A cell's response under some draws, by its spend (rows,). `weights` are for WITHIN and LATER."""
        by_row = weights @ self._parts(cell) / model.draws
        return lambda spend: float((self._response(model, cell, spend) @ by_row).sum())

    def _of_cell(self, cell: int, spend: Floats) -> tuple[Floats, Floats]:
        place = divmod(cell, self.schedule.spend.shape[1])
        if not self.model.dataset.active[place]:
            return np.zeros(2), np.zeros((2, self.interval_model.draws))
        parts = self._parts(cell)
        own = draws = parts @ self._response(self.model, cell, spend).T
        if self.interval_model is not self.model:
            draws = parts @ self._response(self.interval_model, cell, spend).T
        return own @ self.model.headline_weights[:, *place], draws

    def _parts(self, cell: int) -> Floats:
        """(WITHIN and LATER, rows from the plan's first on): 1 for the rows that count toward each."""
        present = self.schedule.present[cell // self.schedule.spend.shape[1], self.rows.start :]
        is_within = np.arange(len(present)) < self.pattern.shape[1]
        return (np.stack([is_within, ~is_within]) & present).astype(np.float64)

    def _response(self, model: Model, cell: int, spend: Floats) -> Floats:
        """(draws, rows from the plan's first on)."""
        schedule, rows = self.schedule, self.rows
        market, channel = divmod(int(cell), schedule.spend.shape[1])
        media, worth = schedule.media[market, channel].copy(), spend
        if self.prices:
            worth = self.prices.worth(cell, spend)
        media[rows] = media_bought(worth, schedule.spend[market, channel, rows], media[rows])
        return model.response(market, channel, media, slice(rows.start, len(media)))


def _stacked(cells: Iterable[tuple[Floats, Floats]]) -> Outcome:
    points, draws = zip(*cells, strict=True)
    return Outcome(np.stack(points), np.stack(draws))


def shares_of(weights: Floats | Mask) -> Floats:
    """(cells, rows) that add up to 1 in each cell, or to 0."""
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), np.finfo(float).tiny)
