"""NSGA-II from the trials' best candidates: it fills in the front, and pushes it further."""

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.search.pareto import peel_fronts
from mmm.search.scoring import Scorer
from mmm.search.trials import WORST_ERROR, Trial
from mmm.streams import stream

_POPULATION = 100
_GENERATIONS = (20, 130)
# Wide problems get fewer generations, down to the least above, so the polish never dominates a run.
_SCORING_SECONDS = 0.6
_CROSSED_SHARE = 0.9  # of the pairs, each in half of its dimensions
_ETA = 5.0  # the lower, the further a child lands from its parents
_MUTATED_DIMENSIONS = 3
_STEP_SIZES = (0.05, 1.0)


def polish(scorer: Scorer, points: Floats, errors: Floats) -> Trial:
    """The last generation, less any candidate that is already among `points`.

    pymoo's operators are called on arrays: its own loop keeps an object for each candidate, at four times
    the cost.
    """
    rng = stream(scorer.structure.config.search.seed, "polish")
    seen = {point.tobytes() for point in points}
    generations = int(np.clip(_SCORING_SECONDS / scorer.seconds_each / _POPULATION, *_GENERATIONS))
    for generation in range(generations):
        if generation:
            children = _mutated(_crossed(points, rng), rng)
            points, errors = np.vstack([points, children]), np.vstack([errors, scorer.errors(children)])
        kept = _survivors(np.minimum(scorer.objectives(errors), WORST_ERROR), rng)
        points, errors = points[kept], errors[kept]
    fresh = list(
        {point.tobytes(): row for row, point in enumerate(points) if point.tobytes() not in seen}.values()
    )
    return Trial(points[fresh], errors[fresh])


def _survivors(objectives: Floats, rng: np.random.Generator) -> Ints:
    """Whole fronts, best first, and then the least crowded of the next."""
    from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance

    *whole, last = peel_fronts(objectives, _POPULATION)
    last = rng.permutation(last)
    last = last[np.argsort(-calc_crowding_distance(objectives[last]), kind="stable")]
    return np.concatenate([*whole, last])[:_POPULATION]


def _crossed(points: Floats, rng: np.random.Generator) -> Floats:
    """Parents are paired at random, since survival alone gives enough pressure."""
    from pymoo.operators.crossover.sbx import cross_sbx

    parents = points[np.resize(rng.permutation(len(points)), (2, _POPULATION // 2))]
    each, ones = np.ones((parents.shape[1], 1)), np.ones(points.shape[1])
    crossing = (rng.random(each.shape) < _CROSSED_SHARE) / 2
    return np.vstack(cross_sbx(parents, 0 * ones, ones, _ETA * each, crossing, each / 2, random_state=rng))


def _mutated(points: Floats, rng: np.random.Generator) -> Floats:
    """Clipped jumps land on a bound, where many optima lie; pymoo's own mutation only nears it."""
    sizes = np.exp(rng.uniform(np.log(_STEP_SIZES[0]), np.log(_STEP_SIZES[1]), (len(points), 1)))
    moved = rng.random(points.shape) < _MUTATED_DIMENSIONS / points.shape[1]
    return np.clip(points + sizes * moved * rng.normal(size=points.shape), 0, 1)
