"""Borrowing the process's signal handlers for a moment."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def handled_by(handler: Callable[[int, Any], Any] | signal.Handlers, *numbers: int) -> Iterator[None]:
    """Only the main thread may set a handler, and one that a host set from C (None) couldn't be put back."""
    with ExitStack() as stack:
        for number in numbers if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) is not None:
                stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and a polite kill until the block ends."""
    held: list[int] = []
    try:
        with handled_by(lambda caught, _: held.append(caught), signal.SIGINT, signal.SIGTERM):
            yield
    finally:
        for caught in held:
            signal.raise_signal(caught)
