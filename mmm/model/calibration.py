"""Lift tests, laid out on the calendar for the lift kernel."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Dataset, LiftTest
from mmm.kernels import lift


def lift_terms(dataset: Dataset, tests: Sequence[LiftTest]) -> lift.LiftTerms:
    cells = sorted(
        (dataset.market_index(market), dataset.channel_index(channel), index)
        for index, test in enumerate(tests)
        for market in test.markets or dataset.markets
        for channel in test.channels
    )
    counts = np.zeros(dataset.active.shape, np.int64)
    spans = np.zeros((len(cells), 3), np.int64)
    profiles = np.zeros((len(cells), 4, len(dataset.calendar)))
    for term, (market, channel, index) in enumerate(cells):
        first, profile = _profile(dataset, tests[index], dataset.media[market, channel])
        counts[market, channel] += 1
        spans[term] = index, first, profile.shape[1]
        profiles[term, :, : profile.shape[1]] = profile
    stops = counts.cumsum().reshape(counts.shape)
    longest = spans[:, 2].max(initial=0)
    return lift.LiftTerms(np.stack([stops - counts, stops], axis=2), spans, profiles[:, :, :longest].copy())


def _profile(dataset: Dataset, test: LiftTest, media: Floats) -> tuple[int, Floats]:
    """The first row that a test touches, and its profile from there on."""
    switched_off = dataset.calendar.coverage(test.start, test.end)
    measured = dataset.calendar.coverage(test.start, test.end + timedelta(days=test.cooldown))
    rows = np.flatnonzero(measured)
    profile = np.zeros((4, len(rows)))
    profile[lift.ROW_WEIGHT] = measured[rows] * test.share
    withheld_days = switched_off[rows]
    if test.scope == "total":
        # All of the stock goes, except what the spend of the cooldown adds back.
        profile[lift.WITHHELD_STOCK_SHARE] = test.withheld
        withheld_days = withheld_days - measured[rows]
    withheld = media[rows] * withheld_days * test.withheld
    profile[lift.WITHHELD_MEDIA] = withheld
    # In a row that the test only partly covers, the measured days lose their spend at the full rate,
    # while later rows lose only the carryover of those days.
    profile[lift.SAME_ROW_EXTRA] = withheld / measured[rows] - withheld
    return int(rows[0]), profile
