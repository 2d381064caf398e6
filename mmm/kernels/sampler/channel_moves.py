"""Moves of the channels' shapes and ROIs."""

import math

from numpy.random import Generator

from mmm.arrays import Floats
from mmm.kernels.algebra import copy
from mmm.kernels.compiler import step
from mmm.kernels.lift import LiftTerms
from mmm.kernels.sampler.likelihood import (
    apply_roi,
    build_column,
    lift_score,
    market_score,
    project,
    swap_in_proposal,
)
from mmm.kernels.sampler.metropolis import accepted, jump, tuned
from mmm.kernels.sampler.prior import centre_score, deviation_score, share_score
from mmm.kernels.sampler.state import (
    ROI,
    SHIFT_ALL,
    SHIFT_CENTRE,
    SHIFT_SPREAD,
    STRETCH,
    Chain,
    Fit,
    Media,
    Parameters,
    Prior,
    Scratch,
)

_CHANCE_OF_KEEPING_VARIATION = 0.8


@step
def score(
    media: Media,
    fit: Fit,
    prior: Prior,
    now: Parameters,
    chain: Chain,
    channel: int,
    place: int,
    first: int,
    stop: int,
) -> float:
    """Every term of the log density that one value of a channel, and its ROI, enter in some markets."""
    total = (
        lift_score(fit, chain) + share_score(prior, chain.share[0]) + centre_score(prior, now, channel, ROI)
    )
    if place != ROI:
        total += centre_score(prior, now, channel, place)
    for market in range(first, stop):
        if media.sizes[market, channel] > 0.0:
            total += market_score(fit, chain, market) + deviation_score(now, market, channel, ROI)
            if place != ROI:
                total += deviation_score(now, market, channel, place)
    return total


@step
def move_value(
    media: Media,
    fit: Fit,
    terms: LiftTerms,
    prior: Prior,
    now: Parameters,
    chain: Chain,
    scratch: Scratch,
    rng: Generator,
    scope: int,
    channel: int,
    place: int,
    rate: float,
) -> None:
    """Move one of a channel's values. `scope` is a market, or the number of markets plus a shared move."""
    markets = len(now.values)
    kind = scope - markets
    first, stop = (scope, scope + 1) if kind < 0 else (0, markets)
    touches_markets = _touches_markets(kind)
    before = score(media, fit, prior, now, chain, channel, place, first, stop)
    _exchange_values(now, channel, first, stop, scratch.values, False)
    log_jacobian = _propose(
        media, prior, now, kind, channel, place, first, stop, jump(rng) * now.steps[scope, channel, place]
    )
    possible = log_jacobian > -math.inf
    reshaped = possible and touches_markets and place != ROI
    if reshaped:
        shift = _propose_columns(media, fit, terms, now, chain, scratch.rows, channel, first, stop)
        possible = reshaped = math.isfinite(shift)
        # Where the data pins the fitted variation, the ROI must give way; where the prior or a lift test
        # pins the ROI, it mustn't. Try each in turn.
        if possible and kind != STRETCH and rng.random() < _CHANCE_OF_KEEPING_VARIATION:
            for market in range(first, stop):
                now.values[market, channel, ROI] += shift
            now.centres[channel, ROI] += shift if kind == SHIFT_ALL else 0.0
    success = False
    if possible:
        if touches_markets:
            _apply(media, now, chain, channel, first, stop, reshaped)
        success = accepted(
            rng, score(media, fit, prior, now, chain, channel, place, first, stop) - before + log_jacobian
        )
    if not success:
        _exchange_values(now, channel, first, stop, scratch.values, True)
        if possible and touches_markets:
            _apply(media, now, chain, channel, first, stop, reshaped)
    now.steps[scope, channel, place] = tuned(now.steps[scope, channel, place], success, rate)


@step
def _touches_markets(kind: int) -> bool:
    return kind != SHIFT_CENTRE and kind != SHIFT_SPREAD


@step
def _exchange_values(
    now: Parameters, channel: int, first: int, stop: int, saved: Floats, restore: bool
) -> None:
    for row in range(first, stop + 2):
        live = now.centres[channel] if row == stop else now.log_spreads[channel]
        live = now.values[row, channel] if row < stop else live
        copy(saved[row] if restore else live, live if restore else saved[row])


@step
def _propose(
    media: Media,
    prior: Prior,
    now: Parameters,
    kind: int,
    channel: int,
    place: int,
    first: int,
    stop: int,
    change: float,
) -> float:
    """Change the parameters. Returns the log Jacobian, or minus infinity outside the user's range."""
    low, high = prior.bounds[channel, place, 0], prior.bounds[channel, place, 1]
    if kind >= STRETCH:
        now.log_spreads[channel, place] += change
    elif kind >= SHIFT_ALL:
        now.centres[channel, place] += change
    centre = now.centres[channel, place]
    log_jacobian = 0.0 if low <= centre <= high else -math.inf
    if not _touches_markets(kind):
        return log_jacobian
    for market in range(first, stop):
        if media.sizes[market, channel] > 0.0:
            value = now.values[market, channel, place]
            value = centre + (value - centre) * math.exp(change) if kind == STRETCH else value + change
            now.values[market, channel, place] = value
            log_jacobian += change if kind == STRETCH else 0.0
            if not low <= value <= high:
                return -math.inf
    return log_jacobian


@step
def _propose_columns(
    media: Media,
    fit: Fit,
    terms: LiftTerms,
    now: Parameters,
    chain: Chain,
    rows: Floats,
    channel: int,
    first: int,
    stop: int,
) -> float:
    """Build the proposed columns. Returns the change in log ROI that keeps the fitted variation, or NaN."""
    spare = chain.amounts.shape[1]
    old_variation = new_variation = 1e-100
    for market in range(first, stop):
        size = media.sizes[market, channel]
        if size > 0.0:
            column, summary = chain.columns[market, spare], chain.summaries[market, spare]
            if not build_column(
                media, fit, terms, now.values[market, channel], market, channel, column, summary, rows
            ):
                return math.nan
            project(fit, now, chain, market, spare, 0, rows)
            chain.gram[market, spare, channel] = rows[1, 0]
            old_variation += size**2 * max(chain.gram[market, channel, channel], 0.0)
            new_variation += size**2 * max(chain.gram[market, spare, channel], 0.0)
    return min(max(0.5 * math.log(old_variation / new_variation), -2.0), 2.0)


@step
def _apply(
    media: Media, now: Parameters, chain: Chain, channel: int, first: int, stop: int, swap: bool
) -> None:
    for market in range(first, stop):
        if media.sizes[market, channel] > 0.0:
            if swap:
                swap_in_proposal(media, chain, market, channel)
            apply_roi(media, now, chain, market, channel)


@step
def toggle(
    media: Media, fit: Fit, prior: Prior, now: Parameters, chain: Chain, rng: Generator, channel: int
) -> None:
    """Switch a channel's effect off or on. While off, its values follow their prior."""
    markets = len(now.values)
    before = score(media, fit, prior, now, chain, channel, ROI, 0, markets)
    for attempt in range(2):
        now.on[channel] = 1.0 - now.on[channel]
        _apply(media, now, chain, channel, 0, markets, False)
        if attempt or accepted(rng, score(media, fit, prior, now, chain, channel, ROI, 0, markets) - before):
            return


@step
def trade(
    media: Media,
    fit: Fit,
    prior: Prior,
    now: Parameters,
    chain: Chain,
    rng: Generator,
    giver: int,
    taker: int,
) -> None:
    """Pass effect between two channels in every market: the direction that collinear spend leaves open."""
    markets = len(now.values)
    # The pair's sum of squares along this direction is unchanged if their columns are alike.
    giver_weight = taker_weight = 1e-100
    for market in range(markets):
        giver_weight += media.sizes[market, giver] ** 2 * max(chain.gram[market, giver, giver], 0.0)
        taker_weight += media.sizes[market, taker] ** 2 * max(chain.gram[market, taker, taker], 0.0)
    odds = now.centres[taker, ROI] - now.centres[giver, ROI] + 0.5 * math.log(taker_weight / giver_weight)
    change = jump(rng) * (1.5 if rng.random() < 0.5 else 0.4)
    # In log ROIs this shear has a Jacobian of 1.
    giver_shift = math.log1p(math.exp(odds)) - math.log1p(math.exp(odds + change))
    if not math.isfinite(giver_shift):
        return
    log_ratio = 0.0
    for direction in (1.0, -1.0):
        for channel, shift in ((giver, giver_shift), (taker, giver_shift + change)):
            log_ratio -= centre_score(prior, now, channel, ROI)
            now.centres[channel, ROI] += direction * shift
            log_ratio += centre_score(prior, now, channel, ROI)
        log_ratio -= _data_score(fit, prior, chain)
        for channel, shift in ((giver, giver_shift), (taker, giver_shift + change)):
            for market in range(markets):
                now.values[market, channel, ROI] += direction * shift
            _apply(media, now, chain, channel, 0, markets, False)
        if direction < 0 or accepted(rng, log_ratio + _data_score(fit, prior, chain)):
            return


@step
def _data_score(fit: Fit, prior: Prior, chain: Chain) -> float:
    total = lift_score(fit, chain) + share_score(prior, chain.share[0])
    for market in range(len(fit.counts)):
        total += market_score(fit, chain, market)
    return total
