"""One of Nevergrad's optimisers as a generator. Outside `search`, so that a side process loads it quickly."""

import random
import threading
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats
from mmm.errors import InputError, suggest

Proposals = Generator[Floats, Floats, None]
"""Yields (candidates, dimensions) in the unit cube, and is sent their losses."""

_SPREAD = 1 / 6  # of the first generation in the cube, as Nevergrad would set it for bounds of 0 and 1


class OptimizerFailed(InputError):
    """Some names in Nevergrad's registry need another package, or work only for some budgets."""


@dataclass(frozen=True)
class TrialSetup:
    optimizer: str
    budget: int
    batch: int
    """The most candidates to propose before hearing of any."""
    seeds: tuple[int, int]
    """For the optimiser's own generator, and for the global ones."""
    starts: Floats
    """(points, dimensions) to propose first."""


def proposals(setup: TrialSetup) -> Proposals:
    import nevergrad

    name, registry = setup.optimizer, nevergrad.optimizers.registry
    if name not in registry:
        raise InputError(f'search.optimizer: Nevergrad has no "{name}". {suggest(name, registry)}')
    # Unbounded, since Nevergrad's bounds are a third of its cost. `_folded` brings it into the cube.
    space = nevergrad.p.Array(shape=setup.starts.shape[1:])
    space.random_state = np.random.RandomState(setup.seeds[0])
    batch = 1 if registry[name].no_parallelization else min(setup.batch, setup.budget)
    try:
        optimizer = registry[name](space, budget=setup.budget, num_workers=batch)
        for start in setup.starts[::-1]:
            optimizer.suggest((start - 0.5) / _SPREAD)
        for done in range(0, setup.budget, batch):
            candidates = [optimizer.ask() for _ in range(min(batch, setup.budget - done))]
            losses = yield _folded(np.array([candidate.value for candidate in candidates]))
            for candidate, loss in zip(candidates, losses, strict=True):
                # A few optimisers learn nothing from a start. It still competes for the front.
                with suppress(nevergrad.errors.TellNotAskedNotSupportedError):
                    optimizer.tell(candidate, float(loss))
    except Exception as error:
        reason = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        lacks_package = any(isinstance(cause, ImportError) for cause in (error, error.__cause__))
        remedy = "Install the package that it needs" if lacks_package else "That is a fault in Nevergrad"
        raise OptimizerFailed(
            f'search.optimizer: Nevergrad\'s "{name}" failed: {reason}. {remedy}; '
            "meanwhile choose another optimiser, such as TwoPointsDE."
        ) from error


def proposals_alone(setup: TrialSetup) -> Proposals:
    """Only for a side process: it seeds the global generators, which many optimisers draw from."""
    from nevergrad.optimization import metamodel

    # Nevergrad 1.0.12's surrogate models call float() on an array of one value, which numpy 2.4 refuses.
    metamodel.float = lambda value: float(np.asarray(value).item())
    # A scipy optimiser of an earlier trial waits in its thread, and may hold a lock that the next one needs.
    for thread in threading.enumerate():
        if type(thread).__module__.startswith("nevergrad."):
            thread.stop()  # type: ignore[attr-defined]
            thread.join(timeout=1)
    np.random.seed(setup.seeds[1])
    random.seed(setup.seeds[1])
    return proposals(setup)


def _folded(values: Floats) -> Floats:
    """A value past an edge of the cube bounces back from it."""
    unbounded = 0.5 + _SPREAD * values
    return np.abs(unbounded - 2 * np.round(unbounded / 2))
