"""Candidates for what happened once: episodes, such as a sale or a stock-out, and lasting steps."""

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.model.baseline.blocks import BaselineSetting, Block, Candidates

EPISODES = "episodes"
"""Their column of the contributions."""
EPISODE = Block("episode", size=1.0, crowded=True, is_event=True, foreseen=False)
STEP = Block("step", size=1.0)
# Each is one of this many, for each fitted row, of which about one is expected.
_EPISODES_PER_ROW, _STEPS_PER_ROW = 4.0, 2.0
_EDGES, _STRONGEST_EDGES, _NEXT_EDGES = 160, 24, 6
_SPANS_DAYS = (1, 7, 14, 28)
_EASING_DAYS = (28, 56)
_USUAL_DAYS, _LONGEST_DAYS, _SHORTEST_STEP_DAYS = 21, 182, 21


def edges_in(setting: BaselineSetting, series: Floats) -> Ints:
    """The places at which any of `series` (series, fitted rows) jumps, the largest jumps first."""
    rows, calendar = series.shape[1], setting.calendar
    sums, places = np.pad(series.cumsum(axis=1), ((0, 0), (1, 0))), np.arange(1, rows)
    strength = np.zeros(rows - 1)
    for span in {calendar.periods_in(days) for days in _SPANS_DAYS}:
        before, after = np.maximum(places - span, 0), np.minimum(places + span, rows)
        means = (sums[:, after] - sums[:, places]) / (after - places)
        jumps = np.abs(means - (sums[:, places] - sums[:, before]) / (places - before))
        jumps /= (
            np.maximum(np.median(jumps, axis=1, keepdims=True), 0.2 * jumps.std(axis=1, keepdims=True))
            + 1e-12
        )
        around = np.lib.stride_tricks.sliding_window_view(
            np.pad(jumps, ((0, 0), (span - 1,) * 2)), 2 * span - 1, 1
        )
        strength = np.maximum(strength, (jumps * (jumps >= around.max(axis=2))).max(axis=0))
    return places[np.argsort(-strength.round(6), kind="stable")[:_EDGES]]


def episode_candidates(setting: BaselineSetting, fitted: Ints, edges: Ints, size: Floats) -> Candidates:
    """`edges` are places in `fitted`."""
    ends = np.array([0, len(fitted)])
    ordered, strongest = np.unique(np.r_[edges, ends]), np.r_[edges[:_STRONGEST_EDGES], ends]
    pairs = [np.c_[ordered[:-skip], ordered[skip:]] for skip in range(1, _NEXT_EDGES + 1)]
    pairs += [np.c_[edges, edges + 1], np.c_[edges - 1, edges]]
    pairs.append(np.c_[np.repeat(strongest, len(strongest)), np.tile(strongest, len(strongest))])
    first, stop = np.unique(np.vstack(pairs), axis=0).T
    lengths = (stop - first) * setting.calendar.period_days
    # What lasts to the last row, and has lasted for a while, is a step.
    kept = (lengths > 0) & np.where(
        stop == len(fitted), ~_is_lasting(setting, stop - first), lengths <= _LONGEST_DAYS
    )
    # A business closes overnight, but takes weeks to recover.
    may_ease = kept & np.isin(first, strongest) & np.isin(stop, edges[:_STRONGEST_EDGES])
    may_ease &= lengths >= _EASING_DAYS[0]
    columns, log_odds = [], []
    for own, days in ((kept, 0), *((may_ease, days) for days in _EASING_DAYS)):
        ended = _begun(setting, fitted[stop[own] - 1] + 1, days)
        columns.append(_begun(setting, fitted[first[own]], 0) * (1 - ended))
        # There are more ways to be long, so each is less likely.
        log_odds.append(-np.log(_EPISODES_PER_ROW * len(fitted) * np.maximum(lengths[own] / _USUAL_DAYS, 1)))
    return Candidates(EPISODE, EPISODES, np.vstack(columns) * size, np.concatenate(log_odds))


def step_candidates(setting: BaselineSetting, fitted: Ints, edges: Ints, size: Floats) -> Candidates:
    starts = fitted[edges[_is_lasting(setting, np.minimum(edges, len(fitted) - edges))]]
    eased = _begun(setting, starts[:_STRONGEST_EDGES], _EASING_DAYS[0])
    columns = np.vstack([_begun(setting, starts, 0), eased])
    return Candidates(
        STEP, "trend", columns * size, np.full(len(columns), -np.log(_STEPS_PER_ROW * len(fitted)))
    )


def _begun(setting: BaselineSetting, starts: Ints, days: float) -> Floats:
    """(starts, the horizon's rows): from 0 to 1 where a row starts, or over so many `days` round that."""
    since = np.arange(len(setting.years)) + 0.5 - starts[:, None]
    return np.clip(0.5 + since / max(days / setting.calendar.period_days, 1), 0, 1)


def _is_lasting(setting: BaselineSetting, rows: Ints) -> Mask:
    """One row never is, however long: the last may just be unfinished."""
    return (rows > 1) & (rows * setting.calendar.period_days >= _SHORTEST_STEP_DAYS)
