"""The schedule of moves, and the recording of draws."""

import math

from numpy.random import Generator

from mmm.arrays import Ints
from mmm.kernels.algebra import add_scaled, copy, solve_upper
from mmm.kernels.compiler import kernel, step
from mmm.kernels.lift import LiftTerms
from mmm.kernels.sampler.background_moves import move_baseline, move_control, move_hyper
from mmm.kernels.sampler.channel_moves import move_value, toggle, trade
from mmm.kernels.sampler.likelihood import apply_roi, build_column, refactor, residual_squares
from mmm.kernels.sampler.state import (
    ROI,
    SHARED_MOVES,
    TYPICAL_SPREADS,
    VALUES,
    Chain,
    Draws,
    Fit,
    Media,
    Parameters,
    Prior,
    Scratch,
)

_TUNING_RATE = 0.15
_SWEEPS_PER_BASELINE_MOVE = 4  # it costs as much as eight shape moves


@kernel
def prepare(
    media: Media, fit: Fit, terms: LiftTerms, now: Parameters, chain: Chain, scratch: Scratch
) -> None:
    """Derive the chain from the parameters. The channels' amounts must be 0 beforehand."""
    for market in range(len(now.values)):
        for channel in range(len(now.centres)):
            if media.sizes[market, channel] > 0.0:
                column, summary = chain.columns[market, channel], chain.summaries[market, channel]
                values = now.values[market, channel]
                build_column(media, fit, terms, values, market, channel, column, summary, scratch.rows)
        refactor(fit, now, chain, market, scratch.rows)
        for channel in range(len(now.centres)):
            apply_roi(media, now, chain, market, channel)


@kernel
def run_sweeps(
    media: Media,
    fit: Fit,
    terms: LiftTerms,
    prior: Prior,
    now: Parameters,
    chain: Chain,
    scratch: Scratch,
    rng: Generator,
    free_places: Ints,
    sweeps_per_draw: int,
    tune: bool,
    draws: Draws,
) -> None:
    """Fill in `draws`. `free_places` is (channels, 5): each one's sampled shape places, then their count."""
    markets, channels = len(now.values), len(now.centres)
    baseline_moves = now.strengths.shape[1] + 2
    # One market has only the move that shifts its value and its centre together.
    first_scope, scopes = (1, 2) if markets == 1 else (0, markets + SHARED_MOVES)
    rate = _TUNING_RATE if tune else 0.0
    for sweep in range(len(draws.amounts) * sweeps_per_draw):
        for channel in range(channels):
            count = free_places[channel, ROI]
            shape_place = free_places[channel, sweep % max(count, 1)]
            for place in (shape_place, ROI):
                for scope in range(first_scope, scopes if count or place == ROI else 0):
                    if scope >= markets or media.sizes[scope, channel] > 0.0:
                        move_value(
                            media, fit, terms, prior, now, chain, scratch, rng, scope, channel, place, rate
                        )
            if prior.log_odds_on[channel] < math.inf:
                toggle(media, fit, prior, now, chain, rng, channel)
            if channels > 1:
                other = (channel + 1 + int(rng.random() * (channels - 1))) % channels
                trade(media, fit, prior, now, chain, rng, channel, other)
        for hyper in range(TYPICAL_SPREADS + (VALUES if markets > 1 else 0)):
            move_hyper(prior, now, rng, hyper)
        for market in range(markets):
            for control in range(fit.limits.shape[1]):
                move_control(media, fit, now, chain, rng, market, control, rate)
            if (sweep + 1) % _SWEEPS_PER_BASELINE_MOVE == 0:
                which = sweep // _SWEEPS_PER_BASELINE_MOVE % baseline_moves
                move_baseline(fit, now, chain, scratch, rng, market, which, rate)
        if (sweep + 1) % sweeps_per_draw == 0:
            _record(fit, now, chain, draws, sweep // sweeps_per_draw)


@step
def _record(fit: Fit, now: Parameters, chain: Chain, draws: Draws, draw: int) -> None:
    """Store the state, with the noise level and the baseline drawn from their exact conditionals.

    The slots for those arrive holding a chi-squared variate and standard normals.
    """
    copy(now.hypers, draws.hypers[draw])
    for market in range(len(now.values)):
        amounts, baseline = chain.amounts[market], draws.baseline[draw, market]
        copy(amounts, draws.amounts[draw, market])
        for channel in range(len(now.centres)):
            copy(chain.summaries[market, channel][:VALUES], draws.shapes[draw, market, channel])
        sd = math.sqrt(residual_squares(fit, chain, market) / draws.noise[draw, market, 0])
        draws.noise[draw, market, 0] = sd
        draws.noise[draw, market, 1], draws.noise[draw, market, 2] = (
            now.noise[market, 0],
            now.noise[market, 1],
        )
        for term in range(len(baseline)):
            baseline[term] *= sd
        for slot in range(len(amounts)):
            add_scaled(-amounts[slot], chain.whitened[market, slot], baseline)
        solve_upper(chain.factor[market], baseline)
