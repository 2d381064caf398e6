"""The words and columns that tell a run's answer, wherever it is shown."""

import math

import pandas as pd

from mmm.formatting import MISSING, amount, length, percent, ratio, whole_percent
from mmm.model import Model
from mmm.results.brief import Column, date_column
from mmm.results.estimate import Estimate
from mmm.results.terms import Terms

_TRUST_SHADES = {"high": 0.6, "medium": 0.0, "low": -0.8}


def run_verdict(channels: pd.DataFrame, share: float, model: Model) -> str:
    """A net target has no share."""
    effect, spend = amount(channels["contribution"].sum()), amount(channels["spend"].sum())
    dataset, target = model.dataset, model.structure.config.data.target
    last = dataset.calendar.ends[dataset.window][-1].item()
    periods = length(dataset.window.stop - dataset.window.start, dataset.calendar.period_name)
    spent = f"{spend} of spend in the {periods} to {last.day} {last:%b %Y}"
    if not channels["spend"].any():
        part = "" if math.isnan(share) else f", or {percent(share)} of {target}"
        return f"Media drove about {effect}{part}. No spend was given, so there is no ROI."
    if math.isnan(share):
        return f"Paid media added about {effect} to {target}, from {spent}."
    return f"Paid media drove about {percent(share)} of {target}: {effect} from {spent}."


def run_title(model: Model) -> str:
    dataset = model.dataset
    calendar, window = dataset.calendar, dataset.window
    markets = f", {len(dataset.markets)} markets" if dataset.is_panel else ""
    length = f"{window.stop - window.start} {calendar.period_name}s"
    return f"{calendar.span_of(window)}, {length}{markets}: {model.id} model"


def channel_columns(table: pd.DataFrame, terms: Terms, *names: str) -> list[Column]:
    """The channel, and those of the named columns that have figures, from rows like channels.csv's.

    With a margin, the profit ROI follows the ROI.
    """

    def column(name: str) -> Column:
        match name:
            case "roi" | "marginal_roi":
                heading = terms.measure if name == "roi" else f"Marginal {terms.measure}"
                return Column.of(heading, terms.columns(table, name), ratio)
            case "profit_roi" if terms.margin:
                return Column("Profit ROI", terms.margin.value * table["roi"], ratio)
            case "profit":
                return Column.of("Profit", Estimate.from_columns(table, name), amount)
            case "consensus_roi" | "pareto_roi":
                return Column(
                    f"{name.split('_')[0].title()} {terms.measure}", terms.shown(table[name]), ratio
                )
            case "contribution":
                return Column.of(terms.effect_heading, Estimate.from_columns(table, name), amount)
            case "trust":
                return trust_column(table[name])
            case "data_weight":
                return Column("From data", table[name].where(table["spend"] > 0), whole_percent)
        return Column(
            name.replace("_", " ").capitalize(), table[name], amount if name == "spend" else percent
        )

    may_be_blank = ("data_weight", "trust")
    applying = [name for name in names if name in table and (name not in may_be_blank or table[name].count())]
    if terms.margin and "roi" in applying:
        applying.insert(applying.index("roi") + 1, "profit_roi")
    return [Column("Channel", table["channel"]), *map(column, applying)]


def trust_column(grades: pd.Series) -> Column:
    return Column("Trust", grades.fillna(MISSING), shade=grades.map(_TRUST_SHADES).astype(float))


def lift_columns(tests: pd.DataFrame) -> list[Column]:
    return [
        Column("Channel", tests["channel"]),
        date_column("Start", tests["start"]),
        date_column("End", tests["end"]),
        Column("Measured", tests["measured"], amount),
        Column("Error", tests["standard_error"], amount),
        Column.of("Modelled", Estimate.from_columns(tests, "modelled"), amount),
    ]
