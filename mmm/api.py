"""The functions that hand a `Run` to users.

Writing a run's folder takes its report, which takes a plan, so only this top layer can give a run `save`.
"""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from mmm import pipeline, results
from mmm.onboarding import robyn
from mmm.reporting.pages import Page
from mmm.reporting.pages.run import Report
from mmm.reporting.plotting import Plotted
from mmm.saving import save_run

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Run(results.Run, Plotted):
    """A finished run. Its tables describe the headline model; `using` gives the same run under another."""

    def save(self, folder: str | Path) -> None:
        """Write what `mmm run` writes."""
        save_run(self, folder)

    def page(self) -> Page:
        """The whole report, with its planner."""
        return Report(self).page()

    def _repr_html_(self) -> str:
        return Report(self).answer().fragment()


def recast(result: Any, kind: type[Result]) -> Result:
    """A result as an instance of `kind`, which adds methods to its class. So are the runs that it holds."""
    parts = {field.name: getattr(result, field.name) for field in fields(result)}
    runs = {name: recast(part, Run) for name, part in parts.items() if isinstance(part, results.Run)}
    return result if isinstance(result, kind) and not runs else kind(**parts | runs)


def giving(kind: type[Result], function: Callable[Arguments, Any]) -> Callable[Arguments, Result]:
    @wraps(function)
    def public(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        return recast(function(*arguments, **keywords), kind)

    public.__module__ = "mmm"  # where pickle must look for it
    return public


def load(source: results.RunSource, model: str | None = None) -> Run:
    """Open a saved run. `model` picks another headline: `consensus`, `pareto` or a candidate's id."""
    return recast(results.load(source, model, needs_spend=False), Run)


run = giving(Run, pipeline.run)
import_robyn = giving(robyn.RobynImport, robyn.import_robyn)
