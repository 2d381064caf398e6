"""`mmm forecast`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mmm.cli.options import ModelId, Out, RunFolder

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS_PRINTED = 27


def command(
    context: typer.Context,
    folder: RunFolder,
    plan: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Spend, and any controls, by date; or the folder that `mmm allocate` wrote. "
            "Past dates make a what-if.",
            show_default="the same as a year before",
        ),
    ] = None,
    dates: Annotated[
        str | None,
        typer.Option(
            "--dates",
            metavar="DATES",
            help='"next 26", "last 13" or "2025-01-06 to 2025-03-31".',
            show_default="the plan's, or the next quarter",
        ),
    ] = None,
    model: ModelId = None,
    out: Out = None,
) -> None:
    """Predict the target under a spend plan, with intervals."""
    from mmm.cli.writing import write_result
    from mmm.output import made_from
    from mmm.planning.allocation.allocating import PLAN_TABLE
    from mmm.planning.forecast.forecasting import forecast
    from mmm.reporting.pages.forecast import forecast_page
    from mmm.reporting.terminal import print_findings, say

    if plan:
        context.with_resource(made_from(plan / f"{PLAN_TABLE}.csv" if plan.is_dir() else plan))
    result = forecast(folder, plan, dates=dates, model=model)
    say()
    print_periods(result.periods, f"{result.run.config.data.target}: {result.run.model.id} model")
    say(result.verdict)
    say()
    print_findings(result.findings)
    write_result(folder, out, "forecast", result.tables(), {"forecast.html": forecast_page(result).html()})


def print_periods(periods: "pd.DataFrame", title: str) -> None:
    from mmm.reporting.pages.forecast import prediction_columns
    from mmm.reporting.terminal import print_columns, say

    shown = periods.head(_MOST_ROWS_PRINTED)
    print_columns(prediction_columns(shown), title)
    if hidden := len(periods) - len(shown):
        say(f"...and {hidden:,} more in the files.", "dim")
