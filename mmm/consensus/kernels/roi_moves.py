"""Moves that change whole channels' ROIs. They need only the Gram matrix."""

import numpy as np
from numpy.random import Generator

from mmm.arrays import Floats
from mmm.consensus.kernels.likelihood import apply_roi, market_score, shared_score
from mmm.consensus.kernels.metropolis import accepted, jump, standard_normal
from mmm.consensus.kernels.prior import centre_score, normal
from mmm.consensus.kernels.state import LOG_ROI, TYPICAL, Observed, Parameters, Prior, Totals
from mmm.kernels.compiler import step


@step
def toggle(
    observed: Observed, prior: Prior, state: Parameters, totals: Totals, rng: Generator, channel: int
) -> None:
    """Switch a channel's effect off or on. While off, its values follow their prior."""
    before = _data_score(observed, prior, totals)
    log_odds = prior.log_odds_on[channel] * (1.0 - 2.0 * state.on[channel])
    for undoing in range(2):
        state.on[channel] = 1.0 - state.on[channel]
        for market in range(len(state.values)):
            apply_roi(observed, state, totals, market, channel)
        if undoing or accepted(rng, _data_score(observed, prior, totals) - before + log_odds):
            return


@step
def trade(
    observed: Observed,
    prior: Prior,
    state: Parameters,
    totals: Totals,
    rng: Generator,
    giver: int,
    shifts: Floats,
) -> None:
    """Pass effect to another channel in every market: the direction that collinear spend leaves open."""
    taker = (giver + 1 + int(rng.random() * (len(shifts) - 1))) % len(shifts)
    # The pair's sum of squares along this direction is unchanged if their columns are alike.
    giver_weight = taker_weight = 1e-100
    for market in range(len(state.values)):
        giver_weight += observed.sizes[market, giver] ** 2 * max(totals.gram[market, giver, giver], 0.0)
        taker_weight += observed.sizes[market, taker] ** 2 * max(totals.gram[market, taker, taker], 0.0)
    odds = (
        state.centres[taker, LOG_ROI]
        - state.centres[giver, LOG_ROI]
        + 0.5 * np.log(taker_weight / giver_weight)
    )
    if not abs(odds) < 300.0:
        return
    change = jump(rng) * (1.5 if rng.random() < 0.5 else 0.4)
    for channel in range(len(shifts)):
        shifts[channel] = 0.0
    # In log ROIs this shear has a Jacobian of 1.
    shifts[giver] = np.log1p(np.exp(odds)) - np.log1p(np.exp(odds + change))
    shifts[taker] = shifts[giver] + change
    _try_shifts(observed, prior, state, totals, rng, shifts, 0.0)


@step
def move_level(
    observed: Observed, prior: Prior, state: Parameters, totals: Totals, rng: Generator, shifts: Floats
) -> None:
    """Scale the typical ROI, and all that are drawn round it."""
    change = jump(rng) * (1.5 if rng.random() < 0.5 else 0.15)
    for channel in range(len(shifts)):
        shifts[channel] = change if prior.normals[channel, LOG_ROI, 1] == 0.0 else 0.0
    _try_shifts(observed, prior, state, totals, rng, shifts, change)


@step
def _try_shifts(
    observed: Observed,
    prior: Prior,
    state: Parameters,
    totals: Totals,
    rng: Generator,
    shifts: Floats,
    typical_shift: float,
) -> None:
    """Add to each channel's log ROI, and to the typical one."""
    before = _score(observed, prior, state, totals, shifts)
    for direction in (1.0, -1.0):
        state.hypers[TYPICAL, LOG_ROI] += direction * typical_shift
        for channel in range(len(shifts)):
            state.centres[channel, LOG_ROI] += direction * shifts[channel]
            for market in range(len(state.values) if shifts[channel] else 0):
                state.values[market, channel, LOG_ROI] += direction * shifts[channel]
                apply_roi(observed, state, totals, market, channel)
        if direction < 0.0 or accepted(rng, _score(observed, prior, state, totals, shifts) - before):
            return


@step
def _score(observed: Observed, prior: Prior, state: Parameters, totals: Totals, shifts: Floats) -> float:
    belief = prior.hypers[TYPICAL, LOG_ROI]
    total = _data_score(observed, prior, totals) + normal(
        state.hypers[TYPICAL, LOG_ROI], belief[0], belief[1]
    )
    for channel in range(len(shifts)):
        if shifts[channel]:
            total += centre_score(prior, state, channel, LOG_ROI)
    return total


@step
def _data_score(observed: Observed, prior: Prior, totals: Totals) -> float:
    total = shared_score(observed, prior, totals)
    for market in range(len(observed.counts)):
        total += market_score(observed, totals, market)
    return total


@step
def redraw_idle(prior: Prior, state: Parameters, rng: Generator, channel: int, place: int) -> None:
    """A seldom value that is 0 may be anywhere below 0. Left still, it would pin its shared shift."""
    mean, sd = prior.normals[channel, place, 0], prior.normals[channel, place, 1]
    new = mean + state.hypers[TYPICAL, prior.parameters[channel, place]] + sd * standard_normal(rng)
    if prior.bounds[channel, place, 0] <= new < min(0.0, prior.bounds[channel, place, 1]):
        state.centres[channel, place] = new
        for market in range(len(state.values)):
            state.values[market, channel, place] = new


@step
def move_hyper(prior: Prior, state: Parameters, rng: Generator, hyper: int, parameter: int) -> None:
    mean, sd = prior.hypers[hyper, parameter, 0], prior.hypers[hyper, parameter, 1]
    old, log_ratio = state.hypers[hyper, parameter], 0.0
    new = old + jump(rng) * min(1.2 / np.sqrt(len(state.centres)), 2.0 * sd)
    for sign, value in ((-1.0, old), (1.0, new)):
        state.hypers[hyper, parameter] = value
        log_ratio += sign * normal(value, mean, sd)
        for channel in range(len(state.centres)):
            for place in range(state.centres.shape[1]):
                if prior.parameters[channel, place] == parameter:
                    log_ratio += sign * centre_score(prior, state, channel, place)
    if not accepted(rng, log_ratio):
        state.hypers[hyper, parameter] = old
