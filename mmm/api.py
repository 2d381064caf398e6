"""The functions that hand a `Run` to users.

Writing a run's folder takes its report, which takes a plan, so only this top layer can give a run `save`.
"""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from mmm import pipeline, results
from mmm.onboarding import robyn
from mmm.planning.refresh import refreshing
from mmm.reporting.pages.run import Report
from mmm.saving import save_run

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Run(results.Run):
    """A finished run. Its tables describe the headline model; `using` gives the same run under another."""

    def save(self, folder: str | Path) -> None:
        """Write what `mmm run` writes."""
        save_run(self, folder)

    def _repr_html_(self) -> str:
        return Report(self).answer().fragment()


def _public(result: Any) -> Any:
    """A run, or a result that holds runs, with the class above in their place."""
    parts = {field.name: getattr(result, field.name) for field in fields(result)}
    if isinstance(result, results.Run):
        return result if isinstance(result, Run) else Run(**parts)
    runs = {name: _public(part) for name, part in parts.items() if isinstance(part, results.Run)}
    return replace(result, **runs)


def _giving_run(function: Callable[Arguments, results.Run]) -> Callable[Arguments, Run]:
    return _holding_runs(function)  # type: ignore[arg-type]


def _holding_runs(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def public(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        return _public(function(*arguments, **keywords))

    public.__module__ = __name__  # where pickle must look for it
    return public


run = _giving_run(pipeline.run)
load = _giving_run(results.load)
refresh = _holding_runs(refreshing.refresh)
import_robyn = _holding_runs(robyn.import_robyn)
