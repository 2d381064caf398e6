"""How kernels are compiled."""

import gc
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from llvmlite.binding import Linkage
from numba.core.compiler import Compiler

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
        return numba.njit(cache=True, pipeline_class=_SelfContained, **_OPTIONS)(function)
    except RuntimeError:
        # Neither the install nor the user's cache folder is writable: compile on every start.
        return numba.njit(pipeline_class=_SelfContained, **_OPTIONS)(function)


def step(function: Function) -> Function:
    """Compile a function that only kernels call. It has no Python wrapper, which halves its compile time."""
    return numba.njit(no_cpython_wrapper=True, pipeline_class=_Tidy, **_OPTIONS)(function)


class _Tidy(Compiler):  # type: ignore[misc]
    """Frees the cycles that compiling the last function left. Commands collect too seldom for that."""

    def define_pipelines(self) -> Any:
        gc.collect(1)
        return super().define_pipelines()


class _SelfContained(_Tidy):
    """Makes a kernel call its own copies of the steps, as it does when it is loaded from the cache.

    Freshly compiled, it would call the originals. They are optimised once less and so round differently,
    which gave the first run after an install other figures than the second.
    """

    def define_pipelines(self) -> Any:
        state = self.state
        library = state.library = state.targetctx.codegen().create_library(state.func_id.func_qualname)
        library.enable_object_caching()
        optimise = library._optimize_final_module

        def optimise_and_seal() -> None:
            optimise()
            for function in library._final_module.functions:
                if function.linkage == Linkage.linkonce_odr:
                    function.linkage = Linkage.internal

        library._optimize_final_module = optimise_and_seal
        return super().define_pipelines()
