"""What a panel's total hides: a market that fits badly, or whose figures owe little to its own data."""

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import Dataset, Finding
from mmm.formatting import listed, whole_percent
from mmm.model import Model, interval
from mmm.results.estimate import per

_POOR_FIT = 0.5
_MOST_DRAWS = 50


def market_fit(model: Model) -> Floats:
    """(markets,): the R2 of the mean prediction, on each one's fitted periods."""
    dataset, sample = model.dataset, model.take(slice(None, None, -(-model.draws // _MOST_DRAWS)))
    explained = np.full(len(dataset.markets), np.nan)
    for market in np.flatnonzero(dataset.fitted.any(axis=1)).tolist():
        errors, target = sample.residuals(market).mean(axis=0), dataset.target[market, dataset.fitted[market]]
        explained[market] = 1 - per(np.nanmean(errors**2), target.var())
    return explained


def fits_poorly(dataset: Dataset, explained: Floats) -> Mask:
    """(markets,), from each one's R2. No model explains the chance in small counts."""
    variances = np.ma.array(dataset.target, mask=~dataset.fitted).var(axis=1).filled(0.0)
    return np.asarray(explained + per(dataset.counting_variances, variances) < _POOR_FIT)


def poor_markets(model: Model) -> Finding | None:
    if not model.dataset.is_panel:
        return None
    explained = market_fit(model)
    is_poor = fits_poorly(model.dataset, explained)
    poor = [place for place in np.argsort(explained).tolist() if is_poor[place]]
    if not poor:
        return None
    names = listed(
        f"{model.dataset.markets[place]} ({whole_percent(max(explained[place], 0))})" for place in poor
    )
    message = (
        f"The model explains under half of the variation in {names}. Don't rely on the figures there. "
        "Look for local events or controls that it lacks; a small market may just be noisy."
    )
    return Finding("review", "Fit by market", message)


def market_data_weight(model: Model, overall: Floats) -> Floats:
    """(markets, paid channels): about how much of each figure is the data's. `overall` is each channel's.

    That weight is the share of the prior's variance which the data removed. With the width of the channel's
    interval it gives the prior's width, which each market's interval is then set against.
    """
    dataset, paid = model.dataset, len(model.dataset.paid)
    totals, spend = model.window_totals[..., :paid], dataset.window_spend
    offset = 0.5 * np.median(totals.sum(axis=(1, 2))) / spend.sum()

    def variance(effects: Floats, money: Floats) -> Floats:
        return np.ptp(np.log(interval(np.nan_to_num(per(effects, money))) + offset + 1e-300), axis=0) ** 2

    own, whole = variance(totals, spend), variance(totals.sum(axis=1), spend.sum(axis=0))
    if model.structure.config.pooling == "none":  # then the channel's weight is the markets' average
        whole = per((own * spend).sum(axis=0), spend.sum(axis=0))
    ratio = np.nan_to_num(per(own, whole), nan=1.0)
    if model.structure.config.pooling == "partial":
        ratio = np.maximum(ratio, 1.0)
    return np.where(spend > 0, (1 - (1 - overall[:paid]) * ratio).clip(0, 1), np.nan)
