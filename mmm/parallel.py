"""The one parallel call. Trials, chains, folds and batch jobs all go through it."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from mmm import dask_cluster
from mmm.errors import InputError, MMMError
from mmm.signals import handled_by

Job = TypeVar("Job")
Result = TypeVar("Result")

# Starting a process, with its imports and kernels, takes about half as long as this.
_WORTH_A_PROCESS_SECONDS = 4.0


@dataclass(frozen=True)
class _Place:
    """Where jobs run."""

    cores: int = -1
    """joblib's count, in which -1 is all."""
    client: Any = None
    inside_job: bool = False


_EVERY_CORE = _Place()
_place: ContextVar[_Place] = ContextVar("place", default=_EVERY_CORE)


def parallel_map(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    *,
    python_seconds: float | None = None,
    ordered: bool = True,
) -> Iterator[Result]:
    """Yield `function(job)` for each job, in order or as they finish. The worker count changes no result.

    Compiled work runs in threads. For work that holds the interpreter, give `python_seconds`, a rough
    total, and it gets processes when they would pay for their start. A call inside a job stays in that
    job's process, on its share of the cores.
    """
    from joblib import effective_n_jobs

    jobs, place = list(jobs), _place.get()
    if place.client is not None:
        return dask_cluster.map_on(place.client, partial(_in_worker, function, 1), jobs, ordered)
    cores = effective_n_jobs(place.cores)
    workers = min(cores, len(jobs))
    if not jobs or (place.inside_job and workers == 1):
        return map(function, jobs)
    if python_seconds is None:
        # Even one worker gets a thread: compiled code on the main thread would hold back Ctrl-C.
        threads = {"backend": "threading", "n_jobs": max(workers, 2), "pre_dispatch": workers}
        return _map_here(partial(_as_job, function, cores // workers), jobs, ordered, threads)
    if place.inside_job or workers == 1 or python_seconds < _WORTH_A_PROCESS_SECONDS:
        return map(function, jobs)
    processes = {"backend": "loky", "n_jobs": workers, "initializer": _end_with, "initargs": (os.getpid(),)}
    return _map_here(partial(_in_worker, function, cores // workers), jobs, ordered, processes)


@contextmanager
def compute(workers: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Within this block, use so many local cores (by default all), or the Dask cluster at an address."""
    if workers is not None and workers < 1:
        raise InputError(f"workers: {workers} is too few. Give 1 or more, or leave it out to use every core.")
    if workers is not None and scheduler is not None:
        raise InputError("workers counts local cores, which a run on a scheduler doesn't use. Give only one.")
    with ExitStack() as stack:
        client = None if scheduler is None else stack.enter_context(dask_cluster.connect(scheduler))
        stack.callback(_place.reset, _place.set(_Place(workers or -1, client)))
        yield


def _map_here(
    function: Callable[[Job], Result], jobs: list[Job], ordered: bool, options: dict[str, Any]
) -> Iterator[Result]:
    from joblib import Parallel, delayed

    return_as = "generator" if ordered else "generator_unordered"
    pool = Parallel(batch_size=1, max_nbytes=None, return_as=return_as, **options)
    # Processes started now inherit this, and so leave Ctrl-C to us rather than each print a traceback.
    with handled_by(signal.SIG_IGN, *[signal.SIGINT] * (options["backend"] == "loky")):
        results = pool(delayed(function)(job) for job in jobs)
    try:
        for result in results:  # noqa: UP028 (`yield from` would close it before the warning is silenced)
            yield result
    except BrokenExecutor:
        raise MMMError(
            "A worker process was killed, most likely for want of memory. Use fewer workers."
        ) from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the jobs that an early stop cancels
            results.close()


def _as_job(function: Callable[[Job], Result], cores: int, job: Job) -> Result:
    token = _place.set(_Place(cores, inside_job=True))
    try:
        return function(job)
    finally:
        _place.reset(token)


def _in_worker(function: Callable[[Job], Result], cores: int, job: Job) -> Result:
    """In another process the caller's limit on BLAS threads doesn't hold, and sums depend on it."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1):
        return _as_job(function, cores, job)


def _end_with(parent: int) -> None:
    """A parent that is killed can't stop its workers, so each watches for that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # Windows keeps reporting a dead parent's id
        threading.Thread(target=watch, daemon=True).start()
