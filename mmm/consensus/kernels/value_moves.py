"""Moves of one of a channel's values, in one market or in all."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mmm.arrays import Floats
from mmm.consensus.kernels.columns import build_column
from mmm.consensus.kernels.likelihood import apply_roi, market_score, set_amount, shared_score
from mmm.consensus.kernels.metropolis import accepted
from mmm.consensus.kernels.prior import centre_score, deviation_score
from mmm.consensus.kernels.projection import project
from mmm.consensus.kernels.state import (
    LOG_ROI,
    SHAPE,
    SHIFT_ALL,
    SHIFT_CENTRE,
    SHIFT_SPREAD,
    STRETCH,
    Columns,
    Media,
    Observed,
    Parameters,
    Prior,
    Projection,
    Scratch,
    Totals,
)
from mmm.kernels.algebra import copy
from mmm.kernels.compiler import step
from mmm.model.noise import whiten
from mmm.transforms.lift import LiftTerms
from mmm.transforms.transform import natural

_CHANCE_OF_KEEPING_VARIATION = 0.8


class Move(NamedTuple):
    channel: int
    place: int
    kind: int
    """One of the shared moves, or negative for a single market's."""
    first: int
    stop: int
    """The markets."""
    log_ratio: float
    """Of the chance of proposing the way back, over that of the way there."""


@step
def move_value(
    media: Media,
    observed: Observed,
    terms: LiftTerms,
    prior: Prior,
    state: Parameters,
    columns: Columns,
    projection: Projection,
    totals: Totals,
    scratch: Scratch,
    rng: Generator,
    move: Move,
) -> bool:
    """Propose the shifts in the last row of `scratch.values`. Returns whether they were accepted."""
    shifts = scratch.values[-1]
    before = _score(observed, prior, state, columns.shape_scores, totals, move, shifts)
    mattered = _any_matters(media, prior, state, move.channel, shifts)
    _exchange_values(state, move, scratch.values, False)
    log_jacobian = move.log_ratio + _propose(observed, prior, state, move, shifts)
    touches_markets = move.kind != SHIFT_CENTRE and move.kind != SHIFT_SPREAD
    touches_markets &= mattered or _any_matters(media, prior, state, move.channel, shifts)
    reshapes = touches_markets and move.place != LOG_ROI
    if reshapes and log_jacobian > -np.inf:
        spare, channel = totals.amounts.shape[1], move.channel
        # Where the data pins the fitted variation, the ROI must give way; where the prior or a lift test
        # pins the ROI, it mustn't. Try each in turn.
        gives_way = rng.random() < _CHANCE_OF_KEEPING_VARIATION
        total_shift, count = 0.0, 1e-100
        for market in range(move.first, move.stop):
            values = state.values[market, channel]
            if observed.sizes[market, channel] == 0.0:
                continue
            if not build_column(
                media, observed, terms, columns, values, market, channel, spare, scratch.rows
            ):
                log_jacobian = -np.inf
                break
            whiten(projection.filters[market], columns.raw[market, spare], projection.columns[market, spare])
            totals.gram[market, spare, channel] = variation = project(
                projection, market, spare, 0, scratch.rows[0]
            )
            if gives_way:
                ratio = max(totals.gram[market, channel, channel], 1e-100) / max(variation, 1e-100)
                shift = min(max(0.5 * np.log(ratio), -2.0), 2.0)
                values[LOG_ROI] += shift
                total_shift, count = total_shift + shift, count + 1.0
        state.centres[channel, LOG_ROI] += total_shift / count if move.kind >= SHIFT_ALL else 0.0
    if not log_jacobian > -np.inf:
        _exchange_values(state, move, scratch.values, True)
        return False
    for undoing in range(2):
        for market in range(move.first, move.stop if touches_markets else move.first):
            if observed.sizes[market, move.channel] > 0.0:
                if reshapes:
                    set_amount(observed, totals, market, move.channel, 0.0)
                    _swap_in_proposal(columns, projection, market, move.channel)
                apply_roi(observed, state, totals, market, move.channel)
        if undoing:
            break
        after = _score(observed, prior, state, columns.shape_scores, totals, move, shifts)
        if accepted(rng, after - before + log_jacobian):
            return True
        _exchange_values(state, move, scratch.values, True)
    return False


@step
def matters(media: Media, prior: Prior, state: Parameters, channel: int, place: int) -> bool:
    """False while a value is a seldom parameter at 0, or needs one that is."""
    master = prior.masters[channel, place]
    return (
        master == 0 or natural(media.scales[channel, master - SHAPE], state.centres[channel, master]) != 0.0
    )


@step
def _any_matters(media: Media, prior: Prior, state: Parameters, channel: int, shifts: Floats) -> bool:
    for place in range(len(shifts)):  # noqa: SIM110 (kernels have no generators)
        if shifts[place] and matters(media, prior, state, channel, place):
            return True
    return False


@step
def _score(
    observed: Observed,
    prior: Prior,
    state: Parameters,
    shape_scores: Floats,
    totals: Totals,
    move: Move,
    shifts: Floats,
) -> float:
    """Every term of the log density that the shifted values, and their channel's ROI, enter."""
    channel, total = move.channel, shared_score(observed, prior, totals)
    for place in range(len(shifts)):
        if place == LOG_ROI or shifts[place]:
            total += centre_score(prior, state, channel, place)
            for market in range(move.first, move.stop if prior.by_market[channel, place] else 0):
                if observed.sizes[market, channel] > 0.0:
                    total += deviation_score(state, market, channel, place)
    for market in range(move.first, move.stop):
        if observed.sizes[market, channel] > 0.0:
            total += market_score(observed, totals, market) + shape_scores[market, channel]
    return total


@step
def _exchange_values(state: Parameters, move: Move, saved: Floats, restore: bool) -> None:
    for row in range(move.first, move.stop + 2):
        live = state.centres[move.channel] if row == move.stop else state.log_spreads[move.channel]
        live = state.values[row, move.channel] if row < move.stop else live
        copy(saved[row] if restore else live, live if restore else saved[row])


@step
def _propose(observed: Observed, prior: Prior, state: Parameters, move: Move, shifts: Floats) -> float:
    """Change the parameters. Returns the log Jacobian, or minus infinity outside their bounds."""
    channel, log_jacobian = move.channel, 0.0
    stop = move.first if move.kind == SHIFT_CENTRE or move.kind == SHIFT_SPREAD else move.stop
    for place in range(len(shifts)):
        change, low, high = shifts[place], prior.bounds[channel, place, 0], prior.bounds[channel, place, 1]
        if not change:
            continue
        if move.kind >= STRETCH:
            state.log_spreads[channel, place] += change
        elif move.kind >= SHIFT_ALL:
            state.centres[channel, place] += change
        centre = state.centres[channel, place]
        if not low <= centre <= high:
            return -np.inf
        for market in range(move.first, stop):
            if observed.sizes[market, channel] > 0.0:
                value = state.values[market, channel, place]
                value = centre + (value - centre) * np.exp(change) if move.kind == STRETCH else value + change
                state.values[market, channel, place] = value
                log_jacobian += change if move.kind == STRETCH else 0.0
                if not low <= value <= high:
                    return -np.inf
    return log_jacobian


@step
def _swap_in_proposal(columns: Columns, projection: Projection, market: int, channel: int) -> None:
    """Exchange a channel's slot with the proposal's. Twice undoes it."""
    gram = projection.gram[market]
    spare = gram.shape[1]
    _swap(columns.raw[market], channel, spare)
    _swap(columns.shapes[market], channel, spare)
    _swap(columns.sums[market], channel, spare)
    _swap(projection.columns[market], channel, spare)
    _swap(projection.overlaps[market], channel, spare)
    _swap(gram, channel, spare)
    for each in (columns.coefficients[market], columns.shape_scores[market]):
        each[channel], each[spare] = each[spare], each[channel]
    for other in range(spare):
        gram[other, channel] = gram[channel, other]


@step
def _swap(table: Floats, first: int, second: int) -> None:
    one, other = table[first], table[second]
    for index in range(len(one)):
        one[index], other[index] = other[index], one[index]
