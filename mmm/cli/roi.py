"""`mmm roi`."""

from dataclasses import replace
from typing import Annotated

import typer

from mmm.cli.options import ModelId, Out, RunFolder

PastDates = Annotated[
    str | None,
    typer.Option(
        "--dates", metavar="DATES", help='"last 13" or "2025-01-06 to 2025-03-31".', show_default="the window"
    ),
]


def command(
    folder: RunFolder,
    dates: PastDates = None,
    by: Annotated[str | None, typer.Option(metavar="WHAT", help="quarter, year or market.")] = None,
    model: ModelId = None,
    out: Out = None,
) -> None:
    """Show each channel's contribution and return for any dates, or by quarter or year."""
    from mmm.cli.writing import write_result
    from mmm.planning.returns import roi
    from mmm.reporting.terminal import print_columns, say
    from mmm.results import load
    from mmm.results.brief import Column
    from mmm.results.run_brief import channel_columns
    from mmm.results.terms import Terms

    run = load(folder, model)
    table, terms = roi(run, dates, by=by), Terms.of(run.structure)
    keys = [Column(key.title(), table[key]) for key in ("period", "market") if key in table]
    figures = channel_columns(table, terms, "spend", "contribution", "roi", "marginal_roi")
    # A terminal has room for one interval.
    columns = [each if each.heading == terms.measure else replace(each, low=None) for each in figures]
    say()
    title = f"{table['start'].min():%Y-%m-%d} to {table['end'].max():%Y-%m-%d}: {run.model.id} model"
    print_columns(keys + columns, title)
    say("A contribution includes what carries over from spend before its dates.")
    write_result(folder, out, "roi", {"roi": table})
