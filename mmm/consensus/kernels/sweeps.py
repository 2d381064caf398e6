"""The schedule of moves, and the recording of draws."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mmm.arrays import Floats
from mmm.consensus.kernels.background_moves import move_limited, move_strength, switch_term
from mmm.consensus.kernels.channel_turn import (
    AFRESH,
    GUIDED,
    LEAP,
    TURNS,
    choose_shifts,
    choose_turn,
    has_move,
)
from mmm.consensus.kernels.columns import build_column
from mmm.consensus.kernels.likelihood import apply_roi, count_residual, fit_score, shared_score
from mmm.consensus.kernels.metropolis import jump, tuned
from mmm.consensus.kernels.noise_moves import draw_baseline, move_noise
from mmm.consensus.kernels.prior import centre_score
from mmm.consensus.kernels.projection import refactor, rewhiten
from mmm.consensus.kernels.roi_moves import move_hyper, move_level, redraw_idle, toggle, trade
from mmm.consensus.kernels.state import (
    HYPERS,
    LOG_ROI,
    SHAPE,
    SHARED_MOVES,
    TYPICAL,
    Background,
    Basis,
    Columns,
    Draws,
    Guide,
    Limited,
    Media,
    Observed,
    Parameters,
    Prior,
    Projection,
    Scratch,
    Totals,
)
from mmm.consensus.kernels.value_moves import Move, matters, move_value
from mmm.kernels.algebra import copy
from mmm.kernels.compiler import kernel, step
from mmm.transforms.lift import LiftTerms

# These moves cost as much as eight and twenty of a shape.
_SWEEPS_PER_STRENGTH, _SWEEPS_PER_NOISE = 5, 24
_LEVEL_MOVES = 2


class SweepPlan(NamedTuple):
    sweeps_per_draw: int
    tuning_rate: float
    steps: Floats
    """(markets + SHARED_MOVES + 1, channels, places): the moves' sizes, the guided ones last."""
    guide: Guide


@kernel
def run_sweeps(
    media: Media,
    observed: Observed,
    terms: LiftTerms,
    basis: Basis,
    limited: Limited,
    prior: Prior,
    state: Parameters,
    background: Background,
    columns: Columns,
    projection: Projection,
    totals: Totals,
    scratch: Scratch,
    rng: Generator,
    schedule: SweepPlan,
    draws: Draws,
) -> None:
    """Derive the chain from its parameters, and fill in `draws`. The channels' amounts must start at 0."""
    markets, channels, spare_row = len(state.values), len(state.centres), scratch.rows[0]
    for market in range(markets):
        for channel in range(channels):
            if observed.sizes[market, channel] > 0.0:
                values = state.values[market, channel]
                build_column(media, observed, terms, columns, values, market, channel, channel, scratch.rows)
        rewhiten(basis, background, projection, market, observed.counts[market], columns.raw[market])
        refactor(basis, background, projection, market, spare_row)
        count_residual(totals, market)
        for channel in range(channels):
            apply_roi(observed, state, totals, market, channel)

    rate, steps, shifts = schedule.tuning_rate, schedule.steps, scratch.rows[1][:channels]
    for sweep in range(len(draws.amounts) * schedule.sweeps_per_draw):
        for channel in range(channels):
            for number in range(TURNS):
                turn = choose_turn(prior, rng, channel, sweep, number)
                for kind in range(-markets, SHARED_MOVES):
                    first, stop = (markets + kind, markets + kind + 1) if kind < 0 else (0, markets)
                    is_idle = kind < 0 and observed.sizes[first, channel] == 0.0
                    if is_idle or not has_move(prior, markets, channel, turn, kind):
                        continue
                    scope = markets + (SHARED_MOVES if turn.way == GUIDED else kind)
                    size = steps[scope, channel, turn.place]
                    tunes = turn.way == GUIDED or (
                        turn.way != AFRESH
                        and turn.way != LEAP
                        and matters(media, prior, state, channel, turn.place)
                    )
                    log_ratio = choose_shifts(
                        prior, state, schedule.guide, rng, channel, turn, kind, size, scratch.values[-1]
                    )
                    move = Move(channel, turn.place, kind, first, stop, log_ratio)
                    success = move_value(
                        media, observed, terms, prior, state, columns, projection, totals, scratch, rng, move
                    )
                    steps[scope, channel, turn.place] = tuned(size, success, rate * tunes)
            if prior.log_odds_on[channel] < np.inf:
                toggle(observed, prior, state, totals, rng, channel)
            if channels > 1:
                trade(observed, prior, state, totals, rng, channel, shifts)
        for _ in range(_LEVEL_MOVES):
            move_level(observed, prior, state, totals, rng, shifts)
        _move_hypers(prior, state, rng, sweep)
        for market in range(markets):
            _move_limited_terms(observed, limited, prior, state, background, totals, rng, market, rate)
            if basis.switchable_counts[market]:
                term = basis.switchable[market, sweep % basis.switchable_counts[market]]
                switch_term(observed, basis, background, projection, totals, rng, market, term, spare_row)
            if basis.loadings.shape[1] and sweep % _SWEEPS_PER_STRENGTH == 0:
                strength = sweep // _SWEEPS_PER_STRENGTH % basis.loadings.shape[1]
                move_strength(
                    observed,
                    basis,
                    background,
                    projection,
                    totals,
                    rng,
                    market,
                    strength,
                    spare_row,
                    2.0 * rate,
                )
            if sweep % _SWEEPS_PER_NOISE == 0:
                raw = columns.raw[market]
                move_noise(
                    observed, basis, background, projection, totals, rng, market, raw, scratch.rows, rate
                )
                rewhiten(basis, background, projection, market, observed.counts[market], raw)
                refactor(basis, background, projection, market, spare_row)
                count_residual(totals, market)
        if (sweep + 1) % schedule.sweeps_per_draw == 0:
            draw = sweep // schedule.sweeps_per_draw
            for hyper in range(HYPERS):
                copy(state.hypers[hyper], draws.hypers[draw, hyper])
            draws.scores[draw] = shared_score(observed, prior, totals)
            for channel in range(channels):
                copy(state.centres[channel], draws.centres[draw, channel])
                for place in range(state.centres.shape[1]):
                    draws.scores[draw] += centre_score(prior, state, channel, place)
            for market in range(markets):
                _record(
                    observed, background, columns, projection, totals, rng, draws, draw, market, spare_row
                )


@step
def _move_hypers(prior: Prior, state: Parameters, rng: Generator, sweep: int) -> None:
    """Those of the ROI, and of two other parameters in turn."""
    for turn in range(3):
        parameter = (2 * sweep + turn) % prior.hypers.shape[1] if turn else LOG_ROI
        for hyper in range(HYPERS):
            if prior.hypers[hyper, parameter, 1] == 0.0:
                continue
            for channel in range(len(state.centres) if hyper == TYPICAL else 0):
                for place in range(SHAPE, state.centres.shape[1]):
                    is_seldom = (
                        prior.parameters[channel, place] == parameter
                        and prior.masters[channel, place] == place
                    )
                    if is_seldom and state.centres[channel, place] < 0.0:
                        redraw_idle(prior, state, rng, channel, place)
            move_hyper(prior, state, rng, hyper, parameter)


@step
def _move_limited_terms(
    observed: Observed,
    limited: Limited,
    prior: Prior,
    state: Parameters,
    background: Background,
    totals: Totals,
    rng: Generator,
    market: int,
    rate: float,
) -> None:
    for term in range(len(limited.rivals)):
        low, high = limited.limits[market, term, 0], limited.limits[market, term, 1]
        steps, log_odds = background.limited_steps[market, term], limited.log_odds[market, term]
        rival = limited.rivals[term] if limited.rivals[term] >= 0 else int(rng.random() * len(state.centres))
        # A step alone, a step against the rival, and a leap from or to 0.
        for turn in range(3 if low < high else 0):
            old = totals.amounts[market, len(state.centres) + term]
            is_out = old == 0.0 and log_odds < np.inf
            if turn < 2 and not is_out:
                new, odds = old + jump(rng) * steps[turn], 0.0
            elif turn == 2 and log_odds < np.inf:
                new, odds = (low + rng.random() * (high - low), log_odds) if is_out else (0.0, -log_odds)
            else:
                continue
            channel = rival if turn else -1
            success = move_limited(
                observed, limited, prior, state, totals, rng, market, term, channel, new, odds
            )
            if turn < 2:
                steps[turn] = tuned(steps[turn], success, rate)


@step
def _record(
    observed: Observed,
    background: Background,
    columns: Columns,
    projection: Projection,
    totals: Totals,
    rng: Generator,
    draws: Draws,
    draw: int,
    market: int,
    scratch: Floats,
) -> None:
    """Store a market's state, with the noise's size and the baseline drawn from their exact conditionals."""
    amounts, noise = totals.amounts[market], draws.noise_settings[draw, market]
    draws.scores[draw] += projection.scores[market] + fit_score(observed, market, totals.residuals[market])
    copy(amounts, draws.amounts[draw, market])
    for channel in range(draws.shapes.shape[2]):
        copy(columns.shapes[market, channel], draws.shapes[draw, market, channel])
        draws.coefficients[draw, market, channel] = amounts[channel] * columns.coefficients[market, channel]
    copy(background.settings[market][-len(noise) :], noise)
    baseline = scratch[: projection.sizes[market]]
    sd = draw_baseline(observed, projection, totals, rng, market, baseline)
    draws.noise_sd[draw, market] = sd * projection.noise_sizes[market]
    for position in range(len(baseline)):
        draws.baseline[draw, market, background.terms[market, position]] = baseline[position]
