"""A panel: its markets side by side, and each on its own."""

import numpy as np
import pandas as pd

from mmm.dataset import Finding
from mmm.formatting import amount, percent, ratio
from mmm.reporting.charts import Chart, Rule
from mmm.reporting.pages import (
    Block,
    Column,
    Details,
    Findings,
    Note,
    Picker,
    Row,
    Section,
    Series,
    Table,
    intervals,
)
from mmm.reporting.pages.run.fit import fit_chart
from mmm.reporting.pages.run.returns import return_chart, return_columns
from mmm.reporting.pages.run.view import View, by_spend
from mmm.reporting.palette import BLUE
from mmm.results import Run
from mmm.results.estimate import per, ranged
from mmm.results.markets import fits_poorly, market_data_weight, market_fit
from mmm.results.tables import contribution_table

_MOST_COLUMNS = 10
_MOST_UNFOLDED = 12
_MOST_IN_OVERVIEW = 200
# In bytes. They keep the file small enough to mail, however many markets there are.
_PICKER_BUDGET, _PER_MARKET, _PER_CHANNEL = 1_550_000, 12_000, 620


def markets_section(run: Run, view: View) -> Section | None:
    if not run.dataset.is_panel:
        return None
    parts = {
        str(name): rows for name, rows in contribution_table(run.model, by_market=True).groupby("market")
    }
    cells = run.markets
    if run.consensus:
        cells = cells.assign(
            data_weight=market_data_weight(run.consensus.model, run.consensus.data_weight).ravel()
        )
    tables = {str(name): rows.reset_index(drop=True) for name, rows in cells.groupby("market")}
    overview = by_spend(_overview(run, parts)).iloc[:_MOST_IN_OVERVIEW]
    most = _PICKER_BUDGET // (_PER_MARKET + _PER_CHANNEL * len(run.dataset.paid))
    views = {
        name: _market(
            View(run.model, by_spend(tables[name]), parts[name].reset_index(drop=True)), explained, is_poor
        )
        for name, explained, is_poor in overview[["market", "r_squared", "is_poor"]][:most].to_numpy()
    }
    pooled = (
        "The markets are pooled: one with little evidence of its own borrows from the others."
        if run.config.pooling == "partial"
        else "Each market is fitted on its own."
    )
    totals = _overview_table(overview, view)
    cut = f"This section has the {len(overview)} largest markets; markets.csv has all."
    blocks: list[Block] = [
        f"{pooled} Everything else on this page is the total over all markets.",
        Note(cut) if len(overview) < len(run.dataset.markets) else None,
        _overview_chart(overview, view),
        _grid(overview, tables, view),
        Details("Each market's totals", [totals]) if len(overview) > _MOST_UNFOLDED else totals,
        Picker("Market", views),
        Note(f"The menu has the {most} largest markets; markets.csv has all.") if len(parts) > most else None,
    ]
    return Section("How the markets differ", blocks, "Markets")


def _overview(run: Run, parts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    dataset, paid = run.dataset, len(run.dataset.paid)
    spend = dataset.window_spend.sum(axis=1)
    driven = run.model.headline(run.model.window_totals)[:, :paid].sum(axis=1)
    draws = run.interval_model.window_totals[:, :, :paid].sum(axis=2)
    targets = [
        parts[name]["actual"].mean() * len(parts[name]) if name in parts else np.nan
        for name in dataset.markets
    ]
    explained = market_fit(run.model)
    return pd.DataFrame({"market": dataset.markets, "target": targets, "r_squared": explained}).assign(
        is_poor=fits_poorly(dataset, explained),
        spend=spend,
        contribution=driven,
        **ranged("roi", per(driven, spend), per(draws, spend)),
    )


def _overview_chart(overview: pd.DataFrame, view: View) -> Chart:
    terms, table = view.terms, view.channels
    overall = terms.shown(table["contribution"].sum() / table["spend"].sum())
    return intervals(
        f"{terms.measure} of all paid media, by market",
        overview["market"],
        [Series("", *terms.columns(overview), color=BLUE)],
        note=f"{terms.meaning} The largest spend comes first.",
        rule=Rule(overall, "all markets") if np.isfinite(overall) else None,
        log=terms.is_cost,
    )


def _overview_table(overview: pd.DataFrame, view: View) -> Table:
    return Table(
        [
            Column("Market", overview["market"]),
            Column.of(view.terms.measure, view.terms.columns(overview), ratio),
            Column("Spend", overview["spend"], amount),
            Column(view.terms.effect_heading, overview["contribution"], amount),
            Column(view.terms.target, overview["target"], amount),
            Column("Media's share", overview["contribution"] / overview["target"], percent),
            Column("Fit (R²)", overview["r_squared"], percent, shade=-1.0 * overview["is_poor"]),
        ],
        "Totals by market",
    )


def _grid(overview: pd.DataFrame, tables: dict[str, pd.DataFrame], view: View) -> Table:
    channels, terms = view.funded.iloc[:_MOST_COLUMNS], view.terms
    roi = np.array([tables[name]["roi"].to_numpy()[channels.index] for name in overview["market"]]).T
    with np.errstate(divide="ignore", invalid="ignore"):
        shades = np.log2(roi / channels["roi"].to_numpy()[:, None])
    columns = [
        Column(name, terms.shown(values), ratio, shade=shade)
        for name, values, shade in zip(channels["channel"], roi, shades, strict=True)
    ]
    note = "Blue is better than the channel does over all markets, orange worse. Small gaps may be noise."
    note += f" These are the {_MOST_COLUMNS} largest channels." if len(view.funded) > _MOST_COLUMNS else ""
    return Table(
        [Column("Market", overview["market"]), *columns], f"{terms.measure} by market and channel", note
    )


def _market(view: View, explained: float, is_poor: bool) -> list[Block]:
    poor = Finding(
        "review",
        "Fit",
        "The model explains under half of this market's variation. Don't rely on its figures.",
    )
    return [
        Findings([poor]) if is_poor else None,
        Row([return_chart(view.funded, view.terms), fit_chart(view, explained=explained)]),
        Table(return_columns(view.channels, view.terms), "Returns in this market"),
    ]
