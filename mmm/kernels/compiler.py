"""How kernels are compiled."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # Enough to vectorise sums, while infinities and NaN keep their meaning.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    # Without reference counting a call costs nanoseconds. The price: callers allocate every array.
    "_nrt": False,
    "no_cfunc_wrapper": True,
}

# numba notices only changes to a kernel's own file, not to those of the functions that it calls.
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    function.__qualname__ += f"_{_SOURCES:08x}"
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        # Neither the install nor the user's cache folder is writable: compile on every start.
        return numba.njit(**_OPTIONS)(function)


def step(function: Function) -> Function:
    """Compile a function that only kernels call. It has no Python wrapper, which halves its compile time."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)
