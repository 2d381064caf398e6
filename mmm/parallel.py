"""Where work runs. Trials, chains, folds and batch jobs all go through `parallel_map`."""

import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from mmm import dask_cluster
from mmm.errors import InputError, MMMError
from mmm.progress import Progress
from mmm.side_process import end_with
from mmm.signals import handled_by

Job = TypeVar("Job")
Result = TypeVar("Result")
Other = TypeVar("Other")

# Starting a process, with its imports and kernels, takes about half as long as this.
_WORTH_A_PROCESS_SECONDS = 4.0
_POLL_SECONDS = 0.01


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
    processes = {"backend": "loky", "n_jobs": workers, "initializer": end_with, "initargs": (os.getpid(),)}
    return _map_here(partial(_in_worker, function, cores // workers), jobs, ordered, processes)


def side_by_side(
    first: Callable[[Progress], Result], second: Callable[[Progress], Other], progress: Progress
) -> tuple[Result, Other]:
    """Run `first` here and, given a spare core, `second` meanwhile in a thread: it should be compiled work.

    Either way `progress` is called from this thread, and hears of `first` before `second`. Make
    `second`'s heavy imports beforehand: two threads within one package's imports can deadlock.
    """
    from joblib import effective_n_jobs

    place = _place.get()
    if place.client is not None or effective_n_jobs(place.cores) == 1:
        return first(progress), second(progress)
    outcome: Future[Other] = Future()
    reports: list[tuple[str, float]] = []
    abandoned = threading.Event()

    def note(stage: str, done: float) -> None:
        if abandoned.is_set():
            raise CancelledError
        reports.append((stage, done))

    def work() -> None:
        try:
            outcome.set_result(second(note))
        except BaseException as error:
            outcome.set_exception(error)

    # A daemon, or Ctrl-C would wait for the compiled code to return.
    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
    try:
        result = first(progress)
        while True:
            pending = wait([outcome], _POLL_SECONDS).not_done
            while reports:
                progress(*reports.pop(0))
            if not pending:
                return result, outcome.result()
    finally:
        abandoned.set()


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
    except BaseException:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of the jobs that an early stop cancels
            results.close()
        raise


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
