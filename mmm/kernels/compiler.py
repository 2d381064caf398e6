"""How kernels are compiled. numba is imported only when the first one runs."""

import gc
import pickle
import threading
import zlib
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # Enough to vectorise sums. Test for NaN by comparing: `isfinite` subtracts, which this may fold away.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    # Without reference counting a call costs nanoseconds. The price: callers allocate every array.
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
# In LLVM's instructions. Larger steps gain nothing from inlining, and one huge function is slow to compile.
_LARGEST_INLINED = 100
_first_call = threading.Lock()


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. Its machine code is kept on disk."""
    return cast(Function, _Kernel(function))


def step(function: Function) -> Function:
    """A function that is compiled into the kernels that use it. Called from Python, it runs as Python."""
    return cast(Function, _Step(function))


def one_of(steps: list[Function]) -> Callable[..., Any]:
    """A step that calls `steps[kind]`, given `kind` and then that step's arguments."""
    first = steps[0]
    if len(steps) == 1:
        return step(lambda kind, *arguments: first(*arguments))
    rest = one_of(steps[1:])
    return step(lambda kind, *arguments: first(*arguments) if kind == 0 else rest(kind - 1, *arguments))


class _Step:
    def __init__(self, function: Any) -> None:
        self.function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __reduce__(self) -> str:
        """By name, as a function is."""
        return self.function.__name__

    @cached_property
    def compiled(self) -> Any:
        numba, for_linking, _ = _numba()
        return numba.njit(no_cpython_wrapper=True, pipeline_class=for_linking, **_OPTIONS)(self.function)


class _Kernel(_Step):
    def __call__(self, *arguments: Any) -> Any:
        with _first_call:
            compiled = self.compiled
        with np.errstate(all="ignore"):  # as compiled code does, for NUMBA_DISABLE_JIT=1
            try:
                return compiled(*arguments)
            except (EOFError, pickle.UnpicklingError):
                # A cache file was cut short, say by a full disk. This empties the cache's index.
                compiled.recompile()
                return compiled(*arguments)

    @cached_property
    def compiled(self) -> Any:
        numba, _, self_contained = _numba()
        # numba notices only changes to a kernel's own file, not to those of the steps that it calls.
        sources = sorted(set(_sources(self.function, set())))
        self.function.__qualname__ += f"_{zlib.crc32(b''.join(sources)):08x}"
        try:
            compiled = numba.njit(cache=True, pipeline_class=self_contained, **_OPTIONS)(self.function)
        except RuntimeError:
            # Neither the install nor the user's cache folder is writable: compile on every start.
            return numba.njit(pipeline_class=self_contained, **_OPTIONS)(self.function)
        if compiled is not self.function:  # as it is with NUMBA_DISABLE_JIT=1
            compiled._cache.load_overload = partial(_load_saved, compiled._cache)
        return compiled


def _load_saved(saved: Any, signature: Any, context: Any) -> Any:
    """numba's own way first imports all that compiling needs, which takes longer than most commands' work."""
    from numba.core.runtime import rtsys

    rtsys.initialize(context)
    with saved._guard_against_spurious_io_errors():
        return saved._load_overload(signature, context)


def _sources(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """The text of the files, and the constants, that a function's machine code depends on."""
    yield _text_of(function.__code__.co_filename)
    named = (function.__globals__.get(name) for name in function.__code__.co_names)
    for value in (*named, *(cell.cell_contents for cell in function.__closure__ or ())):
        if isinstance(value, int | float):
            yield f"{function.__name__} {value}".encode()
        elif isinstance(value, _Step) and value not in seen:
            seen.add(value)
            yield from _sources(value.function, seen)


@cache
def _text_of(file: str) -> bytes:
    return Path(file).read_bytes()


def _hint(function: Any, *attributes: str) -> None:
    for attribute in attributes if _takes_hints() else ():
        function.add_function_attribute(attribute)


@cache
def _takes_hints() -> bool:
    """Older llvmlites put a function's attribute on its return value. Without hints, compiling is slower."""
    from llvmlite.binding import parse_assembly

    module = parse_assembly("declare i32 @probe()")
    module.get_function("probe").add_function_attribute("noinline")
    return "noinline i32" not in str(module)


def _simplify(module: Any, machine: Any) -> None:
    """A light pass over new code, after which a step's size tells whether to inline it."""
    from llvmlite import binding as llvm

    module.data_layout = str(machine.target_data)
    for function in module.functions:
        if function.name.startswith("_ZN7cpython"):  # unpacks Python's arguments: long, and run once a call
            _hint(function, "noinline", "optnone")
        elif not function.is_declaration:
            builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
            builder.getFunctionPassManager().run(function, builder)


def _optimise(module: Any, machine: Any) -> None:
    """In place of numba's own passes, which take three times as long and give no faster code."""
    from llvmlite import binding as llvm

    for function in module.functions:
        if function.linkage == llvm.Linkage.linkonce_odr:
            function.linkage = (
                llvm.Linkage.internal
            )  # so that LLVM can drop the arguments that a step ignores
            if sum(1 for block in function.blocks for _ in block.instructions) > _LARGEST_INLINED:
                _hint(function, "noinline")
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization, tuning.slp_vectorization, tuning.loop_unrolling = True, False, False
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


@cache
def _numba() -> tuple[Any, type, type]:
    """numba, taught to call steps, and its pipelines for steps and for kernels."""
    import numba
    from numba.core.compiler import Compiler
    from numba.extending import typeof_impl

    class StepType(numba.types.Dispatcher):  # type: ignore[misc]
        """Otherwise a step is compiled again for each constant that it is given."""

        def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
            return super().get_call_type(context, tuple(map(numba.types.unliteral, arguments)), keywords)

    numba.extending.register_model(StepType)(numba.extending.models.OpaqueModel)
    typeof_impl.register(_Step)(lambda value, _: StepType(value.compiled))

    def library_of(state: Any) -> Any:
        gc.collect(1)  # the cycles that the last function left: commands collect too seldom for that
        library = state.library = state.targetctx.codegen().create_library(state.func_id.func_qualname)
        library._optimize_functions = partial(_simplify, machine=library.codegen._tm)
        return library

    class ForLinking(Compiler):  # type: ignore[misc]
        """Leaves a step as LLVM's code. Otherwise each caller would optimise it all over again."""

        def define_pipelines(self) -> Any:
            library = library_of(self.state)
            library._optimize_final_module = lambda: None
            library._finalize_final_module = lambda: setattr(library, "_finalized", True)
            # numba knows a function by its entry point, which has to be a built-in one of its own.
            self.state.targetctx.get_executable = lambda *_: [].clear
            return super().define_pipelines()

    class SelfContained(Compiler):  # type: ignore[misc]
        """Optimises a kernel once, together with its steps."""

        def define_pipelines(self) -> Any:
            library = library_of(self.state)
            library.enable_object_caching()
            library._optimize_final_module = lambda: _optimise(library._final_module, library.codegen._tm)
            return super().define_pipelines()

    return numba, ForLinking, SelfContained
