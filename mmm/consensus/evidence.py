"""How much of each figure comes from the data, and how much from the prior."""

import numpy as np

from mmm.arrays import Floats
from mmm.consensus.kernels.prior import TAIL_WEIGHT
from mmm.consensus.kernels.state import CHANNEL_SPREAD, LOG_ROI, TYPICAL, Draws, Prior
from mmm.consensus.posterior import Posterior
from mmm.consensus.priors import SHARE_LOG_ODDS

_POINTS_PER_DRAW = 50
_SHARE_POINTS = 4000
_LOWEST_SHARE = 1e-5
_SDS_BETWEEN_DECILES = 2.563


def evidence(posterior: Posterior, draws: Draws) -> tuple[Floats, float]:
    """The share of the prior's variance that the data removed: for each channel, and for paid media's total.

    A channel is compared with what the *other* channels and the prior on media's share would have told us
    about it, so that it gets no credit for either.
    """
    prior, observed = posterior.prior, posterior.observed
    roi = posterior.contributions(draws) / (posterior.units @ observed.sizes)
    share_per_roi = (observed.sizes * observed.paid_weights).sum(axis=0)
    share = roi @ share_per_roi
    by_channel = np.empty(len(share_per_roi))
    for channel, own in enumerate(roi.T):
        options = _prior_rois(prior, channel, draws.hypers)
        weights = _share_density(prior, share[:, None] + (options - own[:, None]) * share_per_roi[channel])
        weights /= weights.sum(axis=1, keepdims=True) + 1e-300
        # Near zero, differences matter rather than ratios: a channel that is surely tiny is well measured.
        offset = 0.5 * np.median(options)
        by_channel[channel] = _removed(np.log(own + offset), np.log(options + offset), weights)
    shares = _prior_shares(prior, share_per_roi)
    overall = _removed(_logit(share), _logit(shares), _share_density(prior, shares))
    return by_channel, overall


def _prior_rois(prior: Prior, channel: int, hypers: Floats) -> Floats:
    """(draws, points): even quantiles of a channel's own prior, given each draw's typical ROI and spread."""
    from scipy.special import ndtri, stdtrit

    quantiles = (np.arange(_POINTS_PER_DRAW) + 0.5) / _POINTS_PER_DRAW
    mean, sd = prior.normals[channel, LOG_ROI]
    logs = np.tile(mean + sd * ndtri(quantiles), (len(hypers), 1))
    if sd == 0:
        spread = np.exp(hypers[:, CHANNEL_SPREAD, LOG_ROI, None]) * stdtrit(TAIL_WEIGHT, quantiles)
        logs = mean + hypers[:, TYPICAL, LOG_ROI, None] + spread
    return np.exp(logs)


def _prior_shares(prior: Prior, share_per_roi: Floats) -> Floats:
    """Equally likely values of media's share, before its own prior weighs them."""
    paid = np.flatnonzero(share_per_roi)
    if not prior.normals[paid, LOG_ROI, 1].any():
        return np.geomspace(_LOWEST_SHARE, 1, _SHARE_POINTS, endpoint=False)
    rng = np.random.default_rng(0)  # only quadrature points
    means, sds = prior.hypers[..., 0], prior.hypers[..., 1]
    hypers = rng.normal(means, sds, (_SHARE_POINTS // _POINTS_PER_DRAW, *means.shape))
    hypers[:, TYPICAL, LOG_ROI] = hypers[:, TYPICAL, LOG_ROI].clip(-100, 100)  # a flat prior would overflow
    rois = np.stack([rng.permuted(_prior_rois(prior, each, hypers), axis=1) for each in paid.tolist()])
    return np.clip(np.tensordot(share_per_roi[paid], rois, 1), _LOWEST_SHARE, 1 - _LOWEST_SHARE)


def _share_density(prior: Prior, shares: Floats) -> Floats:
    """The factor that the sampler gives each share, up to a constant."""
    grid, scores = 1 / (1 + np.exp(-SHARE_LOG_ODDS)), prior.share_scores
    return np.interp(shares, grid, np.exp(scores - scores.max()), left=0, right=0) + 1e-200


def _removed(samples: Floats, prior_points: Floats, weights: Floats) -> float:
    """One less the posterior's variance over the prior's mean squared distance from the posterior median."""
    levels = [0.1, 0.5, 0.9]
    before = np.quantile(prior_points.ravel(), levels, weights=weights.ravel(), method="inverted_cdf")
    after = np.quantile(samples, levels)
    # Data that moves a figure has had its say, even if it leaves the interval as wide.
    distance = np.hypot(np.ptp(before), _SDS_BETWEEN_DECILES * (after[1] - before[1]))
    return float(max(1 - (np.ptp(after) / max(distance, 1e-12)) ** 2, 0))


def _logit(share: Floats) -> Floats:
    return np.log(share / (1 - share))
