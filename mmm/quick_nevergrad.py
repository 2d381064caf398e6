"""Importing this imports Nevergrad without the libraries that only a few of its optimisers use.

Those take over half of its import time. While it loads, each has a stand-in, which imports the real one if it
is ever used. Another thread could keep a stand-in, so this is only for a side process, never the caller's.
"""

import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from operator import attrgetter
from types import ModuleType, SimpleNamespace
from typing import Any

_DEFERRED = ("scipy.stats", "scipy.signal", "bayes_opt")


def _import_nevergrad() -> None:
    if "nevergrad" not in sys.modules:
        stats, signal, bayes = map(_StandIn, _DEFERRED)
        # What Nevergrad takes from them while it loads, and only ever calls.
        vars(stats)["norm"] = SimpleNamespace(cdf=stats.later("norm.cdf"), ppf=stats.later("norm.ppf"))
        vars(bayes).update({name: bayes.later(name) for name in ("BayesianOptimization", "UtilityFunction")})
        for module in (stats, signal, bayes):
            sys.modules.setdefault(module.__name__, module)
    try:
        import_module("nevergrad")
    finally:
        _withdraw()


class _StandIn(ModuleType):
    def later(self, path: str) -> Callable[..., Any]:
        return partial(_call, self.__name__, path)

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):  # the import system's probing
            raise AttributeError(attribute)
        _withdraw()
        return getattr(import_module(self.__name__), attribute)


def _call(module: str, path: str, /, *arguments: Any, **keywords: Any) -> Any:
    _withdraw()
    return attrgetter(path)(import_module(module))(*arguments, **keywords)


def _withdraw() -> None:
    for name in _DEFERRED:
        if isinstance(sys.modules.get(name), _StandIn):
            del sys.modules[name]


_import_nevergrad()
