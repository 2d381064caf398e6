"""`mmm suggest-test`."""

from typing import Annotated

import typer

from mmm.cli.options import Out, RunFolder

_PAGE = "suggested_tests.html"


def command(
    folder: RunFolder,
    out: Out = None,
    model: Annotated[str | None, typer.Option(metavar="ID", help="Only consensus applies.")] = None,
    length: Annotated[
        list[int] | None,
        typer.Option(
            help="A length in the data's periods. May be repeated.", show_default="4, 8 and 12 weeks"
        ),
    ] = None,
    withheld: Annotated[
        list[float] | None,
        typer.Option(help="A share of spend to switch off. May be repeated.", show_default="0.5 and 1"),
    ] = None,
    share: Annotated[float, typer.Option(help="The part of the market that is held out.")] = 1.0,
    error: Annotated[
        float | None,
        typer.Option(
            help="A geo experiment's standard error, as a share of the held-out target: 0.01 is 1%.",
            show_default="the model's noise",
        ),
    ] = None,
    market: Annotated[
        list[str] | None, typer.Option(help="A market to test in. May be repeated.", show_default="all")
    ] = None,
    max_cost: Annotated[float | None, typer.Option(help="The most of the target to give up.")] = None,
    bounds: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="How far a channel's budget may move.", show_default="0.5 2"),
    ] = None,
) -> None:
    """Rank the lift tests worth running next, by how much each should improve the budget."""
    from mmm.cli.suggest_test_summary import print_suggestions
    from mmm.experiments.suggest.suggestions import suggest_test
    from mmm.output import csv_text, write_files
    from mmm.reporting.suggested_tests import suggestions_page
    from mmm.reporting.terminal import print_written

    result = suggest_test(
        folder,
        model,
        lengths=length,
        withheld=withheld,
        share=share,
        error=error,
        markets=market or (),
        max_cost=max_cost,
        bounds=bounds,
    )
    out = out or (folder.parent if folder.is_file() else folder)
    files = {f"{name}.csv": csv_text(table) for name, table in result.tables().items()}
    archive = write_files(out, "suggest-test", files | {_PAGE: suggestions_page(result).html()})
    print_suggestions(result)
    print_written(out, _PAGE, archive)
