"""The kinds of market, each a set of traits that strains one assumption of a model, or makes a business."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Traits:
    """What sets a market apart. Pairs are ranges from which each market draws a value."""

    frequency: str = "weekly"
    flighting: str = "some"  # which channels run in bursts: "some", "all" or "none"
    earlier_spend: bool = False  # always-on channels were already running before the first row
    budgets_move_together: bool = False
    budgets_follow_demand: bool = False
    delayed_peaks: bool = False
    curves: tuple[str, ...] = ("hill",)
    media_share: tuple[float, float] = (0.10, 0.35)
    useless_channel: bool = False
    largest_is_worst: bool = False
    tenfold_roi: bool = False
    drift: tuple[float, float] = (0.005, 0.02)  # standard deviation, as a share of the baseline
    december_peak_chance: float = 0.5
    multiplicative: bool = False
    noise_persistence: tuple[float, float] = (0.0, 0.0)  # from one week to the next
    happenings: tuple[str, ...] = ()
    budgets_follow_sales: bool = False
    heavy_tails: bool = False
    media_works: bool = True  # if not, budgets are as for `media_share`, and yield nothing
    roi_scale: tuple[float, float] = (1.0, 1.0)
    channel_count: tuple[int, int] = (5, 8)
    daily_orders: tuple[float, float] | None = None  # makes the target a count
    effects_change: bool = False
    long_memory: bool = False
    funnel: bool = False
    reach_and_frequency: bool = False
    shared_shocks: bool = False  # in a panel: most noise is national, and so is the plan for tv


_DEPARTURES: Mapping[str, Mapping[str, Any]] = {
    "plain": {"drift": (0.0, 0.0), "december_peak_chance": 0.0},
    "correlated_budgets": {"budgets_move_together": True},
    "follows_demand": {"budgets_follow_demand": True},
    "flighted": {"flighting": "all"},
    "always_on": {"flighting": "none", "earlier_spend": True},
    "delayed_peaks": {"delayed_peaks": True},
    "other_curves": {"curves": ("exponential", "tanh", "log")},
    "never_flat": {"curves": ("power", "linear")},
    "drifting": {"drift": (0.06, 0.12)},
    "multiplicative": {"multiplicative": True},
    "autocorrelated": {"noise_persistence": (0.5, 0.8)},
    "useless_channel": {"useless_channel": True},
    "largest_is_worst": {"largest_is_worst": True},
    "tenfold_roi": {"tenfold_roi": True},
    "small_media": {"media_share": (0.025, 0.04)},
    "large_media": {"media_share": (0.55, 0.65)},
    "daily": {"frequency": "daily"},
    "monthly": {"frequency": "monthly"},
}
TIDY_KINDS: tuple[str, ...] = (*_DEPARTURES, "mixed")

_SPIKES = ("retail_peaks", "unrecorded_sales", "promotion_dips")
_BREAKS = ("growth", "stock_outs", "shut_down", "relaunch")
_BUSINESSES: Mapping[str, Mapping[str, Any]] = {
    **{name: {"happenings": (name,)} for name in (*_SPIKES, *_BREAKS)},
    "follows_sales": {"happenings": ("swings",), "budgets_follow_sales": True},
    "few_orders": {
        "frequency": "daily",
        "daily_orders": (1.5, 9.0),
        "roi_scale": (1 / 150, 1 / 30),  # one over an order's value
        "channel_count": (2, 4),
        "media_share": (0.2, 0.55),
    },
    "no_media": {"media_works": False},
    "faint_media": {"media_share": (0.025, 0.035), "roi_scale": (0.2, 1.0)},
    "dominant_media": {"media_share": (0.76, 0.84), "roi_scale": (1.0, 2.5)},
}
BUSINESS_KINDS: tuple[str, ...] = (*_BUSINESSES, "eventful")

_EFFECTS: Mapping[str, Mapping[str, Any]] = {
    "changing_effects": {"effects_change": True},
    "long_memory": {"long_memory": True},
    "funnel": {"funnel": True, "happenings": ("swings",)},
    "reach_frequency": {"reach_and_frequency": True},
    "shared_shocks": {"shared_shocks": True},
}
EFFECT_KINDS: tuple[str, ...] = tuple(_EFFECTS)
KINDS: tuple[str, ...] = (*TIDY_KINDS, *BUSINESS_KINDS, *EFFECT_KINDS)

# A mixed market keeps weekly rows and an ordinary media share, so that its size is predictable.
_NOT_MIXED = ("plain", "small_media", "large_media", "daily", "monthly")


def traits_of(kind: str, rng: np.random.Generator) -> Traits:
    if kind in BUSINESS_KINDS:
        return _business_traits(kind, rng)
    if kind in EFFECT_KINDS:
        return Traits(channel_count=(3, 6), media_share=(0.2, 0.4), **_EFFECTS[kind])
    if kind != "mixed":
        return Traits(**_DEPARTURES[kind])
    candidates = [name for name in _DEPARTURES if name not in _NOT_MIXED]
    traits = Traits(earlier_spend=bool(rng.random() < 0.5))
    for index in rng.permutation(len(candidates))[: rng.integers(3, 6)]:
        traits = replace(traits, **_DEPARTURES[candidates[index]])
    return traits


def _business_traits(kind: str, rng: np.random.Generator) -> Traits:
    """Whatever its kind leaves open is drawn, so that no one form of model suits a whole kind."""
    traits = Traits(
        earlier_spend=bool(rng.random() < 0.7),
        budgets_move_together=bool(rng.random() < 0.2),
        delayed_peaks=bool(rng.random() < 0.2),
        curves=("hill", "hill", "exponential", "tanh", "log", "power"),
        media_share=(0.08, 0.45),
        drift=(0.005, 0.05),
        multiplicative=bool(rng.random() < 0.5),
        noise_persistence=(0.0, 0.5),
        heavy_tails=bool(rng.random() < 0.5),
        channel_count=(3, 8),
    )
    spike, upset = _SPIKES[rng.integers(len(_SPIKES))], _BREAKS[rng.integers(len(_BREAKS))]
    if kind == "eventful":
        happenings = tuple(dict.fromkeys(("retail_peaks", spike, upset)))
        return replace(traits, happenings=happenings, budgets_follow_sales=bool(rng.random() < 0.3))
    return replace(traits, **{"happenings": (spike,) if rng.random() < 0.5 else (), **_BUSINESSES[kind]})
