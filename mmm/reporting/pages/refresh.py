"""refresh.html: how the old model did on the new periods, and what the refit changed."""

from mmm.formatting import amount, percent, ratio
from mmm.planning.display import change
from mmm.planning.refresh.refreshing import Refresh
from mmm.reporting.pages import (
    Block,
    Column,
    Details,
    Findings,
    KeyFigure,
    KeyFigures,
    Lead,
    Page,
    Section,
    Series,
    Table,
    intervals,
)
from mmm.reporting.pages.about import about, days_text
from mmm.reporting.pages.break_even import break_even_rule
from mmm.reporting.pages.forecast import prediction_columns, predictions
from mmm.reporting.palette import BLUE, GREY
from mmm.results.terms import Terms

_MOST_CHANGES, _MOST_GENERATIONS = 100, 8


def refresh_page(refresh: Refresh) -> Page:
    run, score, terms = refresh.run, refresh.score, Terms.of(refresh.run.structure)
    figures = [
        KeyFigure("Past restated", percent(refresh.restatement), "of paid media's contribution"),
        KeyFigure("Past values changed", f"{len(refresh.changes):,}", "in the new data"),
    ]
    scored = None
    if score:
        figures[:0] = [
            KeyFigure("Forecast error", percent(score.error), f"in total: {change(score.bias)}"),
            KeyFigure(
                "Inside the interval", f"{score.held} of {len(score.periods)}", "nine in ten should be"
            ),
        ]
        chart = predictions(
            "The old model's forecast, from actual spend and controls", refresh.old, score.periods
        )
        scored = Section(
            "The new periods", [chart, Details("The figures", [Table(prediction_columns(score.periods))])]
        )
    return Page(
        "Refresh",
        f"{terms.target}, now {days_text(run, run.dataset.window)}, {run.model.id} model. "
        "Its full account is in report.html.",
        [
            Lead(refresh.verdict),
            KeyFigures(figures),
            Findings(refresh.findings) if refresh.findings else None,
            scored,
            Section("The past, restated", _restated(refresh, terms)),
            Section("Changed rows", [_changes(refresh)]) if len(refresh.changes) else None,
            Section("The chain of models", [_chain(refresh, terms)]),
        ],
        about(run),
    )


def _restated(refresh: Refresh, terms: Terms) -> list[Block]:
    table = refresh.restated
    old, new = terms.columns(table, "old_roi"), terms.columns(table, "new_roi")
    chart = intervals(
        f"{terms.measure} before and after",
        table["channel"],
        [Series("New model", *new, color=BLUE), Series("Old model", *old, color=GREY)],
        note=f"{terms.meaning} Over the dates that both models cover, with 90% intervals.",
        rule=break_even_rule(terms),
        log=terms.is_cost,
    )
    columns = [
        Column("Channel", table["channel"]),
        Column(f"Old {terms.effect}", table["old_contribution"], amount),
        Column(f"New {terms.effect}", table["new_contribution"], amount),
        Column("Change", table["change"], change, shade=table["change"]),
    ]
    if terms.margin:
        columns += [Column(f"{age.title()} profit", table[f"{age}_profit"], amount) for age in ("old", "new")]
    return [chart, Table(columns, "Contributions over those dates")]


def _changes(refresh: Refresh) -> Table:
    changes = refresh.changes.head(_MOST_CHANGES)
    shown = changes.assign(date=changes["date"].dt.strftime("%Y-%m-%d")).fillna("blank")
    note = f"The first {_MOST_CHANGES}; all are in refresh_changes.csv." * (
        len(refresh.changes) > _MOST_CHANGES
    )
    return Table([Column(str(name).title(), values) for name, values in shown.items()], "Past values", note)


def _chain(refresh: Refresh, terms: Terms) -> Table:
    columns = [Column("Channel", refresh.run.dataset.paid)]
    for _, table in list(refresh.chain.groupby("generation"))[-_MOST_GENERATIONS:]:
        measure, low, high = terms.columns(table)
        columns.append(Column(f"To {table['end'].iloc[0]}", measure, ratio, low, high))
    return Table(columns, f"{terms.measure} in each model", "Each over its own window.")
