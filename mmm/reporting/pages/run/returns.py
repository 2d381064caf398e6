"""What each channel cost and returned."""

from dataclasses import replace

import pandas as pd

from mmm.formatting import percent, whole_percent
from mmm.reporting.charts.chart import Key
from mmm.reporting.pages import Block, Chart, Column, Series, Table, bars, intervals
from mmm.reporting.pages.break_even import break_even_rule
from mmm.reporting.pages.run.funding import OVER, UNCLEAR, UNDER
from mmm.reporting.palette import BLUE, GREEN, GREY, MUTED, RED
from mmm.results import Run
from mmm.results.health import LEAST_DATA_WEIGHT
from mmm.results.payback import payback_notes
from mmm.results.run_brief import channel_columns
from mmm.results.terms import Terms

_MOST_EVIDENCE_BARS = 14
_SIDES = {
    UNDER: Key("Under-funded", GREEN, "dots"),
    OVER: Key("Over-funded", RED, "dots"),
    UNCLEAR: Key("Can't tell", MUTED, "dots"),
}


def return_chart(table: pd.DataFrame, terms: Terms) -> Chart:
    """`table` has rows of channels.csv or markets.csv, as in all of this module."""
    leans = _leans_on_prior(table)
    series = Series("", *terms.columns(table), color=BLUE, hollow=leans)
    note = terms.meaning + _range_note(table)
    what = (
        "what each conversion has cost (lower is better)"
        if terms.is_cost
        else "what the spend so far returned"
    )
    chart = _by_channel(f"{terms.measure}: {what}", table, [series], terms, note)
    keys = Key("Informed by the data", BLUE, "dots"), Key("Rests mostly on assumptions", BLUE, "hollow")
    return chart.keyed(*keys) if leans.any() else chart


def marginal_chart(table: pd.DataFrame, terms: Terms, funding: pd.DataFrame) -> Chart:
    sides = funding["side"][table.index].tolist()
    colors = [_SIDES[side].color for side in sides] if len(table) > 1 else BLUE
    series = Series("", *terms.columns(table, "marginal_roi"), color=colors, hollow=_leans_on_prior(table))
    what = "what one more conversion costs" if terms.is_cost else "what a little more would return"
    note = "This, not the average, says where money should move." + " Lower is better." * terms.is_cost
    chart = _by_channel(f"Marginal {terms.measure}: {what}", table, [series], terms, note)
    return chart.keyed(*(key for side, key in _SIDES.items() if side in sides and len(table) > 1))


def compared_chart(
    table: pd.DataFrame, name: str, other: pd.DataFrame, other_name: str, terms: Terms
) -> Chart:
    series = [
        Series(name, *terms.columns(table), color=BLUE),
        Series(other_name, *terms.columns(other.loc[table.index]), color=GREY),
    ]
    return _by_channel(
        f"{terms.measure} beside the {other_name.lower()}", table, series, terms, terms.meaning
    )


def share_chart(table: pd.DataFrame) -> Chart | None:
    if len(table) < 2:
        return None
    series = [
        Series("Share of spend", table["spend_share"], color=GREY),
        Series("Share of effect", table["effect_share"], color=BLUE),
    ]
    note = "A channel whose effect outruns its spend returned more than the average."
    return bars("Spend against effect", table["channel"], series, format=percent, note=note)


def evidence_chart(table: pd.DataFrame) -> Chart | None:
    """Only beside a short chart: with many channels, the table's column reads better."""
    if table["data_weight"].isna().all() or len(table) > _MOST_EVIDENCE_BARS:
        return None
    colors = [GREY if leans else BLUE for leans in _leans_on_prior(table)]
    note = "The rest is the prior. Take a grey channel's figure as a belief that a lift test should check."
    series = [Series("", table["data_weight"], color=colors)]
    return bars(
        "How much of each figure comes from the data",
        table["channel"],
        series,
        format=whole_percent,
        note=note,
        reach=1,
    )


def return_columns(table: pd.DataFrame, terms: Terms) -> list[Column]:
    return channel_columns(
        table, terms, "roi", "marginal_roi", "spend", "contribution", "profit", "data_weight", "trust"
    )


def return_table(table: pd.DataFrame, terms: Terms, funding: pd.DataFrame) -> Table:
    columns, rows = return_columns(table, terms), funding.loc[table.index]
    note = f"{terms.meaning} " * terms.is_cost + terms.break_even_note
    note += " Small figures are 90% intervals." if table["roi_low"].notna().any() else ""
    if rows["chance"].notna().any():
        columns.append(Column("Beats the rest", rows["chance"], chance))
        note += (
            " “Beats the rest” is the chance that a little more spend returns more here than spread over the"
            " other channels."
        )
    columns.append(
        Column(
            "Verdict", rows["verdict"].str.capitalize(), dots=[_SIDES[side].color for side in rows["side"]]
        )
    )
    return Table(columns, "Returns by channel", note.strip())


def totals_blocks(run: Run) -> list[Block]:
    """The config's groups, and what a margin says of all the channels. Nothing without either."""
    terms = Terms.of(run.structure)
    if not (run.config.groups or terms.margin):
        return []
    table = run.groups.rename(columns={"group": "channel"})
    names, *figures = return_columns(table, terms)
    groups = Table([replace(names, heading="Group"), *figures], "Returns by group", total=True)
    return [
        groups if run.config.groups else None,
        " ".join(payback_notes(run.channels, table.iloc[-1:], terms)[1:]),
    ]


def chance(probability: float) -> str:
    """Never a certainty: a finite set of draws can't show one."""
    if probability > 0.99:
        return ">99%"
    return "<1%" if probability < 0.01 else whole_percent(probability)


def _by_channel(title: str, table: pd.DataFrame, series: list[Series], terms: Terms, note: str) -> Chart:
    return intervals(
        title, table["channel"], series, note=note, rule=break_even_rule(terms), log=terms.is_cost
    )


def _leans_on_prior(table: pd.DataFrame) -> "pd.Series[bool]":
    return table.get("data_weight", pd.Series(1.0, table.index)) < LEAST_DATA_WEIGHT


def _range_note(table: pd.DataFrame) -> str:
    return " Lines are 90% intervals." if table["roi_low"].notna().any() else ""
