"""Sales without media: trend, season, drift, price, promotions and demand that the data doesn't show."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats
from mmm.simulation.periods import Periods
from mmm.simulation.randomness import Streams, autoregressive, bursts
from mmm.simulation.traits import Traits

_DECEMBER_PEAK_DAY = 346


@dataclass(frozen=True, eq=False)
class Demand:
    """One market's demand, per period."""

    baseline: Floats  # averages 1 over the history
    price: Floats
    promo: Floats  # share of the period on promotion
    planners_view: Floats  # the swings in demand that a budget can follow, round 0
    media_multiplier: Floats


def draw_demand(periods: Periods, traits: Traits, national: Streams, local: Streams, own: float) -> Demand:
    """`own` is how much of the demand is this market's own, from 0 (the national market) to 1."""
    rng, local_rng = national.generator("demand"), local.generator("local demand")
    years = periods.day_offsets[:-1] / 365.25
    span = periods.day_offsets[periods.history] / 365.25
    yearly_growth = rng.uniform(0.08, 0.25) if traits.multiplicative else rng.uniform(-0.04, 0.10)
    trend = (yearly_growth + own * local_rng.normal(0, 0.05)) * (years - span / 2)
    season = _season(periods, traits, national) * local_rng.lognormal(0, 0.4 * own)

    def blended(name: str, persistence: float) -> Floats:
        shared = autoregressive(national.generator(name), periods.weeks, persistence)
        apart = autoregressive(local.generator(f"local {name}"), periods.weeks, persistence)
        return periods.mean_of_weeks(np.sqrt(1 - own) * shared + np.sqrt(own) * apart)

    drift = rng.uniform(*traits.drift) * blended("drift", 0.98)
    hidden = rng.uniform(0.025, 0.05) * traits.budgets_follow_demand * blended("hidden demand", 0.75)
    list_price = rng.uniform(8, 60)
    price = np.round(list_price * np.exp(0.04 * blended("price", 0.92) + 0.015 * years), 2)
    on_promo = promotion_weeks(periods, national) > 0
    promo = np.round(periods.mean_of_weeks(on_promo.astype(np.float64)), 3)
    price_effect = -rng.uniform(0.5, 1.5) * (price / list_price - 1)
    swings = trend + season + drift + hidden + price_effect + rng.uniform(0.05, 0.15) * promo

    # The floor only matters decades into a declining trend.
    baseline = np.exp(swings) if traits.multiplicative else np.maximum(1 + swings, 0.05)
    scales_media = traits.multiplicative and rng.random() < 0.5
    return Demand(
        baseline=baseline / baseline[: periods.history].mean(),
        price=price,
        promo=promo,
        planners_view=season + 2 * hidden,
        media_multiplier=np.exp(trend + season) if scales_media else np.ones(len(periods)),
    )


def promotion_weeks(periods: Periods, national: Streams) -> Floats:
    """Each week's depth of promotion: round 1, or 0."""
    return bursts(national.generator("promo"), periods.weeks, on=(1, 2), off=(5, 14))


def _season(periods: Periods, traits: Traits, streams: Streams) -> Floats:
    rng = streams.generator("season")
    days = periods.days
    day_of_year = (days - days.astype("datetime64[Y]")).astype(np.float64)
    amplitude = rng.uniform(0.15, 0.3) if traits.multiplicative else rng.uniform(0.05, 0.15)
    angle = 2 * np.pi * day_of_year / 365.25
    first_phase, second_phase = rng.uniform(0, 2 * np.pi, 2)
    season = amplitude * (
        np.cos(angle + first_phase) + rng.uniform(0.2, 0.6) * np.cos(2 * angle + second_phase)
    )
    if rng.random() < traits.december_peak_chance:
        season += rng.uniform(0.08, 0.25) * np.exp(-0.5 * ((day_of_year - _DECEMBER_PEAK_DAY) / 9) ** 2)
    weekdays = rng.normal(0, 0.07, 7)
    if periods.frequency == "daily":
        season += (weekdays - weekdays.mean())[days.astype(np.int64) % 7]
    return periods.mean_of_days(season)
