"""Lift tests, laid out on the calendar for the lift kernel.

A test compares two arms, each a change to the media that the data shows: what was planned, and what the
tested part of the market got instead.
"""

from collections.abc import Sequence

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Dataset, LiftTest
from mmm.transforms.lift import LiftTerms


def lift_terms(dataset: Dataset, tests: Sequence[LiftTest]) -> LiftTerms:
    cells = sorted(
        (dataset.market_index(market), dataset.channel_index(channel), index)
        for index, test in enumerate(tests)
        for market in test.markets or dataset.markets
        for channel in test.channels
    )
    counts = np.zeros(dataset.active.shape, np.int64)
    spans = np.zeros((len(cells), 4), np.int64)
    # Each term's two arms' changes, their same-row extras, and the rows' weights.
    profiles = np.zeros((len(cells), 5, len(dataset.calendar)))
    for term, (market, channel, index) in enumerate(cells):
        profile = _profile(dataset, tests[index], market, channel)
        measured = np.flatnonzero(profile[-1])
        first, stop = np.flatnonzero(profile.any(axis=0))[0], measured[-1] + 1
        counts[market, channel] += 1
        spans[term] = index, first, measured[0], stop
        profiles[term, :, : stop - first] = profile[:, first:stop]
    stops = counts.cumsum().reshape(counts.shape)
    profiles = profiles[:, :, : (spans[:, 3] - spans[:, 1]).max(initial=0)]
    return LiftTerms(
        bounds=np.stack([stops - counts, stops], axis=2),
        spans=spans,
        changes=profiles[:, :2].copy(),
        extras=profiles[:, 2:4].copy(),
        weights=profiles[:, 4].copy(),
    )


def _profile(dataset: Dataset, test: LiftTest, market: int, channel: int) -> Floats:
    calendar, booked = dataset.calendar, dataset.media[market, channel]
    during = calendar.coverage(test.start, test.end)
    changed = calendar.coverage(calendar.first_day, test.end) if test.scope == "total" else during
    measured = calendar.coverage(test.start, test.last_measured)
    if test.books == "planned":
        planned = booked
    elif test.share * test.cut < 1:
        planned = booked / (1 - test.share * test.cut * changed)
    else:
        planned = booked + during * _withheld_rate(dataset, test, market, channel)
    lost = planned * test.cut
    if test.books == "actual" and test.share * test.cut == 1:
        lost = np.divide(planned - booked, during, out=lost, where=during > 0)
    # In a row that the test only partly covers, the measured days lose their spend at the full rate,
    # while later rows lose only the carryover of those days.
    extra = lost * (changed - np.divide(during, measured, out=changed.copy(), where=measured > 0))
    restored = planned - booked
    weights = measured * test.share * np.sign(test.cut)
    return np.stack([restored, restored - lost * changed, np.zeros_like(extra), extra, weights])


def _withheld_rate(dataset: Dataset, test: LiftTest, market: int, channel: int) -> float:
    """A whole row's part of the money that a switch-off saved, shared out as the cells usually spend."""
    usual = dataset.window_spend[dataset.cells_of(test)].sum()
    rows = dataset.calendar.coverage(test.start, test.end).sum()
    return (test.spend or 0.0) / rows * dataset.window_spend[market, channel] / usual if usual else 0.0
