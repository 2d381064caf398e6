"""The one parallel call. Trials, chains, folds and batch jobs all go through it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from mmm.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")

# Starting a process, with its imports and kernels, takes about half as long as this.
_WORTH_A_PROCESS_SECONDS = 4.0
_workers: ContextVar[int] = ContextVar("workers", default=-1)
_on_cluster: ContextVar[bool] = ContextVar("on_cluster", default=False)


def parallel_map(
    function: Callable[[Job], Result], jobs: Iterable[Job], *, python_seconds: float | None = None
) -> Iterator[Result]:
    """Yield `function(job)` for each job, in order. No result depends on the number of workers.

    Compiled work runs in threads. For work that holds the interpreter, give `python_seconds`, a rough
    total, and it gets processes when they would pay for their start.
    """
    from joblib import Parallel, delayed, effective_n_jobs

    jobs = list(jobs)
    workers = min(effective_n_jobs(_workers.get()), len(jobs))
    if _on_cluster.get():
        pool = Parallel(n_jobs=-1, batch_size=1, return_as="generator")
    elif workers < 2 or (python_seconds is not None and python_seconds < _WORTH_A_PROCESS_SECONDS):
        return map(function, jobs)
    else:
        backend = "threading" if python_seconds is None else "loky"
        pool = Parallel(n_jobs=workers, backend=backend, batch_size=1, max_nbytes=None, return_as="generator")
    return pool(delayed(_alone)(function, job) for job in jobs)


@contextmanager
def compute(workers: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Within this block, use so many local cores (by default all), or the Dask cluster at an address."""
    if workers is not None and workers < 1:
        raise InputError(f"workers: {workers} is too few. Give 1 or more, or leave it out to use every core.")
    local, remote = _workers.set(workers or -1), _on_cluster.set(scheduler is not None)
    try:
        if scheduler is None:
            yield
        else:
            with _cluster(scheduler):
                yield
    finally:
        _workers.reset(local)
        _on_cluster.reset(remote)


def _alone(function: Callable[[Job], Result], job: Job) -> Result:
    """The cores are taken, so any parallel call inside a job runs in line."""
    with compute(workers=1):
        return function(job)


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask. In the project folder: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from None
    with client, parallel_config(backend="dask"):
        yield
