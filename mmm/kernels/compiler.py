"""How kernels are compiled."""

from collections.abc import Callable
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


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        # Neither the install nor the user's cache folder is writable: compile on every start.
        return numba.njit(**_OPTIONS)(function)


def step(function: Function) -> Function:
    """Compile a function that only kernels call. It has no Python wrapper, which halves its compile time."""
    compiled = numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)
    return compiled
