"""Check the arguments, draw what they leave open, and assemble a market."""

from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches
from numbers import Integral, Real

import pandas as pd

from mmm.errors import InputError
from mmm.simulation.channels import CHANNEL_NAMES, draw_channels
from mmm.simulation.experiments import draw_lift_tests
from mmm.simulation.market import SimulatedMarket
from mmm.simulation.periods import Periods
from mmm.simulation.randomness import Streams
from mmm.simulation.regions import draw_regions
from mmm.simulation.traits import KINDS, traits_of

_USUAL_PERIODS = {"daily": (540, 730), "weekly": (104, 208), "monthly": (48, 72)}
_FEWEST_PERIODS = {"daily": 140, "weekly": 20, "monthly": 12}
_MOST_PERIODS = {"daily": 18_000, "weekly": 2_600, "monthly": 600}  # about 50 years


def simulate(
    kind: str = "mixed",
    seed: int = 0,
    *,
    periods: int | None = None,
    channels: int | None = None,
    frequency: str | None = None,
    markets: int = 1,
    market_spread: float = 0.25,
    lift_tests: int = 2,
    future_periods: int = 0,
    start: str = "2021-01-04",
) -> SimulatedMarket:
    """Simulate a market with known media effects. The same arguments always give the same market.

    Args:
        kind: One of `KINDS`: the assumption of a model that it strains, or the sort of business.
        seed: Picks one market of that kind.
        periods: Rows of history. By default 104-208 weeks, 540-730 days or 48-72 months.
        channels: Paid channels, up to 40. By default 5-8, or 2-8 for a business.
        frequency: "daily", "weekly" or "monthly". By default the kind's own.
        markets: More than 1 gives a panel of regions.
        market_spread: Standard deviation of a channel's log ROI between regions; carryover and curves
            vary in step. At 0.1 regions are alike, and at 0.8 they truly differ.
        lift_tests: How many experiments to report. They leave the data as it is.
        future_periods: Periods after the history, for `future` and `response`.
        start: The first day. Monthly rows begin on the first of its month.
    """
    _check_choice("kind", kind, KINDS)
    _check_count("seed", seed, 0)
    streams = Streams((int(seed),)).under(kind)
    traits = traits_of(kind, streams.generator("traits"))
    if frequency is not None:
        _check_choice("frequency", frequency, _USUAL_PERIODS)
        traits = replace(traits, frequency=frequency)
    if periods is None:
        periods = int(streams.generator("periods").integers(*_USUAL_PERIODS[traits.frequency], endpoint=True))
    if channels is None:
        channels = int(streams.generator("channel count").integers(*traits.channel_count, endpoint=True))
    _check_count("periods", periods, _FEWEST_PERIODS[traits.frequency], _MOST_PERIODS[traits.frequency])
    _check_count("future_periods", future_periods, 0, _MOST_PERIODS[traits.frequency])
    _check_count("channels", channels, 1, len(CHANNEL_NAMES))
    _check_count("markets", markets, 1)
    _check_count("lift_tests", lift_tests, 0)
    if not (isinstance(market_spread, Real) and 0 <= float(market_spread) <= 2):
        raise InputError(f"market_spread is {market_spread!r}. Give a number from 0 to 2.")

    rows = Periods.starting(_first_day(start, traits.frequency), traits.frequency, periods, future_periods)
    media = draw_channels(channels, traits, streams)
    names = tuple(channel.name for channel in media)
    regions = draw_regions(markets, market_spread, media, rows, traits, streams)
    tests = draw_lift_tests(lift_tests, names, regions, rows, streams)
    return SimulatedMarket(kind, int(seed), traits, names, tests, rows, regions)


def _first_day(start: str, frequency: str) -> pd.Timestamp:
    day = pd.to_datetime(start, format="%Y-%m-%d", errors="coerce")
    if pd.isna(day) or not 1900 <= day.year <= 2100:
        raise InputError(f"start is {start!r}. Give a date from 1900 to 2100, such as 2021-01-04.")
    return day.replace(day=1) if frequency == "monthly" else day


def _check_choice(name: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        near = get_close_matches(str(value), choices, n=1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise InputError(f"{name} is {value!r}.{hint} Choose from: {', '.join(choices)}.")


def _check_count(name: str, value: object, least: int, most: int | None = None) -> None:
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        allowed = f"{least} or more" if most is None else f"from {least} to {most}"
        raise InputError(f"{name} is {value!r}. Give a whole number, {allowed}.")
