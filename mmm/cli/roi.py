"""`mmm roi`."""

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
    from mmm.cli.planning_output import write_result
    from mmm.cli.terminal import print_table, say
    from mmm.formatting import amount, ratio, span
    from mmm.planning.returns import roi
    from mmm.reporting.terms import Terms
    from mmm.results import load

    run = load(folder, model)
    table, terms = roi(run, dates, by=by), Terms.of(run.structure)
    measure, lows, highs = terms.columns(table)
    columns = {
        **{key.title(): list(table[key]) for key in ("period", "market", "channel") if key in table},
        "Spend": [amount(value) for value in table["spend"]],
        "Contribution": [amount(value) for value in table["contribution"]],
        terms.measure: [ratio(value) for value in measure],
        "90% interval": [span(ratio(low), ratio(high)) for low, high in zip(lows, highs, strict=True)],
        "Marginal": [ratio(value) for value in terms.shown(table["marginal_roi"])],
    }
    say()
    title = f"{table['start'].min():%Y-%m-%d} to {table['end'].max():%Y-%m-%d}: {run.model.id} model"
    print_table(columns, title, labels=list(columns).index("Spend"))
    say("A contribution includes what carries over from spend before its dates.")
    write_result(folder, out, "roi", {"roi": table})
