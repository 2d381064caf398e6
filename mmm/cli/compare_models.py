"""`mmm compare-models`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mmm.cli.options import Scheduler, Workers
from mmm.cli.roi import OtherMargin

if TYPE_CHECKING:
    from mmm.model_comparison.comparing import ModelComparison


def command(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="Runs' folders, or a batch's.")],
    backtest: Annotated[
        bool,
        typer.Option("--backtest", help="Refit each model on earlier data for its held-out error. Slow."),
    ] = False,
    margin: OtherMargin = None,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="ID", help="consensus or pareto.", show_default="each run's"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write to.", show_default="the first DIR")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Set models side by side: held-out error, health, returns, and the decisions that hold in all."""
    from mmm.cli.writing import folder_of
    from mmm.model_comparison.comparing import compare_models
    from mmm.parallel import compute
    from mmm.reporting.pages.model_comparison import save_comparison
    from mmm.reporting.terminal import print_written

    with compute(workers, scheduler):
        comparison = compare_models(folders, model=model, backtest=backtest, margin=margin)
    out = out or folder_of(folders[0])
    archive = save_comparison(comparison, out)
    print_comparison(comparison)
    print_written(out, "models.html", archive)


def print_comparison(comparison: "ModelComparison") -> None:
    from mmm.reporting.terminal import print_brief

    columns = [replace(column, low=None) for column in comparison.channel_columns()]
    print_brief(
        comparison.brief, {"Channel by channel": columns} if comparison.decisions is not None else None
    )
