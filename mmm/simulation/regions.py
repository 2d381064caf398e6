"""The markets of a panel, each with its spend, effects and sales. A national market is a panel of one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.simulation.channels import Channel
from mmm.simulation.demand import Demand, draw_demand
from mmm.simulation.effects import Effect, changing_strengths, effect_with_roi, vary_by_market
from mmm.simulation.gauges import (
    BOUGHT_BY_REACH,
    FOLLOWER,
    PRICE_OF_AN_IMPRESSION,
    QUERIES,
    Frequency,
    brand_queries,
    draw_frequency,
    spend_per_query,
)
from mmm.simulation.happenings import Course, draw_course
from mmm.simulation.periods import Periods
from mmm.simulation.randomness import Streams, autoregressive, log_uniform
from mmm.simulation.spend import following_sales, local_plan, national_plan
from mmm.simulation.traits import Traits

_POPULATION = 60_000_000
_OWN_DEMAND_IN_A_PANEL = 0.5
_FEEDBACK_ROUNDS = 12


@dataclass(frozen=True, eq=False)
class Region:
    """Arrays span history and future, including the periods before `first_period`, which no table shows."""

    name: str
    population: int
    first_period: int
    demand: Demand
    spend: Floats  # periods x channels
    effects: tuple[Effect, ...]
    baseline: Floats
    noise: Floats  # relative to expected sales
    strengths: Floats  # periods x channels: how each one's effect changes by itself
    frequency: Frequency | None = None
    queries: Floats | None = None

    @property
    def gauges(self) -> dict[str, Floats]:
        """The further columns that an analyst has."""
        gauges = {} if self.queries is None else {QUERIES: self.queries}
        if self.frequency:
            reach = np.round(self.spend[:, 0] / PRICE_OF_AN_IMPRESSION / self.frequency.values)
            gauges |= {
                f"{BOUGHT_BY_REACH}_reach": reach,
                f"{BOUGHT_BY_REACH}_frequency": self.frequency.values * (reach > 0),
            }
        return gauges

    def response(self, spend: Floats) -> Floats:
        return np.column_stack([effect.response(spend[:, i]) for i, effect in enumerate(self.effects)])

    @property
    def expected(self) -> Floats:
        return self.baseline + self.response(self.spend).sum(axis=1)

    @property
    def revenue(self) -> Floats:
        revenue: Floats = np.round(self.expected * np.maximum(1 + self.noise, 0), 2)
        return revenue


def draw_regions(
    count: int, spread: float, channels: Sequence[Channel], periods: Periods, traits: Traits, streams: Streams
) -> tuple[Region, ...]:
    rng = streams.generator("scale")
    weekly_sales = (
        7 * log_uniform(rng, *traits.daily_orders) if traits.daily_orders else log_uniform(rng, 3e5, 5e6)
    )
    national_sales = weekly_sales * periods.weeks_each
    media_share = rng.uniform(*traits.media_share)
    # Noise averages out over a longer row, though more slowly than independent days would.
    noise_level = rng.uniform(0.02, 0.06) * periods.weeks_each**-0.25
    persistence = rng.uniform(*traits.noise_persistence) ** periods.weeks_each
    budget_per_sale = media_share / sum(channel.budget_share * channel.roi for channel in channels)

    national_demand = draw_demand(periods, traits, streams, streams, own=0.0)
    plans = [
        national_plan(each, periods, traits, national_demand.planners_view, streams) for each in channels
    ]
    course = draw_course(traits.happenings, channels, periods, streams)
    sizes, first_periods, bought = _draw_layout(count, len(channels), periods, streams)
    strengths = np.ones(course.budgets.shape)
    if traits.effects_change:
        strengths = changing_strengths(channels, periods, streams)
    regions = []
    for index in range(count):
        name = f"region_{index + 1:02d}"
        local = streams.under(name)
        local_rng = local.generator("region")
        sales = national_sales * sizes[index]
        demand, local_channels, local_plans = national_demand, list(channels), plans
        if count > 1:
            sales *= local_rng.lognormal(0, 0.2)
            demand = draw_demand(periods, traits, streams, local, own=_OWN_DEMAND_IN_A_PANEL)
            local_channels = [vary_by_market(channel, spread, local_rng) for channel in channels]
            local_plans = [local_plan(each, plans[i], periods, local) for i, each in enumerate(channels)]
        budgets = sales * budget_per_sale * bought[index] * [channel.budget_share for channel in channels]
        if count > 1:
            budgets *= local_rng.lognormal(0, 0.3, len(channels))
        first = int(first_periods[index])
        if not traits.media_works:
            local_channels = [replace(each, roi=0.0) for each in local_channels]
        demand = _on_course(demand, course, periods)
        population = round(_POPULATION * float(sizes[index]))
        noise = (
            noise_level * (sizes[index] / sizes.max()) ** -0.3 * _noise(periods, traits, persistence, local)
        )
        if traits.shared_shocks:
            noise = 0.6 * noise + noise_level * _noise(periods, traits, persistence, streams)
            local_plans = [plans[0], *local_plans[1:]]
        frequency = draw_frequency(periods, streams, local) if traits.reach_and_frequency else None
        organic = sales * (1 - media_share * traits.media_works) * demand.baseline
        unadvertised = Region(
            name, population, first, demand, np.empty(0), (), organic, noise, strengths, frequency
        )
        advertise = partial(_advertised, unadvertised, local_channels, budgets, course, periods, traits)
        plan = np.column_stack(local_plans) * course.budgets
        region = advertise(plan)
        if traits.budgets_follow_sales:
            # Spend moves sales, which move later spend. A few rounds settle it.
            for _ in range(_FEEDBACK_ROUNDS):
                sold = region.revenue / course.reach
                region = advertise(plan * following_sales(sold, len(channels), periods, streams))
        if traits.funnel:
            queries = brand_queries(organic, region.response(region.spend), channels, streams, local)
            plan[:, [each.name == FOLLOWER for each in channels]] = (
                queries * spend_per_query(periods, local)
            )[:, None]
            region = replace(advertise(plan), queries=queries)
        regions.append(_counted(region, local) if traits.daily_orders else region)
    return tuple(regions)


def _on_course(demand: Demand, course: Course, periods: Periods) -> Demand:
    baseline, history = demand.baseline * course.demand, slice(periods.history)
    return replace(
        demand,
        baseline=baseline * (demand.baseline[history].mean() / baseline[history].mean()),
        media_multiplier=demand.media_multiplier * course.media,
    )


def _noise(periods: Periods, traits: Traits, persistence: float, local: Streams) -> Floats:
    """Of unit variance. Heavy tails are those of Student's t with five degrees of freedom."""
    noise = autoregressive(local.generator("noise"), len(periods), persistence)
    if traits.heavy_tails:
        noise *= np.sqrt(3 / local.generator("tails").chisquare(5, len(periods)))
    return noise


def _advertised(
    region: Region,
    channels: Sequence[Channel],
    budgets: Floats,
    course: Course,
    periods: Periods,
    traits: Traits,
    plan: Floats,
) -> Region:
    spend = _in_money(plan, budgets, slice(region.first_period, periods.history))
    running = traits.earlier_spend and region.first_period == 0
    effects = tuple(
        effect_with_roi(
            each,
            spend[:, i],
            periods,
            region.demand.media_multiplier * region.strengths[:, i],
            course.reach,
            already_running=running and not each.flighted,
            worth=region.frequency.worth if region.frequency and each.name == BOUGHT_BY_REACH else 1.0,
        )
        for i, each in enumerate(channels)
    )
    baseline = region.baseline + sum(each.earlier_response for each in effects)
    return replace(region, spend=spend, effects=effects, baseline=baseline)


def _counted(region: Region, local: Streams) -> Region:
    """Whole orders, which arrive at random at the rate that sales would have had."""
    return replace(region, noise=local.generator("orders").poisson(region.revenue) / region.expected - 1)


def _draw_layout(count: int, channels: int, periods: Periods, streams: Streams) -> tuple[Floats, Ints, Mask]:
    """Each market's share of the population (largest first), first period, and the channels it buys."""
    rng = streams.generator("layout")
    sizes = np.sort(rng.lognormal(0, 1.0, count))[::-1]
    first_periods = (rng.uniform(0.1, 0.4, count) * periods.history).astype(np.int64)
    first_periods[rng.random(count) > 0.2] = 0
    bought = rng.random((count, channels)) > 0.08
    # The largest market is complete, and no market is without media.
    first_periods[0] = 0
    bought[0] = True
    bought[~bought.any(axis=1)] = True
    return sizes / sizes.sum(), first_periods, bought


def _in_money(plans: Floats, budgets: Floats, observed: slice) -> Floats:
    """Scale each plan (periods x channels) to average its budget over the observed history."""
    means = plans[observed].mean(axis=0)
    spend: Floats = np.round(plans * budgets / np.where(means > 0, means, 1), 2)
    spend[: observed.start] = 0
    return spend
