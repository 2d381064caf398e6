"""Independent Nevergrad trials over the transforms and lambda."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from mmm.arrays import Floats
from mmm.parallel import parallel_map
from mmm.search.optimizer import minimize, optimizers_ready
from mmm.search.scoring import Scorer

_ASK_AND_TELL_SECONDS = 2e-4
# Added before taking logs, so that no trial is drawn to an error of exactly 0 at any cost to the others.
_FLOORS = {"nrmse": 1e-4, "decomp_rssd": 0.2, "mape_lift": 0.2}
WORST_ERROR = 1e3


@dataclass(frozen=True)
class Trial:
    points: Floats
    """(candidates, dimensions), in the order tried."""
    errors: Floats
    """(candidates, ERRORS)."""


def run_trials(scorer: Scorer, starts: Floats) -> Iterator[Trial]:
    """Yield each trial's candidates. Every trial is told of the `starts` (points, dimensions) first."""
    settings = scorer.structure.config.search
    if scorer.space.dimensions == 0:
        yield Trial(np.empty((1, 0)), scorer.errors(np.empty((1, 0))))
        return
    seconds = settings.iterations * settings.trials * (_ASK_AND_TELL_SECONDS + scorer.seconds_each)
    with optimizers_ready(settings):
        trial = partial(_run_trial, scorer, starts)
        yield from parallel_map(trial, range(settings.trials), python_seconds=seconds)


def _run_trial(scorer: Scorer, starts: Floats, index: int) -> Trial:
    settings = scorer.structure.config.search
    weights = _trial_weights(scorer.weights, index, settings.trials)
    floors = np.array([_FLOORS[name] for name in scorer.weights])

    def losses(errors: Floats) -> Floats:
        return np.log(np.minimum(scorer.objectives(errors), WORST_ERROR) + floors) @ weights

    return Trial(*minimize(settings, index, starts, scorer.errors, losses))


def _trial_weights(weights: dict[str, float], index: int, trials: int) -> Floats:
    """Each trial leans its own way between fit and the other errors, so together they span the front."""
    toward_fit = np.linspace(0.95, 0.22, trials)[index] if trials > 1 else 0.6
    return np.array([w * (toward_fit if name == "nrmse" else 1 - toward_fit) for name, w in weights.items()])
