"""The kinds of market, each a set of traits that strains one assumption of an additive model."""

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
KINDS: tuple[str, ...] = (*_DEPARTURES, "mixed")

# A mixed market keeps weekly rows and an ordinary media share, so that its size is predictable.
_NOT_MIXED = ("plain", "small_media", "large_media", "daily", "monthly")


def traits_of(kind: str, rng: np.random.Generator) -> Traits:
    if kind != "mixed":
        return Traits(**_DEPARTURES[kind])
    candidates = [name for name in _DEPARTURES if name not in _NOT_MIXED]
    traits = Traits(earlier_spend=bool(rng.random() < 0.5))
    for index in rng.permutation(len(candidates))[: rng.integers(3, 6)]:
        traits = replace(traits, **_DEPARTURES[candidates[index]])
    return traits
