"""`mmm run`."""

from pathlib import Path
from typing import Annotated

import typer

from mmm.cli.options import ModelId, Scheduler, Workers


def command(
    config: Annotated[Path, typer.Argument(help="The YAML config.")],
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("results"),
    model: ModelId = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Fit a model, and write its tables, model file and report."""
    from mmm.cli.run_summary import print_run
    from mmm.cli.terminal import print_written, progress_bar
    from mmm.output import check_folder
    from mmm.parallel import compute
    from mmm.pipeline import run
    from mmm.saving import RUN_FILES, save_run

    check_folder(out, "run", RUN_FILES)
    with progress_bar() as progress, compute(workers, scheduler):
        result = run(config, progress=progress).using(model)
        progress("Writing", 0)
        archive = save_run(result, out)
    print_run(result)
    print_written(out, "report.html", archive)
