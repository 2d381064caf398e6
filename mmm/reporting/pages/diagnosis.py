"""The page of `mmm diagnose`."""

from dataclasses import replace
from typing import Any

import numpy as np

from mmm.diagnostics import Diagnosis
from mmm.diagnostics.penalty.collinearity import HIGH_VIF
from mmm.diagnostics.penalty.cross_validation import FOLDS
from mmm.diagnostics.penalty.estimators import ESTIMATORS
from mmm.diagnostics.penalty.findings import CHOICES, bounded
from mmm.formatting import MISSING, amount, percent, ratio
from mmm.model import CONSENSUS
from mmm.reporting.charts import Chart, Rule, Series, lines, multiples
from mmm.reporting.pages.about import about
from mmm.reporting.pages.blocks import Block, Details, Findings, KeyFigure, KeyFigures, Lead, Note, Row
from mmm.reporting.pages.page import Page, Section
from mmm.reporting.pages.table import Table
from mmm.reporting.palette import BLUE, GREEN, GREY, INK, ORANGE
from mmm.results.brief import Brief, Column
from mmm.results.terms import Terms

_MOST_LINES = 8
_HEADROOM = 4
_MOST_IN_A_MATRIX = 12


def diagnosis_page(diagnosis: Diagnosis) -> Page:
    run, searched = diagnosis.run, diagnosis.choices.iloc[0]
    figures = [
        KeyFigure("Searched lambda", amount(searched["lambda"]), "in glmnet's units"),
        KeyFigure(
            "Degrees of freedom",
            f"{searched['degrees_of_freedom']:.1f}",
            f"{diagnosis.path['degrees_of_freedom'].max():.0f} without a penalty",
        ),
        KeyFigure("Media effect kept", percent(searched["media_kept"]), "of the unpenalised fit's"),
        KeyFigure(
            "Largest VIF",
            bounded(diagnosis.collinearity.channels["vif"].max()),
            f"{HIGH_VIF:.0f} or more is high",
        ),
    ]
    return Page(
        "What the ridge penalty is doing",
        f"{run.config.data.target}: ridge model {run.model.id}, with its adstock and saturation held fixed",
        [
            Lead(diagnosis.verdict),
            *map(Note, diagnosis_brief(diagnosis).notes),
            KeyFigures(figures),
            Findings(diagnosis.findings),
            Section("How the penalty shrinks the fit", _shrinkage(diagnosis), "Shrinkage"),
            Section("Is lambda well chosen?", _lambda(diagnosis), "Lambda"),
            Section("What the data can't tell apart", _collinearity(diagnosis), "Collinearity"),
            Section("Would another penalty change the answer?", _estimators(diagnosis), "Other penalties"),
        ],
        about(run),
    )


def _along_lambda(diagnosis: Diagnosis, title: str, series: list[Series], **options: Any) -> Chart:
    searched = Rule(diagnosis.choices["lambda"].iloc[0], CHOICES["searched"])
    settings: dict[str, Any] = {"x_label": "Lambda", "x_rules": [searched], "log_x": True} | options
    return lines(title, diagnosis.path["lambda"], series, **settings)


def _dot(diagnosis: Diagnosis, choice: str, column: str, color: str) -> Series:
    row = diagnosis.choices[diagnosis.choices["choice"] == choice]
    return Series(CHOICES[choice], row[column], x=row["lambda"], color=color, style="dots")


def _shrinkage(diagnosis: Diagnosis) -> list[Block]:
    searched, shrinkage = diagnosis.choices["lambda"].iloc[0], diagnosis.shrinkage
    directions = shrinkage[shrinkage["lambda"] == searched]
    kept = [Series("", rows["kept"], color=GREY) for _, rows in shrinkage.groupby("direction")]
    if len(kept) > 1:
        kept = [
            *kept[1:-1],
            replace(kept[0], name="Best measured", color=BLUE),
            replace(kept[-1], name="Worst measured", color=ORANGE),
        ]
    market = (
        f" In {shrinkage['market'].iloc[0]}, the largest market." if "market" in shrinkage and kept else ""
    )
    freedom = [Series("", diagnosis.path["degrees_of_freedom"])]
    return [
        _trace(diagnosis),
        Row(
            [
                _along_lambda(
                    diagnosis,
                    "Effective degrees of freedom",
                    freedom,
                    note="How many coefficients the data is really setting. "
                    "One on a sign limit doesn't count.",
                ),
                _along_lambda(
                    diagnosis,
                    "Shrinkage by principal direction",
                    kept,
                    format=percent,
                    note=f"The share kept of each. Ridge takes most where the data varies least.{market}",
                )
                if kept
                else None,
            ]
        ),
        Details(
            "Each direction at the searched lambda",
            [
                Table(
                    [
                        Column("Direction", directions["direction"]),
                        Column("Made mostly of", directions["mostly"]),
                        Column("Eigenvalue", directions["eigenvalue"], amount),
                        Column("Kept", directions["kept"], percent),
                    ]
                )
            ],
        ),
    ]


def _trace(diagnosis: Diagnosis) -> Chart:
    # A cost per conversion grows without bound as the effect shrinks, so the trace always shows returns.
    note = f"Each channel's {diagnosis.run.config.data.target} for 1 of spend, as the penalty grows."
    paths = diagnosis.trace.dropna().groupby("channel", sort=False)["roi"]
    series = [Series(str(channel), values) for channel, values in paths]
    if len(series) <= _MOST_LINES:
        return _along_lambda(diagnosis, "Ridge trace", series, note=note, format=ratio, height=320)
    rules = [Rule(diagnosis.choices["lambda"].iloc[0])]
    panels = [
        _along_lambda(diagnosis, one.name, [one], format=ratio, height=130, x_label="", x_rules=rules)
        for one in series
    ]
    return multiples("Ridge trace", panels, note=f"{note} The dashed line is the searched lambda.")


def _lambda(diagnosis: Diagnosis) -> list[Block]:
    path, choices = diagnosis.path, diagnosis.choices
    error, margin = path["cv_nrmse"], path["cv_standard_error"]
    truth = "consensus" if diagnosis.run.consensus else "unpenalised fit"
    validated = _along_lambda(
        diagnosis,
        "Cross-validated error",
        [
            Series("", error, error - margin, error + margin, BLUE),
            _dot(diagnosis, "cv_minimum", "cv_nrmse", GREEN),
            _dot(diagnosis, "cv_one_se", "cv_nrmse", ORANGE),
        ],
        zero=False,
        note=f"NRMSE on {FOLDS} later stretches, each predicted from all before it, with a standard error.",
    )
    # Under a crushing penalty the error nears 1, which would flatten the part where the choice lies.
    shown = path["total_error"] <= _HEADROOM * max(path["total_error"].iloc[0], choices["total_error"].max())
    tradeoff = _along_lambda(
        diagnosis,
        "Bias and variance",
        [
            Series("Squared bias", path["bias_squared"].where(shown), color=ORANGE),
            Series("Variance", path["variance"], color=GREEN),
            Series("Total", path["total_error"].where(shown), color=INK),
            _dot(diagnosis, "lowest_error", "total_error", BLUE),
        ],
        note=f"Relative squared error of the contributions, on outcomes simulated from the {truth}.",
    )
    table = Table(
        [
            Column("Choice", choices["choice"].map(CHOICES)),
            Column("Lambda", choices["lambda"], amount),
            Column("Degrees of freedom", choices["degrees_of_freedom"], amount),
            Column("Media effect kept", choices["media_kept"], percent),
            Column("Cross-validated NRMSE", choices["cv_nrmse"], amount),
            Column("Error in contributions", np.sqrt(choices["total_error"]), percent),
        ],
        "Four ways to choose lambda",
    )
    caveat = Note(
        "The transforms were chosen on all rows, so these errors compare lambdas and flatter the model. "
        "`mmm validate` refits everything in each fold."
    )
    return [Row([validated, tradeoff]), table, caveat]


def _collinearity(diagnosis: Diagnosis) -> list[Block]:
    found = diagnosis.collinearity
    channels = found.channels.dropna(subset="vif")
    correlation = "{:z.2f}".format
    columns = [
        Column("Channel", channels["channel"]),
        Column("VIF", channels["vif"], bounded, shade=-1.0 * (channels["vif"] >= HIGH_VIF)),
        Column("Hard to tell from", channels["confused_with"].replace("", MISSING)),
    ]
    if len(channels) > 1:
        columns.append(Column("Most like", channels["closest"]))
        columns.append(Column("Correlation", channels["correlation"], correlation))
    note = (
        "VIF: how many times an estimate's variance grows because other columns, the baseline's too, "
        "can imitate it."
    )
    inflation = Table(columns, "Variance inflation", note)
    pairs = found.correlations.groupby("other", sort=False)["correlation"]
    cells = (Column(str(name), values, correlation, shade=values) for name, values in pairs)
    matrix = Table(
        [Column("Channel", channels["channel"]), *cells], "Correlations", "After adstock and saturation."
    )
    condition = Note(
        f"The condition number is {bounded(found.media_condition_number)} for the channels alone, "
        "where over 30 "
        f"is severe. With the baseline it is {bounded(found.condition_number)}; "
        "its trend columns overlap by design."
    )
    if len(channels) < 2:
        return [inflation, condition]
    shown = matrix if len(channels) <= _MOST_IN_A_MATRIX else Details("All correlations", [matrix])
    return [inflation, shown, condition]


def diagnosis_brief(diagnosis: Diagnosis) -> Brief:
    run, table, terms = diagnosis.run, diagnosis.estimators, Terms.of(diagnosis.run.structure)
    headings = ESTIMATORS | ({CONSENSUS: "Consensus"} if CONSENSUS in table else {})
    floor = 0.0 if terms.is_cost else None
    ranks = table[[f"{name}_rank" for name in ESTIMATORS]].astype(float)
    places = list(map(_places, ranks.min(axis=1), ranks.max(axis=1)))
    columns = [
        Column("Channel", table["channel"]),
        *(Column(text, terms.shown(table[name].clip(lower=floor)), ratio) for name, text in headings.items()),
        Column("Rank", places, shade=-table["rank_changes"].astype(float)),
        Column("VIF", diagnosis.collinearity.channels["vif"][: len(table)], bounded),
    ]
    title = f"{terms.measure} at the transforms of ridge model {run.model.id}"
    scope = "This is about the ridge model. `mmm validate` tests the consensus, which has no such penalty."
    return Brief(diagnosis.verdict, columns, diagnosis.findings, title, [scope] * bool(run.consensus))


def _estimators(diagnosis: Diagnosis) -> list[Block]:
    terms = Terms.of(diagnosis.run.structure)
    lambdas = ", ".join(
        f"{ESTIMATORS[name].lower()} {amount(at)}" for name, at in diagnosis.estimator_lambdas.items() if at
    )
    return [
        Table(
            diagnosis_brief(diagnosis).columns,
            f"{terms.measure} under each estimator",
            f"{terms.meaning} A tinted rank marks a channel that clearly changes places.",
        ),
        Note(
            f"Lambda: {lambdas}. The run's own penalty keeps its searched lambda; "
            "the others are cross-validated."
        ),
    ]


def _places(best: float, worst: float) -> str:
    if np.isnan(best):
        return MISSING
    return f"{best:.0f}" if best == worst else f"{best:.0f} to {worst:.0f}"
