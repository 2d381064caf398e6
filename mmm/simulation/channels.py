"""The advertiser's channels: how each is bought, and how it works on average over the markets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats
from mmm.simulation.randomness import Streams, log_uniform
from mmm.simulation.traits import Traits


class Medium(NamedTuple):
    budget_weight: float
    flighting_chance: float
    weekly_decay: tuple[float, float]


MEDIA = {
    "tv": Medium(3.0, 0.9, (0.45, 0.8)),
    "search": Medium(2.2, 0.0, (0.0, 0.3)),
    "social": Medium(1.8, 0.25, (0.1, 0.5)),
    "video": Medium(1.3, 0.6, (0.3, 0.65)),
    "display": Medium(0.9, 0.25, (0.1, 0.45)),
    "radio": Medium(0.8, 0.9, (0.2, 0.55)),
    "outdoor": Medium(0.9, 0.95, (0.3, 0.65)),
    "print": Medium(0.5, 0.8, (0.2, 0.55)),
    "affiliate": Medium(0.6, 0.0, (0.0, 0.2)),
    "podcast": Medium(0.4, 0.6, (0.3, 0.65)),
}
_CAMPAIGN_TYPES = ("", "_brand", "_promo", "_launch")
CHANNEL_NAMES = tuple(medium + campaign for campaign in _CAMPAIGN_TYPES for medium in MEDIA)

_CURVE_SHAPES = {"hill": (0.7, 2.2), "power": (0.5, 0.9)}


@dataclass(frozen=True)
class Channel:
    name: str
    budget_share: float
    flighted: bool
    roi: float
    weekly_decay: float
    peak_weeks: float  # 0 when the effect is strongest at once
    curve: str
    shape: float  # Hill slope or power; the other curves have none
    half_point: float  # where the curve bends, as a multiple of the usual adstocked spend
    slow_share: float = 0.0  # of the effect
    slow_half_life: float = 0.0  # in weeks


def draw_channels(count: int, traits: Traits, streams: Streams) -> list[Channel]:
    rng = streams.generator("channels")
    names = CHANNEL_NAMES[:count]
    media = [MEDIA[name.partition("_")[0]] for name in names]
    budgets = np.array([medium.budget_weight for medium in media]) * rng.lognormal(0, 0.45, count)
    rois = _draw_rois(budgets, traits, rng)
    rois *= log_uniform(streams.generator("roi scale"), *traits.roi_scale)
    flighted = _draw_flighting(media, traits, rng)
    channels = []
    for index, (name, medium) in enumerate(zip(names, media, strict=True)):
        curve = traits.curves[rng.integers(len(traits.curves))]
        # Search and affiliates catch people who are already buying, so they never peak late.
        peaks_late = traits.delayed_peaks and medium.flighting_chance > 0
        channels.append(
            Channel(
                name=name,
                budget_share=float(budgets[index] / budgets.sum()),
                flighted=flighted[index],
                roi=float(rois[index]),
                weekly_decay=rng.uniform(*medium.weekly_decay),
                peak_weeks=rng.uniform(1.0, 3.5) if peaks_late else 0.0,
                curve=curve,
                shape=log_uniform(rng, *_CURVE_SHAPES.get(curve, (1.0, 1.0))),
                half_point=log_uniform(rng, 0.5, 3.0),
            )
        )
    if traits.funnel:  # those who search for the brand mostly come anyway
        return [replace(each, roi=0.5 * each.roi) if each.name == "search" else each for each in channels]
    return _with_long_memory(channels, streams) if traits.long_memory else channels


def _with_long_memory(channels: list[Channel], streams: Streams) -> list[Channel]:
    """Brand media leaves a slow tail or, in some markets, takes weeks to work."""
    rng = streams.generator("long memory")
    is_late, remembered = rng.random() < 0.4, []
    for each in channels:
        late = replace(each, peak_weeks=rng.uniform(3, 7))
        slow = replace(each, slow_share=rng.uniform(0.35, 0.7), slow_half_life=log_uniform(rng, 8, 26))
        is_brand = MEDIA[each.name.partition("_")[0]].flighting_chance > 0.2
        remembered.append((late if is_late else slow) if is_brand else each)
    return remembered


def _draw_flighting(media: Sequence[Medium], traits: Traits, rng: np.random.Generator) -> list[bool]:
    if traits.flighting == "some":
        return [bool(rng.random() < medium.flighting_chance) for medium in media]
    return [traits.flighting == "all"] * len(media)


def _draw_rois(budgets: Floats, traits: Traits, rng: np.random.Generator) -> Floats:
    count = len(budgets)
    logs = rng.uniform(np.log(0.7), np.log(4.0), count)
    if count > 1 and traits.tenfold_roi:
        logs = np.log(0.45) + (logs - logs.min()) / np.ptp(logs) * np.log(rng.uniform(10, 15))
    rois: Floats = np.exp(logs) * rng.lognormal(0, 0.3)
    largest_first = np.argsort(-budgets)
    if count > 1 and traits.largest_is_worst:
        largest, worst = largest_first[0], rois.argmin()
        rois[[largest, worst]] = rois[[worst, largest]]
        rois[largest] *= 0.6
    if count > 1 and traits.useless_channel:
        # A budget big enough to matter: crediting a tiny channel wrongly would cost a method nothing.
        rois[rng.choice(largest_first[1:4])] = 0.0
    return rois
