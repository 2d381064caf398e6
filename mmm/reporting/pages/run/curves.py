"""How returns diminish with spend, and how long they take to arrive."""

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.formatting import percent
from mmm.reporting.pages import (
    Block,
    Bullets,
    Chart,
    Details,
    Note,
    Row,
    Section,
    Series,
    Table,
    bars,
    intervals,
    lines,
    multiples,
)
from mmm.reporting.pages.run.view import View
from mmm.reporting.palette import BLUE, GREY, INK
from mmm.results.estimate import Estimate
from mmm.results.parameter_columns import estimate_of, overall, raw_columns, shape_columns
from mmm.results.parameters import DERIVED

_MULTIPLIERS = np.array([0, 0.04, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 1, 1.2, 1.45, 1.7, 2])


def curves_section(view: View, parameters: pd.DataFrame) -> Section:
    blocks: list[Block] = [
        response_chart(view),
        Row([_carryover_chart(view, parameters), _delay_chart(view, parameters)]),
        *_parameter_tables(parameters, view.terms.period),
    ]
    return Section("How returns change with spend and time", blocks, "Curves")


def response_chart(view: View, most: int | None = None, height: int = 170) -> Chart:
    """The curves of the `most` largest channels. Up to the average spend they are solid; past it, dashed."""
    table, periods = view.funded.iloc[:most], len(view.contributions)
    responses = _curves(view)
    so_far, spent = _MULTIPLIERS <= 1, _MULTIPLIERS == 1
    panels = []
    for place, name, spend in zip(table.index, table["channel"], table["spend"], strict=True):
        x, (y, low, high) = _MULTIPLIERS * spend / periods, responses[:, place] / periods
        series = [
            Series("", np.where(so_far, y, np.nan), low, high, BLUE),
            Series("More than that", np.where(so_far & ~spent, np.nan, y), color=BLUE, style="dashed"),
            Series("Average spend so far", y[spent], color=INK, style="dots", x=x[spent]),
        ]
        if view.terms.margin:
            line = x * view.terms.margin.break_even
            seen = np.where(line <= np.nanmax([y, high]), line, np.nan)
            series.append(Series("Break-even", seen, color=GREY, style="dashed"))
        panels.append(
            lines(
                name,
                x,
                series,
                x_name="Spend",
                y_name=view.terms.target,
                height=height if len(table) > 2 else 240,
            )
        )
    note = (
        f"Spend (across) and {view.terms.target} (up) in an average {view.terms.period}, with the spend's "
        "timing kept. Where a curve flattens, more spend adds little. Each panel has its own scale."
    )
    note += " Bands are 90% intervals." if view.model.draws > 1 else ""
    note += " Above the break-even line, spend pays for itself." * bool(view.terms.margin)
    title = "Response curves" + (f" of the {most} largest channels" if len(table) < len(view.funded) else "")
    return multiples(title, panels, note=note)


def _carryover_chart(view: View, parameters: pd.DataFrame) -> Chart:
    channels = view.funded["channel"]
    later = 1 - estimate_of(overall(parameters), "share_at_once", channels).value
    note = f"The share of the effect that comes after the {view.terms.period} of the spend."
    return bars("Carryover", channels, [Series("", later, color=BLUE)], format=percent, note=note, reach=1)


def _curves(view: View) -> Floats:
    """(value, low, high; paid channels; multipliers).

    A sample of the draws gives the shapes, and the table pins them at what was spent. `response_curves`, with
    all the draws and its data frames, would take as long as the rest of the page.
    """
    model, table = view.sample, view.channels.sort_index()
    draws = np.stack([model.totals(multiplier=multiplier) for multiplier in _MULTIPLIERS], axis=-1)
    responses = np.array(Estimate.of(model.headline(draws).sum(axis=0), draws.sum(axis=1)))[:, : len(table)]
    exact = np.array(Estimate.from_columns(table, "contribution"))[..., None]
    sampled = responses[..., _MULTIPLIERS == 1]
    return responses * np.divide(exact, sampled, out=np.ones_like(exact), where=sampled > 0)


def _delay_chart(view: View, parameters: pd.DataFrame) -> Chart:
    channels, period = view.funded["channel"], view.terms.period
    periods = estimate_of(overall(parameters), "time_to_90_percent", channels).map(
        lambda times: np.maximum(np.ceil(times), 1)
    )
    return intervals(
        f"{period.title()}s until the effect has arrived",
        channels,
        [Series("", *periods, color=BLUE)],
        format=lambda count: "-" if np.isnan(count) else f"{round(count, 1):g}",
        note=f"90% of it, counting the {period} of the spend as the first.",
    )


def _parameter_tables(parameters: pd.DataFrame, period: str) -> list[Block]:
    note = (
        "The half-life is the time until half of the effect has arrived, and the three shares say when it "
        "comes. Steady spend at half-saturation gives half of the most that the channel can give. An organic "
        "channel's spend is its own volume."
    )
    shapes = Table(shape_columns(parameters, period), "Carryover and saturation", note)
    if "market" in parameters:
        return [
            shapes,
            Note("channel_parameters.csv has each market's figures, and the model's own parameters."),
        ]
    raw = parameters[~parameters["parameter"].isin(DERIVED)]
    meanings = Bullets(dict(zip(raw["parameter"], raw["meaning"], strict=True)))
    return [
        shapes,
        Details("The model's own parameters", [Table(raw_columns(raw)), meanings]) if len(raw) else None,
    ]
