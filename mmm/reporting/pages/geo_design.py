"""The page of `mmm design-test`."""

import numpy as np

from mmm.experiments.comparison.comparison import POWER
from mmm.experiments.design.findings import belief_in_words
from mmm.experiments.design.options import power_of
from mmm.experiments.design.result import GeoDesign
from mmm.formatting import amount, counted, listed, percent, whole_percent
from mmm.reporting.charts import Chart, Rule, Series, lines
from mmm.reporting.pages.blocks import Bullets, Details, Findings, KeyFigure, KeyFigures, Lead
from mmm.reporting.pages.page import Page, Section
from mmm.reporting.pages.table import Table
from mmm.reporting.palette import BLUE, GREY
from mmm.results.brief import Column

_ROWS_SHOWN = 120


def design_page(design: GeoDesign) -> Page:
    chosen, config, markets = design.chosen, design.menu.config, design.markets
    figures = [
        KeyFigure("Detectable effect", percent(chosen.detectable / chosen.target), "with an 80% chance"),
        KeyFigure("Power", whole_percent(chosen.power), f"to show {belief_in_words(design.menu, chosen)}"),
        KeyFigure(
            "Length",
            counted(chosen.span.periods, design.menu.calendar.period_name),
            f"from {chosen.span.start}",
        ),
    ]
    if np.isfinite(chosen.spend):
        figures.append(
            KeyFigure("Spend added" if chosen.change > 0 else "Spend withheld", amount(chosen.spend))
        )
    groups = [Column("Market", markets["market"]), Column("Group", markets["group"])]
    shares = Table([*groups, Column(f"Share of {config.data.target}", markets["share"], percent)])
    tested = Bullets({"Test in": listed(design.tested, most=len(markets))})
    return Page(
        f"A geo test of {config.test.channel}" if config.test.channel else "A geo test",
        f"{config.data.target} in {counted(len(markets), 'market')}",
        [
            Lead(design.verdict),
            KeyFigures(figures),
            Findings(design.findings),
            Section("The markets", [tested, _paths(design), Details("Every market", [shares])], "Markets"),
            Section("What it can detect", [_power(design), _options(design)], "Power"),
        ],
    )


def _paths(design: GeoDesign) -> Chart:
    layout, group = design.menu.layout, design.chosen.group
    rows = np.flatnonzero(layout.past)[-_ROWS_SHOWN:]
    dates, sales = layout.regions.calendar.dates[rows], layout.regions.sales[:, rows]
    tested, controls = sales[group].sum(axis=0), sales[layout.usable & ~group].sum(axis=0)
    scaled = controls * np.abs(tested).sum() / (np.abs(controls).sum() or 1.0)
    return lines(
        "How the two groups have moved",
        dates,
        [Series("Tested markets", tested, color=BLUE), Series("Controls, scaled", scaled, color=GREY)],
        note="The markets were chosen on the rows before the dashed line, and are judged on the rest too.",
        x_rules=[Rule(dates[-min(layout.unseen, len(dates))])],
        zero=False,
        tips=True,
    )


def _power(design: GeoDesign) -> Chart:
    chosen = design.chosen
    effects = np.linspace(0, max(1.6 * chosen.detectable, 1.1 * chosen.lift), 60)
    return lines(
        "The chance of a clear result",
        effects / chosen.target,
        [Series("", power_of(effects, chosen.standard_error))],
        note="Clear means a 90% interval that shows the channel to work.",
        format=whole_percent,
        x_format=percent,
        x_label=f"True change in the tested markets' {design.menu.config.data.target}",
        x_rules=[Rule(chosen.lift / chosen.target, "Expected")],
        y_rules=[Rule(POWER)],
        tips=True,
    )


def _options(design: GeoDesign) -> Table:
    note = "The first is chosen: the cheapest with a power of 80%, or else the most powerful."
    return Table(design.brief.columns, "The tests considered", note)
