"""The tables that describe one model."""

from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.model import Model
from mmm.results.estimate import Estimate, per, ranged

_MARGINAL_STEP = 1e-3


def channel_table(
    model: Model, rows: slice | None = None, *, by_market: bool = False, intervals_from: Model | None = None
) -> pd.DataFrame:
    """Spend, effect and return of each paid channel over `rows`, by default the window.

    A single ridge model has no intervals of its own, so it takes them from the consensus.
    """
    dataset = model.dataset
    paid, span = len(dataset.paid), dataset.window if rows is None else rows

    def shown(values: Floats) -> Floats:
        """(..., markets, channels) as (..., groups, paid channels)."""
        return values[..., :paid] if by_market else values[..., :paid].sum(axis=-2, keepdims=True)

    def draws_of(source: Model) -> tuple[Floats, Floats]:
        return source.window_totals if rows is None else source.totals(rows), marginal_totals(source, span)

    own = draws_of(model)
    others = own if intervals_from is None or intervals_from is model else draws_of(intervals_from)
    contribution, marginal = (
        Estimate.of(shown(model.headline(ours)), shown(theirs))
        for ours, theirs in zip(own, others, strict=True)
    )
    spend = shown(dataset.spend[:, :, span].sum(axis=2))
    roi = contribution.per(spend)
    carryover = shown(model.headline(model.totals(span, carryover_only=True)))
    columns: dict[str, Any] = {
        "channel": np.broadcast_to(dataset.paid, spend.shape),
        "spend": spend,
        "spend_share": per(spend, spend.sum(axis=1, keepdims=True)),
        "contribution": contribution.value,
        "effect_share": per(contribution.value, contribution.value.sum(axis=1, keepdims=True)),
        **roi.columns("roi"),
        **marginal.per(spend).columns("marginal_roi"),
        "contribution_low": contribution.low,
        "contribution_high": contribution.high,
        "immediate": contribution.value - carryover,
        "carryover": carryover,
    }
    if model.structure.config.data.target_type == "conversions":
        columns |= roi.as_cost().columns("cpa")
    if by_market:
        columns = {"market": np.repeat(dataset.markets, paid)} | columns
    return pd.DataFrame({name: np.ravel(values) for name, values in columns.items()})


def marginal_totals(model: Model, rows: slice | None = None, multiplier: float = 1.0) -> Floats:
    """(draws, markets, channels): the slope of `Model.totals` in its multiplier; marginal ROI times spend."""
    low, high = max(multiplier - _MARGINAL_STEP, 0.0), multiplier + _MARGINAL_STEP
    return (model.totals(rows, high) - model.totals(rows, low)) / (high - low)


def contribution_table(model: Model, *, by_market: bool = False) -> pd.DataFrame:
    """Each period of the window: the target, the prediction, and the components that add up to it."""
    dataset = model.dataset
    window, dates = dataset.window, pd.to_datetime(dataset.calendar.dates[dataset.window])
    parts = [model.components(market) for market in range(len(dataset.markets))]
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
    scaled = model.coefficients * model.headline_scale
    return pd.DataFrame(
        {
            "channel": ["+".join(test.channels) for test in tests],
            "start": pd.to_datetime([test.start for test in tests]),
            "end": pd.to_datetime([test.end for test in tests]),
            "scope": [test.scope for test in tests],
            "measured": [test.lift for test in tests],
            "standard_error": [test.error for test in tests],
            **ranged("modelled", model.structure.lifts(model.shapes, scaled).mean(axis=0), model.lifts()),
        }
    )


def paid_total(model: Model, intervals_from: Model | None = None) -> Estimate:
    """What all paid media drove over the window."""
    paid = len(model.dataset.paid)
    draws = (intervals_from or model).window_totals[:, :, :paid].sum(axis=(1, 2))
    return Estimate.of(model.headline(model.window_totals)[:, :paid].sum(), draws)


def media_share(model: Model, intervals_from: Model | None = None) -> Estimate:
    """Paid media's share of the modelled target over the window. A net target has none."""
    dataset = model.dataset
    # Where the target is blank, the mean of the market's other rows stands in.
    known = np.where(dataset.in_window, dataset.target, np.nan)
    target = np.nan if dataset.is_net.any() else np.nanmean(known, axis=1) @ dataset.in_window.sum(axis=1)
    return paid_total(model, intervals_from).per(target).map(float)


def r_squared(contributions: pd.DataFrame, model: Model) -> float:
    """Of a `contribution_table`'s prediction, on the periods that were fitted."""
    dataset = model.dataset
    rows = contributions[(dataset.fitted == dataset.in_window).all(axis=0)[dataset.window]]
    errors = ((rows["actual"] - rows["predicted"]) ** 2).mean()
    return float(1 - errors / rows["actual"].var(ddof=0))
