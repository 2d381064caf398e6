"""`mmm roi`."""

from dataclasses import replace
from typing import Annotated

import typer

from mmm.cli.options import ModelId, Out, RunFolder

DATES_HELP = '"last 13", "2025-01-06 to 2025-03-31", 2024, FY2025, 2024Q3 or 2024-11.'
PastDates = Annotated[
    str | None, typer.Option("--dates", metavar="DATES", help=DATES_HELP, show_default="the window")
]
OtherMargin = Annotated[
    str | None,
    typer.Option(
        "--margin",
        metavar="NUMBER",
        help="Adds profit: 0.35 or 35% of revenue, or the money that one conversion earns.",
        show_default="the config's",
    ),
]
FiscalYear = Annotated[
    str | None,
    typer.Option(
        "--fiscal-year-starts",
        metavar="MONTH",
        help="Such as april.",
        show_default="the config's, or january",
    ),
]


def command(
    folder: RunFolder,
    dates: PastDates = None,
    by: Annotated[str | None, typer.Option(metavar="WHAT", help="month, quarter, year or market.")] = None,
    margin: OtherMargin = None,
    fiscal_year_starts: FiscalYear = None,
    model: ModelId = None,
    out: Out = None,
) -> None:
    """Show the return of each channel and of all media, for any dates or by month, quarter or year."""
    from mmm.cli.writing import write_result
    from mmm.planning.estimates import model_findings
    from mmm.planning.returns import reported_as, roi
    from mmm.results import load
    from mmm.results.brief import Brief, Column
    from mmm.results.run_brief import channel_columns
    from mmm.results.terms import Terms

    run = load(folder, model)
    table = roi(run, dates, by=by, margin=margin, fiscal_year_starts=fiscal_year_starts)
    terms = Terms.of(run.structure, reported_as(run, margin=margin))
    keys = [Column("Market", table["market"])] if "market" in table else []
    notes = [terms.meaning, terms.break_even_note]
    if "period" in table:
        keys = [Column("Period", table["period"].where(table["whole_period"], table["period"] + "*"))]
        notes.append("* The window holds only a part of it." * (not table["whole_period"].all()))
    if not table["earned"].equals(table["contribution"]):
        notes.append(
            f"A contribution is what fell on the dates, from any spend. The {terms.measure} counts what the "
            "dates' own spend earned, then or later."
        )
    figures = channel_columns(table, terms, "spend", "contribution", "roi", "marginal_roi", "profit")
    # A terminal has room for one interval.
    columns = [each if each.heading == terms.measure else replace(each, low=None) for each in figures]
    calendar = run.dataset.calendar
    rows = calendar.rows_between(table["start"].min(), table["end"].max())
    title = f"{calendar.span_of(rows)}: {run.model.id} model"
    verdict = f"{terms.measure}: {notes[0][0].lower()}{notes[0][1:]}"
    brief = Brief(
        verdict,
        keys + columns,
        model_findings(run),
        title,
        list(filter(None, notes[1:])),
    )
    write_result(folder, out, "roi", {"roi": table}, brief=brief)
