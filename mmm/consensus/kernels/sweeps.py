"""The schedule of moves, and the recording of draws."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mmm.arrays import Floats
from mmm.consensus.kernels.background_moves import move_limited, move_setting, switch_term
from mmm.consensus.kernels.columns import build_column
from mmm.consensus.kernels.likelihood import apply_roi, count_residual, residual_squares
from mmm.consensus.kernels.metropolis import jump, tuned
from mmm.consensus.kernels.projection import refactor, rewhiten
from mmm.consensus.kernels.roi_moves import move_hyper, move_level, toggle, trade
from mmm.consensus.kernels.state import (
    HYPERS,
    LOG_ROI,
    SHARED_MOVES,
    Background,
    Basis,
    Columns,
    Draws,
    Limited,
    Media,
    Observed,
    Parameters,
    Prior,
    Projection,
    Scratch,
    Totals,
    Variates,
)
from mmm.consensus.kernels.value_moves import Move, move_value
from mmm.kernels.algebra import add_scaled, copy, solve_upper
from mmm.kernels.compiler import kernel, step
from mmm.transforms.lift import LiftTerms

_SWEEPS_PER_SETTING = 4  # moving one costs as much as ten shape moves


class SweepPlan(NamedTuple):
    sweeps_per_draw: int
    tuning_rate: float
    steps: Floats
    """(markets + SHARED_MOVES, channels, places): the sizes of the moves of values."""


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
    variates: Variates,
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

    # One market has only the move that shifts its value and its centre together.
    first_scope, scopes = (1, 2) if markets == 1 else (0, markets + SHARED_MOVES)
    rate, steps, shifts = schedule.tuning_rate, schedule.steps, scratch.rows[1][:channels]
    for sweep in range(len(draws.amounts) * schedule.sweeps_per_draw):
        for channel in range(channels):
            free = prior.free_counts[channel]
            for turn in range(0 if free else 1, 2):
                place = LOG_ROI if turn else prior.free_places[channel, sweep % free]
                for scope in range(first_scope, scopes):
                    if scope >= markets or observed.sizes[scope, channel] > 0.0:
                        first, stop = (scope, scope + 1) if scope < markets else (0, markets)
                        size = steps[scope, channel, place]
                        move = Move(channel, place, scope - markets, first, stop, jump(rng) * size)
                        success = move_value(
                            media,
                            observed,
                            terms,
                            prior,
                            state,
                            columns,
                            projection,
                            totals,
                            scratch,
                            rng,
                            move,
                        )
                        steps[scope, channel, place] = tuned(size, success, rate)
            if prior.log_odds_on[channel] < np.inf:
                toggle(observed, prior, state, totals, rng, channel)
            if channels > 1:
                trade(observed, prior, state, totals, rng, channel, shifts)
        move_level(observed, prior, state, totals, rng, shifts)
        for hyper in range(HYPERS):
            for parameter in range(prior.hypers.shape[1]):
                if prior.hypers[hyper, parameter, 1] > 0.0:
                    move_hyper(prior, state, rng, hyper, parameter)
        for market in range(markets):
            _move_limited_terms(observed, limited, prior, state, background, totals, rng, market, rate)
            if basis.switchable_counts[market]:
                term = basis.switchable[market, sweep % basis.switchable_counts[market]]
                switch_term(observed, basis, background, projection, totals, rng, market, term, spare_row)
            if (sweep + 1) % _SWEEPS_PER_SETTING == 0:
                setting = sweep // _SWEEPS_PER_SETTING % background.settings.shape[1]
                size, raw = background.steps[market, setting], columns.raw[market]
                change = jump(rng) * size
                success = move_setting(
                    observed,
                    basis,
                    background,
                    projection,
                    totals,
                    rng,
                    market,
                    setting,
                    change,
                    raw,
                    spare_row,
                )
                background.steps[market, setting] = tuned(size, success, min(3.0 * rate, 0.5))
        if (sweep + 1) % schedule.sweeps_per_draw == 0:
            draw = sweep // schedule.sweeps_per_draw
            for hyper in range(HYPERS):
                copy(state.hypers[hyper], draws.hypers[draw, hyper])
            for market in range(markets):
                _record(
                    observed,
                    background,
                    columns,
                    projection,
                    totals,
                    variates,
                    draws,
                    draw,
                    market,
                    spare_row,
                )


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
    variates: Variates,
    draws: Draws,
    draw: int,
    market: int,
    scratch: Floats,
) -> None:
    """Store a market's state, with the noise's size and the baseline drawn from their exact conditionals."""
    amounts, noise = totals.amounts[market], draws.noise_settings[draw, market]
    copy(amounts, draws.amounts[draw, market])
    for channel in range(draws.shapes.shape[2]):
        copy(columns.shapes[market, channel], draws.shapes[draw, market, channel])
        draws.coefficients[draw, market, channel] = amounts[channel] * columns.coefficients[market, channel]
    copy(background.settings[market][-len(noise) :], noise)
    squares = residual_squares(observed, market, totals.residuals[market])
    sd = np.sqrt(squares / variates.chi_squares[draw, market])
    draws.noise_sd[draw, market] = sd * projection.noise_sizes[market]
    baseline = scratch[: projection.sizes[market]]
    for position in range(len(baseline)):
        baseline[position] = sd * variates.normals[draw, market, position]
    for slot in range(len(amounts)):
        add_scaled(-amounts[slot], projection.overlaps[market, slot][: len(baseline)], baseline)
    solve_upper(projection.factor[market], baseline)
    for position in range(len(baseline)):
        draws.baseline[draw, market, background.terms[market, position]] = baseline[position]
