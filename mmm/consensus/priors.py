"""What the consensus believes before it sees the data. docs/method.md gives the reasons."""

import math
from statistics import NormalDist

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.config.fields import Span
from mmm.kernels.sampler.state import ROI, VALUES, Prior
from mmm.model import Structure
from mmm.model.transforms import Parameter, parameters_of

_Z90 = NormalDist().inv_cdf(0.95)

# Means and SDs, on a log scale.
MEAN_LAG_DAYS = (math.log(4.5), 1.0)
WEIBULL_SHAPE = {"weibull_cdf": (0.0, 0.6), "weibull_pdf": (0.6, 0.5)}
WEIBULL_SCALE_DAYS = (math.log(14.0), 0.8)
HILL_SLOPE = (0.1, 0.25)
HALF_SATURATION = (0.5, 0.7)
ROI_SPREAD = (math.log(0.6), 0.35)
ORDINARY_ROI = (math.log(2.0), 0.9)
TYPICAL_ROI_DOUBT = 1.0  # where only some channels have a stated prior
ORGANIC_SHARE = (math.log(0.025), 1.0)
MARKET_SPREAD = (math.log(0.25), 0.8)

# A market's channels tend to be alike in how long they linger and how soon they flatten. These are the SDs of
# a shift that they all share, in each of the shape's four places, on top of the SDs above.
SHARED_SHIFTS = (0.5, 0.4, 0.18, 0.6)
LONGEST_MEAN_LAG_DAYS = 90.0
SHAPE_REACH = 5.0  # SDs from the mean, where the user states no range
# The typical stock is about this share of the peak, which the user's gamma refers to.
TYPICAL_OVER_PEAK = 0.6
ROI_TAIL_WEIGHT = 5.0
CHANCE_OF_NO_EFFECT = 0.08
# The density left for any overall ROI, so that a target in other units than spend isn't dragged to ordinary.
EXTRAORDINARY_ROI_DENSITY = 0.02
SPREAD_SCATTER = 0.4
_FLAT = 1e3
_LOG_OF_ZERO = -800.0  # its exponential is exactly 0


def build_prior(structure: Structure, channels: Ints, spend_share: float) -> Prior:
    """For some channels, in their order. `spend_share` is paid spend over the target."""
    config, dataset = structure.config, structure.dataset
    normals = np.tile([0.0, 1.0], (len(channels), VALUES, 1))
    bounds = np.zeros((len(channels), VALUES, 2))
    bounds[:, ROI] = -np.inf, np.inf
    log_odds_on = np.full(len(channels), math.log(1 / CHANCE_OF_NO_EFFECT - 1))
    for row, name in enumerate(dataset.channels[channel] for channel in channels):
        settings = config.channels[name]
        for parameter in parameters_of(settings, dataset.calendar.frequency):
            prior = _shape_prior(parameter, settings.adstock.kind, dataset.calendar.period_days)
            normals[row, parameter.place], bounds[row, parameter.place] = prior
        if name in config.organic:
            normals[row, ROI] = ORGANIC_SHARE
        elif stated := config.media[name].roi_prior:
            logs = np.log(stated) * (-1 if config.data.target_type == "conversions" else 1)
            normals[row, ROI], log_odds_on[row] = _normal_between(*logs), np.inf
        else:
            normals[row, ROI] = 0.0, 0.0
    ordinary = math.log(spend_share) + ORDINARY_ROI[0]
    share = _normal_between(*(math.log(end / (1 - end)) for end in config.consensus.media_share))
    has_typical_roi = bool((normals[:, ROI, 1] == 0).any())
    says_nothing = config.data.target_type == "conversions" or not has_typical_roi
    typical = _typical_roi_prior(structure, channels, normals[:, ROI], spend_share)
    return Prior(
        normals=normals,
        bounds=bounds,
        log_odds_on=log_odds_on,
        hypers=np.array(
            [*((0.0, sd) for sd in SHARED_SHIFTS), typical, ROI_SPREAD, *[MARKET_SPREAD] * VALUES]
        ),
        # When every ROI has the user's prior, they settle the share.
        share=np.array(share if has_typical_roi else (0.0, _FLAT)),
        overall_roi=np.array(
            [ordinary, _FLAT if says_nothing else ORDINARY_ROI[1], EXTRAORDINARY_ROI_DENSITY]
        ),
        tail_weight=ROI_TAIL_WEIGHT,
        spread_scatter=SPREAD_SCATTER,
    )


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


def unbounded(name: str, values: Floats) -> Floats:
    """A shape parameter on the sampler's scale: the log, or for theta the log of the mean lag."""
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(values / (1 - values) if name == "theta" else values), _LOG_OF_ZERO)


def _shape_prior(parameter: Parameter, adstock: str, period_days: float) -> tuple[Span, Span]:
    """Its mean and SD, and its bounds. A stated range cuts the same prior short."""
    per_period = -math.log(period_days)
    (mean, sd), shift = {
        "theta": (MEAN_LAG_DAYS, per_period),
        "shape": (WEIBULL_SHAPE.get(adstock, (0.0, 1.0)), 0.0),
        "scale": (WEIBULL_SCALE_DAYS, per_period),
        "alpha": (HILL_SLOPE, 0.0),
        "gamma": (HALF_SATURATION, math.log(TYPICAL_OVER_PEAK) if parameter.is_stated else 0.0),
    }[parameter.name]
    mean += shift
    if parameter.is_stated:
        low, high = unbounded(parameter.name, np.array(parameter.span))
        # A range far from our expectation is the user's knowledge, so the prior moves to it.
        return (min(max(mean, low), high), sd), (low, high)
    longest = math.log(LONGEST_MEAN_LAG_DAYS) + per_period
    reach = SHAPE_REACH * sd
    return (mean, sd), (mean - reach, longest if parameter.name == "theta" else mean + reach)


def _normal_between(low: float, high: float) -> Span:
    """The normal that puts 90% between two values."""
    return (low + high) / 2, abs(high - low) / (2 * _Z90)
