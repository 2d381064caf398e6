"""What the best plan would gain at each total budget."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.planning.allocation.allocator import RESPONSE, Solution
from mmm.planning.allocation.effects import LATER, WITHIN
from mmm.planning.allocation.feasibility import budget_range
from mmm.planning.allocation.limits import Limits
from mmm.planning.allocation.optimum import SpendProblem, rough_optimum
from mmm.results.estimate import Estimate, ranged
from mmm.results.profit import Margin

_FRONTIER_POINTS = 13
_FRONTIER_REACH = 2.5  # times the larger of today's budget and the plan's
_SAME = 1e-6


def frontier_table(solution: Solution, limits: Limits, margin: Margin | None) -> pd.DataFrame:
    """`limits` leave the budget open. `response` is today's plus the gain, so it counts later carryover."""
    effects, curves = solution.effects, solution.problem.curves
    today = effects.of_today
    limits = effects.pacing.narrow(limits) if effects.pacing else limits
    held = solution.held
    least, most = budget_range(limits)
    most = min(most, _FRONTIER_REACH * max(effects.today.sum(), solution.spend.sum()))
    budgets = np.linspace(least, most, _FRONTIER_POINTS)
    marks = np.clip([effects.today.sum(), solution.spend.sum()], least, most)
    budgets = np.sort(np.r_[budgets, marks])
    budgets = budgets[np.r_[True, np.diff(budgets) > _SAME * most]]

    def best_plan(budget: float) -> Floats | None:
        free = limits.with_total(budget, budget)
        usual = effects.today * budget / (effects.today.sum() or 1.0)
        problem = SpendProblem(curves, free, RESPONSE, discount=solution.problem.discount)
        options = [problem] if held is None else [replace(problem, limits=free.holding(held, usual)), problem]
        found = (rough_optimum(each, [solution.spend]) for each in options)
        return next((plan for plan in found if plan is not None), None)

    plans = np.column_stack([plan for plan in map(best_plan, budgets) if plan is not None])
    gain = solution.discount.response(plans, curves.points(plans)).sum(axis=(0, 2)) - today.point.sum()
    later = today.draws[:, LATER].sum(axis=0)
    response = ranged("response", gain + today.point[:, WITHIN].sum(), (curves.draws(plans) - later).T)
    gains = Estimate.of(gain, (curves.draws(plans) - today.draws.sum(axis=(0, 1))).T)
    columns = {"budget": plans.sum(axis=0), **response, **gains.columns("gain")}
    if margin:
        extra = plans.sum(axis=0) - effects.today.sum()
        columns |= gains.map(lambda each: margin.profit(each, extra)).columns("profit_gain")
    return pd.DataFrame(columns)
