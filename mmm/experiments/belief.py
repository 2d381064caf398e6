"""What a fitted model expects of a change of spend."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.model import Model
from mmm.planning.schedule import Schedule


@dataclass(frozen=True, eq=False)
class Expectation:
    """What the moved money causes, as a positive amount of the target."""

    lifts: Floats
    """(draws,): over the rows that are measured."""
    lift: float
    """The same, as a headline figure."""
    whole: float
    """With all later carryover."""


def expected_of(
    model: Model,
    schedule: Schedule,
    channel: int,
    markets: Ints,
    change: Floats,
    measured: Floats,
    share: float,
) -> Expectation:
    """For a `share` of some markets. `change` (of planned spend) and `measured` are (schedule's rows,)."""
    onward = slice(int(np.flatnonzero(change)[0]), None)
    lifts, by_row = np.zeros(model.draws), np.zeros(len(change[onward]))
    for market in markets[model.dataset.active[markets, channel]]:
        usual = schedule.media[market, channel]
        before, after = (
            model.response(market, channel, media, onward) for media in (usual, usual * (1 + change))
        )
        caused = share * np.sign(change.sum()) * (after - before)
        lifts += caused @ measured[onward]
        by_row += model.headline_weights[:, market, channel] @ caused
    return Expectation(lifts, float(by_row @ measured[onward]), float(by_row.sum()))
