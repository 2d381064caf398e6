"""The tables that describe one model."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.model import Model
from mmm.model.model import slope_of
from mmm.results.controls import components, window_target
from mmm.results.earnings import Earnings, earnings
from mmm.results.estimate import Estimate, per, ranged
from mmm.results.lines import CHANNEL, TOTAL, Lines
from mmm.results.profit import Margin


def channel_table(
    model: Model,
    rows: slice | None = None,
    *,
    by_market: bool = False,
    intervals_from: Model | None = None,
    lines: Lines | None = None,
    margin: Margin | None = None,
    by_spend_date: bool = False,
) -> pd.DataFrame:
    """Spend, effect and return of each paid channel, or of other `lines`, over `rows` (the window).

    A single ridge model has no intervals of its own, so it takes them from the consensus. With
    `by_spend_date`, the returns on a part of the window are those of its own spend: see `earnings`.
    """
    dataset = model.dataset
    span = dataset.window if rows is None else rows
    held = lines or Lines.of(model.structure, CHANNEL)
    all_media = Lines.of(model.structure, TOTAL)

    def shown(values: Floats, of: Lines = held) -> Floats:
        """(..., markets, channels) as (..., markets or 1, lines)."""
        return of.summed(values if by_market else values.sum(axis=-2, keepdims=True))

    def draws_of(source: Model) -> Earnings:
        if by_spend_date and span != dataset.window:
            return earnings(source, span)
        within = source.window_totals if span == dataset.window else source.totals(span)
        return Earnings(within, within, marginal_totals(source, span))

    own = draws_of(model)
    others = own if intervals_from is None or intervals_from is model else draws_of(intervals_from)
    contribution, earned, marginal = (
        Estimate.of(shown(model.headline(ours)), shown(theirs))
        for ours, theirs in zip(own, others, strict=True)
    )
    spent = dataset.spend[:, :, span].sum(axis=2)
    spend = shown(spent)
    roi = earned.per(spend)
    carryover = shown(model.headline(model.totals(span, carryover_only=True)))
    columns: dict[str, Any] = {
        "channel": np.broadcast_to(held.names, spend.shape),
        "spend": spend,
        "spend_share": per(spend, shown(spent, all_media)),
        "contribution": contribution.value,
        "effect_share": per(contribution.value, shown(model.headline(own.within), all_media)),
        **roi.columns("roi"),
        **marginal.per(spend).columns("marginal_roi"),
        "contribution_low": contribution.low,
        "contribution_high": contribution.high,
        "immediate": contribution.value - carryover,
        "carryover": carryover,
    }
    if model.structure.config.data.target_type == "conversions":
        columns |= roi.as_cost().columns("cpa")
    if by_spend_date:
        columns |= earned.columns("earned")
    if margin := margin or Margin.of(model.structure.config):
        columns |= margin.columns(earned, spend) | margin.ratio_columns(
            "marginal_profit_roi", marginal, spend
        )
    if lines:
        columns["level"] = np.broadcast_to(lines.levels, spend.shape)
    if by_market:
        columns = {"market": np.repeat(dataset.markets, len(held.names))} | columns
    return pd.DataFrame({name: np.ravel(values) for name, values in columns.items()})


def marginal_totals(model: Model, rows: slice | None = None) -> Floats:
    """(draws, markets, channels): the slope of `Model.totals` in its multiplier; marginal ROI times spend."""
    if rows in (None, model.dataset.window):
        return model.window_slopes
    return slope_of(partial(model.totals, rows), 1.0)


def contribution_table(model: Model, *, by_market: bool = False) -> pd.DataFrame:
    """Each period of the window: the target, the prediction, and the components that add up to it."""
    dataset = model.dataset
    window, dates = dataset.window, pd.to_datetime(dataset.calendar.dates[dataset.window])
    parts = [components(model, market) for market in range(len(dataset.markets))]
    present = dataset.present[:, window]
    values = np.where(present[:, None], np.array([list(part.values()) for part in parts]), 0.0)
    actual = np.where(present, dataset.target[:, window], 0.0)
    keys: dict[str, Any] = {"date": dates}
    if by_market:
        markets, rows = np.nonzero(present)
        keys = {"date": dates[rows], "market": np.array(dataset.markets)[markets]}
        actual, by_component = actual[present], values.transpose(1, 0, 2)[:, present]
    else:
        actual, by_component = actual.sum(axis=0), values.sum(axis=0)
    totals = {"actual": actual, "predicted": by_component.sum(axis=0)}
    return pd.DataFrame(keys | totals | dict(zip(parts[0], by_component, strict=True)))


def lift_table(model: Model) -> pd.DataFrame:
    """Each lift test's measured effect beside the modelled one."""
    tests = model.dataset.lift_tests
    scaled = model.coefficients * model.headline_weights
    return pd.DataFrame(
        {
            "channel": ["+".join(test.channels) for test in tests],
            "start": pd.to_datetime([test.start for test in tests]),
            "end": pd.to_datetime([test.end for test in tests]),
            "scope": [test.scope for test in tests],
            "measured": [test.lift for test in tests],
            "standard_error": [test.error for test in tests],
            **ranged("modelled", model.structure.lifts(model.shapes, scaled).sum(axis=0), model.lifts()),
        }
    )


def paid_total(model: Model, intervals_from: Model | None = None) -> Estimate:
    """What all paid media drove over the window."""
    paid = len(model.dataset.paid)
    draws = (intervals_from or model).window_totals[:, :, :paid].sum(axis=(1, 2))
    return Estimate.of(model.headline(model.window_totals)[:, :paid].sum(), draws)


def media_share(model: Model, intervals_from: Model | None = None) -> Estimate:
    """Paid media's share of the modelled target over the window. A net target has none."""
    return paid_total(model, intervals_from).per(window_target(model.dataset)).map(float)


def r_squared(contributions: pd.DataFrame, model: Model) -> float:
    """Of a `contribution_table`'s prediction, on the periods that were fitted."""
    dataset = model.dataset
    rows = contributions[(dataset.fitted == dataset.in_window).all(axis=0)[dataset.window]]
    errors = ((rows["actual"] - rows["predicted"]) ** 2).mean()
    return float(1 - errors / rows["actual"].var(ddof=0))
