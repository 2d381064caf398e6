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
from mmm.planning.allocation.optimum import Measure, Problem, optimum, refine
from mmm.planning.allocation.scenario import Scenario

RESPONSE = Measure(within=1.0, later=1.0)
_TARGET_SLACK = 1e-7  # of the response
_MOST_CORRECTIONS, _MOST_RATIO_STEPS = 3, 8


@dataclass(frozen=True, eq=False)
class Solution:
    problem: Problem
    spend: Floats
    """(cells,)."""
    outcome: Outcome
    gap: float
    """How much better, in the objective's units, some other plan might be."""


def solve(scenario: Scenario, effects: Effects, limits: Limits) -> Solution:
    """The plan is checked against every limit, and against its target on the exact response."""
    budgeted = _with_budget(scenario, effects, limits)
    problem = _problem(scenario, effects, Curves.build(effects, limits.lower, limits.upper), budgeted)
    known = [effects.today, _nearest_to_target(scenario, problem)] if problem.target else [effects.today]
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
    if scenario.goal in ("target_roas", "target_cpa") and not solution.spend.any():
        raise InputError(f"{scenario.goal}: only spending nothing keeps to it. Set an easier target.")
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


def _problem(scenario: Scenario, effects: Effects, curves: Curves, limits: Limits) -> Problem:
    if scenario.margin:
        return Problem(curves, limits, Measure(-1.0, scenario.margin, scenario.margin))
    if scenario.target_response is not None:
        need = resolve(scenario.target_response, effects.of_today.point[:, WITHIN].sum(), "target_response")
        return Problem(curves, limits, Measure(spend=-1.0), Measure(within=1.0), need)
    roas = 1 / scenario.target_cpa if scenario.target_cpa else scenario.target_roas
    return Problem(curves, limits, RESPONSE, Measure(-roas, 1.0) if roas else None)


def _optimum(problem: Problem, known: list[Floats]) -> tuple[Floats, float]:
    if found := optimum(problem, known):
        return found
    raise MMMError("The allocator found no plan within the limits. Loosen one a little.")


def _nearest_to_target(scenario: Scenario, problem: Problem) -> Floats:
    """The plan that does best on the target. If even that falls short, the target is refused."""

    def best(measure: Measure) -> tuple[Floats, float]:
        spend, _ = _optimum(Problem(problem.curves, problem.limits, measure), [])
        return spend, float(problem.curves.points(spend[:, None])[:, 0, WITHIN].sum())

    target = problem.target or RESPONSE
    spend, response = best(target)
    if target.spend * spend.sum() + response * (1 + _TARGET_SLACK) >= problem.need:
        return spend
    if scenario.goal == "target_response":
        raise InputError(
            f"target_response: {figure(problem.need)} is out of reach. Within the limits, "
            "paid media can yield "
            f"at most {figure(response)}. Lower the target, or widen the limits."
        )
    # Dinkelbach's method: the best ratio is the price of spend at which the best plan just breaks even.
    for _ in range(_MOST_RATIO_STEPS):
        roas = response / spend.sum()
        spend, response = best(Measure(-roas, 1.0))
        if response <= roas * spend.sum() * (1 + 1e-6):
            break
    reach = (
        f"at most {roas:.4g}" if scenario.target_roas else f"at least {1 / roas:.4g}" if roas else "unbounded"
    )
    raise InputError(
        f"{scenario.goal}: {getattr(scenario, scenario.goal):g} is out of reach. Within the limits it is "
        f"{reach}. Set an easier target, or widen the limits."
    )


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
    if target is None:
        return 0.0
    reached = target.of(solution.spend, response).sum() + _TARGET_SLACK * response[:, WITHIN].sum()
    return float(solution.problem.need - reached)


def _value(solution: Solution) -> float:
    return float(solution.problem.objective.of(solution.spend, solution.outcome.point).sum())
