"""From a scenario's goal to the best plan for it, or a refusal that gives the feasible range."""

from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats
from mmm.errors import InputError, MMMError
from mmm.planning.allocation.amounts import resolve
from mmm.planning.allocation.cautious import cautious_plan
from mmm.planning.allocation.effects import WITHIN, Effects, Outcome
from mmm.planning.allocation.feasibility import budget_range, figure
from mmm.planning.allocation.interpolation import Curves
from mmm.planning.allocation.limits import Limits
from mmm.planning.allocation.optimum import Measure, SpendProblem, optimum, refine
from mmm.planning.allocation.scenario import Scenario

RESPONSE = Measure(within=1.0, later=1.0)
_TARGET_SLACK = 1e-7  # as a share of the target
_MOST_CORRECTIONS, _MOST_RATIO_STEPS = 3, 16
_RATIO_SETTLED = 1e-4
_NEXT_TO_NOTHING = 1e-6  # of the most that the bounds allow


@dataclass(frozen=True, eq=False)
class Solution:
    problem: SpendProblem
    spend: Floats
    """(cells,)."""
    outcome: Outcome
    gap: float
    """How much better, in the objective's units, some other plan might be."""


def solve(scenario: Scenario, effects: Effects, limits: Limits) -> Solution:
    """The plan is checked against every limit, and against its target on the exact response."""
    budgeted = _with_budget(scenario, effects, limits)
    problem = _problem(scenario, effects, Curves.build(effects, limits.lower, limits.upper), budgeted)
    known = [effects.today]
    if problem.target:
        known.append(_nearest_to_target(scenario, problem, problem.target))
    spend, gap = _optimum(problem, known)
    if scenario.cautious:
        usual = effects.of_today.draws.sum(axis=(0, 1))
        spend = cautious_plan(problem, scenario.cautious, spend, effects.today, usual)
    solution = _on_target(Solution(problem, spend, effects.of(spend), gap), effects)
    if budgeted.allow(effects.today) and not scenario.cautious:
        unmoved = Solution(problem, effects.today, effects.of(effects.today), gap)
        if _shortfall(unmoved) <= 0 and _value(unmoved) >= _value(solution):
            solution = unmoved
    if not budgeted.allow(solution.spend) or _shortfall(solution) > 0:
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


def _on_target(solution: Solution, effects: Effects) -> Solution:
    """Make up for any small error in the curves, which could leave the exact response short of the target."""
    aimed = solution.problem
    for _ in range(_MOST_CORRECTIONS):
        if (shortfall := _shortfall(solution)) <= 0:
            break
        aimed = replace(aimed, need=aimed.need + 2 * shortfall)
        spend = refine(aimed, solution.spend)
        solution = replace(solution, spend=spend, outcome=effects.of(spend))
    return solution


def _shortfall(solution: Solution) -> float:
    """How far the plan misses its target by more than rounding."""
    target, response = solution.problem.target, solution.outcome.point
    return _short_of(target, solution.problem.need, solution.spend, response) if target else 0.0


def _short_of(target: Measure, need: float, spend: Floats, response: Floats) -> float:
    # A ratio's slack goes by what the plan's own money must buy, which may be little of the response.
    size = -target.spend * spend.sum() if target.spend else need
    return float(need - target.of(spend, response).sum() - _TARGET_SLACK * size)


def _value(solution: Solution) -> float:
    return float(solution.problem.objective.of(solution.spend, solution.outcome.point).sum())
