"""A second Python process that runs a generator for us, and keeps its imports and global state to itself.

It is plain `subprocess` because it has to start before any heavy import, inside other workers too, and
without running the caller's script again.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import Any, TypeVar

from mmm.errors import MMMError
from mmm.signals import handled_by

Yielded = TypeVar("Yielded")
Sent = TypeVar("Sent")

# So that its sums, and the order of its sets, are the same everywhere.
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
}
OBJECTS_BETWEEN_COLLECTIONS = 2_000_000
"""For processes of our own. Imports make a million lasting objects, which by default are rescanned often."""


class SideProcess:
    def __init__(self) -> None:
        self._process = _python("-m", __name__, str(os.getpid()))

    @property
    def is_open(self) -> bool:
        return self._process.returncode is None

    def run(
        self, function: Callable[..., Generator[Yielded, Sent, None]], *arguments: Any
    ) -> Generator[Yielded, Sent, None]:
        """`function(*arguments)`, over there. It takes the place of any earlier generator."""
        answer = self._ask(function, arguments)
        while True:
            answer = self._ask(None, (yield answer))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()

    def _ask(self, function: Any, value: Any) -> Any:
        try:
            _send(self._process.stdin, (function, value))
            answer = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise MMMError(
                f"The optimiser's process ({sys.executable}) ended early, perhaps for want of memory. "
                "Run again with one worker and the default search.optimizer, which need no such process."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer


_current: ContextVar[SideProcess | None] = ContextVar("side_process", default=None)


def open_process() -> SideProcess | None:
    """That of the enclosing `side_process` block."""
    process = _current.get()
    return process if process and process.is_open else None


@contextmanager
def side_process() -> Iterator[SideProcess]:
    """The enclosing block's process, or a new one that starts by importing Nevergrad."""
    if process := open_process():
        yield process
        return
    token = _current.set(process := SideProcess())
    try:
        yield process
    finally:
        _current.reset(token)
        process.close()


@contextmanager
def meanwhile(function: Callable[[], object]) -> Iterator[None]:
    """Call a module's function in another process, for a cache that it fills. The block waits for it."""
    with _python("-c", f"from {function.__module__} import {function.__name__} as work; work()") as process:
        try:
            yield
        except BaseException:
            process.kill()
            raise


def _python(*arguments: str) -> Any:
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    with handled_by(signal.SIG_IGN, signal.SIGINT):  # it inherits this, and so leaves Ctrl-C to us
        return subprocess.Popen(
            [sys.executable, "-P", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT | {"PYTHONPATH": paths},
        )


def end_with(parent: int) -> None:
    """A parent that is killed can't stop its workers, so each watches for that itself."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":  # Windows keeps reporting a dead parent's id
        threading.Thread(target=watch, daemon=True).start()


def _send(pipe: Any, message: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve(parent: str) -> None:
    end_with(int(parent))
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must stay out of the answers
    import_module("mmm.quick_nevergrad")
    generator: Any = None
    try:
        while True:
            function, value = pickle.load(sys.stdin.buffer)
            try:
                if function:
                    generator, value = function(*value), None
                answer = generator.send(value)
            except Exception as error:
                answer = error
            _send(answers, answer)
    finally:
        os._exit(1)  # without waiting for the threads that a library left


if __name__ == "__main__":
    _serve(*sys.argv[1:])
