"""`mmm explain`."""

from dataclasses import replace
from typing import Annotated

import typer

from mmm.cli.options import ModelId, Out, RunFolder
from mmm.cli.roi import DATES_HELP, FiscalYear, OtherMargin


def command(
    folder: RunFolder,
    dates: Annotated[
        str | None, typer.Option("--dates", metavar="DATES", help=DATES_HELP, show_default="the last year")
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(
            "--against",
            metavar="DATES",
            help='What to measure from: dates, "year before" or "previous".',
            show_default="the year before",
        ),
    ] = None,
    margin: OtherMargin = None,
    fiscal_year_starts: FiscalYear = None,
    model: ModelId = None,
    out: Out = None,
) -> None:
    """Why did the target change? Split the change between two stretches of time among its drivers."""
    from mmm.cli.writing import write_result
    from mmm.explanation.columns import efficiency_columns
    from mmm.explanation.explaining import explain
    from mmm.reporting.pages.explanation import explanation_page

    result = explain(
        folder, dates, against, model=model, margin=margin, fiscal_year_starts=fiscal_year_starts
    )
    columns = [replace(column, low=None) for column in efficiency_columns(result.channels, result.terms)]
    page = {"explanation.html": explanation_page(result).html()}
    write_result(
        folder, out, "explain", result.tables(), page, result.brief, {"Spend against efficiency": columns}
    )
