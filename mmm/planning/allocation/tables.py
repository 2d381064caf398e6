"""The figures that describe a plan."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Mask
from mmm.planning.allocation.allocator import RESPONSE, Solution
from mmm.planning.allocation.amounts import multiple_of
from mmm.planning.allocation.effects import LATER, WITHIN, Effects
from mmm.planning.allocation.feasibility import budget_range
from mmm.planning.allocation.limits import Limits
from mmm.planning.allocation.optimum import SpendProblem, rough_optimum
from mmm.planning.allocation.scenario import Scenario
from mmm.results.estimate import Estimate, cost_per, per, ranged

_FRONTIER_POINTS = 13
_FRONTIER_REACH = 2.5  # times the larger of today's budget and the plan's
_MARGINAL_STEP = 1e-4
_SAME = 1e-6


@dataclass(frozen=True)
class PlanSummary:
    """A plan's totals. Probabilities are NaN without a consensus, or where they don't apply."""

    start: date
    end: date
    spend: float
    planned_spend: float
    response: float
    planned_response: float
    gain: Estimate
    """In response over today's plan, counting what carries over past the last date."""
    probability_of_gain: float
    """That the plan beats today's: in response or, when there is a margin, in profit."""
    mix_gain: Estimate
    """The gain over today's mix scaled to the plan's budget: what the allocation itself adds."""
    probability_of_mix_gain: float
    profit_gain: Estimate | None
    probability_of_target: float
    """That the true response meets the scenario's target."""
    own_response: float
    """What today's spend on the dates buys, within them and after, without carryover from earlier spend."""
    planned_own_response: float
    roi: float
    """`own_response` for each unit of spend."""
    planned_roi: float

    @property
    def keeps_budget(self) -> bool:
        return abs(self.planned_spend - self.spend) <= _SAME * self.spend

    def row(self) -> dict[str, Any]:
        row: dict[str, Any] = {}
        for name, value in vars(self).items():
            row |= (
                value.columns(name) if isinstance(value, Estimate) else {} if value is None else {name: value}
            )
        return row


def summarise(scenario: Scenario, effects: Effects, solution: Solution) -> PlanSummary:
    today, plan, problem = effects.of_today, solution.outcome, solution.problem
    spend, planned = effects.today.sum(), solution.spend.sum()
    scaled = today
    if spend > 0 and abs(planned - spend) > _SAME * spend:
        scaled = effects.of_periods(effects.today_by_period * planned / spend)
    gain, mix_gain = (
        ((plan.point - other.point).sum(), (plan.draws - other.draws).sum(axis=(0, 1)))
        for other in (today, scaled)
    )
    profit = [scenario.margin * each - (planned - spend) for each in gain] if scenario.margin else None
    rounding = 1e-9 * today.point.sum()
    on_target = np.nan
    if problem.target:
        need = _need_by_draw(scenario, effects, problem)
        on_target = _chance(problem.target.of(planned, plan.draws.sum(axis=0).T) >= need - rounding)
    own, planned_own = (float(effects.own_response(each)[0].sum()) for each in (today, plan))
    roi, planned_roi = per(np.array([own, planned_own]), np.array([spend, planned])).tolist()
    dates = effects.schedule.calendar.dates[effects.rows]
    return PlanSummary(
        start=dates[0].item(),
        end=dates[-1].item(),
        spend=float(spend),
        planned_spend=float(planned),
        response=float(today.point[:, WITHIN].sum()),
        planned_response=float(plan.point[:, WITHIN].sum()),
        gain=Estimate.of(*gain),
        probability_of_gain=_chance((profit or gain)[1] > rounding),
        mix_gain=Estimate.of(*mix_gain),
        probability_of_mix_gain=_chance(mix_gain[1] > rounding),
        profit_gain=Estimate.of(*profit) if profit else None,
        probability_of_target=on_target,
        own_response=own,
        planned_own_response=planned_own,
        roi=roi,
        planned_roi=planned_roi,
    )


def _need_by_draw(scenario: Scenario, effects: Effects, problem: SpendProblem) -> Floats | float:
    """Each draw has its own response to spending nothing, and its own "as much as today"."""
    if scenario.least_roas:
        return effects.of_nothing.draws.sum(axis=(0, 1))
    multiple = multiple_of(scenario.target_response)
    return problem.need if multiple is None else multiple * effects.of_today.draws[:, WITHIN].sum(axis=0)


def cell_table(effects: Effects, solution: Solution, planned: Floats) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each paid channel, and one for each market and paid channel. `planned` is spend by period."""
    dataset, limits = effects.model.dataset, solution.problem.limits
    today, plan, spend = effects.of_today, solution.outcome, solution.spend
    more, less = (effects.of(spend * (1 + sign * _MARGINAL_STEP)).point.sum(axis=1) for sign in (1, -1))
    above, below = _beyond_experience(effects, planned)

    def table(by_market: bool) -> pd.DataFrame:
        def shown(values: Floats | Mask) -> Floats:
            return (
                values.astype(float)
                if by_market
                else values.reshape(*planned.shape[:2], *values.shape[1:]).sum(0)
            )

        old, new, response = shown(effects.today), shown(spend), shown(plan.point[:, WITHIN])
        own, planned_own = (shown(effects.own_response(each)[0]) for each in (today, plan))
        keys = {"market": np.repeat(dataset.markets, len(dataset.paid))} if by_market else {}
        columns: dict[str, Any] = {
            "channel": np.resize(dataset.paid, len(old)),
            "spend": old,
            "planned_spend": new,
            "response": shown(today.point[:, WITHIN]),
            **ranged("planned_response", response, shown(plan.draws[:, WITHIN]).T),
            "later_gain": shown((plan.point - today.point)[:, LATER]),
            **ranged(
                "gain",
                shown(plan.point - today.point).sum(axis=1),
                shown(plan.draws - today.draws).sum(axis=1).T,
            ),
            "spend_change": per(new, old) - 1,
            "spend_share": per(old, old.sum()),
            "planned_spend_share": per(new, new.sum()),
            "roi": per(own, old),
            "planned_roi": per(planned_own, new),
            "planned_marginal_roi": per(shown(more - less), 2 * _MARGINAL_STEP * new),
            "min_spend": shown(limits.lower),
            "max_spend": shown(limits.upper),
            "binds": _binding(new, shown(limits.lower), shown(limits.upper)),
            "periods_above_seen": shown(above).astype(int),
            "periods_below_seen": shown(below).astype(int),
            "own_response": own,
            "planned_own_response": planned_own,
        }
        if effects.model.structure.config.data.target_type == "conversions":
            columns |= {"cpa": cost_per(columns["roi"]), "planned_cpa": cost_per(columns["planned_roi"])}
        return pd.DataFrame(keys | columns)

    return table(by_market=False), table(by_market=True)


def frontier_table(effects: Effects, solution: Solution, limits: Limits) -> pd.DataFrame:
    """`limits` leave the budget open. `response` is today's plus the gain, so it counts later carryover."""
    curves, today = solution.problem.curves, effects.of_today
    least, most = budget_range(limits)
    most = min(most, _FRONTIER_REACH * max(effects.today.sum(), solution.spend.sum()))
    budgets = np.linspace(least, most, _FRONTIER_POINTS)
    marks = np.clip([effects.today.sum(), solution.spend.sum()], least, most)
    budgets = np.sort(np.r_[budgets, marks])
    budgets = budgets[np.r_[True, np.diff(budgets) > _SAME * most]]
    found = (
        rough_optimum(SpendProblem(curves, limits.with_total(budget, budget), RESPONSE), [solution.spend])
        for budget in budgets
    )
    plans = np.column_stack([plan for plan in found if plan is not None])
    gain = curves.points(plans).sum(axis=(0, 2)) - today.point.sum()
    later = today.draws[:, LATER].sum(axis=0)
    response = ranged("response", gain + today.point[:, WITHIN].sum(), (curves.draws(plans) - later).T)
    gains = ranged("gain", gain, (curves.draws(plans) - today.draws.sum(axis=(0, 1))).T)
    return pd.DataFrame({"budget": plans.sum(axis=0), **response, **gains})


def limit_table(limits: Limits, spend: Floats) -> pd.DataFrame:
    """A limit on a share is shown as the amount that it comes to."""
    planned = np.array([spend[limit.members].sum() for limit in limits.sums])
    ends = [np.array([limit.least, limit.most]) + limit.share * spend.sum() for limit in limits.sums]
    least, most = np.reshape(ends, (-1, 2)).T
    return pd.DataFrame(
        {
            "limit": [limit.name for limit in limits.sums],
            "planned_spend": planned,
            "min_spend": np.where(np.isfinite(least), least, np.nan),
            "max_spend": np.where(np.isfinite(most), most, np.nan),
            "binds": _binding(planned, least, most),
        }
    )


def _binding(spend: Floats, lower: Floats, upper: Floats) -> list[str]:
    slack = _SAME * spend + 1e-12 * spend.sum()
    at_min, at_max = spend <= lower + slack, spend >= upper - slack
    return np.select([at_min & at_max, at_min, at_max], ["fixed", "min", "max"], "").tolist()


def _beyond_experience(effects: Effects, planned: Floats) -> tuple[Floats, Floats]:
    """(cells,) twice: the periods that spend more, and less, than any that the model was fitted on."""
    dataset = effects.model.dataset
    seen, counts = dataset.in_window[:, None], effects.schedule.present[:, None, effects.rows]
    highest = dataset.spend.max(axis=2, keepdims=True, where=seen, initial=0.0)
    lowest = dataset.spend.min(axis=2, keepdims=True, where=seen, initial=np.inf)
    above, below = planned > highest * (1 + _SAME), counts & (planned < lowest * (1 - _SAME))
    return above.sum(axis=2).ravel(), below.sum(axis=2).ravel()


def _chance(happens: Mask) -> float:
    return float(happens.mean()) if len(happens) > 1 else np.nan
