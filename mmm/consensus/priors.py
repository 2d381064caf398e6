"""What the consensus believes of the channels before it sees the data. docs/method.md gives the reasons."""

import math
from statistics import NormalDist

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.config.fields import Span
from mmm.consensus.kernels.prior import SHARE_REACH
from mmm.consensus.kernels.state import CHANNEL_SPREAD, HYPERS, LOG_ROI, MARKET_SPREAD, SHAPE, TYPICAL, Prior
from mmm.model import Structure
from mmm.transforms.transform import Parameter

_Z90 = NormalDist().inv_cdf(0.95)

# Means and SDs, on a log scale.
ROI_SPREAD = (math.log(0.6), 0.35)
ORDINARY_ROI = (math.log(2.0), 0.9)
ORGANIC_SHARE = (math.log(0.025), 1.0)
SPREAD_BETWEEN_MARKETS = (math.log(0.25), 0.8)
FOLLOWERS_ROI = math.log(0.5)  # over the typical one: brand search mostly meets people who were coming anyway
TYPICAL_ROI_DOUBT = 1.0  # where only some channels have a stated prior

SHAPE_REACH = 5.0  # SDs from the mean, where the user states no range
# The typical stock is about this share of the peak, which a stated level refers to.
TYPICAL_OVER_PEAK = 0.6
CHANCE_OF_NO_EFFECT = 0.08
CHANCE_OF_A_MISTAKEN_PRIOR = 0.04
# The density left for any overall ROI, so that a target in other units than spend isn't dragged to ordinary.
EXTRAORDINARY_ROI_DENSITY = 0.02
# Besides `consensus.media_share`: a chance, and the mean and SD of the share's log odds.
NEXT_TO_NOTHING = (0.05, -7.0, 1.5)
NEARLY_EVERYTHING = (0.04, 1.2, 0.8)
_SHARE_OF_A_NET_TARGET = (-2.5, 2.0)
SHARE_LOG_ODDS = np.linspace(-SHARE_REACH, SHARE_REACH, 1281)
_FLAT = 1e3


def build_prior(structure: Structure, markets: Ints, channels: Ints, spend_share: float) -> Prior:
    """For some markets and channels, in their order. `spend_share` is paid spend over the scaled target."""
    config, dataset = structure.config, structure.dataset
    places = SHAPE + structure.shape_size
    normals, bounds = np.tile([0.0, 1.0], (len(channels), places, 1)), np.zeros((len(channels), places, 2))
    bounds[:, LOG_ROI] = -np.inf, np.inf
    parameters, shared_sds = np.full((len(channels), places), -1), {"roi": 0.0}
    parameters[:, LOG_ROI] = 0
    is_stated = np.zeros(len(channels), bool)
    heavy_tails, by_market = np.zeros(parameters.shape, bool), np.ones(parameters.shape, bool)
    masters = np.zeros(parameters.shape, np.int64)
    for row, channel in enumerate(channels):
        name = dataset.channels[channel]
        ranges = config.channels[name].adstock.stated | config.channels[name].saturation.stated
        for place, parameter in enumerate(structure.layouts[channel].parameters, start=SHAPE):
            prior = _shape_prior(parameter, ranges.get(parameter.name), dataset.calendar.period_days)
            normals[row, place], bounds[row, place] = prior
            shared_sds.setdefault(parameter.name, parameter.shared_sd)
            parameters[row, place] = list(shared_sds).index(parameter.name)
            if master := parameter.name if parameter.is_seldom else parameter.needs:
                masters[row, place] = SHAPE + structure.layouts[channel].places[master]
            heavy_tails[row, place], by_market[row, place] = (
                parameter.heavy_tails,
                parameter.by_market and not master,
            )
        if name in config.organic:
            normals[row, LOG_ROI] = ORGANIC_SHARE
        elif stated := config.media[name].roi_prior:
            logs = np.log(stated) * (-1 if config.data.target_type == "conversions" else 1)
            normals[row, LOG_ROI], is_stated[row] = _normal_between(*logs), True
        else:
            normals[row, LOG_ROI] = FOLLOWERS_ROI * bool(config.media[name].follows), 0.0
    hypers = np.zeros((HYPERS, len(shared_sds), 2))
    hypers[TYPICAL, :, 1] = list(shared_sds.values())
    hypers[TYPICAL, LOG_ROI] = _typical_roi_prior(structure, channels, normals[:, LOG_ROI], spend_share)
    hypers[CHANNEL_SPREAD, LOG_ROI] = ROI_SPREAD
    hypers[MARKET_SPREAD] = SPREAD_BETWEEN_MARKETS[0], SPREAD_BETWEEN_MARKETS[1] * (len(markets) > 1)
    is_free = bounds[..., 0] < bounds[..., 1]
    is_free[:, LOG_ROI] = False
    is_free = np.stack([is_free & (masters == 0), is_free & (masters > 0)], axis=1)
    # When every ROI has the user's prior, they settle the share.
    sets_level = (normals[:, LOG_ROI, 1] == 0).any()
    return Prior(
        normals=normals,
        bounds=bounds,
        parameters=parameters,
        heavy_tails=heavy_tails,
        by_market=by_market,
        masters=masters,
        free_places=np.argsort(~is_free, axis=2, kind="stable"),
        free_counts=is_free.sum(axis=2),
        chances_of_mistake=is_stated * CHANCE_OF_A_MISTAKEN_PRIOR,
        log_odds_on=np.where(is_stated, np.inf, math.log(1 / CHANCE_OF_NO_EFFECT - 1)),
        hypers=hypers,
        share_scores=_share_scores(structure, markets, spend_share) * sets_level,
    )


def _share_scores(structure: Structure, markets: Ints, spend_share: float) -> Floats:
    """The log density of the log of paid media's share, at `SHARE_LOG_ODDS`."""
    config = structure.config
    log_share, log_rest = -np.logaddexp(0, -SHARE_LOG_ODDS), -np.logaddexp(0, SHARE_LOG_ODDS)
    ordinary = np.ones(len(log_share))
    if config.data.target_type == "revenue":
        ordinary = _bell(log_share - math.log(spend_share), *ORDINARY_ROI) + EXTRAORDINARY_ROI_DENSITY
    expected = _normal_between(*(math.log(end / (1 - end)) for end in config.consensus.media_share))
    is_net = structure.dataset.is_net[markets].any()
    usual = _bell(SHARE_LOG_ODDS, *(_SHARE_OF_A_NET_TARGET if is_net else expected)) * ordinary
    nothing, everything = (_bell(SHARE_LOG_ODDS, *each[1:]) for each in (NEXT_TO_NOTHING, NEARLY_EVERYTHING))
    density = usual / usual.sum() + NEXT_TO_NOTHING[0] * nothing / nothing.sum()
    everything *= NEARLY_EVERYTHING[0] * (not is_net) / everything.sum()
    return np.log(density + everything * np.minimum(ordinary, 1) + 1e-300) - log_rest


def _bell(values: Floats, mean: float, sd: float) -> Floats:
    return np.exp(-0.5 * ((values - mean) / sd) ** 2)


def _typical_roi_prior(structure: Structure, channels: Ints, normals: Floats, spend_share: float) -> Span:
    """Flat, since the prior on media's share sets the level, unless some channels have a stated prior.

    Those could supply that share alone, and the others would drift to an ROI of 0. So the others are expected
    near the stated ROIs and the ROI that the share implies, each weighed by the spend that it speaks for.
    """
    dataset = structure.dataset
    paid = channels < len(dataset.paid)
    means, sds = normals[paid].T
    if sds.all() or not sds.any():
        return 0.0, _FLAT
    implied = np.log(structure.config.consensus.media_share).mean() - math.log(spend_share)
    spend = dataset.window_spend.sum(axis=0)[channels[paid]]
    return float(np.average(np.where(sds > 0, means, implied), weights=spend)), TYPICAL_ROI_DOUBT


def _shape_prior(parameter: Parameter, stated: Span | None, period_days: float) -> tuple[Span, Span]:
    """Its mean and SD, and its bounds. A stated range cuts the same prior short."""
    shift = -math.log(period_days) if parameter.in_days and not parameter.is_seldom else 0.0
    mean, sd = parameter.mean + shift, parameter.sd
    reach = SHAPE_REACH * math.hypot(sd, parameter.shared_sd)
    if stated:
        mean += math.log(TYPICAL_OVER_PEAK) if parameter.level else 0.0
        low, high = parameter.scale.unbounded(np.array(stated) / parameter.unit_for(period_days))
        if parameter.is_seldom and low == 0 < high:
            low = mean - reach  # a range from 0 keeps the chance of having none
        # A range far from our expectation is the user's knowledge, so the prior moves to it.
        return (min(max(mean, low), high), sd), (low, high)
    low, high = np.add(parameter.limits, shift)
    return (mean, sd), (max(low, mean - reach), min(high, mean + reach))


def _normal_between(low: float, high: float) -> Span:
    """The normal that puts 90% between two values."""
    return (low + high) / 2, abs(high - low) / (2 * _Z90)
