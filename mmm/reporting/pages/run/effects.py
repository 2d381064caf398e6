"""What lies behind a channel's one figure: change over time, the funnel, frequency and the long term."""

import numpy as np
import pandas as pd

from mmm.formatting import amount, percent, ratio, whole_percent
from mmm.reporting.charts.chart import Rule
from mmm.reporting.pages import Block, Chart, Details, Section, Series, Table, lines, multiples
from mmm.reporting.pages.run.view import View
from mmm.reporting.palette import BLUE
from mmm.results import Run
from mmm.results.brief import Column
from mmm.results.efficiency import STEADY
from mmm.results.estimate import Estimate
from mmm.results.funnel import DIRECT

_MOST_PANELS = 12


def effects_section(run: Run, view: View) -> Section | None:
    blocks = [*_efficiency(run, view), _funnel(run, view), *_frequency(run), _long_term(run, view)]
    return Section("How the channels work", blocks, "Effects") if any(blocks) else None


def _efficiency(run: Run, view: View) -> list[Block]:
    changes = run.efficiency_changes
    if changes.empty:
        return []
    chances = changes[["chance_of_rise", "chance_of_fall"]].max(axis=1)
    likeliest = changes["channel"][chances.nlargest(_MOST_PANELS).index]
    panels = []
    for name in likeliest:
        own = run.efficiency[run.efficiency["channel"] == name]
        series = [Series("", *Estimate.from_columns(own, "efficiency"), BLUE)]
        panels.append(
            lines(name, own["date"].to_numpy(), series, format=whole_percent, y_name="Efficiency", height=150)
        )
    chart = multiples(
        "Efficiency over time",
        panels,
        note="What the same spend brings, with 100% for the channel's average, apart from season and growth. "
        "Bands are 90% intervals. Plans use the latest level.",
    )
    change = Estimate.from_columns(changes, "change")
    # "0% to 0%" would read as certainty, where a change only has a chance of under 5% either way.
    ends = (np.where(change.low < change.high, end, np.nan) for end in change[1:])
    table = Table(
        [
            Column("Channel", changes["channel"]),
            Column.of("Last against first", Estimate(change.value, *ends), _signed),
            Column("Chance of a rise", changes["chance_of_rise"], whole_percent),
            Column("Chance of a fall", changes["chance_of_fall"], whole_percent),
            Column("Verdict", changes["verdict"]),
        ]
    )
    if (changes["verdict"] != STEADY).any():
        return [chart, table]
    steady = "No channel's efficiency has changed by more than chance. A small change would go unseen."
    return [steady, Details("Efficiency over time", [chart, table])]


def _funnel(run: Run, view: View) -> Table | None:
    paths = run.funnel
    if paths.empty:
        return None
    channels = paths["channel"].drop_duplicates()
    columns = [Column("Channel", channels)]
    for path, own in paths.groupby("path", sort=False):
        figures = Estimate.from_columns(own.set_index("channel").reindex(channels), "contribution")
        columns.append(Column.of("Directly" if path == DIRECT else f"Through {path}", figures, amount))
    columns.append(Column("In all", paths.groupby("channel", sort=False)["contribution"].sum(), amount))
    note = (
        f"In {view.terms.target}, over the window. Every other figure in this report is of the total. The "
        "split assumes that a unit which media drove is worth as much as any other; the total doesn't."
    )
    return Table(columns, "Directly, and through the funnel", note)


def _frequency(run: Run) -> list[Block]:
    best = run.frequencies
    if best.empty:
        return []
    table = Table(
        [
            Column("Channel", best["channel"]),
            Column("Recent", best["recent_frequency"], _times),
            Column.of("Best", Estimate.from_columns(best, "best_frequency"), _times),
            Column(
                "Seen",
                best["lowest_seen"].map(_times) + " to " + best["highest_seen"].map(_times),
            ),
            Column.of("Gain for the same money", Estimate.from_columns(best, "gain"), _signed),
            Column("Verdict", best["verdict"]),
        ],
        "The best frequency",
        "Among those seen. The gain is in effective impressions, if their price stays the same and there are "
        "more people to reach. Plans keep the recent frequency.",
    )
    curves = run.frequency_curves.groupby("channel", sort=False)
    panels = [
        _frequency_chart(str(name), own, recent)
        for (name, own), recent in zip(curves, best["recent_frequency"], strict=True)
    ]
    note = "With 100% for one at the recent frequency. Bands are 90% intervals."
    return [table, multiples("What an impression is worth, by frequency", panels, note=note)]


def _frequency_chart(name: str, curve: pd.DataFrame, recent: float) -> Chart:
    return lines(
        name,
        curve["frequency"].to_numpy(),
        [Series("", *Estimate.from_columns(curve, "worth"), BLUE)],
        format=whole_percent,
        x_format=_times,
        x_label="Frequency",
        y_name="Worth",
        x_rules=[Rule(recent, "Recent")],
        height=220,
    )


def _long_term(run: Run, view: View) -> Table | None:
    if "stated_multiplier" not in run.channels:
        return None
    stated = run.channels.dropna(subset="stated_multiplier")
    figures = stated["stated_long_term_roi"]
    is_cost = run.config.data.target_type == "conversions"
    return Table(
        [
            Column("Channel", stated["channel"]),
            Column("Measured " + ("CPA" if is_cost else "ROI"), stated["cpa" if is_cost else "roi"], ratio),
            Column("Your multiplier", stated["stated_multiplier"], ratio),
            Column("With it", 1 / figures if is_cost else figures, ratio),
        ],
        "Long-term effects, as you stated them",
        "The multipliers are yours, not the data's. No other figure, and no plan, uses them.",
    )


def _signed(change: float) -> str:
    return percent(change, signed=True) if change else "0%"


def _times(frequency: float) -> str:
    return f"{frequency:.1f}"
