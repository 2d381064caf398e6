"""The events that the user names, past and future."""

from collections import defaultdict
from datetime import timedelta

import numpy as np

from mmm.arrays import Floats
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block
from mmm.model.baseline.terms import Term

EVENT = Block("event", size=10.0)


def event_columns(setting: BaselineSetting, sizes: Floats) -> list[BaselineColumn]:
    """All occurrences of a name have one effect. The days before and after them each have their own."""
    shares: dict[str, Floats] = defaultdict(lambda: np.zeros(len(setting.years)))
    for event in setting.dataset.events:
        spans = {
            event.name: (event.start, event.end),
            f"before {event.name}": (event.start - timedelta(event.before), event.start - timedelta(1)),
            f"after {event.name}": (event.end + timedelta(1), event.end + timedelta(event.after)),
        }
        for name, (first, last) in spans.items():
            if first <= last:
                shares[name] = np.minimum(shares[name] + setting.calendar.coverage(first, last), 1)
    return [
        BaselineColumn(Term(name, "events", EVENT.name), EVENT, share / share.max() * sizes)
        for name, share in shares.items()
        if share[setting.dataset.window].any()
    ]
