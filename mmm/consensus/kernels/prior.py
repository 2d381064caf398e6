"""Log prior densities, up to constants."""

import numpy as np

from mmm.consensus.kernels.state import CHANNEL_SPREAD, LOG_ROI, MARKET_SPREAD, TYPICAL, Parameters, Prior
from mmm.kernels.compiler import step

TAIL_WEIGHT = 5.0
"""Degrees of freedom of a heavy-tailed prior, such as the spread of ROIs between channels."""
FURTHEST_LEAD, FURTHEST_LEAD_SD = 1.6, 0.4
"""In logs, over the typical ROI: where the heavy tail ends. A small channel would otherwise pay little for a
vast ROI, and take up any swing of the baseline that it happens to resemble."""
SPREAD_SCATTER = 0.4
"""The SD of a channel's log spread between markets, round the typical one."""
MISTAKE_SD = 2.0
"""How far, in logs, a stated ROI is out when it is mistaken."""
SHARE_REACH = 16.0
"""`Prior.share_scores` covers log odds this far either side of 0."""


@step
def normal(value: float, mean: float, sd: float) -> float:
    return -0.5 * ((value - mean) / sd) ** 2


@step
def bell(value: float, mean: float, sd: float, heavy_tails: bool) -> float:
    """The normal, or Student's t."""
    score = normal(value, mean, sd)
    return -0.5 * (TAIL_WEIGHT + 1.0) * np.log(1.0 - 2.0 * score / TAIL_WEIGHT) if heavy_tails else score


@step
def centre_score(prior: Prior, state: Parameters, channel: int, place: int) -> float:
    """One value's centre and, between markets, its spread."""
    centre, parameter = state.centres[channel, place], prior.parameters[channel, place]
    mean, sd = prior.normals[channel, place, 0], prior.normals[channel, place, 1]
    score = normal(state.log_spreads[channel, place], state.hypers[MARKET_SPREAD, parameter], SPREAD_SCATTER)
    if place != LOG_ROI:
        mean += state.hypers[TYPICAL, parameter]
        return score + bell(centre, mean, sd, prior.heavy_tails[channel, place])
    if state.on[channel] and prior.log_odds_on[channel] < np.inf:
        score += prior.log_odds_on[channel]
    if sd > 0.0:
        mistake, wide = prior.chances_of_mistake[channel], sd + MISTAKE_SD
        as_stated = (1.0 - mistake) * np.exp(normal(centre, mean, sd)) / sd
        return score + np.log(as_stated + mistake * np.exp(normal(centre, mean, wide)) / wide)
    log_spread, lead = (
        state.hypers[CHANNEL_SPREAD, parameter],
        centre - mean - state.hypers[TYPICAL, parameter],
    )
    score += normal(max(lead, FURTHEST_LEAD), FURTHEST_LEAD, FURTHEST_LEAD_SD)
    return score - log_spread + bell(lead, 0.0, np.exp(log_spread), True)


@step
def deviation_score(state: Parameters, market: int, channel: int, place: int) -> float:
    """One market's departure from the centre."""
    if len(state.values) == 1:
        return 0.0
    log_spread = state.log_spreads[channel, place]
    value, centre = state.values[market, channel, place], state.centres[channel, place]
    return normal(value, centre, np.exp(log_spread)) - log_spread


@step
def share_score(prior: Prior, share: float) -> float:
    """The typical ROI's own prior is flat, so this sets the level."""
    steps = len(prior.share_scores) - 1
    position = (np.log(share / (1.0 - share)) / SHARE_REACH + 1.0) * 0.5 * steps
    if not 0.0 <= position < steps:
        return -np.inf
    below = int(position)
    low, high = prior.share_scores[below], prior.share_scores[below + 1]
    return low + (position - below) * (high - low)
