"""Arguments that several commands share."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from mmm.side_process import side_process


def _hold_to_its_model(context: typer.Context, run: Path) -> Path:
    """Whatever the command writes may only stand beside the model that is in the folder now."""
    from mmm.output import MODEL_FILE, made_from

    context.with_resource(made_from(run / MODEL_FILE if run.is_dir() else run, is_model=True))
    return run


RunFolder = Annotated[
    Path, typer.Argument(metavar="DIR", help="The folder that `mmm run` wrote.", callback=_hold_to_its_model)
]
Out = Annotated[Path | None, typer.Option("--out", help="The folder to write to.", show_default="DIR")]
"""For a command that follows a run. Its files have names of their own, so they can sit beside the run's."""
ModelId = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="ID", help="consensus, pareto or a candidate's id.", show_default="the run's"
    ),
]
Workers = Annotated[int | None, typer.Option(help="Cores to use.", show_default="all")]
Strict = Annotated[
    bool, typer.Option("--strict", help="Exit with status 3 if a check fails. The files are still written.")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]


def preload_optimizer(context: typer.Context, workers: int | None, scheduler: str | None) -> None:
    """Nevergrad takes longer to import than all the rest, so a spare core starts on it at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if scheduler is None and min(cores, workers or cores) > 1 and "nevergrad" not in sys.modules:
        context.with_resource(side_process())
