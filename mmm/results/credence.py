"""The chance that the model is right about each channel, which its own draws can't tell.

The draws take it that whatever the model fails to explain is unrelated to spend. Suppose instead that it
follows a channel's spend as closely as the rest of the baseline does. That much of it would have been
credited to the channel. The larger this leak is beside media's return, the less the channel is believed.
"""

import math

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import ALWAYS_ON
from mmm.model import Model
from mmm.results.estimate import per

# These were chosen on simulated markets, to make stated gains come true.
_EVEN_ODDS_LEAK = 1.0  # in units of paid media's ROI
_OVERALL_WEIGHT = 1.4
_LEAD_WEIGHT = 1.5
_LEAST_CREDENCE = 0.3  # so much of a channel's lead came true even where the leak could be vast
_PRIOR_LOSS = 0.3  # of a lead that rests on the prior: an optimiser seeks out the errors in its favour
_STRAIGHT, _STRAIGHTNESS_WEIGHT = 0.85, 3.0  # a marginal return over the average one
_MOST_DRAWS = 100


def credences(model: Model, data_weight: Floats) -> tuple[Floats, Floats]:
    """(paid channels,) twice, from 0 to 1: each credence, and how clear each channel is of a leak."""
    is_stated = np.array(
        [model.structure.config.media[name].roi_prior is not None for name in model.dataset.paid]
    )
    weights = np.nan_to_num(data_weight[: len(is_stated)])
    clear = _clear_of_leaks(model, np.where(is_stated, weights, 1.0))
    # A prior that the user stated is taken at their word.
    from_prior = np.where(is_stated, 0.0, 1 - weights)
    credence = np.interp(clear, (0, 1), (_LEAST_CREDENCE, 1)) * (1 - _PRIOR_LOSS * from_prior)
    return credence / (1 + _STRAIGHTNESS_WEIGHT * _straightness(model)), clear


def _straightness(model: Model) -> Floats:
    """(paid channels,): how far an always-on channel's returns fail to diminish, unless its curve was stated.

    Demand that was taken for its effect does that, and a plan would pour money into it.
    """
    dataset, settings = model.dataset, model.structure.config.media
    is_on = dataset.spend[..., dataset.window].any(axis=0).mean(axis=1) > ALWAYS_ON
    is_learned = [
        each.kind != "none" and not each.stated
        for each in (settings[name].saturation for name in dataset.paid)
    ]
    marginal, average = (
        model.headline(each).sum(axis=0)[: len(is_on)] for each in (model.window_slopes, model.window_totals)
    )
    return np.maximum(np.nan_to_num(per(marginal, average)) - _STRAIGHT, 0) * is_on * is_learned


def _clear_of_leaks(model: Model, exposed: Floats) -> Floats:
    """What leaks to paid media as a whole casts doubt on every channel. `exposed` is each figure's share that
    no stated prior holds.
    """
    spend = model.dataset.window_spend.sum(axis=0)
    from_tests, test_errors = _tests(model)
    # A leak moves a figure only as far as sales data does, and no further than a test allows.
    from_sales = (1 - from_tests) * exposed
    leaks, absorbed = _leaks(model)
    overall = np.average(np.clip(absorbed * leaks * from_sales, -test_errors, test_errors), weights=spend)
    errors = np.minimum(np.hypot(leaks, _OVERALL_WEIGHT * overall) * from_sales, test_errors)
    # A leak is likelier to have happened where the ROI came out far above the others'.
    return np.asarray((1 + (errors / _EVEN_ODDS_LEAK) ** 2) ** -(1 + _LEAD_WEIGHT * _leads(model)))


def _leads(model: Model) -> Floats:
    """(paid channels,): the log of each ROI over that of all paid media, or 0 if it is lower."""
    spend = model.dataset.window_spend.sum(axis=0)
    effects = model.headline(model.window_totals).sum(axis=0)[: len(spend)]
    usual = spend * effects.sum() / spend.sum()
    return np.log(np.maximum(effects / np.where(usual > 0, usual, np.inf), 1))


def _leaks(model: Model) -> tuple[Floats, Floats]:
    """(paid channels,) twice: each leak, and the share of it that the channel's figure would take up.

    Spend that hardly varies has a vast leak, but so vast a standard error that the prior keeps it out.
    """
    dataset, paid = model.dataset, len(model.dataset.paid)
    sample = model.take(slice(None, None, math.ceil(model.draws / _MOST_DRAWS)))
    weeks = np.vstack([_weekly_swings(sample, market) for market in range(len(dataset.markets))])
    errors, baseline, spend = weeks[:, 0], weeks[:, 1], weeks[:, 2:]
    roi = model.headline(model.window_totals)[:, :paid].sum() / dataset.window_spend.sum()
    slopes = baseline @ spend / np.where(spend.any(axis=0), (spend**2).sum(axis=0), np.inf)
    scale = max(baseline.std() * roi, 1e-6 * errors.std() * np.abs(slopes).max(), np.finfo(float).tiny)
    totals = dataset.window_spend.sum(axis=0)
    roi_variances = (
        model.window_totals[:, :, :paid].sum(axis=1).var(axis=0) / np.where(totals > 0, totals, 1.0) ** 2
    )
    absorbed = roi_variances * (spend**2).sum(axis=0) / (errors.var() or 1.0)
    return slopes * errors.std() / scale, np.minimum(absorbed, 1.0)


def _weekly_swings(model: Model, market: int) -> Floats:
    """(weeks, 2 + paid channels) around their trends: the errors, all but paid media's effect, and spend."""
    dataset, window = model.dataset, model.dataset.window
    ran = np.flatnonzero(dataset.active[market, : len(dataset.paid)]).tolist()
    effect = sum(model.response(market, channel).mean(axis=0) for channel in ran)
    series = [model.residuals(market).mean(axis=0), dataset.target[market, window] - effect]
    rows = np.column_stack([*series, *dataset.spend[market, :, window]])[dataset.fitted[market, window]]
    week = dataset.calendar.periods_in(7)
    weeks = rows[: len(rows) // week * week].reshape(-1, week, rows.shape[1]).sum(axis=1)
    trend = np.vander(np.linspace(-1, 1, len(weeks)), 2)
    swings = weeks - trend @ np.linalg.lstsq(trend, weeks)[0]
    return np.where(np.abs(swings) > 1e-9 * np.abs(weeks).max(axis=0, initial=0.0), swings, 0.0)


def _tests(model: Model) -> tuple[Floats, Floats]:
    """(paid channels,) twice: the share of what is known that lift tests supplied, and the best one's error.

    A test supplies all that is known of its lift when the draws vary as much as its standard error. Its
    error includes the model's miss, and is in units of paid media's ROI.
    """
    dataset, paid = model.dataset, len(model.dataset.paid)
    shares, errors = np.zeros(paid), np.full(paid, np.inf)
    effects, spend = model.window_totals.mean(axis=0).sum(axis=0)[:paid], dataset.window_spend.sum(axis=0)
    for test, lifts in zip(dataset.lift_tests, model.lifts().T if dataset.lift_tests else (), strict=True):
        tested = np.isin(dataset.paid, test.channels)
        shares[tested] += lifts.var() / test.error**2 / len(test.channels)
        if len(test.channels) == 1 and lifts.any() and effects[tested].any():
            usual_lift = abs(lifts.mean()) * effects.sum() / spend.sum() * spend[tested] / effects[tested]
            error = math.hypot(test.error, lifts.mean() - test.lift) / usual_lift
            errors[tested] = np.minimum(errors[tested], error)
    return np.minimum(shares, 1.0), errors
