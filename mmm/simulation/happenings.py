"""What happens to a business: peaks, sales, breaks and growth. Each moves demand, and budgets with it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats
from mmm.simulation.channels import Channel
from mmm.simulation.demand import promotion_weeks
from mmm.simulation.periods import Periods
from mmm.simulation.randomness import Streams, autoregressive, log_uniform
from mmm.simulation.retail_days import retail_demand


@dataclass(frozen=True, eq=False)
class Course:
    """Factors for each period, all 1 where nothing happens."""

    demand: Floats
    media: Floats  # on what media yields
    reach: Floats  # on the spend at which curves bend
    budgets: Floats  # periods x channels


class _Happening(NamedTuple):
    """Factors for each day. Media's effect and reach follow demand, to these powers."""

    demand: Floats
    budgets: list[Floats]
    media_power: float
    reach_power: float = 0.0


def draw_course(
    happenings: Sequence[str], channels: Sequence[Channel], periods: Periods, streams: Streams
) -> Course:
    demand, media, reach = np.ones((3, len(periods)))
    budgets = np.ones((len(periods), len(channels)))
    for name in happenings:
        daily = _HAPPENINGS[name](channels, periods, streams)
        factor = periods.mean_of_days(daily.demand)
        demand *= factor
        media *= factor**daily.media_power
        reach *= factor**daily.reach_power
        budgets *= np.column_stack([periods.mean_of_days(each) for each in daily.budgets])
    return Course(demand, media, reach, budgets)


def _retail_peaks(channels: Sequence[Channel], periods: Periods, streams: Streams) -> _Happening:
    rng = streams.generator("retail peaks")
    longest_lead, days = 14, len(periods.days)
    ahead = retail_demand(np.arange(periods.edges[0], periods.edges[-1] + longest_lead), streams)
    budgets = []
    for channel, eagerness in zip(channels, _eagerness(channels, rng), strict=True):
        # Booked media runs up to a peak; auctions rise with it.
        lead = int(rng.integers(longest_lead + 1)) if channel.flighted else 0
        coming = np.max([ahead[step : step + days] for step in range(lead + 1)], axis=0)
        budgets.append(coming**eagerness)
    return _Happening(ahead[:days], budgets, media_power=1.0, reach_power=rng.uniform(0, 1))


def _unrecorded_sales(channels: Sequence[Channel], periods: Periods, streams: Streams) -> _Happening:
    """Clearances and flash sales, on no fixed dates and in no column."""
    rng, dates = streams.generator("unrecorded sales"), streams.generator("sale dates")
    usual_gap, usual_lift = rng.uniform(45, 150), log_uniform(rng, 0.3, 1.5)
    demand = np.ones(len(periods.days))
    day = int(dates.uniform(0, usual_gap))
    while day < len(demand):
        length = int(dates.integers(3, 19))
        fading = np.linspace(1.3, 0.7, length)[: len(demand) - day]
        demand[day : day + length] += usual_lift * dates.lognormal(0, 0.4) * fading
        day += length + int(dates.gamma(3, usual_gap / 3))
    return _Happening(demand, [demand**each for each in _eagerness(channels, rng)], rng.uniform(0, 1))


def _promotion_dips(channels: Sequence[Channel], periods: Periods, streams: Streams) -> _Happening:
    """The recorded promotions, of unrecorded depth, borrow sales from the weeks after them."""
    rng = streams.generator("promotion dips")
    lift = log_uniform(rng, 0.2, 0.8) * promotion_weeks(periods, streams)
    repaid = np.r_[0, rng.uniform(0.3, 0.8) ** np.arange(rng.integers(1, 5))]
    dip = rng.uniform(0.4, 0.9) * np.convolve(lift, repaid / repaid.sum())[: len(lift)]
    demand = np.repeat((1 + lift) * np.exp(-dip), 7)
    return _Happening(demand, [demand ** (2 * each) for each in _eagerness(channels, rng)], rng.uniform(0, 1))


def _growth(channels: Sequence[Channel], periods: Periods, streams: Streams) -> _Happening:
    """About sixfold over the history: steady, or in a spurt that levels off."""
    rng = streams.generator("growth")
    progress = np.arange(len(periods.days)) / _history_days(periods)
    steepness, middle = log_uniform(rng, 0.5, 6), rng.uniform(0.2, 0.8)
    first, last = np.tanh(steepness * (np.array([0, 1]) - middle))
    size = log_uniform(rng, 4.5, 8) ** ((np.tanh(steepness * (progress - middle)) - first) / (last - first))
    budgets = [size ** rng.uniform(0.7, 1.3) for _ in channels]
    widening = rng.uniform(0.5, 1)
    return _Happening(size, budgets, media_power=widening, reach_power=widening)


def _stock_outs(channels: Sequence[Channel], periods: Periods, streams: Streams) -> _Happening:
    """Search is paused when there is little to sell, and so are some other channels."""
    rng = streams.generator("stock-outs")
    demand, short = np.ones(len(periods.days)), np.zeros(len(periods.days), dtype=bool)
    for _ in range(rng.integers(1, 4)):
        days = _episode(periods, rng, weeks=(2, 7))
        demand[days], short[days] = rng.uniform(0.4, 0.85), True
    budgets = []
    for channel in channels:
        paused = rng.random() < (0.15 if channel.flighted else 0.5) or channel.name == "search"
        budgets.append(np.where(short & paused, max(rng.uniform(-0.4, 0.4), 0), 1.0))
    return _Happening(demand, budgets, media_power=1.0)


def _shut_down(channels: Sequence[Channel], periods: Periods, streams: Streams) -> _Happening:
    """Sales collapse, every budget is cut a little later, and both climb back."""
    rng = streams.generator("shut-down")
    closed, days = _episode(periods, rng, weeks=(5, 18)), np.arange(len(periods.days))

    def depth(delay: float, recovery: float) -> Floats:
        return (days >= closed.start + delay) * np.clip(1 - (days - closed.stop) / recovery, 0, 1)

    demand = 1 - rng.uniform(0.35, 0.9) * depth(0, rng.uniform(1, 70))
    budgets = [
        1 - min(rng.uniform(0.5, 1.2), 1) * depth(rng.uniform(0, 10), rng.uniform(1, 70)) for _ in channels
    ]
    return _Happening(demand, budgets, media_power=rng.uniform(0.5, 1))


def _relaunch(channels: Sequence[Channel], periods: Periods, streams: Streams) -> _Happening:
    """A lasting step in demand, with a launch campaign and larger budgets for some channels."""
    rng = streams.generator("relaunch")
    since = np.arange(len(periods.days)) - rng.uniform(0.25, 0.8) * _history_days(periods)
    taken_up = np.clip(since / rng.uniform(1, 28), 0, 1)
    launching = (since >= 0) & (since < rng.uniform(14, 56))
    budgets = [
        np.where(since >= 0, (1 + 2 * each) * np.where(launching, rng.uniform(1, 2), 1), 1.0)
        for each in _eagerness(channels, rng)
    ]
    return _Happening(1 + rng.uniform(0.2, 0.8) * taken_up, budgets, media_power=rng.uniform(0, 1))


def _swings(channels: Sequence[Channel], periods: Periods, streams: Streams) -> _Happening:
    """Good and bad months that nothing records. No planner foresees them."""
    rng = streams.generator("swings")
    swings = autoregressive(streams.generator("swing weeks"), periods.weeks, rng.uniform(0.8, 0.95))
    demand = np.repeat(np.exp(rng.uniform(0.04, 0.12) * swings), 7)
    return _Happening(demand, [np.ones(len(demand))] * len(channels), media_power=rng.uniform(0, 1))


def _eagerness(channels: Sequence[Channel], rng: np.random.Generator) -> Floats:
    """How hard each budget chases an event. About a third don't, and at least one does."""
    chasing = rng.random(len(channels)) < 0.65
    chasing[rng.integers(len(channels))] = True
    return chasing * rng.uniform(0.4, 1.2, len(channels))


def _episode(periods: Periods, rng: np.random.Generator, weeks: tuple[int, int]) -> slice:
    """Days within the history, and no more than a fifth of it."""
    history = _history_days(periods)
    length = min(int(7 * rng.uniform(*weeks)), history // 5)
    start = int(rng.integers(history // 20, history - length))
    return slice(start, start + length)


def _history_days(periods: Periods) -> int:
    return int(periods.day_offsets[periods.history])


_HAPPENINGS: Mapping[str, Callable[[Sequence[Channel], Periods, Streams], _Happening]] = {
    "retail_peaks": _retail_peaks,
    "unrecorded_sales": _unrecorded_sales,
    "promotion_dips": _promotion_dips,
    "growth": _growth,
    "stock_outs": _stock_outs,
    "shut_down": _shut_down,
    "relaunch": _relaunch,
    "swings": _swings,
}
