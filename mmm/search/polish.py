"""NSGA-II from the trials' best candidates: it fills in the front, and pushes it further."""

from typing import Any

import numpy as np

from mmm.arrays import Floats
from mmm.search.pareto import peel_fronts
from mmm.search.scoring import Scorer
from mmm.search.trials import WORST_ERROR, Trial
from mmm.streams import stream

_POPULATION = 100
_GENERATIONS = (20, 130)
# Wide problems get fewer generations, down to the least above, so the polish never dominates a run.
_SCORING_SECONDS = 0.6
_MUTATED_DIMENSIONS = 3
_STEP_SIZES = (0.05, 1.0)


def polish(scorer: Scorer, points: Floats, errors: Floats) -> Trial:
    """The last generation, less any candidate that is already among `points`."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.config import Config as PymooConfig
    from pymoo.core.evaluator import Evaluator
    from pymoo.core.mutation import Mutation
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.sbx import SBX
    from pymoo.operators.selection.rnd import RandomSelection
    from pymoo.optimize import minimize

    PymooConfig.warnings["not_compiled"] = False
    rng = stream(scorer.structure.config.search.seed, "polish")

    class Scoring(Problem):  # type: ignore[misc]
        def _evaluate(self, x: Floats, out: dict[str, Any], *_: Any, **__: Any) -> None:
            out["F"] = np.minimum(scorer.objectives(scorer.errors(x)), WORST_ERROR)

    class Jump(Mutation):  # type: ignore[misc]
        """Clipped jumps land on a bound, where many optima lie; pymoo's own mutation only nears it."""

        def _do(self, _problem: Any, x: Floats, **_: Any) -> Floats:
            sizes = np.exp(rng.uniform(np.log(_STEP_SIZES[0]), np.log(_STEP_SIZES[1]), (len(x), 1)))
            moved = rng.random(x.shape) < _MUTATED_DIMENSIONS / x.shape[1]
            return np.clip(x + sizes * moved * rng.normal(size=x.shape), 0, 1)

    best = np.concatenate(peel_fronts(np.minimum(scorer.objectives(errors), WORST_ERROR), _POPULATION))
    algorithm = NSGA2(
        _POPULATION,
        sampling=points[best[:_POPULATION]],
        # Survival alone gives enough pressure, and pymoo's tournament loops in Python.
        selection=RandomSelection(),
        crossover=SBX(eta=5),
        mutation=Jump(),
        eliminate_duplicates=False,
        evaluator=Evaluator(skip_already_evaluated=False, evaluate_values_of=["F"]),
    )
    generations = int(np.clip(_SCORING_SECONDS / scorer.seconds_each / _POPULATION, *_GENERATIONS))
    problem = Scoring(n_var=points.shape[1], n_obj=len(scorer.weights), xl=0.0, xu=1.0)
    result = minimize(
        problem, algorithm, ("n_gen", generations), seed=rng.integers(2**31), copy_algorithm=False
    )
    seen = {point.tobytes() for point in points}
    fresh = {point.tobytes(): point for point in result.pop.get("X") if point.tobytes() not in seen}
    if not fresh:
        return Trial(points[:0], errors[:0])
    found = np.array(list(fresh.values()))
    return Trial(found, scorer.errors(found))
