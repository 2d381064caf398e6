"""What the spend on some dates earned, whenever the effect arrived.

A period's response comes from its own spend and from earlier spend, in proportion to their parts of the
adstock. Nudging one part, and then all, gives that proportion from responses alone: the slope of the curve
and whatever scales the period are the same in both, and cancel.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import DAYS_PER_YEAR
from mmm.model import Model

_NUDGE = 1e-6
_FLAT = 1e-5  # an elasticity below which a nudge is lost in rounding
_RECENT_DAYS = 91


class Earnings(NamedTuple):
    """Each is (draws, markets, channels)."""

    within: Floats
    """The response on the dates, from any spend."""
    earned: Floats
    """The response to the dates' spend, on them and in the year after."""
    marginal: Floats
    """The slope of that in a multiplier of the spend: marginal ROI times spend."""


class Traced(NamedTuple):
    """Each is (draws, rows)."""

    response: Floats
    share: Floats
    """Of the response, that comes from the traced spend."""
    slope: Floats


def earnings(model: Model, rows: slice) -> Earnings:
    length = rows.stop - rows.start
    found = Earnings(*np.zeros((3, *model.coefficients.shape)))
    for market, channel, media, present in _onward(model, rows):
        response, share, slope = trace(model, market, channel, media, rows, len(media))
        found.within[:, market, channel] = response[:, :length] @ present[:length]
        found.earned[:, market, channel] = (response * share) @ present
        found.marginal[:, market, channel] = slope @ present
    return found


def onward_totals(model: Model, rows: slice, multiplier: float) -> Floats:
    """As `Model.totals`, with the response in the year after `rows` too."""
    totals = np.zeros(model.coefficients.shape)
    for market, channel, media, present in _onward(model, rows):
        media[rows] *= multiplier
        totals[:, market, channel] = (
            model.response(market, channel, media, slice(rows.start, len(media))) @ present
        )
    return totals


def _onward(model: Model, rows: slice) -> Iterator[tuple[int, int, Floats, Floats]]:
    """Each market and channel, its media up to a year after `rows`, and which rows from their first count.

    After the data ends, spend is taken to go on at its last quarter's average.
    """
    dataset, calendar = model.dataset, model.dataset.calendar
    stop = rows.stop + calendar.periods_in(DAYS_PER_YEAR)
    ahead = max(stop - len(calendar), 0)
    for market, channel in np.argwhere(dataset.active).tolist():
        past = dataset.media[market, channel]
        media = np.append(past, np.full(ahead, past[-calendar.periods_in(_RECENT_DAYS) :].mean()))[:stop]
        present = np.pad(dataset.present[market], (0, ahead), "edge")[rows.start : stop]
        yield market, channel, media, present.astype(np.float64)


def trace(model: Model, market: int, channel: int, media: Floats, rows: slice, stop: int) -> Traced:
    """Follow the `media` on `rows` through the response, from their first row up to `stop`."""
    onward, nudged = slice(rows.start, stop), media.copy()
    nudged[rows] *= 1 + _NUDGE
    response = model.response(market, channel, media, onward)
    own = model.response(market, channel, nudged, onward) - response
    whole = model.response(market, channel, media * (1 + _NUDGE), onward) - response
    # Where the curve is flat, each period keeps its own response.
    share = np.zeros(own.shape)
    share[:, : rows.stop - rows.start] = media[rows] > 0
    np.divide(own, whole, out=share, where=whole > _FLAT * _NUDGE * response)
    return Traced(response, share.clip(0, 1, out=share), own / _NUDGE)
