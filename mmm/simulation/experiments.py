"""Lift tests: what switching a channel off for some weeks would have cost, measured with noise.

Each stands for a holdout of a few users across the tested markets, scaled up, so its spend stays in the data.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.simulation.periods import Periods
from mmm.simulation.randomness import Streams
from mmm.simulation.regions import Region

RELATIVE_ERROR = 0.1
MARKET_SEPARATOR = "+"
_COLUMNS = ["channel", "start", "end", "lift", "standard_error", "spend", "markets"]


def draw_lift_tests(
    count: int, channels: Sequence[str], regions: Sequence[Region], periods: Periods, streams: Streams
) -> pd.DataFrame:
    """One test a channel, largest spend first, going round again if there are more tests than channels."""
    totals = np.sum([region.spend[: periods.history].sum(axis=0) for region in regions], axis=0)
    largest_first = [int(index) for index in np.argsort(-totals) if totals[index] > 0]
    rows = []
    for number in range(count if largest_first else 0):
        rng = streams.generator(f"lift test {number}")
        channel = largest_first[number % len(largest_first)]
        tested = _choose_regions(regions, channel, periods, rng)
        spend = np.sum([region.spend[: periods.history, channel] for region in tested], axis=0)
        window = _choose_window(spend, max(region.first_period for region in tested), periods, rng)
        true_lift = sum(_lost_response(region, channel, window) for region in tested)
        tested_spend = float(spend[window].sum())
        # The stated error follows the measured lift, or it would give the true one away.
        lift = true_lift * (1 + RELATIVE_ERROR * rng.standard_normal())
        # A test of a useless channel is still not infinitely precise.
        error = RELATIVE_ERROR * (abs(lift) or tested_spend)
        start = periods.dates[window.start]
        end = pd.Timestamp(periods.edges[window.stop] - np.timedelta64(1, "D"))
        markets = MARKET_SEPARATOR.join(region.name for region in tested)
        money = np.round([lift, error, tested_spend], 2)
        rows.append((channels[channel], start, end, *money, markets))
    tests = pd.DataFrame(rows, columns=_COLUMNS).astype({"start": "datetime64[ns]", "end": "datetime64[ns]"})
    return tests if len(regions) > 1 else tests.drop(columns="markets")


def _choose_regions(
    regions: Sequence[Region], channel: int, periods: Periods, rng: np.random.Generator
) -> list[Region]:
    buying = [region for region in regions if region.spend[: periods.history, channel].any()]
    return [buying[index] for index in sorted(rng.permutation(len(buying))[: max(1, len(buying) // 3)])]


def _choose_window(spend: Floats, first_period: int, periods: Periods, rng: np.random.Generator) -> slice:
    """Six to eight weeks that open on air and are about as fully on air as any such stretch."""
    length = min(max(2, round(int(rng.integers(6, 9)) / periods.weeks_each)), periods.history - first_period)
    active = spend > 0
    on_air = np.convolve(active, np.ones(length), mode="valid") + active[: len(spend) - length + 1]
    # Later windows are preferred, since analysts often keep the first rows for the adstock alone.
    earliest = max(first_period, periods.history // 5)
    if on_air[earliest:].any():
        on_air[:earliest] = 0
    start = int(rng.choice(np.flatnonzero(on_air >= 0.85 * on_air.max())))
    return slice(start, start + length)


def _lost_response(region: Region, channel: int, window: slice) -> float:
    effect, spend = region.effects[channel], region.spend[:, channel]
    switched_off = spend.copy()
    switched_off[window] = 0
    return float((effect.response(spend) - effect.response(switched_off))[window].sum())
