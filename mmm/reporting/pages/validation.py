"""The page of `mmm validate`."""

import numpy as np
import pandas as pd

from mmm.dataset import Calendar
from mmm.diagnostics import Validation
from mmm.diagnostics.validation.backtest import backtest_scores
from mmm.formatting import percent, ratio
from mmm.model import CONSENSUS
from mmm.reporting.charts import Chart, Rule, Series, intervals, lines, multiples
from mmm.reporting.pages.about import about
from mmm.reporting.pages.blocks import Block, Findings, KeyFigure, KeyFigures, Lead, Note
from mmm.reporting.pages.page import Page, Section
from mmm.reporting.pages.table import Table
from mmm.reporting.palette import BLUE, GREY, INK
from mmm.results.brief import Column
from mmm.results.terms import Terms
from mmm.results.trust import LEVEL_NAMES, tally

_TRUST = (
    "Trust follows how well planted effects came back. A wide interval, a refit that moved the figure, or "
    "demand that could explain the effect lowers it."
)


def validation_page(validation: Validation) -> Page:
    run, brief, terms = validation.run, validation.brief, Terms.of(validation.run.structure)
    blocks: list[Block] = [
        Lead(brief.verdict),
        KeyFigures(_key_figures(validation)),
        Table(brief.columns, "Channel by channel", _TRUST),
        Section("The checks", [Findings(brief.findings), _LIMITS], "Checks"),
    ]
    if validation.recovery is not None:
        recovery = _recovery(validation.recovery, validation.channels, terms)
        blocks.append(Section("Which channels can this data measure?", [recovery], "Recovery"))
    if validation.backtest is not None and validation.folds is not None:
        backtest = _backtest(validation.backtest, validation.folds, terms, validation.run.dataset.calendar)
        blocks.append(Section("Does it predict what it hasn't seen?", backtest, "Backtest"))
    if validation.refits is not None:
        blocks.append(
            Section("Does the answer hold still?", _stability(validation.refits, terms), "Stability")
        )
    if validation.placebos is not None:
        placebos = _placebos(validation.placebos, terms)
        blocks.append(Section("Does it credit a channel that did nothing?", [placebos], "Placebo"))
    model = "the consensus" if run.headline == CONSENSUS else "the search's selected ridge model"
    return Page(
        "Should I trust this model?",
        f"{terms.target}: {model}, refitted from nothing for every check",
        blocks,
        about(run),
    )


_LIMITS = Note(
    "No refit can reveal a driver that is missing from the data, such as demand that both sales and spend "
    "follow. Only an experiment can: `mmm suggest-test` ranks them."
)


def _key_figures(validation: Validation) -> list[KeyFigure]:
    figures = [KeyFigure("Trust", LEVEL_NAMES[validation.run.trust.level], tally(validation.findings))]
    if validation.recovery is not None:
        grades = validation.channels["measurable"].dropna()
        figures.append(
            KeyFigure(
                "Measurable channels", f"{(grades != 'poorly').sum()} of {len(grades)}", "well or roughly"
            )
        )
    if validation.backtest is not None:
        scores = backtest_scores(validation.backtest)
        naive = min(scores["recent_mean_error"], scores["year_before_error"])
        figures.append(
            KeyFigure("Backtest error", percent(scores["error"]), f"a rule of thumb: {percent(naive)}")
        )
        if not np.isnan(scores["coverage"]):
            figures.append(KeyFigure("Inside the interval", percent(scores["coverage"]), "90% is right"))
    return figures


def _recovery(recovery: pd.DataFrame, channels: pd.DataFrame, terms: Terms) -> Chart:
    panels, summary = [], channels.set_index("channel")
    for channel, rows in recovery.dropna(subset="planted_roi").groupby("channel", sort=False):
        ends = [0, rows["planted_roi"].max() * 1.05]
        series = [
            Series("Perfect", ends, x=ends, color=GREY, style="dashed"),
            Series("Found", rows["roi"], rows["roi_low"], rows["roi_high"], color=BLUE, style="dots"),
        ]
        grade, error = summary["measurable"][str(channel)], summary["recovery_error"][str(channel)]
        top = max(1.3 * ends[1], rows["roi"].max())
        note = f"Measured {grade}: off by {percent(error)}"
        panels.append(
            lines(
                str(channel),
                rows["planted_roi"],
                series,
                note=note,
                x_name="Planted",
                y_name="Found",
                y_range=(0, top),
                height=170,
            )
        )
    note = (
        "Known effects were planted on your own spend, with your own noise. Across: "
        f"the planted {terms.target} "
        "for 1 of spend. Up: what the model found. Dots that lie flat mean that it can't see the channel."
    )
    return multiples("Planted against found", panels, note=note)


def _backtest(periods: pd.DataFrame, folds: pd.DataFrame, terms: Terms, calendar: Calendar) -> list[Block]:
    chart = lines(
        "Held-out predictions",
        periods["date"],
        [
            Series(
                "Predicted", periods["predicted"], periods["predicted_low"], periods["predicted_high"], BLUE
            ),
            Series("Actual", periods["actual"], color=INK),
        ],
        x_rules=[Rule(first) for first in folds["first"].to_numpy()[1:]],
        zero=False,
        note="Each stretch is predicted from the data before it, "
        "given the spend and controls that it really had.",
    )
    headings = {
        "error": "Error",
        "market_error": "Error by market",
        "bias": "Bias",
        "coverage": "Inside the interval",
        "recent_mean_error": "Error of last quarter's mean",
        "year_before_error": "Error of the year before",
    }
    spans = list(map(calendar.span_of, map(calendar.rows_between, folds["first"], folds["last"])))
    columns = [Column(heading, folds[name], percent) for name, heading in headings.items() if name in folds]
    note = f"An error is the sum of each {terms.period}'s miss, over the actual total."
    return [chart, Table([Column("Held out", spans), *columns], "Each fold", note)]


def _stability(refits: pd.DataFrame, terms: Terms) -> list[Block]:
    is_fold, is_rssd = refits["check"] == "backtest", refits["check"] == "rssd"
    groups = [
        (refits[is_fold], "With less history", "Each against the run over the same periods."),
        (refits[~is_fold & ~is_rssd], "Under other assumptions", ""),
        (
            refits[is_rssd],
            "With and without DECOMP.RSSD",
            "For the pareto model; the consensus doesn't use it.",
        ),
    ]
    over_time, assumptions, rssd = (
        _refit_table(*group, terms) if len(group[0]) else None for group in groups
    )
    tints = Note(
        f"The tables show {terms.measure}. Blue marks a better return than the run's, orange a worse."
    )
    return [tints, over_time, assumptions, rssd]


def _refit_table(refits: pd.DataFrame, title: str, note: str, terms: Terms) -> Table:
    variants = refits.groupby("variant", sort=False)
    first = next(rows for _, rows in variants)
    columns = [Column("Channel", first["channel"])]
    if first["check"].iloc[0] != "backtest":
        columns.append(Column("As run", terms.shown(first["reference_roi"]), ratio))
    for variant, rows in variants:
        heading = str(variant)[0].upper() + str(variant)[1:]
        columns.append(Column(heading, terms.shown(rows["roi"]), ratio, shade=rows["change"]))
    return Table(columns, title, note)


def _placebos(placebos: pd.DataFrame, terms: Terms) -> Chart:
    return intervals(
        "Shuffled copies",
        "like " + placebos["copied_from"],
        [Series("Placebo", placebos["roi"], placebos["roi_low"], placebos["roi_high"])],
        rule=Rule(placebos["real_roi"].mean(), "The real channels"),
        note="A channel's spend, shuffled in time and added to the model. "
        f"It should get no {terms.target} for 1 of spend.",
    )
