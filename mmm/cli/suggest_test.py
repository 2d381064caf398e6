"""`mmm suggest-test`."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from mmm.cli.options import Out, RunFolder
from mmm.errors import InputError

_PAGE = "suggested_tests.html"
_NEXT = "test_to_design.yaml"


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
        list[str] | None,
        typer.Option(help="A market to test in. May be repeated.", show_default="the best group"),
    ] = None,
    max_cost: Annotated[float | None, typer.Option(help="The most of the target to give up.")] = None,
    bounds: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="How far a channel's budget may move.", show_default="0.5 2"),
    ] = None,
    regions: Annotated[
        Path | None,
        typer.Option(metavar="TEST.yaml", help="A geo test's file: suggest tests in its markets."),
    ] = None,
    blackout: Annotated[
        list[str] | None,
        typer.Option(metavar="FIRST:LAST", help="A date, or two, that no test may touch. May be repeated."),
    ] = None,
) -> None:
    """Rank the lift tests worth running next, by how much each should improve the budget."""
    from mmm.cli.writing import folder_of
    from mmm.experiments.handover import geo_test_yaml
    from mmm.experiments.suggest.suggestions import suggest_test
    from mmm.output import csv_files, write_files
    from mmm.reporting.pages.suggested_tests import suggestions_page
    from mmm.reporting.terminal import print_brief, print_written, say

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
        regions=regions,
        blackout=[_days(text) for text in blackout or ()],
    )
    out = out or folder_of(folder)
    files = csv_files(result.tables())
    if geo_test := result.geo_test:
        files[_NEXT] = geo_test_yaml(geo_test, out, "The suggested test, for mmm design-test with --run.")
    archive = write_files(out, "suggest-test", files | {_PAGE: suggestions_page(result).html()})
    print_brief(result.brief, passes=True)
    print_written(out, _PAGE, archive)
    if geo_test:
        say(f"To lay it out: mmm design-test {out / _NEXT} --run {folder}")


def _days(text: str) -> tuple[date, date]:
    first, _, last = text.partition(":")
    try:
        return date.fromisoformat(first.strip()), date.fromisoformat((last or first).strip())
    except ValueError:
        raise InputError(
            f'--blackout: "{text}" is not dates. Write 2025-11-17:2025-12-31, or one date.'
        ) from None
