"""Log prior densities, up to constants."""

import math

from mmm.arrays import Floats
from mmm.kernels.compiler import kernel, step
from mmm.kernels.sampler.state import LOG_ROI_SPREAD, ROI, TYPICAL_ROI, TYPICAL_SPREADS, Parameters, Prior


@step
def normal(value: float, mean: float, sd: float) -> float:
    return -0.5 * ((value - mean) / sd) ** 2


@step
def centre_score(prior: Prior, now: Parameters, channel: int, place: int) -> float:
    """One value's centre and, between markets, its spread."""
    centre, sd = now.centres[channel, place], prior.normals[channel, place, 1]
    score = normal(now.log_spreads[channel, place], now.hypers[TYPICAL_SPREADS + place], prior.spread_scatter)
    if place == ROI and now.on[channel]:
        score += prior.log_odds_on[channel] if prior.log_odds_on[channel] < math.inf else 0.0
    if sd > 0.0:
        shift = 0.0 if place == ROI else now.hypers[place]
        return score + normal(centre, prior.normals[channel, place, 0] + shift, sd)
    log_spread = now.hypers[LOG_ROI_SPREAD]
    distance = (centre - now.hypers[TYPICAL_ROI]) * math.exp(-log_spread)
    return (
        score - log_spread - 0.5 * (prior.tail_weight + 1.0) * math.log(1.0 + distance**2 / prior.tail_weight)
    )


@step
def deviation_score(now: Parameters, market: int, channel: int, place: int) -> float:
    """One market's departure from the centre."""
    if len(now.values) == 1:
        return 0.0
    log_spread = now.log_spreads[channel, place]
    return (
        normal(now.values[market, channel, place], now.centres[channel, place], math.exp(log_spread))
        - log_spread
    )


@step
def share_score(prior: Prior, share: float) -> float:
    """The density of log(paid media's share). The typical ROI's own prior is flat, so this sets the level."""
    if not 1e-12 < share < 1.0:
        return -math.inf
    log_share, log_rest = math.log(share), math.log(1.0 - share)
    ordinary = math.exp(normal(log_share, prior.overall_roi[0], prior.overall_roi[1])) + prior.overall_roi[2]
    return normal(log_share - log_rest, prior.share[0], prior.share[1]) - log_rest + math.log(ordinary)


@kernel
def share_scores(prior: Prior, shares: Floats, scores: Floats) -> None:
    for index in range(len(shares)):
        scores[index] = share_score(prior, shares[index])
