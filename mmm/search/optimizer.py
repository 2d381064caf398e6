"""Any of Nevergrad's optimisers, made repeatable and safe to leave early."""

import random
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from mmm.arrays import Floats
from mmm.config.fitting import SearchConfig
from mmm.errors import InputError, suggest
from mmm.search.light_import import import_nevergrad
from mmm.streams import stream

_SPREAD = 1 / 6  # of the first generation in the cube, as Nevergrad would set it for bounds of 0 and 1
# Trials that share a process, as on a Dask worker, take turns with its global random state.
_GLOBAL_STATE = threading.Lock()


@contextmanager
def nevergrad_optimizer(
    settings: SearchConfig, trial: int, dimensions: int, batch: int, starts: Floats
) -> Iterator["Optimizer"]:
    """One trial's optimiser over the unit cube. It proposes `starts` (points, dimensions) first."""
    with _GLOBAL_STATE:
        nevergrad = import_nevergrad()
    name, registry = settings.optimizer, nevergrad.optimizers.registry
    if name not in registry:
        raise InputError(f'search.optimizer: Nevergrad has no "{name}". {suggest(name, registry)}')
    own_seed, global_seed = stream(settings.seed, "trial", trial).integers(2**32, size=2)
    with _GLOBAL_STATE, _seeded_globally(int(global_seed)), _threads_stopped(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Nevergrad's advice is about its own API, which users don't call
        # Unbounded, since Nevergrad's bounds are a third of its cost. `Optimizer.points` folds it.
        space = nevergrad.p.Array(shape=(dimensions,))
        space.random_state = np.random.RandomState(own_seed)
        workers = 1 if registry[name].no_parallelization else min(batch, settings.iterations)
        with _blaming(name):
            inner = registry[name](space, budget=settings.iterations, num_workers=workers)
            for start in starts[: min(batch, settings.iterations)][::-1]:
                inner.suggest((start - 0.5) / _SPREAD)
        yield Optimizer(name, inner, workers)


@dataclass(frozen=True)
class Optimizer:
    name: str
    inner: Any
    batch: int
    """How many candidates it can propose before it hears of any."""

    def ask(self, count: int) -> list[Any]:
        with _blaming(self.name):
            return [self.inner.ask() for _ in range(count)]

    @staticmethod
    def points(candidates: list[Any]) -> Floats:
        """(candidates, dimensions) in the unit cube: a value past an edge bounces back from it."""
        unbounded = 0.5 + _SPREAD * np.array([candidate.value for candidate in candidates])
        return np.abs(unbounded - 2 * np.round(unbounded / 2))

    def tell(self, candidates: list[Any], losses: Floats) -> None:
        from nevergrad.common.errors import TellNotAskedNotSupportedError

        with _blaming(self.name):
            for candidate, loss in zip(candidates, losses, strict=True):
                # A few optimisers learn nothing from a start. It still competes for the front.
                with suppress(TellNotAskedNotSupportedError):
                    self.inner.tell(candidate, float(loss))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """Many names in the registry need another package, or work only for some budgets."""
    try:
        yield
    except Exception as error:
        reason = " ".join(str(error).split()) or type(error).__name__
        raise InputError(
            f'search.optimizer: Nevergrad\'s "{name}" failed: {reason.rstrip(".")}. '
            "Install any package that it needs, or choose another, such as TwoPointsDE."
        ) from error


@contextmanager
def _seeded_globally(seed: int) -> Iterator[None]:
    """Some optimisers draw from the global generators. The caller gets those back as they were."""
    numpys, pythons = np.random.get_state(), random.getstate()
    np.random.seed(seed)
    random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(numpys)
        random.setstate(pythons)


@contextmanager
def _threads_stopped() -> Iterator[None]:
    """A wrapped scipy optimiser waits in a thread until it is collected, and Python can't exit before."""
    before = set(threading.enumerate())
    try:
        yield
    finally:
        for thread in set(threading.enumerate()) - before:
            if type(thread).__module__.startswith("nevergrad."):
                thread.stop()  # type: ignore[attr-defined]
                thread.join(timeout=1)
