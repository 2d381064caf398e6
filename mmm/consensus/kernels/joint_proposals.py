"""Proposals that change several of a channel's shape values at once.

Each fills in `shifts`, and returns the log of the chance of the way back over that of the way there.
"""

import numpy as np
from numpy.random import Generator

from mmm.arrays import Floats
from mmm.consensus.kernels.metropolis import standard_normal
from mmm.consensus.kernels.prior import normal
from mmm.consensus.kernels.state import SHAPE, TYPICAL, Guide, Parameters, Prior
from mmm.kernels.algebra import add_scaled
from mmm.kernels.compiler import step


@step
def from_the_guide(
    prior: Prior,
    state: Parameters,
    guide: Guide,
    rng: Generator,
    channel: int,
    master: int,
    boldness: float,
    shifts: Floats,
) -> float:
    """A Crank-Nicolson step of the ordinary values, and a `master`'s."""
    log_ratio = 0.0
    for place in range(SHAPE, len(shifts)):
        own, bounds = prior.masters[channel, place], prior.bounds[channel, place]
        if (own == 0 or own == master) and bounds[0] < bounds[1]:
            old = 0.0
            for other in range(len(shifts)):
                old += guide.scores[channel, place, other] * (
                    state.centres[channel, other] - guide.means[channel, other]
                )
            new = _stepped(rng, old, boldness)
            add_scaled(new - old, guide.directions[channel, place], shifts)
            log_ratio += 0.5 * (new**2 - old**2)
    return log_ratio


@step
def from_the_prior(
    prior: Prior, state: Parameters, rng: Generator, channel: int, master: int, shifts: Floats
) -> float:
    """A seldom value and those that need it, drawn afresh."""
    log_ratio = 0.0
    for place in range(SHAPE, len(shifts)):
        if (
            prior.masters[channel, place] == master
            and prior.bounds[channel, place, 0] < prior.bounds[channel, place, 1]
        ):
            old, sd = state.centres[channel, place], prior.normals[channel, place, 1]
            mean = prior.normals[channel, place, 0] + state.hypers[TYPICAL, prior.parameters[channel, place]]
            new = mean + sd * standard_normal(rng)
            shifts[place] = new - old
            log_ratio += normal(old, mean, sd) - normal(new, mean, sd)
    return log_ratio


@step
def round_the_centre(
    prior: Prior,
    state: Parameters,
    rng: Generator,
    channel: int,
    market: int,
    boldness: float,
    shifts: Floats,
) -> float:
    """A Crank-Nicolson step of all the values in which one market may differ from the others."""
    log_ratio = 0.0
    for place in range(SHAPE, len(shifts)):
        if (
            prior.by_market[channel, place]
            and prior.bounds[channel, place, 0] < prior.bounds[channel, place, 1]
        ):
            spread = np.exp(state.log_spreads[channel, place])
            old = (state.values[market, channel, place] - state.centres[channel, place]) / spread
            new = _stepped(rng, old, boldness)
            shifts[place] = (new - old) * spread
            log_ratio += 0.5 * (new**2 - old**2)
    return log_ratio


@step
def _stepped(rng: Generator, score: float, boldness: float) -> float:
    """Leaves a standard normal as it is. At a `boldness` of 1 or more, it is drawn afresh."""
    fresh = min(boldness, 1.0)
    return np.sqrt(1.0 - fresh**2) * score + fresh * standard_normal(rng)
