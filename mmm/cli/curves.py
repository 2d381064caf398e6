"""`mmm curves`."""

from dataclasses import replace
from typing import Annotated

import typer

from mmm.cli.options import ModelId, Out, RunFolder
from mmm.cli.roi import OtherMargin, PastDates

_PRINTED = (0.5, 0.75, 1.0, 1.25, 1.5, 2.0)


def command(
    folder: RunFolder,
    dates: PastDates = None,
    at: Annotated[
        list[float] | None,
        typer.Option(metavar="MULTIPLE", help="Of the actual spend. May be repeated.", show_default="0 to 2"),
    ] = None,
    margin: OtherMargin = None,
    model: ModelId = None,
    out: Out = None,
) -> None:
    """Show each channel's response and marginal return at other levels of spend, and its carryover."""
    from mmm.cli.writing import write_result
    from mmm.formatting import amount, ratio
    from mmm.planning.returns import curves, reported_as
    from mmm.reporting.terminal import print_columns, print_findings, print_table, say
    from mmm.results import load
    from mmm.results.parameter_columns import shape_columns
    from mmm.results.terms import Terms

    run = load(folder, model)
    table = curves(run, dates, multipliers=at, margin=margin)
    terms = Terms.of(run.structure, reported_as(run, margin=margin))
    shown = table[table["multiplier"].isin(at or _PRINTED)].drop_duplicates(["channel", "multiplier"])
    responses, marginals, profits = ({"Channel": list(run.dataset.paid)} for _ in range(3))
    for multiplier, rows in shown.groupby("multiplier"):
        responses[f"{multiplier:g}x"] = [amount(value) for value in rows["response"]]
        marginals[f"{multiplier:g}x"] = [ratio(value) for value in terms.shown(rows["marginal_roi"])]
        profits[f"{multiplier:g}x"] = [amount(value) for value in rows.get("profit", ())]
    say()
    print_table(responses, "Response, by multiple of spend")
    print_table(marginals, f"Marginal {terms.measure}")
    if terms.margin:
        print_table(profits, f"Profit after the spend, at {terms.margin}")
    columns = shape_columns(run.parameters, terms.period)
    print_columns([replace(column, low=None) for column in columns], "Carryover and curves")
    print_findings(run.trust.findings())
    write_result(folder, out, "curves", {"curves": table})
