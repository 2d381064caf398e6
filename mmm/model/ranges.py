"""The range of each of a channel's parameters: the user's, or else the search's default."""

import math
from dataclasses import dataclass

from mmm.config.fields import Span
from mmm.config.media import ChannelConfig
from mmm.dataset import Frequency
from mmm.dataset.calendar import DAYS_PER_PERIOD
from mmm.transforms.layout import Layout
from mmm.transforms.transform import Parameter, natural

_SEARCHED_SDS = 2.0


@dataclass(frozen=True)
class Range:
    name: str
    place: int
    """Its index in the shape."""
    span: Span
    is_stated: bool
    """Whether the user gave the range. A default range bounds the search, but not the consensus."""


def ranges_of(channel: ChannelConfig, frequency: Frequency) -> list[Range]:
    """Without those that the search holds at 0."""
    stated, ranges = channel.adstock.stated | channel.saturation.stated, []
    for place, parameter in enumerate(Layout(channel.adstock.kind, channel.saturation.kind).parameters):
        default = (
            parameter.searched if isinstance(parameter.searched, tuple) else parameter.searched[frequency]
        )
        if parameter.needs and any(stated.get(parameter.needs, ())):
            default = _likely_span(parameter, frequency)  # held at 0, it would undo what was stated
        if parameter.name in stated or any(default):
            ranges.append(
                Range(parameter.name, place, stated.get(parameter.name, default), parameter.name in stated)
            )
    return ranges


def _likely_span(parameter: Parameter, frequency: Frequency) -> Span:
    mean = parameter.mean - math.log(DAYS_PER_PERIOD[frequency]) * parameter.in_days
    low, high = (natural(parameter.scale, mean + side * _SEARCHED_SDS * parameter.sd) for side in (-1, 1))
    return float(low), float(high)
