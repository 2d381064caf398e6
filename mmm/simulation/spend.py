"""How budgets are spread over time."""

import numpy as np

from mmm.arrays import Floats
from mmm.simulation.channels import Channel
from mmm.simulation.periods import Periods
from mmm.simulation.randomness import Streams, autoregressive, bursts
from mmm.simulation.traits import Traits

_WEEKS_PER_QUARTER = 13


def national_plan(
    channel: Channel, periods: Periods, traits: Traits, planners_view: Floats, streams: Streams
) -> Floats:
    """A channel's relative spend per period, before any market departs from it."""
    own = streams.under(channel.name)
    rng = own.generator("plan")
    swings = _budget_swings(periods.weeks, own)
    calendar = own
    if traits.budgets_move_together:
        swings = 0.92 * _budget_swings(periods.weeks, streams.under("whole budget")) + 0.39 * swings
        if rng.random() < 0.75:
            calendar = streams.under("joint campaigns")
    weekly = np.exp(rng.uniform(0.2, 0.4) * swings)
    if channel.flighted:
        weekly *= _flights(periods.weeks, calendar)
    plan = periods.mean_of_weeks(weekly)
    if periods.frequency == "daily":
        plan *= own.generator("daily pacing").lognormal(0, 0.15, len(periods))
    if traits.budgets_follow_demand:
        # Auction channels spend more by themselves when demand is up; booked ones only lean that way.
        plan *= np.exp(rng.uniform(1.5, 3.0) * (0.5 if channel.flighted else 1.0) * planners_view)
    return plan


def local_plan(channel: Channel, plan: Floats, periods: Periods, local: Streams) -> Floats:
    """One market's version of the national plan: its own swings, and at times its own flights."""
    own = local.under(channel.name)
    rng = own.generator("local plan")
    weekly = np.exp(0.2 * _budget_swings(periods.weeks, own))
    if channel.flighted and rng.random() < 0.4:
        return periods.mean_of_weeks(weekly * _flights(periods.weeks, own))
    return plan * periods.mean_of_weeks(weekly)


def following_sales(sales: Floats, channels: int, periods: Periods, streams: Streams) -> Floats:
    """Factors (periods x channels) on budgets that are set from the four weeks before."""
    rng = streams.generator("following sales")
    month = max(1, round(4 / periods.weeks_each))
    relative = sales / sales[: periods.history].mean()
    before = np.r_[np.full(month, relative[0]), relative[:-1]]
    last_month = np.convolve(before, np.ones(month) / month, mode="valid")
    # Finance caps how far a budget may run away.
    return np.clip(last_month[:, None] ** rng.uniform(0.7, 2.2, channels), 0.25, 3)


def _budget_swings(weeks: int, streams: Streams) -> Floats:
    """Budgets are reset each quarter and paced unevenly within it. Unit variance."""
    quarters = autoregressive(streams.generator("quarters"), weeks // _WEEKS_PER_QUARTER + 1, 0.5)
    pacing = autoregressive(streams.generator("pacing"), weeks, 0.4)
    return 0.6 * np.repeat(quarters, _WEEKS_PER_QUARTER)[:weeks] + 0.8 * pacing


def _flights(weeks: int, streams: Streams) -> Floats:
    return bursts(streams.generator("flights"), weeks, on=(3, 8), off=(3, 12))
