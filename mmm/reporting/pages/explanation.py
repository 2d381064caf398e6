"""explanation.html, and the same answer as a section of a run's report."""

import numpy as np
import pandas as pd

from mmm.errors import InputError
from mmm.explanation.bridge import BASELINE, CONTROL, COVERAGE, ORGANIC, PAID, UNEXPLAINED
from mmm.explanation.columns import efficiency_columns
from mmm.explanation.explaining import Explanation, explain
from mmm.explanation.wording import from_to, labels, meanings
from mmm.formatting import amount
from mmm.planning.display import change, signed
from mmm.reporting.charts.bridge import bridge
from mmm.reporting.charts.chart import Key
from mmm.reporting.pages import (
    Block,
    Chart,
    Column,
    Details,
    Findings,
    KeyFigure,
    KeyFigures,
    Lead,
    Note,
    Page,
    Picker,
    Rule,
    Section,
    Series,
    Table,
    intervals,
)
from mmm.reporting.pages.about import about
from mmm.reporting.palette import BLUE, GREEN, GREY, MUTED, ORANGE, SKY
from mmm.results import Run
from mmm.results.estimate import Estimate, per
from mmm.results.lines import CHANNEL

_KINDS = {
    PAID: Key("Paid media", BLUE, "bar"),
    ORGANIC: Key("Organic", SKY, "bar"),
    CONTROL: Key("Controls", ORANGE, "bar"),
    BASELINE: Key("Baseline", MUTED, "bar"),
    COVERAGE: Key("Periods and markets covered", GREEN, "bar"),
    UNEXPLAINED: Key("Unexplained", GREY, "bar"),
}
_POOLED = {
    PAID: "other paid channels",
    ORGANIC: "other organic channels",
    CONTROL: "other controls",
    BASELINE: "other baseline parts",
}
_MOST_STEPS, _MOST_IN_REPORT, _MOST_CHANNELS, _MOST_MARKETS = 16, 10, 12, 40
_VISIBLE = 0.02  # of the largest step
_PARTS = (
    "“From spend” values the change in spend at the two stretches' joint return. “From efficiency” is the "
    "change in that return. “From carryover” is effect that crossed the edges of the dates. Totals add up "
    "the channels, so moving money between them counts as spend."
)


def explanation_page(result: Explanation) -> Page:
    brief, terms = result.brief, result.terms
    moved, growth = result.after - result.before, result.drivers["growth"].sum(skipna=False)
    figures = [
        KeyFigure("Before", amount(result.before), result.against.name),
        KeyFigure("After", amount(result.after), result.dates.name),
        KeyFigure("Change", signed(moved), "" if np.isnan(growth) else change(growth)),
        KeyFigure.of("From paid media", result.bridge.total((PAID,)), signed),
    ]
    blocks: list[Block] = [
        Lead(brief.verdict),
        KeyFigures(figures),
        Findings(brief.findings) if brief.findings else None,
        _bridge_chart(result, _MOST_STEPS),
        Section(
            "More spend, or better efficiency?",
            [
                " ".join(result.notes),
                _efficiency_chart(result),
                _efficiency_table(result),
                _causes_table(result),
            ],
            "Channels",
        ),
        _markets_section(result),
        Section("Every driver", [_drivers_table(result)], "Drivers"),
    ]
    return Page(f"Why {terms.target} changed", result.title, blocks, about(result.run))


def change_section(run: Run) -> Section | None:
    """The last year against the one before, or the nearest comparison that the window allows."""
    try:
        result = explain(run)
    except InputError:
        return None
    blocks: list[Block] = [
        result.verdict,
        _bridge_chart(result, _MOST_IN_REPORT),
        " ".join(result.notes),
        Details("Each channel: more spend, or better efficiency?", [_efficiency_table(result)]),
        Details("Every driver", [_drivers_table(result)]),
        Note(*(f"{finding.message} " for finding in result.findings)) if result.findings else None,
    ]
    return Section(f"Why {result.terms.target} changed", blocks, "Change")


def _bridge_chart(result: Explanation, most: int, market: int | None = None) -> Chart:
    chosen = slice(None) if market is None else [market]
    point, draws = result.bridge.point[chosen].sum(axis=0), result.bridge.draws[:, chosen].sum(axis=1)
    steps = _steps(result.drivers.assign(change=point), most)
    members = np.array([np.isin(np.arange(len(point)), places) for places in steps["places"]], np.float64).T
    after, before = result.sides.summed(result.run.dataset.target)[chosen].sum(axis=0)
    chart = bridge(
        f"From {from_to(before, after)}",
        steps["label"],
        Estimate.of(point @ members, draws @ members),
        [_KINDS[kind].color for kind in steps["kind"]],
        total="Actual change",
        format=signed,
        note=f"Change in {result.terms.target}: {result.title}."
        + " Lines are 90% intervals." * (len(draws) > 1)
        + f" {meanings(steps['label'])}".rstrip(),
    )
    return chart.keyed(*dict.fromkeys(_KINDS[kind] for kind in steps["kind"]))


def _steps(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """The largest drivers by kind, with the rest of each kind pooled. `places` are their rows in `table`."""
    table = table.assign(label=labels(table), size=table["change"].abs())
    is_large = (table["size"].rank(ascending=False) <= most) & (
        table["size"] > _VISIBLE * table["size"].max()
    )
    steps = []
    for kind in _KINDS:
        rows = table[(table["kind"] == kind) & ((table["size"] > 0) | (kind == UNEXPLAINED))]
        rest = rows[~is_large[rows.index]] if kind in _POOLED else rows[:0]
        rest = rest if len(rest) > 1 else rest[:0]
        own = rows.drop(rest.index).sort_values("change", ascending=False)
        steps += [(label, kind, [place]) for place, label in own["label"].items()]
        steps += [(f"{len(rest)} {_POOLED[kind]}", kind, list(rest.index))] if len(rest) else []
    return pd.DataFrame(steps, columns=["label", "kind", "places"])


def _efficiency_chart(result: Explanation) -> Chart | None:
    table = result.channels[result.channels["level"] == CHANNEL]
    sizes = table[["from_spend", "from_efficiency"]].abs().sum(axis=1)
    shown = table.loc[sizes[sizes > 0].nlargest(_MOST_CHANNELS).index]
    series = [
        Series(name, *Estimate.from_columns(shown, column), color=color)
        for name, column, color in (
            ("From spend", "from_spend", BLUE),
            ("From efficiency", "from_efficiency", ORANGE),
        )
    ]
    if shown.empty:
        return None
    note = f"Change in {result.terms.target}."
    note += f" These are the {len(shown)} largest." if len(shown) < (sizes > 0).sum() else ""
    return intervals(
        "What moved each channel's effect",
        shown["channel"],
        series,
        format=signed,
        note=note,
        rule=Rule(0.0),
    )


def _efficiency_table(result: Explanation) -> Table:
    note = _PARTS + " A lower CPA is better." * result.terms.is_cost
    return Table(
        efficiency_columns(result.channels, result.terms), "Spend against efficiency", note, total=True
    )


def _causes_table(result: Explanation) -> Block:
    table = result.channels[result.channels["from_efficiency"] != 0]
    if not (table["from_conditions"].abs() > 1e-6 * table["from_efficiency"].abs()).any():
        return Note(
            "In this model the same spend would have done as well on either dates. Efficiency changed only "
            "with the level and timing of spend: more of it runs into diminishing returns."
        )
    columns = [
        Column("Channel", table["channel"]),
        Column.of("From efficiency", Estimate.from_columns(table, "from_efficiency"), signed),
        Column("Level and timing of spend", table["from_efficiency"] - table["from_conditions"], signed),
        Column.of("Conditions", Estimate.from_columns(table, "from_conditions"), signed),
    ]
    note = (
        "More spend runs into diminishing returns. Conditions are what would have changed for the very same "
        "spend: media prices, the season, the size of the business, and drift in how well the channel works."
    )
    return Table(columns, "Why efficiency changed", note, total=True)


def _drivers_table(result: Explanation) -> Table:
    table = result.drivers
    moves = [
        "" if np.isnan(before) else f"{amount(before)} to {amount(after)}"
        for before, after in zip(table["level_before"], table["level_after"], strict=True)
    ]
    changes = Estimate.from_columns(table, "change")
    total = Estimate(result.after - result.before, np.nan, np.nan)
    columns = [
        Column("Driver", [*labels(table), "Actual change"]),
        Column.of(f"Change in {result.terms.target}", Estimate(*map(np.append, changes, total)), signed),
        Column("Growth", [*table["growth"], table["growth"].sum(skipna=False)], change),
        *[Column("Its average went from", [*moves, ""])] * any(moves),
    ]
    note = "Growth is the change over the earlier total. The drivers add up; their intervals don't."
    return Table(columns, note=f"{note} {meanings(labels(table))}".rstrip(), total=True)


def _markets_section(result: Explanation) -> Section | None:
    dataset = result.run.dataset
    if not dataset.is_panel:
        return None
    after, before = result.sides.summed(dataset.target).T
    order = np.argsort(-np.abs(after - before), kind="stable")[:_MOST_MARKETS]
    kinds = np.array([_KINDS[driver.kind].name for driver in result.bridge.drivers])
    columns = [
        Column("Market", np.array(dataset.markets)[order]),
        Column("Actual change", (after - before)[order], signed),
        Column("Growth", (per(after, np.where(dataset.is_net, np.nan, before)) - 1)[order], change),
        *(
            Column(name, result.bridge.point[order] @ (kinds == name), signed)
            for name in dict.fromkeys(kinds.tolist())
        ),
    ]
    views = {dataset.markets[market]: [_bridge_chart(result, _MOST_IN_REPORT, market)] for market in order}
    note = f"These are the {len(order)} that moved most; explanation_markets.csv has all."
    table = Table(columns, f"Change in {result.terms.target}", note * (len(order) < len(dataset.markets)))
    return Section("Market by market", [table, Picker("Market", views)], "Markets")
