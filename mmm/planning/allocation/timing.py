"""`pattern: best`: choose when to spend, as well as how much."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.errors import InputError, MMMError
from mmm.model import Model
from mmm.planning.allocation.allocator import Solution, solve, value_of
from mmm.planning.allocation.branching import best_on_grid
from mmm.planning.allocation.discount import Discount
from mmm.planning.allocation.effects import Effects, shares_of
from mmm.planning.allocation.flighting import Flighting
from mmm.planning.allocation.limits import Limits
from mmm.planning.allocation.optimum import SpendProblem
from mmm.planning.allocation.pacing import Pacing
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.schedule import seen_range

_LIKELY = 0.9  # the default plan changes a channel's timing only if this share of the draws gains by it
_LEAST_CREDENCE = 0.5
_LEAST_GAIN = 0.01  # of what the channel's spend buys: less isn't worth a new media plan
_LEAST_SHIFT, _SETTLED = 0.005, 0.02  # of a budget
_SEARCH_DRAWS = 24
_MOST_DAYS_APART, _WEEK = 35, 7
_SMALL = 32  # channels times periods
_BUDGETS_TRIED, _MOST_PROGRAMMES = 9, 100


def solve_with_timing(scenario: Scenario, discount: Discount, limits: Limits, pacing: Pacing) -> Solution:
    """Budgets are chosen, then their timing, then the budgets again.

    A small problem also starts from the best timing of many budgets, and takes a second turn.
    """
    usual, timer = discount.effects, _Timer(scenario, discount, limits, pacing)
    untimed = solve(scenario, discount, limits)
    starts, turns = [untimed.spend], 1
    if np.count_nonzero(limits.lower < limits.upper) > 1 and usual.pattern[limits.upper > 0].size <= _SMALL:
        starts, turns = [*starts, *timer.best_budgets(untimed.problem)], 2
    solutions = []
    for spend in starts:
        # Flights fix the least and the most that a channel can spend, which may leave no plan.
        with suppress(MMMError):
            for _ in range(turns):
                by_period = timer.best(spend)
                fixed = pacing.on_air(by_period)
                pattern = np.where(by_period.any(axis=1, keepdims=True), shares_of(by_period), usual.pattern)
                timed = replace(usual, pattern=pattern, pacing=fixed)
                solutions.append(solve(scenario, replace(discount, effects=timed), fixed.narrow(limits)))
                if np.allclose(solutions[-1].spend, spend, rtol=_SETTLED):
                    break
                spend = solutions[-1].spend
    if not solutions:
        raise InputError(
            "timing: no flights were found that keep to the limits and the goal. Shorten a min_flight, "
            "leave more room between a floor and its cap, or widen the bounds."
        )
    return max(solutions, key=value_of)


def retimed_channels(usual: Effects, solution: Solution) -> tuple[str, ...]:
    """Those whose spend is spread otherwise than with today's timing."""
    paid, spend = usual.model.dataset.paid, solution.spend
    shifted = np.abs(solution.effects.spread(spend) - usual.spread(spend)).sum(axis=1) > _LEAST_SHIFT * spend
    return tuple(compress(paid, shifted.reshape(-1, len(paid)).any(axis=0)))


@dataclass(frozen=True, eq=False)
class _Timer:
    scenario: Scenario
    discount: Discount
    """Its effects have today's timing."""
    limits: Limits
    pacing: Pacing

    @cached_property
    def _sample(self) -> Model:
        """A few draws are enough to find the timing. All of them then judge it."""
        model = self.discount.effects.model
        return model.take(slice(None, None, math.ceil(model.draws / _SEARCH_DRAWS)))

    def best(self, spend: Floats) -> Floats:
        """(cells, rows), for a budget in each cell."""
        effects, is_bold = self.discount.effects, self.scenario.bold
        usual = effects.spread(spend)
        for cell in np.flatnonzero(~self.pacing.allows(usual)).tolist():
            usual[cell] = self._search(cell, usual[cell], partial(_nearness, usual[cell]), within_seen=False)
        timed = usual.copy()
        # A target for the response counts only what falls within the dates.
        parts = np.array([1.0, self.scenario.goal != "target_response"])
        is_believed = ~self.discount.is_held & (self.discount.credence >= _LEAST_CREDENCE)
        for cell in np.flatnonzero((spend > 0) & ~self.limits.locked & (is_bold | is_believed)).tolist():
            value = effects.mean_response(self._sample, cell, parts)
            timed[cell] = self._search(cell, usual[cell], value, within_seen=not is_bold)
        before, after = effects.of_periods(usual), effects.of_periods(timed)
        gain = (after.point - before.point) @ parts
        is_better = gain > 0
        if not is_bold:
            is_better = gain > _LEAST_GAIN * effects.own_response(before)[0]
            is_better &= (parts @ (after.draws - before.draws) > 0).mean(axis=1) >= _LIKELY
        return np.where(is_better[:, None], timed, usual)

    def best_budgets(self, problem: SpendProblem) -> list[Floats]:
        """The best plan, if there is one, among some budgets for each cell, each at its best timing."""
        limits, effects = problem.limits, self.discount.effects
        most = min(
            (each.most for each in limits.sums if each.members.all() and not each.share), default=np.inf
        )
        upper = np.minimum(limits.upper, limits.lower + max(most - limits.lower.sum(), 0.0))
        plans = [self.best(spend) for spend in np.linspace(limits.lower, upper, _BUDGETS_TRIED)]
        spend = np.column_stack([plan.sum(axis=1) for plan in plans])
        response = np.stack([effects.of_periods(plan).point for plan in plans], axis=1)
        found = best_on_grid(problem.grid(spend, response), _MOST_PROGRAMMES)
        return [np.clip(found[0], limits.lower, limits.upper)] if found else []

    def _search(
        self, cell: int, usual: Floats, value: Callable[[Floats], float], *, within_seen: bool
    ) -> Floats:
        floor, cap, total = self.pacing.floor[cell], self.pacing.cap[cell], float(usual.sum())
        if within_seen:
            # No further outside the spend that was seen than today's timing goes.
            lowest, highest = (end.ravel()[cell] for end in seen_range(self.discount.effects.model.dataset))
            cap = np.clip(max(highest, usual.max()), floor, cap)
            floor = np.clip(min(lowest, usual[cap > 0].min(initial=lowest)), floor, cap)
        firsts = self._slots(floor, cap)
        lengths = np.diff(firsts, append=len(usual))

        def by_period(spend: Floats) -> Floats:
            return np.repeat(spend / lengths, lengths)

        floors, caps, start = (np.add.reduceat(each, firsts) for each in (floor, cap, usual))
        flight = int(self.pacing.flight[cell])
        search = Flighting(lambda spend: value(by_period(spend)), total, floors, caps, flight, lengths)
        found = by_period(search.best([start]))
        # A budget too small for one flight may be better left unspent.
        is_too_much = found.sum() > min(2 * total, self.limits.upper[cell] * (1 + 1e-9))
        return found * (not is_too_much or self.limits.lower[cell] > 0)

    def _slots(self, floor: Floats, cap: Floats) -> Ints:
        """Each slot's first row. Many days are planned a week at a time."""
        rows = np.arange(len(cap))
        is_daily = self.discount.effects.schedule.calendar.frequency == "daily"
        is_first = rows % (_WEEK if is_daily and len(rows) > _MOST_DAYS_APART else 1) == 0
        is_first[1:] |= (floor[1:] != floor[:-1]) | (cap[1:] != cap[:-1])
        return rows[is_first]


def _nearness(usual: Floats, spend: Floats) -> float:
    return -float(((spend - usual) ** 2).sum())
