"""What the spend on some dates earned, whenever the effect arrived.

A period's response comes from its own spend and from earlier spend, in proportion to their parts of the
adstock. Nudging one part, and then all, gives that proportion from responses alone: the slope of the curve
and whatever scales the period are the same in both, and cancel.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import DAYS_PER_YEAR
from mmm.model import Model

_NUDGE = 1e-6
_FLAT = 1e-5  # an elasticity below which a nudge is lost in rounding
_RECENT_DAYS = 91
_Respond = Callable[[Floats, slice], Floats]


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
    return earnings_of_each(model, [rows])[0]


def earnings_of_each(model: Model, periods: Sequence[slice]) -> list[Earnings]:
    """The periods share the responses that don't depend on which of them is nudged."""
    span = slice(min(rows.start for rows in periods), max(rows.stop for rows in periods))
    year = model.dataset.calendar.periods_in(DAYS_PER_YEAR)
    found = [Earnings(*np.zeros((3, *model.coefficients.shape))) for _ in periods]
    for market, channel, media, present in _onward(model, span):
        respond = partial(model.response, market, channel)
        usual, whole = _with_all_nudged(respond, media, slice(span.start, len(media)))
        for rows, each in zip(periods, found, strict=True):
            part = slice(rows.start - span.start, rows.stop + year - span.start)
            response, share, slope = _traced(respond, media, rows, usual[:, part], whole[:, part])
            counts, length = present[part], rows.stop - rows.start
            each.within[:, market, channel] = response[:, :length] @ counts[:length]
            each.earned[:, market, channel] = (response * share) @ counts
            each.marginal[:, market, channel] = slope @ counts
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
    respond = partial(model.response, market, channel)
    return _traced(respond, media, rows, *_with_all_nudged(respond, media, slice(rows.start, stop)))


def _with_all_nudged(respond: _Respond, media: Floats, onward: slice) -> tuple[Floats, Floats]:
    """The response, and what a nudge to all of the media adds to it."""
    response = respond(media, onward)
    return response, respond(media * (1 + _NUDGE), onward) - response


def _traced(respond: _Respond, media: Floats, rows: slice, response: Floats, whole: Floats) -> Traced:
    nudged = media.copy()
    nudged[rows] *= 1 + _NUDGE
    own = respond(nudged, slice(rows.start, rows.start + response.shape[1])) - response
    # Where the curve is flat, each period keeps its own response.
    share = np.zeros(own.shape)
    share[:, : rows.stop - rows.start] = media[rows] > 0
    np.divide(own, whole, out=share, where=whole > _FLAT * _NUDGE * response)
    return Traced(response, share.clip(0, 1, out=share), own / _NUDGE)
