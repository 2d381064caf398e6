"""The search: its Pareto front, whether it settled, and each cluster's winner."""

from dataclasses import replace
from itertools import cycle

import numpy as np

from mmm.formatting import counted
from mmm.reporting.pages import (
    Block,
    Chart,
    Column,
    KeyFigures,
    Note,
    Picker,
    Row,
    Section,
    Series,
    Table,
    lines,
    multiples,
)
from mmm.reporting.pages.run.one_pager import (
    candidate_figures,
    consensus_table,
    error_text,
    errors_of,
    one_pager_rows,
)
from mmm.reporting.pages.run.view import View
from mmm.reporting.palette import BLUE, CATEGORIES, PALE
from mmm.results import Run
from mmm.search.convergence import Convergence
from mmm.search.objectives import ERROR_NAMES

_MOST_CHANNELS, _MOST_WINNERS = 15, 10
_HELD_OUT = {"nrmse_train": "NRMSE on training rows", "nrmse_test": "NRMSE on test rows"}
_BEYOND_THE_FRONT = 0.25
"""How far the chart reaches past the front, as a share of its extent. Early guesses lie far outside."""


def search_section(run: Run) -> Section:
    search = run.search
    role = " The consensus instead weighs every model that the data allows." if run.consensus else ""
    blocks = [
        f"The search scored {search.evaluated:,} ridge models. The Pareto fronts, the best trade-offs "
        f"between its errors, hold {len(search.front)} in {counted(len(search.winners), 'cluster')}. Where "
        f"clusters disagree, one model's figure is not to be trusted alone.{role}",
        _front_chart(run),
        _convergence_chart(run),
        _winners_table(run),
        _picker(run),
    ]
    return Section("The models behind the answer", blocks, "Ridge models")


def _front_chart(run: Run) -> Block:
    front, errors = run.search.front, errors_of(run)
    if len(errors) < 2:
        return Note("With one channel DECOMP.RSSD says nothing, so it plays no part in the ranking.")
    # DECOMP.RSSD is infinite where no channel has an effect.
    front = front[np.isfinite(front[errors[:2]].to_numpy()).all(axis=1)]
    if front.empty:
        return None
    x, y = (front[name].to_numpy() for name in errors[:2])
    cloud = run.search.cloud[:, [list(ERROR_NAMES).index(name) for name in errors[:2]]]
    limits = [values.max() + _BEYOND_THE_FRONT * (np.ptp(values) or values.max()) for values in (x, y)]
    near = cloud[(cloud <= limits).all(axis=1)]
    series = [Series("Also tried", near[:, 1], color=PALE, style="cloud", x=near[:, 0])]
    winners = []
    for (number, rows), color in zip(front.groupby("cluster"), cycle(CATEGORIES), strict=False):
        best = rows[rows["winner"]]
        series.append(
            Series(
                f"Cluster {number}",
                rows[errors[1]],
                color=color,
                style="cloud",
                x=rows[errors[0]],
                tips=[f"Model {name}, in cluster {number}" for name in rows["id"]],
            )
        )
        winners.append(
            Series(
                "",
                best[errors[1]],
                color=color,
                style="dots",
                x=best[errors[0]],
                labels=[str(number)],
                tips=[f"Model {name}, the winner of cluster {number}" for name in best["id"]],
            )
        )
    note = "Lower and further left is better. Large dots are the clusters' winners."
    if len(errors) > 2:
        note += " Grey models that seem better here are worse against the lift tests."
    return lines(
        "The Pareto fronts",
        x,
        series + winners,
        x_label=ERROR_NAMES[errors[0]],
        y_label=ERROR_NAMES[errors[1]],
        note=note,
        zero=False,
        height=340,
    )


def _convergence_chart(run: Run) -> Chart | None:
    def panel(check: Convergence) -> Chart:
        medians, spreads = np.array(check.medians), np.array(check.spreads)
        iterations = np.linspace(0, run.config.search.iterations, len(medians) + 1)[1:]
        series = [Series("", medians, np.maximum(medians - spreads, 0), medians + spreads, BLUE)]
        verdict = "Settled" if check.converged else "Not settled"
        return lines(
            ERROR_NAMES[check.objective],
            iterations,
            series,
            note=verdict,
            x_name="Iteration",
            y_name="Median error",
            height=140,
        )

    panels = [panel(check) for check in run.search.convergence if check.objective in errors_of(run)]
    note = (
        "The median error and its spread, by iteration of the trials. By Robyn's rule an error has settled "
        "once its spread has narrowed and its median has fallen by twice the early spread, so a flat line "
        "can miss it."
    )
    return multiples("Convergence", panels, note=note) if panels else None


def _winners_table(run: Run) -> Block:
    front = run.search.front
    winners, sizes = front[front["winner"]].sort_values("cluster"), front["cluster"].value_counts()
    held_out = [name for name in _HELD_OUT if name in winners]
    columns = [
        Column("Model", winners["id"]),
        Column("Cluster", winners["cluster"], "{:.0f}".format),
        Column("Models in it", winners["cluster"].map(sizes), "{:.0f}".format),
        *(Column(ERROR_NAMES[name], winners[name], error_text) for name in errors_of(run)),
        *(Column(_HELD_OUT[name], winners[name], error_text) for name in held_out),
    ]
    note = f"The pareto model is {run.search.selected}. {run.search.reason}"
    return Table(columns, "Cluster winners", note)


def _picker(run: Run) -> Picker:
    consensus = consensus_table(run)
    views: dict[str, list[Block]] = {}
    for number, winner in enumerate(run.search.winners[:_MOST_WINNERS], start=1):
        view = View.of_candidate(run.search.model(winner))
        cut = len(view.funded) > _MOST_CHANNELS
        views[f"Cluster {number}: {winner}"] = [
            KeyFigures(candidate_figures(run, view)),
            *(
                Row([replace(chart, title=f"{chart.title}: {winner}") for chart in row])
                for row in one_pager_rows(view, consensus, _MOST_CHANNELS)
            ),
            Note(
                f"These are the {_MOST_CHANNELS} largest channels. " * cut,
                f"For a full report on this model, run `mmm report DIR --model {winner}`.",
            ),
        ]
    return Picker("One-pager for", views)
