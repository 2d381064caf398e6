"""Running jobs on a Dask cluster. `mmm.parallel` is the only caller."""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from mmm.errors import InputError, MMMError
from mmm.version import __version__

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 30


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A client of the scheduler at an address, once a worker that runs this version of mmm has joined."""
    try:
        from distributed import Client
        from distributed.utils import silence_logging_cmgr
    except ImportError:
        raise InputError('A scheduler needs Dask. In the project folder: pip install ".[dask]"') from None
    if not address.strip():
        raise InputError("The scheduler's address is empty. Give one such as tcp://HOST:8786.")
    try:
        # Not the default client, so that the caller's own Dask work stays where it was.
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Give the address that `dask scheduler` prints, "
            "such as tcp://HOST:8786."
        ) from None
    try:
        _check_workers(client, address)
        yield client
    finally:
        with silence_logging_cmgr(logging.CRITICAL):  # it logs a traceback if the scheduler has gone
            client.close()


def map_on(client: Any, function: Callable[[Any], Any], jobs: Sequence[Any], ordered: bool) -> Iterator[Any]:
    """Yield each job's result. The scheduler reruns the jobs of a worker that dies."""
    from cloudpickle import dumps
    from distributed import KilledWorker, as_completed

    # Bytes, because Dask would look inside tuples and hand the kernels read-only arrays. A local function
    # travels whole, so the scheduler needs no mmm.
    def mmm_job(work: bytes, job: bytes) -> bytes:
        return dumps(pickle.loads(work)(pickle.loads(job)))

    futures: list[Any] = []
    killed = False
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            work = dumps(function)  # sent with every job: scattered data would die with its worker
            futures += [client.submit(mmm_job, work, dumps(job), pure=False) for job in jobs]
        for future in futures if ordered else as_completed(futures, loop=client.loop):
            try:
                yield pickle.loads(future.result())
            except KilledWorker:
                killed = True
                if ordered:
                    break
            future.release()
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError):
            raise
        raise MMMError("The Dask scheduler stopped answering. Start it again, and run again.") from None
    finally:
        for future in futures:
            future.release()
    if killed:
        raise MMMError(
            "Several Dask workers died on one job, most likely for want of memory. Give them more."
        )


def _check_workers(client: Any, address: str) -> None:
    def installed_version() -> str | None:
        try:
            import mmm.version
        except ImportError:
            return None
        return mmm.version.__version__

    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The Dask scheduler at {address} has no workers. Start one with `dask worker {address}`."
        ) from None
    versions = client.run(installed_version, on_error="ignore")
    if others := {worker: version for worker, version in versions.items() if version != __version__}:
        raise InputError(
            *(
                f"The Dask worker {worker} has {f'mmm {version}' if version else 'no mmm'}. "
                f"Install mmm {__version__} there."
                for worker, version in others.items()
            )
        )
