"""Moves of a market's baseline."""

import numpy as np
from numpy.random import Generator

from mmm.arrays import Floats
from mmm.consensus.kernels.likelihood import (
    apply_roi,
    count_residual,
    fit_score,
    market_score,
    set_amount,
    shared_score,
)
from mmm.consensus.kernels.metropolis import accepted, jump, tuned
from mmm.consensus.kernels.prior import centre_score, deviation_score
from mmm.consensus.kernels.projection import (
    copy_market,
    log_variance,
    place_term,
    project,
    refactor,
)
from mmm.consensus.kernels.state import (
    LOG_ROI,
    Background,
    Basis,
    Limited,
    Observed,
    Parameters,
    Prior,
    Projection,
    Totals,
)
from mmm.kernels.algebra import dot
from mmm.kernels.compiler import step
from mmm.model.baseline.terms import crowd_bonus
from mmm.model.noise import whiten


@step
def move_strength(
    observed: Observed,
    basis: Basis,
    background: Background,
    projection: Projection,
    totals: Totals,
    rng: Generator,
    market: int,
    strength: int,
    scratch: Floats,
    tuning_rate: float,
) -> None:
    """Move one of the baseline's strengths."""
    spare, old, size = (
        len(observed.counts),
        background.settings[market, strength],
        background.steps[market, strength],
    )
    before = projection.scores[market] + fit_score(observed, market, totals.residuals[market])
    copy_market(projection, market, spare)
    background.settings[market, strength] += jump(rng) * size
    refactor(basis, background, projection, market, scratch)
    count_residual(totals, market)
    success = accepted(
        rng, projection.scores[market] + fit_score(observed, market, totals.residuals[market]) - before
    )
    background.steps[market, strength] = tuned(size, success, tuning_rate)
    if not success:
        background.settings[market, strength] = old
        copy_market(projection, spare, market)
        count_residual(totals, market)


@step
def switch_term(
    observed: Observed,
    basis: Basis,
    background: Background,
    projection: Projection,
    totals: Totals,
    rng: Generator,
    market: int,
    term: int,
    scratch: Floats,
) -> None:
    """Bring a term into the model, or take it out: a rank-one change, so it is scored without refactoring."""
    terms, size, spare = background.terms[market], projection.sizes[market], totals.amounts.shape[1]
    position, crowd = size, 0
    for index in range(size):
        if terms[index] == term:
            position = index
        elif basis.crowds[term] > 0 and basis.crowds[terms[index]] == basis.crowds[term]:
            crowd += 1
    direction = 1.0 if position == size else -1.0
    whiten(projection.filters[market], basis.columns[market, term], projection.columns[market, spare])
    variance = direction * np.exp(log_variance(basis, background, market, term))
    widening = 1.0 + variance * project(projection, market, spare, 0, scratch)
    pull, residual = dot(totals.amounts[market], totals.gram[market, spare]), totals.residuals[market]
    log_ratio = fit_score(observed, market, residual - variance * pull**2 / widening) - 0.5 * np.log(widening)
    log_ratio += direction * (basis.log_odds[market, term] + crowd_bonus(crowd))
    if not (widening > 0.0 and accepted(rng, log_ratio - fit_score(observed, market, residual))):
        return
    # A newcomer goes last, and the last term takes a leaver's position.
    terms[position] = term if position == size else terms[size - 1]
    projection.sizes[market] = size = size + int(direction)
    if position < size:
        place_term(projection, market, position, basis.columns[market, terms[position]], size)
    refactor(basis, background, projection, market, scratch)
    count_residual(totals, market)


@step
def move_limited(
    observed: Observed,
    limited: Limited,
    prior: Prior,
    state: Parameters,
    totals: Totals,
    rng: Generator,
    market: int,
    term: int,
    channel: int,
    new: float,
    log_odds: float,
) -> bool:
    """Propose a term's `new` amount, at these prior odds.

    Unless `channel` is -1, it makes up for the change as well as it can.
    """
    slot = observed.sizes.shape[1] + term
    old = totals.amounts[market, slot]
    if not limited.limits[market, term, 0] <= new <= limited.limits[market, term, 1]:
        return False
    shift = 0.0
    if channel >= 0 and totals.amounts[market, channel] > 0.0:
        gram = totals.gram[market, channel]
        shift = np.log1p(-(new - old) * gram[slot] / gram[channel] / totals.amounts[market, channel])
        if not abs(shift) < 20.0:
            return False
    # A shear in amounts has this Jacobian in log ROI.
    before = _limited_score(observed, prior, state, totals, market, max(channel, 0)) + shift - log_odds
    for direction in (1.0, -1.0):
        set_amount(observed, totals, market, slot, new if direction > 0.0 else old)
        if shift:
            state.values[market, channel, LOG_ROI] += direction * shift
            state.centres[channel, LOG_ROI] += direction * shift if len(state.values) == 1 else 0.0
            apply_roi(observed, state, totals, market, channel)
        if direction < 0.0:
            break
        if accepted(rng, _limited_score(observed, prior, state, totals, market, max(channel, 0)) - before):
            return True
    return False


@step
def _limited_score(
    observed: Observed, prior: Prior, state: Parameters, totals: Totals, market: int, channel: int
) -> float:
    own = centre_score(prior, state, channel, LOG_ROI) + deviation_score(state, market, channel, LOG_ROI)
    return own + shared_score(observed, prior, totals) + market_score(observed, totals, market)
