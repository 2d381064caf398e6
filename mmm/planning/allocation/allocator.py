"""From a scenario's goal to the best plan for it, or a refusal that gives the feasible range."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.errors import InputError, MMMError
from mmm.planning.allocation.amounts import resolve
from mmm.planning.allocation.cautious import cautious_plan
from mmm.planning.allocation.discount import Discount
from mmm.planning.allocation.effects import WITHIN, Effects, Outcome
from mmm.planning.allocation.feasibility import budget_range, figure
from mmm.planning.allocation.interpolation import Curves
from mmm.planning.allocation.limits import Limits
from mmm.planning.allocation.optimum import Measure, SpendProblem, optimum, refine
from mmm.planning.allocation.scenario import Scenario

RESPONSE = Measure(within=1.0, later=1.0)
_TARGET_SLACK = 1e-7  # as a share of the target
_MOST_CORRECTIONS, _MOST_RATIO_STEPS = 3, 16
_RATIO_SETTLED, _SAME = 1e-4, 1e-6
LEAST_CHANCE = 0.63  # of a gain, for which the default plan moves money
_CUTS = np.linspace(1, 0, 51)
_NEXT_TO_NOTHING = 1e-6  # of the most that the bounds allow


@dataclass(frozen=True, eq=False)
class Solution:
    problem: SpendProblem
    discount: Discount
    spend: Floats
    """(cells,)."""
    outcome: Outcome
    """The model's."""
    gap: float
    """How much better, in the objective's units, some other plan might be."""
    held: Mask | None = None
    """The cells that were kept at today's share of the budget, for want of evidence."""
    is_toss_up: bool = False
    """Whether today's mix was kept because the best other plan was too likely to lose."""

    @property
    def effects(self) -> Effects:
        return self.discount.effects

    @cached_property
    def likely(self) -> Outcome:
        """The outcome, allowing that the model may be wrong."""
        return self.discount.outcome(self.spend, self.outcome)

    def at(self, spend: Floats) -> "Solution":
        return replace(self, spend=spend, outcome=self.effects.of(spend))


def solve(scenario: Scenario, discount: Discount, limits: Limits) -> Solution:
    """The plan is checked against every limit, and against its target on the exact response."""
    effects = discount.effects
    budgeted = _with_budget(scenario, effects, limits)
    curves = Curves.build(effects, limits.lower, limits.upper, discount)
    if scenario.bold:
        return _solve(scenario, _problem(scenario, effects, curves, budgeted), discount)
    # Without draws nothing says how far the evidence carries.
    has_draws = effects.interval_model.draws > 1
    problem = replace(_problem(scenario, effects, curves, budgeted), discount=discount if has_draws else None)
    usual = effects.today
    if scenario.goal == "budget" and usual.any() and scenario.budget is not None:
        usual = usual * (budgeted.sums[-1].most / usual.sum())
    held = discount.is_held & (limits.lower < limits.upper)
    solution = None
    if held.any():
        held_at = _cut_for_profit(problem, usual) if scenario.margin and discount.credence.any() else usual
        # Where the limits or the target can't be met without moving them, they move.
        with suppress(MMMError):
            solution = _solve(scenario, replace(problem, limits=budgeted.holding(held, held_at)), discount)
            solution = replace(solution, held=held)
    solution = solution or _solve(scenario, problem, discount)
    if problem.target or not budgeted.allow(usual) or not has_draws:
        return solution
    if np.allclose(solution.spend, usual, rtol=_SAME):
        return solution.at(usual)
    unmoved = solution.at(usual)
    values, usual_values = (
        problem.objective.of(each.spend.sum(), each.likely.draws.sum(axis=0).T)
        for each in (solution, unmoved)
    )
    return solution if (values > usual_values).mean() >= LEAST_CHANCE else replace(unmoved, is_toss_up=True)


def value_of(solution: Solution) -> float:
    return float(solution.problem.values(solution.spend[:, None], solution.outcome.point[:, None]).sum())


def _cut_for_profit(problem: SpendProblem, usual: Floats) -> Floats:
    """The best of today's mix at today's budget or less.

    Demand that was taken for media's effect only flatters it, so weak evidence can't defend spend that loses.
    """
    limits = problem.limits
    plans = np.clip(usual[:, None] * _CUTS, limits.lower[:, None], limits.upper[:, None])
    return plans[:, problem.values(plans, problem.curves.points(plans)).sum(axis=0).argmax()]


def _solve(scenario: Scenario, problem: SpendProblem, discount: Discount) -> Solution:
    effects, limits = discount.effects, problem.limits
    known = [effects.today]
    if problem.target:
        known.append(_nearest_to_target(scenario, problem, problem.target))
    spend, gap = _optimum(problem, known)
    if scenario.cautious:
        usual = effects.of_today.draws.sum(axis=(0, 1))
        spend = cautious_plan(problem, scenario.cautious, spend, effects.today, usual)
    solution = _on_target(Solution(problem, discount, spend, effects.of(spend), gap))
    if limits.allow(effects.today) and not scenario.cautious:
        unmoved = solution.at(effects.today)
        if _shortfall(unmoved) <= 0 and value_of(unmoved) >= value_of(solution):
            solution = unmoved
    if not limits.allow(solution.spend) or _shortfall(solution) > 0:
        raise MMMError(
            "The allocator found no plan that keeps every limit and the target. Loosen one a little."
        )
    return solution


def _with_budget(scenario: Scenario, effects: Effects, limits: Limits) -> Limits:
    least, most = budget_range(limits)
    is_exact = scenario.goal == "budget"
    if scenario.budget is None and not is_exact:
        return limits
    budget = resolve("1x" if scenario.budget is None else scenario.budget, effects.today.sum(), "budget")
    # Enough to accept an end of the range as the refusal prints it.
    slack = min(0.5, 1e-4 * most) + 1e-12 * most
    if budget < least - slack or (is_exact and budget > most + slack):
        whose = "today's " if scenario.budget is None else ""
        raise InputError(
            f"budget: {whose}{figure(budget)} can't be spent within the bounds, "
            f"which allow {figure(least)} to "
            f"{figure(most)} over these dates. Choose a budget in that range, or widen the bounds."
        )
    budget = float(np.clip(budget, least, most))
    return limits.with_total(budget if is_exact else -np.inf, budget)


def _problem(scenario: Scenario, effects: Effects, curves: Curves, limits: Limits) -> SpendProblem:
    if scenario.margin:
        return SpendProblem(curves, limits, Measure(-1.0, scenario.margin, scenario.margin))
    if scenario.target_response is not None:
        need = resolve(scenario.target_response, effects.of_today.point[:, WITHIN].sum(), "target_response")
        return SpendProblem(curves, limits, Measure(spend=-1.0), Measure(within=1.0), need)
    if roas := scenario.least_roas:
        # Beyond what would come without it, the plan's money must bring `roas` for each unit.
        return SpendProblem(curves, limits, RESPONSE, _surplus(roas), float(effects.of_nothing.point.sum()))
    return SpendProblem(curves, limits, RESPONSE)


def _surplus(roas: float) -> Measure:
    return replace(RESPONSE, spend=-roas)


def _optimum(problem: SpendProblem, known: list[Floats]) -> tuple[Floats, float]:
    if found := optimum(problem, known):
        return found
    raise MMMError("The allocator found no plan within the limits. Loosen one a little.")


def _nearest_to_target(scenario: Scenario, problem: SpendProblem, target: Measure) -> Floats:
    """The plan that does best on the target. If even that falls short, the target is refused."""
    spend, response = _best_on(target, problem)
    is_met = _short_of(target, problem.need, spend, response) <= 0
    if not scenario.least_roas:
        if is_met:
            return spend
        raise InputError(
            f"target_response: {figure(problem.need)} is out of reach. Within the limits, paid media can "
            f"yield at most {figure(response[:, WITHIN].sum())}. Lower the target, or widen the limits."
        )
    if is_met and _spends(spend, problem):
        return spend
    roas = _best_roas(problem)
    reach = (
        f"at most {roas:.4g}" if scenario.target_roas else f"at least {1 / roas:.4g}" if roas else "unbounded"
    )
    raise InputError(
        f"{scenario.goal}: {getattr(scenario, scenario.goal):g} is out of reach. Within the limits it is "
        f"{reach}. Set an easier target, or widen the limits."
    )


def _best_on(measure: Measure, problem: SpendProblem) -> tuple[Floats, Floats]:
    """The plan within the limits that does best on a measure, and its response (cells, WITHIN and LATER)."""
    spend, _ = _optimum(SpendProblem(problem.curves, problem.limits, measure), [])
    return spend, problem.curves.points(spend[:, None])[:, 0]


def _spends(spend: Floats, problem: SpendProblem) -> bool:
    """Spending nothing keeps to any ratio, and is no answer."""
    return bool(spend.sum() > _NEXT_TO_NOTHING * problem.limits.upper.sum())


def _best_roas(problem: SpendProblem) -> float:
    """By Dinkelbach's method: it is the price of spend at which the best plan just breaks even."""
    roas = 0.0
    for _ in range(_MOST_RATIO_STEPS):
        spend, response = _best_on(_surplus(roas), problem)
        if not _spends(spend, problem):
            break
        before, roas = roas, max(roas, (response.sum() - problem.need) / spend.sum())
        if roas <= before * (1 + _RATIO_SETTLED):
            break
    return roas


def _on_target(solution: Solution) -> Solution:
    """Make up for any small error in the curves, which could leave the exact response short of the target."""
    aimed = solution.problem
    for _ in range(_MOST_CORRECTIONS):
        if (shortfall := _shortfall(solution)) <= 0:
            break
        aimed = replace(aimed, need=aimed.need + 2 * shortfall)
        solution = solution.at(refine(aimed, solution.spend))
    return solution


def _shortfall(solution: Solution) -> float:
    """How far the plan misses its target by more than rounding."""
    target, response = solution.problem.target, solution.outcome.point
    return _short_of(target, solution.problem.need, solution.spend, response) if target else 0.0


def _short_of(target: Measure, need: float, spend: Floats, response: Floats) -> float:
    # A ratio's slack goes by what the plan's own money must buy, which may be little of the response.
    size = -target.spend * spend.sum() if target.spend else need
    return float(need - target.of(spend, response).sum() - _TARGET_SLACK * size)
