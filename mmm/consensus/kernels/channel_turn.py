"""Which of a channel's values move in a sweep, and how."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mmm.arrays import Floats
from mmm.consensus.kernels.joint_proposals import from_the_guide, from_the_prior, round_the_centre
from mmm.consensus.kernels.metropolis import jump
from mmm.consensus.kernels.state import (
    LOG_ROI,
    ORDINARY,
    SELDOM,
    SHIFT_ALL,
    SHIFT_CENTRE,
    SHIFT_SPREAD,
    STRETCH,
    Guide,
    Parameters,
    Prior,
)
from mmm.kernels.algebra import add_scaled
from mmm.kernels.compiler import step

TURNS = 4
ALONE, GUIDED, AFRESH, LEAP, BY_MARKET, SKIPPED = range(6)
_CHANCE_OF_AFRESH, _CHANCE_OF_A_LEAP = 0.4, 0.35


class Turn(NamedTuple):
    place: int
    way: int


@step
def choose_turn(prior: Prior, rng: Generator, channel: int, sweep: int, number: int) -> Turn:
    """The ordinary values, then a seldom one, then each market's own, then the ROI."""
    counts, places = prior.free_counts[channel], prior.free_places[channel]
    if number == TURNS - 1:
        return Turn(LOG_ROI, ALONE)
    if counts[SELDOM if number == SELDOM else ORDINARY] == 0:
        return Turn(LOG_ROI, SKIPPED)
    if number > SELDOM:
        return Turn(places[ORDINARY, sweep % counts[ORDINARY]], BY_MARKET)
    if number == SELDOM:
        chance = rng.random()
        way = AFRESH if chance < _CHANCE_OF_AFRESH else LEAP if chance > 1.0 - _CHANCE_OF_A_LEAP else ALONE
        return Turn(places[SELDOM, sweep % counts[SELDOM]], way)
    # One of them alone, all together, and all together with a seldom one.
    cycle, phase = sweep // 3, sweep % 3
    if phase == 2 and counts[SELDOM]:
        return Turn(prior.masters[channel, places[SELDOM, cycle % counts[SELDOM]]], GUIDED)
    return (
        Turn(places[ORDINARY, 0], GUIDED)
        if phase
        else Turn(places[ORDINARY, cycle % counts[ORDINARY]], ALONE)
    )


@step
def has_move(prior: Prior, markets: int, channel: int, turn: Turn, kind: int) -> bool:
    """`kind` is as in a `Move`. Values that all markets share only shift together with their centres."""
    varies = markets > 1 and prior.by_market[channel, turn.place]
    if turn.way == BY_MARKET:
        return (markets > 1 and kind < 0) or (varies and kind in (SHIFT_CENTRE, SHIFT_SPREAD))
    if turn.way == ALONE and varies:
        return turn.place == LOG_ROI or kind in (SHIFT_ALL, STRETCH)
    return turn.way != SKIPPED and kind == SHIFT_ALL


@step
def choose_shifts(
    prior: Prior,
    state: Parameters,
    guide: Guide,
    rng: Generator,
    channel: int,
    turn: Turn,
    kind: int,
    size: float,
    shifts: Floats,
) -> float:
    """Returns `Move.log_ratio`."""
    master = prior.masters[channel, turn.place]
    for place in range(len(shifts)):
        shifts[place] = 0.0
    if turn.way == AFRESH:
        return from_the_prior(prior, state, rng, channel, master, shifts)
    if turn.way == GUIDED:
        return from_the_guide(prior, state, guide, rng, channel, master, size, shifts)
    if turn.way == BY_MARKET and kind < 0:
        return round_the_centre(prior, state, rng, channel, len(state.values) + kind, size, shifts)
    if turn.way == LEAP:
        add_scaled(np.sign(jump(rng)), guide.leaps[channel, master], shifts)
    elif kind == SHIFT_ALL and turn.place != LOG_ROI:
        add_scaled(jump(rng) * size, guide.directions[channel, turn.place], shifts)
    else:
        shifts[turn.place] = jump(rng) * size
    return 0.0
