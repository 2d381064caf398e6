"""The page of `mmm read-test`."""

import numpy as np

from mmm.experiments.read.result import Reading
from mmm.formatting import amount, counted, listed, percent, whole_percent
from mmm.reporting.charts import Chart, Rule, Series, bars, lines
from mmm.reporting.pages.blocks import Block, Bullets, Details, Findings, KeyFigure, KeyFigures, Lead, Row
from mmm.reporting.pages.page import Page, Section
from mmm.reporting.pages.table import Table
from mmm.reporting.palette import BLUE, GREY, INK
from mmm.results.brief import Column

_PAST_SHOWN = 4  # times the test's length
_FEWEST_SHOWN = 26
_CONTROLS_SHOWN = 10


def reading_page(reading: Reading) -> Page:
    days, test = reading.span, reading.config.test
    cooldown = f", and {counted(days.cooldown, 'day')} after" if days.cooldown else ""
    return Page(
        f"What the test of {test.channel} showed" if test.channel else "What the geo test showed",
        f"{reading.config.data.target} in {listed(reading.regions.names(reading.tested))}, "
        f"{days.start} to {days.end}{cooldown}",
        [
            Lead(reading.verdict),
            KeyFigures(_figures(reading)),
            Findings(reading.findings),
            Section("Before and during the test", _over_time(reading), "Over time"),
            Section("Could it be chance?", [_placebos(reading)], "Placebos"),
            Section("How it was worked out", _method(reading), "Method"),
        ],
    )


def _figures(reading: Reading) -> list[KeyFigure]:
    figures = [
        KeyFigure(label, show(estimate.value), estimate.interval_text(show))
        for label, estimate, show in reading.measures
    ]
    return [*figures, KeyFigure("Detectable effect", amount(reading.detectable), "with an 80% chance")]


def _over_time(reading: Reading) -> list[Block]:
    length, days, target = reading.comparison.length, reading.span, reading.config.data.target
    periods = reading.periods.tail(length + max(_PAST_SHOWN * length, _FEWEST_SHOWN))
    dates, during = periods["date"].to_numpy(), periods.tail(length)
    rules = [Rule(np.datetime64(days.start), "Start")]
    rules += [Rule(np.datetime64(days.end), "Cooldown")] if days.measured_periods > days.periods else []
    paths = lines(
        f"The tested markets' {target}",
        dates,
        [
            Series("Actual", periods["actual"], color=INK),
            Series("Without the test", periods["counterfactual"], color=BLUE, style="dashed"),
        ],
        note="Before the start the forecast was fitted to these rows, so it lies closer than it will later.",
        x_rules=rules,
        zero=False,
        tips=True,
    )
    gaps = lines(
        "The gap", dates, [Series("", periods["gap"])], note="Actual less forecast.", x_rules=rules, tips=True
    )
    _, low, high = reading.interval
    total = lines(
        "The gap, added up",
        during["date"].to_numpy(),
        [
            Series("", during["gap"].cumsum()),
            Series("", [reading.effect], [low], [high], BLUE, "dots", x=during["date"].to_numpy()[-1:]),
        ],
        note="It ends at the effect, with its 90% interval.",
        tips=True,
    )
    return [paths, Row([gaps, total if length > 1 else None])]


def _placebos(reading: Reading) -> Chart:
    found = np.sort(reading.placebos["effect"].to_numpy())
    larger = int((np.abs(found) >= abs(reading.effect)).sum())
    return lines(
        "Effects found where nothing was changed",
        found,
        [Series("", (np.arange(len(found)) + 0.5) / len(found), color=GREY, style="cloud")],
        note=f"Each dot is a placebo, rescaled to the tested markets' noise. {larger:,} of {len(found):,} "
        "are as far from zero as the test.",
        format=whole_percent,
        x_label=f"Change in {reading.config.data.target}",
        y_label="Placebos below it",
        x_rules=[Rule(reading.effect, "The test")],
    )


def _method(reading: Reading) -> list[Block]:
    methods = reading.methods.sort_values("weight", ascending=False, kind="stable")
    controls = reading.markets.dropna().nlargest(_CONTROLS_SHOWN, "weight")
    weights = bars(
        "The controls that count most",
        controls["market"],
        [Series("", controls["weight"])],
        format=percent,
        note=f"Of {int(reading.controls.sum()):,}, each scaled to the tested markets' size.",
    )
    columns = [
        Column("Method", methods["method"]),
        Column("Level set by", methods["anchor"]),
        Column("Effect", methods["effect"], amount),
        Column("Weight", methods["weight"], whole_percent),
    ]
    steps = {
        "Forecast": "The controls show what the tested markets would have done. Several methods forecast "
        "that, and are blended by how well they do on placebos.",
        "Adjusted for": listed(reading.config.test.adjust_for, most=20),
        "Interval": "The tested markets' errors in rehearsals before the test give their noise. Placebos in "
        "controls of like size show how it adds up over the test's own dates.",
        "Assumed": "The test didn't touch the controls, and nothing else changed just in the tested ones.",
    }
    return [Bullets(steps), weights, Details("What each method finds alone", [Table(columns)])]
