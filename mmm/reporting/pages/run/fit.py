"""The model against what happened: the target, and the lift tests."""

import numpy as np
import pandas as pd

from mmm.formatting import amount, percent
from mmm.reporting.pages import Block, Chart, Row, Section, Series, intervals, lines
from mmm.reporting.pages.run.view import View
from mmm.reporting.palette import BLUE, GREY, INK, MUTED, ORANGE
from mmm.results.health import residuals
from mmm.results.tables import r_squared

_Z90 = 1.645


def fit_section(view: View, lifts: pd.DataFrame) -> Section:
    blocks: list[Block] = [fit_chart(view, main=True), Row([_residual_chart(view), lift_chart(lifts)])]
    return Section("How well the model matches what happened", blocks, "Fit")


def fit_chart(view: View, *, main: bool = False, explained: float | None = None) -> Chart:
    table = view.contributions
    series = [
        Series("Actual", view.points(table["actual"]), color=GREY),
        Series("Modelled", view.points(table["predicted"]), color=BLUE),
        Series("Baseline, without any channel", view.points(view.baseline), color=ORANGE),
    ]
    explained = r_squared(table, view.model) if explained is None else explained
    note = f"{view.per_period} The model explains {percent(explained)} of the variation (R²)."
    title = f"Actual and modelled {view.terms.target}"
    return lines(title, view.dates, series, note=note, height=300 if main else 240)


def lift_chart(lifts: pd.DataFrame) -> Chart | None:
    if lifts.empty:
        return None
    labels = [f"{name}, {start:%b %Y}" for name, start in zip(lifts["channel"], lifts["start"], strict=True)]
    measured, margin = lifts["measured"], _Z90 * lifts["standard_error"]
    series = [
        Series("Measured", measured, measured - margin, measured + margin, INK),
        Series("Modelled", lifts["modelled"], lifts["modelled_low"], lifts["modelled_high"], BLUE),
    ]
    note = "With 90% intervals. The model was fitted to these tests, so agreement is no independent proof."
    return intervals("Lift tests: measured and modelled", labels, series, format=amount, note=note)


def _residual_chart(view: View) -> Chart:
    errors = residuals(view.contributions, view.model)
    series = [Series("", errors, color=MUTED, style="cloud" if len(errors) > 400 else "line")]
    note = "Actual less modelled. Spikes or long runs on one side point to a driver that the model lacks."
    reach = float(np.nan_to_num(errors.abs().max()))
    return lines(
        "Residuals",
        view.contributions["date"],
        series,
        note=note,
        y_name="Actual less modelled",
        y_range=(-reach, reach),
        height=170,
    )
