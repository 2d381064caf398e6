"""The tables that describe one model."""

from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.model import Model, interval

_MARGINAL_STEP = 1e-3


def channel_table(
    model: Model, rows: slice | None = None, *, by_market: bool = False, doubt: Model | None = None
) -> pd.DataFrame:
    """Spend, effect and return of each paid channel over `rows`, by default the window.

    A single ridge model has no intervals of its own. It takes those of `doubt`, the consensus, stretched to
    hold its own figure.
    """
    dataset = model.dataset
    paid, span = len(dataset.paid), dataset.window if rows is None else rows

    def shown(values: Floats) -> Floats:
        """(..., markets, channels) as (..., groups, paid channels)."""
        return values[..., :paid] if by_market else values[..., :paid].sum(axis=-2, keepdims=True)

    def estimates(source: Model) -> tuple[Floats, Floats]:
        totals = source.window_totals if rows is None else source.totals(rows)
        return totals, marginal_totals(source, span)

    def with_interval(own: Floats, spread: Floats) -> Floats:
        point = shown(model.headline(own))
        low, high = interval(shown(spread))
        return np.stack([point, np.minimum(low, point), np.maximum(high, point)])

    own = estimates(model)
    spreads = own if doubt is None or doubt is model else estimates(doubt)
    contribution, marginal = with_interval(own[0], spreads[0]), with_interval(own[1], spreads[1])
    spend = shown(dataset.spend[:, :, span].sum(axis=2))
    roi = per(contribution, spend)
    carryover = shown(model.headline(model.totals(span, carryover_only=True)))
    columns: dict[str, Any] = {
        "channel": np.broadcast_to(dataset.paid, spend.shape),
        "spend": spend,
        "spend_share": per(spend, spend.sum(axis=1, keepdims=True)),
        "contribution": contribution[0],
        "effect_share": per(contribution[0], contribution[0].sum(axis=1, keepdims=True)),
        **_ranged("roi", roi),
        **_ranged("marginal_roi", per(marginal, spend)),
        "contribution_low": contribution[1],
        "contribution_high": contribution[2],
        "immediate": contribution[0] - carryover,
        "carryover": carryover,
    }
    if model.structure.config.data.target_type == "conversions":
        columns |= _ranged("cpa", cost_per(roi[[0, 2, 1]]))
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
    low, high = interval(model.lifts())
    scaled = model.coefficients * model.headline_scale
    return pd.DataFrame(
        {
            "channel": ["+".join(test.channels) for test in tests],
            "start": pd.to_datetime([test.start for test in tests]),
            "end": pd.to_datetime([test.end for test in tests]),
            "scope": [test.scope for test in tests],
            "measured": [test.lift for test in tests],
            "standard_error": [test.error for test in tests],
            "modelled": model.structure.lifts(model.shapes, scaled).mean(axis=0),
            "modelled_low": low,
            "modelled_high": high,
        }
    )


def media_share(model: Model) -> tuple[float, float, float]:
    """Paid media's share of the modelled target over the window, and its 90% interval.

    A net target has none.
    """
    dataset, paid = model.dataset, len(model.dataset.paid)
    if dataset.is_net.any():
        return np.nan, np.nan, np.nan
    # Where the target is blank, the mean of the market's other rows stands in.
    known = np.where(dataset.in_window, dataset.target, np.nan)
    target = np.nanmean(known, axis=1) @ dataset.in_window.sum(axis=1)
    low, high = interval(model.window_totals[:, :, :paid].sum(axis=(1, 2))) / target
    point = float(model.headline(model.window_totals)[:, :paid].sum() / target)
    return point, float(np.minimum(low, point)), float(np.maximum(high, point))


def r_squared(contributions: pd.DataFrame, model: Model) -> float:
    """Of a `contribution_table`'s prediction, on the periods that were fitted."""
    dataset = model.dataset
    rows = contributions[(dataset.fitted == dataset.in_window).all(axis=0)[dataset.window]]
    errors = ((rows["actual"] - rows["predicted"]) ** 2).mean()
    return float(1 - errors / rows["actual"].var(ddof=0))


def per(top: Floats, bottom: Floats) -> Floats:
    """A ratio that is NaN, not infinite, where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


def cost_per(roi: Floats) -> Floats:
    """CPA from conversions per unit of spend: unbounded where there are none."""
    with np.errstate(divide="ignore"):
        return 1 / roi


def _ranged(name: str, values: Floats) -> dict[str, Floats]:
    return {name: values[0], f"{name}_low": values[1], f"{name}_high": values[2]}
