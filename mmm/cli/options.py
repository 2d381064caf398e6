"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

RunFolder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `mmm run` wrote.")]
Out = Annotated[Path | None, typer.Option("--out", help="The folder to write to.", show_default="DIR")]
"""For a command that follows a run. Its files have names of their own, so they can sit beside the run's."""
ModelId = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="ID", help="consensus, pareto or a candidate's id.", show_default="the run's"
    ),
]
Workers = Annotated[int | None, typer.Option(help="Cores to use.", show_default="all")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
