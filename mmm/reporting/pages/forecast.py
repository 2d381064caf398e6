"""forecast.html: the target under a plan, after the periods that led up to it."""

import numpy as np
import pandas as pd

from mmm.formatting import amount
from mmm.planning.dates import PERIODS_A_YEAR, horizon
from mmm.planning.display import signed
from mmm.planning.forecast.forecasting import Forecast
from mmm.reporting.pages import (
    Chart,
    Column,
    Details,
    Findings,
    KeyFigure,
    KeyFigures,
    Lead,
    Page,
    Picker,
    Section,
    Series,
    Table,
    lines,
    waterfall,
)
from mmm.reporting.pages.about import about, days_text
from mmm.reporting.palette import BLUE, GREY, INK
from mmm.results import Run
from mmm.results.brief import date_column
from mmm.results.estimate import Estimate
from mmm.results.run_brief import channel_columns
from mmm.results.terms import Terms
from mmm.results.trust import LEVEL_NAMES

_MOST_PARTS = 12


def forecast_page(forecast: Forecast) -> Page:
    run, periods, total = forecast.run, forecast.periods, forecast.total
    terms, spend = Terms.of(run.structure), forecast.channels["spend"].sum()
    figures = [
        KeyFigure.of(f"Total {terms.target}", total, amount),
        KeyFigure(
            "Media spend",
            amount(spend),
            f"buys {amount(forecast.channels['own_response'].sum())} in {terms.target}, "
            "within these dates and after",
        ),
    ]
    if forecast.change and any(forecast.change) and not run.trust.failed:
        figures.append(KeyFigure.of(f"Change in {terms.target} from the plan", forecast.change, signed))
    figures.append(KeyFigure("Trust in the model", LEVEL_NAMES[run.trust.level]))
    by_market = {
        str(name): [predictions(str(name), run, table, run.dataset.market_index(str(name)))]
        for name, table in (forecast.markets.groupby("market", sort=False) if run.dataset.is_panel else ())
    }
    rows = horizon(run.structure).rows_between(periods["date"].min(), periods["date"].max())
    return Page(
        "Forecast",
        f"{terms.target}, {days_text(run, rows)}, {run.model.id} model",
        [
            Lead(forecast.verdict),
            Findings(run.warnings) if run.warnings else None,
            KeyFigures(figures),
            predictions(f"Each {terms.period}'s {terms.target}", run, periods),
            Details("The figures", [Table(prediction_columns(periods))]),
            Section("What drives it", [_parts(forecast), _channels(forecast, terms)]),
            Section("Markets", [Picker("Market", by_market)]) if by_market else None,
            Section("What was assumed", [Findings(forecast.findings)]) if forecast.findings else None,
        ],
        about(run, periods["date"], forecast.channels["spend"]),
    )


def predictions(title: str, run: Run, periods: pd.DataFrame, market: int | None = None) -> Chart:
    """Predicted periods with their interval, and the target itself from up to a year before them."""
    dataset, calendar = run.dataset, run.dataset.calendar
    target = (
        np.where(dataset.present, dataset.target, 0.0).sum(axis=0)
        if market is None
        else dataset.target[market]
    )
    first = int(np.searchsorted(calendar.dates, periods["date"].to_numpy()[0]))
    reach = min(PERIODS_A_YEAR[calendar.frequency], max(3 * len(periods), 12))
    before = slice(max(first - reach, 0), first)
    actual = Series(
        "Actual",
        np.r_[target[before], periods["actual"]],
        color=INK,
        x=np.r_[calendar.dates[before], periods["date"].to_numpy().astype("datetime64[D]")],
    )
    predicted = Series(
        "Predicted", periods["predicted"], periods["predicted_low"], periods["predicted_high"], BLUE
    )
    note = "The band is the 90% interval: it should hold nine periods in ten."
    return lines(title, periods["date"], [predicted, actual], note=note, zero=False, height=300)


def prediction_columns(periods: pd.DataFrame) -> list[Column]:
    columns = [
        date_column("Date", periods["date"]),
        Column.of("Predicted", Estimate.from_columns(periods, "predicted"), amount),
    ]
    return columns + [Column("Actual", periods["actual"], amount)] * bool(periods["actual"].notna().any())


def _parts(forecast: Forecast) -> Chart:
    media = forecast.periods[list(forecast.run.dataset.channels)].sum().sort_values(ascending=False)
    parts = [("Baseline", forecast.total.value - media.sum()), *media.iloc[:_MOST_PARTS].items()]
    if len(media) > _MOST_PARTS:
        parts.append(("Other channels", media.iloc[_MOST_PARTS:].sum()))
    return waterfall(
        "Parts of the total",
        [str(name) for name, _ in parts],
        [value for _, value in parts],
        colors=[GREY, *[BLUE] * (len(parts) - 1)],
        note="The baseline holds trend, season, holidays and controls.",
    )


def _channels(forecast: Forecast, terms: Terms) -> Table:
    table = forecast.channels
    columns = channel_columns(table, terms, "spend", "contribution", "roi", "profit", "trust")
    note = (
        "A contribution falls within the dates, and includes what carries over from earlier spend. "
        f"The {terms.measure} counts only what the spend on these dates buys, within them and after. "
        f"{terms.meaning} {terms.break_even_note}"
    )
    return Table(columns, "Paid media", note.strip())
