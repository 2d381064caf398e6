"""Any of Nevergrad's optimisers, run so that it repeats itself and leaves the caller's process as it was."""

import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from importlib import import_module

import numpy as np

from mmm.arrays import Floats
from mmm.config.fitting import SearchConfig
from mmm.nevergrad_trial import OptimizerFailed, Proposals, TrialSetup, proposals, proposals_alone
from mmm.side_process import open_process, side_process
from mmm.streams import stream

_BATCH = 30  # one generation of Nevergrad's differential evolution
# Known to use no global generator, thread or warning. Any other optimiser gets a side process.
_SELF_CONTAINED = ("TwoPointsDE",)
# By the polish, the clusters and the report's plan.
_NEEDED_LATER = ("pymoo.operators.survival.rank_and_crowding", "scipy.cluster.vq", "scipy.optimize")
_IMPORTING = threading.Lock()


def minimize(
    settings: SearchConfig,
    trial: int,
    starts: Floats,
    errors_of: Callable[[Floats], Floats],
    losses_of: Callable[[Floats], Floats],
) -> tuple[Floats, Floats]:
    """One trial over the unit cube, from `starts` (points, dimensions): every point tried, and its errors."""
    own_seed, global_seed = map(int, stream(settings.seed, "trial", trial).integers(2**32, size=2))
    first = starts[: min(_BATCH, settings.iterations)]
    setup = TrialSetup(settings.optimizer, settings.iterations, _BATCH, (own_seed, global_seed), first)

    def tried(asked: Proposals) -> tuple[Floats, Floats]:
        points = [next(asked)]
        errors, count = [errors_of(points[0])], len(points[0])
        while count < setup.budget:
            points.append(asked.send(losses_of(errors[-1])))
            errors.append(errors_of(points[-1]))
            count += len(points[-1])
        return np.vstack(points), np.vstack(errors)

    if settings.optimizer in _SELF_CONTAINED and not open_process():
        _import_nevergrad()
        return tried(proposals(setup))
    with side_process() as process:
        try:
            return tried(process.run(proposals_alone, setup))
        except OptimizerFailed:
            # Some take only one candidate at a time, and don't say so.
            return tried(process.run(proposals_alone, replace(setup, batch=1)))


@contextmanager
def optimizers_ready(settings: SearchConfig) -> Iterator[None]:
    """The trials that run in this block share one side process, if they use any, and it ends with them."""
    with ExitStack() as stack:
        if settings.optimizer not in _SELF_CONTAINED or open_process():
            stack.enter_context(closing(stack.enter_context(side_process())))
            for module in _NEEDED_LATER:  # while that process is busy with its own imports
                import_module(module)
        yield


def _import_nevergrad() -> None:
    """Importing it draws from the global generators."""
    with _IMPORTING, ExitStack() as stack:
        if "nevergrad" not in sys.modules:
            stack.callback(np.random.set_state, np.random.get_state())
            stack.callback(random.setstate, random.getstate())
            import_module("nevergrad")
