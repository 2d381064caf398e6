"""How returns diminish with spend, and how long they take to arrive."""

import numpy as np

from mmm.arrays import Floats
from mmm.formatting import percent
from mmm.model import Model, interval
from mmm.reporting.pages import Block, Chart, Row, Section, Series, bars, intervals, lines, multiples
from mmm.reporting.pages.run.view import View
from mmm.reporting.palette import BLUE, INK
from mmm.results.estimate import Estimate
from mmm.transforms.response import unit_response

_MULTIPLIERS = np.array([0, 0.04, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 1, 1.2, 1.45, 1.7, 2])
_ARRIVED = 0.9


def curves_section(view: View) -> Section:
    blocks: list[Block] = [response_chart(view), Row([carryover_chart(view), _delay_chart(view)])]
    return Section("How returns change with spend and time", blocks, "Curves")


def response_chart(view: View, most: int | None = None, height: int = 170) -> Chart:
    """The curves of the `most` largest channels. Up to today's spend they are solid; past it, dashed."""
    table, periods = view.funded.iloc[:most], len(view.contributions)
    responses = _curves(view)
    so_far, today = _MULTIPLIERS <= 1, _MULTIPLIERS == 1
    panels = []
    for place, name, spend in zip(table.index, table["channel"], table["spend"], strict=True):
        x, (y, low, high) = _MULTIPLIERS * spend / periods, responses[:, place] / periods
        series = [
            Series("", np.where(so_far, y, np.nan), low, high, BLUE),
            Series("More than today", np.where(so_far & ~today, np.nan, y), color=BLUE, style="dashed"),
            Series("Today's spend", y[today], color=INK, style="dots", x=x[today]),
        ]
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
    title = "Response curves" + (f" of the {most} largest channels" if len(table) < len(view.funded) else "")
    return multiples(title, panels, note=note)


def carryover_chart(view: View) -> Chart:
    table = view.funded
    share = table["carryover"] / table["contribution"].where(table["contribution"] > 0)
    note = f"The share of a {view.terms.period}'s effect that would have come from earlier spend alone."
    return bars(
        "Carryover", table["channel"], [Series("", share, color=BLUE)], format=percent, note=note, reach=1
    )


def _curves(view: View) -> Floats:
    """(value, low, high; paid channels; multipliers).

    A sample of the draws gives the shapes, and the table pins them at today's spend. `response_curves`, with
    all the draws and its data frames, would take as long as the rest of the page.
    """
    model, table = view.sample, view.channels.sort_index()
    draws = np.stack([model.totals(multiplier=multiplier) for multiplier in _MULTIPLIERS], axis=-1)
    responses = np.array(Estimate.of(model.headline(draws).sum(axis=0), draws.sum(axis=1)))[:, : len(table)]
    exact = np.array(Estimate.from_columns(table, "contribution"))[..., None]
    sampled = responses[..., _MULTIPLIERS == 1]
    return responses * np.divide(exact, sampled, out=np.ones_like(exact), where=sampled > 0)


def _delay_chart(view: View) -> Chart:
    table, period = view.funded, view.terms.period
    draws = np.column_stack([_periods_to_arrive(view.sample, channel) for channel in table.index])
    draws[:, table["contribution"].to_numpy() <= 0] = np.nan
    low, high = interval(draws).round()
    series = Series("", np.ceil(np.median(draws, axis=0)), low, high, BLUE)
    return intervals(
        f"{period.title()}s until the effect has arrived",
        table["channel"],
        [series],
        format=lambda count: "-" if np.isnan(count) else f"{round(count, 1):g}",
        note=f"{percent(_ARRIVED)} of it, counting the {period} of the spend as the first.",
    )


def _periods_to_arrive(model: Model, channel: int) -> Floats:
    """(draws,): from the adstock of a single period's spend, shared among the markets as the real one was."""
    dataset = model.dataset
    pulse, layout = np.zeros(len(dataset.calendar)), model.structure.layouts[channel].carryover_alone
    pulse[0] = 1.0
    arrived = np.zeros((model.draws, len(pulse)))
    spend = dataset.window_spend[:, channel]
    for market in np.flatnonzero(spend):
        stock = unit_response(layout, model.shapes[:, market, channel], pulse, len(pulse), slice(None))
        arrived += spend[market] / spend.sum() * stock.cumsum(axis=1) / stock.sum(axis=1, keepdims=True)
    return 1.0 + (arrived < _ARRIVED).sum(axis=1)
