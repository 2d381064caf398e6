"""Validated inputs, as arrays. A national model is a panel of one market."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, Literal

import numpy as np

from mmm.arrays import Floats, Mask, Texts
from mmm.dataset.calendar import Calendar
from mmm.dataset.counts import counting_variance
from mmm.dataset.lift_test import LiftTest
from mmm.errors import InputError, suggest

NATIONAL = "total"
ALWAYS_ON = 0.8
"""A channel that runs in this share of the rows is always on. The others run in flights."""
_MOST_REFUND_DAYS = 0.05
_USUAL_SPEND_SHARE = 0.1  # of the target
Status = Literal["pass", "note", "review", "fail"]


@dataclass(frozen=True)
class Finding:
    """Something the reader should know about the data or the model."""

    status: Status
    topic: str
    message: str
    """What was seen and, unless it passed, what to do."""
    undermines_headline: bool = False
    """Whether, short of failing, it goes with the answer and every plan as a warning."""


@dataclass(frozen=True)
class Event:
    """`config.events.EventConfig` describes the fields."""

    name: str
    start: date
    end: date
    before: int = 0
    after: int = 0


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every market on one calendar without gaps."""

    calendar: Calendar
    window: slice
    """The rows that are modelled and totalled."""
    markets: tuple[str, ...]
    paid: tuple[str, ...]
    organic: tuple[str, ...]
    target: Floats
    """(markets, rows); NaN where blank or absent."""
    present: Mask
    """(markets, rows); False before a market starts and after it ends."""
    excluded: Mask
    """(rows,); left out of the fit by the config."""
    spend: Floats
    """(markets, paid channels, rows); 0 where absent."""
    activity: Floats
    """(markets, channels, rows): exposure if there is one, else spend, or an organic channel's volume."""
    controls: dict[str, Floats | Texts] = field(default_factory=dict)
    """(markets, rows) each. Finite on the window's present rows; elsewhere NaN or "" is allowed."""
    population: Floats | None = None
    """(markets,)."""
    lift_tests: tuple[LiftTest, ...] = ()
    findings: tuple[Finding, ...] = ()
    """What reading had to assume."""
    events: tuple[Event, ...] = ()
    gauges: dict[str, Floats] = field(default_factory=dict)
    """(markets, rows) for each funnel column and frequency; NaN where blank."""

    @property
    def channels(self) -> tuple[str, ...]:
        return self.paid + self.organic

    @property
    def is_panel(self) -> bool:
        return self.markets != (NATIONAL,)

    @cached_property
    def in_window(self) -> Mask:
        """(markets, rows): the window's rows that each market has."""
        inside = np.zeros_like(self.present)
        inside[:, self.window] = self.present[:, self.window]
        return inside

    @cached_property
    def fitted(self) -> Mask:
        """(markets, rows): the rows whose target the model is fitted to."""
        fitted = self.in_window & ~self.excluded & np.isfinite(self.target)
        for test in self.lift_tests:
            if test.replaces_its_rows:
                measured = self.calendar.coverage(test.start, test.last_measured)
                fitted[self.cells_of(test)[0].ravel()] &= measured == 0
        return fitted

    @cached_property
    def is_net(self) -> Mask:
        """(markets,): whether the target is a net figure, such as profit, of which media has no share.

        One day of refunds doesn't make it so; a negative week does, or many negative days.
        """
        target = np.where(self.fitted, self.target, 0.0)
        weeks = np.add.reduceat(target, np.arange(0, len(self.calendar), self.calendar.periods_in(7)), axis=1)
        return (weeks < 0).any(axis=1) | (
            (target < 0).sum(axis=1) > _MOST_REFUND_DAYS * self.fitted.sum(axis=1)
        )

    @cached_property
    def counting_variances(self) -> Floats:
        """(markets,): that of an average row where the target is a small count, and otherwise 0."""
        return np.array(
            [counting_variance(own[rows]) for own, rows in zip(self.target, self.fitted, strict=True)]
        )

    @cached_property
    def window_spend(self) -> Floats:
        """(markets, paid channels).

        Where no spend was recorded, the priors still need each channel's size, so equal budgets stand in.
        They are no money: `spend` stays 0, and what shows or plans money must ask `has_spend`.
        """
        if self.has_spend:
            return self.spend[:, :, self.window].sum(axis=2)
        exposure = self.activity[:, : len(self.paid), self.window].sum(axis=2)
        shares = exposure / np.maximum(exposure.sum(axis=0), 1e-300)
        return shares * _USUAL_SPEND_SHARE * np.abs(self.target[self.fitted]).sum() / max(len(self.paid), 1)

    @cached_property
    def has_spend(self) -> bool:
        return bool(self.spend.any())

    @cached_property
    def media(self) -> Floats:
        """(markets, channels, rows): what the adstock is fed. Exposure is scaled into money."""
        media = self.activity.copy()
        exposure = self.activity[:, : len(self.paid), self.window].sum(axis=2)
        cost = np.divide(self.window_spend, exposure, out=np.zeros_like(exposure), where=exposure > 0)
        media[:, : len(self.paid)] *= cost[:, :, None]
        return media

    @cached_property
    def active(self) -> Mask:
        """(markets, channels): whether the channel ran in the window. One that didn't has no effect."""
        return self.media[:, :, self.window].sum(axis=2) > 0

    def cells_of(self, test: LiftTest) -> tuple[Any, ...]:
        """An index that picks a test's markets and channels from a (markets, channels, ...) array."""
        markets = [self.market_index(name) for name in test.markets or self.markets]
        return np.ix_(markets, [self.channel_index(name) for name in test.channels])

    def tested_target(self, test: LiftTest) -> float:
        """The target in the part of the market, and on the days, that a test covers."""
        target = np.abs(np.nan_to_num(self.target[self.cells_of(test)[0].ravel()])).sum(axis=0)
        return test.share * float(target @ self.calendar.coverage(test.start, test.end))

    def channel_index(self, name: str) -> int:
        return _index_of(name, self.channels, "channel")

    def market_index(self, name: str) -> int:
        return _index_of(name, self.markets, "market")


def _index_of(name: str, known: tuple[str, ...], kind: str) -> int:
    if name not in known:
        raise InputError(f'There is no {kind} "{name}". {suggest(name, known)}')
    return known.index(name)
