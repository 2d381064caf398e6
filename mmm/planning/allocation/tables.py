"""The figures that describe a plan."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Mask
from mmm.planning.allocation.allocator import Solution
from mmm.planning.allocation.amounts import multiple_of
from mmm.planning.allocation.effects import LATER, WITHIN, Effects, Outcome, shares_of
from mmm.planning.allocation.limits import Limits
from mmm.planning.allocation.optimum import SpendProblem
from mmm.planning.allocation.scenario import Scenario
from mmm.planning.schedule import seen_range
from mmm.results import Run
from mmm.results.estimate import Estimate, cost_per, per, ranged
from mmm.results.profit import Margin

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
    """In response over today's, within the dates and after. It allows that the model may be wrong."""
    probability_of_gain: float
    """That the plan beats today's: in response or, when profit is the goal, in that."""
    mix_gain: Estimate
    """The gain over today's mix scaled to the plan's budget: what the allocation itself adds."""
    probability_of_mix_gain: float
    profit_gain: Estimate | None
    """With a margin, from the scenario or else the config."""
    probability_of_target: float
    """That the true response meets the scenario's target."""
    own_response: float
    """What today's spend on the dates buys, within them and after, without carryover from earlier spend."""
    planned_own_response: float
    roi: float
    """`own_response` for each unit of spend."""
    planned_roi: float
    gain_within: float
    """The part of the gain that falls within the dates."""
    gain_after: float
    model_gain: float
    """The gain if the model is right."""
    timing_gain: Estimate | None
    """With `pattern: best`: the gain over the same budgets with today's timing."""
    trust: str
    """In the model: `sound`, `care` or `failed`."""
    probability_of_more_response: float
    probability_of_more_profit: float

    @property
    def keeps_mix(self) -> bool:
        """Whether the plan is today's, scaled to its budget."""
        return abs(self.mix_gain.value) <= 1e-9 * abs(self.response)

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


def summarise(scenario: Scenario, run: Run, solution: Solution, usual: Effects) -> PlanSummary:
    """`usual` has today's timing."""
    effects, discount, problem = solution.effects, solution.discount, solution.problem
    today, plan, likely = effects.of_today, solution.outcome, solution.likely
    spend, planned = effects.today.sum(), solution.spend.sum()

    def gain_over(other: Outcome) -> tuple[float, Floats]:
        return (likely.point - other.point).sum(), (likely.draws - other.draws).sum(axis=(0, 1))

    gain = mix_gain = gain_over(today)
    if spend > 0 and abs(planned - spend) > _SAME * spend:
        scaled = effects.today_by_period * planned / spend
        mix_gain = gain_over(discount.outcome(scaled.sum(axis=1), effects.of_periods(scaled)))
    timing_gain = None
    if scenario.pattern == "best":
        timing_gain = Estimate.of(*gain_over(discount.outcome(solution.spend, usual.of(solution.spend))))
    margin = Margin.of(run.config, scenario.margin)
    profit = [margin.profit(each, planned - spend) for each in gain] if margin else None
    within, after = (likely.point - today.point).sum(axis=0).tolist()
    rounding = 1e-9 * today.point.sum()
    is_retimed = scenario.pattern != "today" and not np.allclose(
        shares_of(effects.spread(solution.spend)),
        shares_of(effects.today_by_period) * (solution.spend > 0)[:, None],
    )

    def chance_of(gains: Floats, least: float = rounding) -> float:
        """Nothing is known of new timing where the model is wrong, so those draws count half."""
        return _chance(gains > least) + 0.5 * float((np.abs(gains) <= least).mean()) * is_retimed

    on_target = np.nan
    if problem.target:
        need = _need_by_draw(scenario, effects, problem)
        on_target = _chance(problem.target.of(planned, likely.draws.sum(axis=0).T) >= need - rounding)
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
        probability_of_gain=chance_of((profit if profit and scenario.margin else gain)[1]),
        mix_gain=Estimate.of(*mix_gain),
        probability_of_mix_gain=chance_of(mix_gain[1]),
        profit_gain=Estimate.of(*profit) if profit else None,
        probability_of_target=on_target,
        own_response=own,
        planned_own_response=planned_own,
        roi=roi,
        planned_roi=planned_roi,
        gain_within=within,
        gain_after=after,
        model_gain=float((plan.point - today.point).sum()),
        timing_gain=timing_gain,
        trust=run.trust.level,
        probability_of_more_response=chance_of(gain[1]),
        probability_of_more_profit=chance_of(profit[1], 1e-9 * spend) if profit else np.nan,
    )


def _need_by_draw(scenario: Scenario, effects: Effects, problem: SpendProblem) -> Floats | float:
    """Each draw has its own response to spending nothing, and its own "as much as today"."""
    if scenario.least_roas:
        return effects.of_nothing.draws.sum(axis=(0, 1))
    multiple = multiple_of(scenario.target_response)
    return problem.need if multiple is None else multiple * effects.of_today.draws[:, WITHIN].sum(axis=0)


def cell_table(
    run: Run, solution: Solution, limits: Limits, margin: Margin | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each paid channel, and one for each market and paid channel."""
    dataset, effects, likely = run.dataset, solution.effects, solution.likely
    today, plan, spend = effects.of_today, solution.outcome, solution.spend
    by_period = effects.spread(spend)
    planned = by_period.reshape(*dataset.window_spend.shape, -1)
    more, less = (
        effects.of_periods(by_period * (1 + sign * _MARGINAL_STEP)).point.sum(axis=1) for sign in (1, -1)
    )
    held = np.zeros(len(spend), bool) if solution.held is None else solution.held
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
        within, after = shown(likely.point - today.point).T
        gain = Estimate.of(within + after, shown(likely.draws - today.draws).sum(axis=1).T)
        columns: dict[str, Any] = {
            "channel": np.resize(dataset.paid, len(old)),
            "spend": old,
            "planned_spend": new,
            "response": shown(today.point[:, WITHIN]),
            **ranged("planned_response", response, shown(plan.draws[:, WITHIN]).T),
            "later_gain": shown((plan.point - today.point)[:, LATER]),
            **gain.columns("gain"),
            "spend_change": per(new, old) - 1,
            "spend_share": per(old, old.sum()),
            "planned_spend_share": per(new, new.sum()),
            "roi": per(own, old),
            "planned_roi": per(planned_own, new),
            "planned_marginal_roi": per(shown(more - less), 2 * _MARGINAL_STEP * new),
            "min_spend": shown(limits.lower),
            "max_spend": shown(limits.upper),
            "binds": np.where(
                shown(held), "held", _binding(new, shown(limits.lower), shown(limits.upper))
            ).tolist(),
            "periods_above_seen": shown(above).astype(int),
            "periods_below_seen": shown(below).astype(int),
            "own_response": own,
            "planned_own_response": planned_own,
            "gain_within": within,
            "gain_after": after,
            "model_gain": shown(plan.point - today.point).sum(axis=1),
            "trust": np.resize(np.array(list(run.trust.grades.values()), object), len(old)),
        }
        if margin:
            columns |= gain.map(lambda each: margin.profit(each, new - old)).columns("profit_gain")
            columns |= {"profit": margin.profit(own, old), "planned_profit": margin.profit(planned_own, new)}
        if effects.model.structure.config.data.target_type == "conversions":
            columns |= {"cpa": cost_per(columns["roi"]), "planned_cpa": cost_per(columns["planned_roi"])}
        return pd.DataFrame(keys | columns)

    return table(by_market=False), table(by_market=True)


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
    counts = effects.schedule.present[:, None, effects.rows]
    lowest, highest = (end[..., None] for end in seen_range(effects.model.dataset))
    above, below = planned > highest * (1 + _SAME), counts & (planned < lowest * (1 - _SAME))
    return above.sum(axis=2).ravel(), below.sum(axis=2).ravel()


def _chance(happens: Mask) -> float:
    return float(happens.mean()) if len(happens) > 1 else np.nan
