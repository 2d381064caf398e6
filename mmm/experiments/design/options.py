"""The tests that fit the limits: for each length and change of spend, its markets, dates, power and cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.config.geo_test import GeoTestConfig
from mmm.dataset import Calendar
from mmm.errors import InputError
from mmm.experiments.comparison.comparison import DETECTABLE, USUAL_EFFECT
from mmm.experiments.comparison.placebos import REACH
from mmm.experiments.design.layout import DesignLayout
from mmm.experiments.design.outlook import Outlook
from mmm.experiments.regions import LONGEST_TEST
from mmm.experiments.span import Span
from mmm.experiments.timing import first_start, peaks
from mmm.formatting import amount
from mmm.planning.dates import PERIODS_A_YEAR, blacked_out

_LENGTHS = {"daily": (14, 28, 42, 56), "weekly": (2, 4, 6, 8), "monthly": (1, 2, 3), "quarterly": (1, 2)}
_MOST_ADDED = 1.0  # far past today's spend, a test says little about today's


@dataclass(frozen=True, eq=False)
class Option:
    """Amounts are over the test and its cooldown; NaN where unknown."""

    group: Mask
    span: Span
    change: float
    """As a share of planned spend: negative for a holdout."""
    spend: float
    """The money withheld or added."""
    target: float
    """The group's usual one."""
    standard_error: float
    lifts: Floats
    """What the money may cause, each as likely as another."""
    lift: float
    """What it is expected to."""
    whole: float
    """The same, with all later carryover."""

    @property
    def detectable(self) -> float:
        return DETECTABLE * self.standard_error

    @property
    def power(self) -> float:
        """The chance of a 90% interval that shows the channel to work."""
        return float(power_of(self.lifts, self.standard_error).mean())


def power_of(lifts: Floats, standard_error: float) -> Floats:
    from scipy.special import ndtr

    return ndtr(lifts / standard_error - REACH)


@dataclass(frozen=True, eq=False)
class Menu:
    config: GeoTestConfig
    layout: DesignLayout
    calendar: Calendar
    """Runs on past the data."""
    first: int
    """The first row on which a test could start."""
    planned: Floats | None
    """(markets, rows): the channel's spend."""
    outlook: Outlook | None
    further_lengths: Sequence[int] = ()
    """To consider beside the usual ones."""

    @property
    def has_belief(self) -> bool:
        """Whether anything says what effect to expect."""
        return bool(self.outlook or self.config.design.roi or self.config.test.effect)

    @cached_property
    def spans(self) -> list[Span]:
        test = self.config.test
        if test.start and test.end:
            spans = [Span.of(self.calendar, test.start, test.end, test.cooldown)]
        else:
            spans = [span for length in self._lengths if (span := self._span(length))]
        if clear := [span for span in spans if not self._barred[span.measured].any()]:
            return clear
        raise InputError(
            "No test fits between the dates of design.blackout while the channel is on air. "
            "Change test.start or the blackout, or try shorter design.lengths."
        )

    @cached_property
    def peaks(self) -> Mask:
        return peaks(self.layout.regions.sales[:, : self.first], self.calendar)

    @cached_property
    def best_group(self) -> Mask:
        """Whatever it costs."""
        if (group := self.layout.choose(self._usual_length)) is None:
            raise InputError(
                "No market can be tested within the limits. Raise design.share, spare fewer, or name more in "
                "test.markets. A market without the channel's spend can't be tested."
            )
        return group

    def options(self) -> list[Option]:
        if options := [option for span in self.spans for option in self._options(span)]:
            return options
        if budget := self.config.design.budget:
            raise InputError(
                f"design.budget: {amount(budget)} covers no test. Raise it, or shorten the test."
            )
        raise InputError(
            "test: the channel has no planned spend on those dates. Choose others, or leave them out."
        )

    def _options(self, span: Span) -> Iterator[Option]:
        test, design = self.config.test, self.config.design
        if self.planned is None:
            money = test.spend if isinstance(test.spend, float) else np.nan
            if not money > (design.budget or np.inf):
                yield self._option(self.best_group, span, test.change or -1.0, money)
            return
        planned = self.planned @ self.calendar.coverage(span.start, span.end)
        weighs_money = self.outlook or design.roi
        for change in [test.change] if test.change else [-1.0, -0.5] if weighs_money else [-1.0]:
            group: Mask | None = self.best_group
            if design.budget and abs(change) * planned[group].sum() > design.budget:
                group = self.layout.choose(self._usual_length, abs(change) * planned / design.budget)
            if group is not None and planned[group].any():
                yield self._option(group, span, change, abs(change) * planned[group].sum())
        if design.budget and weighs_money and not test.change and (usual := planned[self.best_group].sum()):
            added = min(np.floor(100 * design.budget / usual) / 100, _MOST_ADDED)
            if added:
                yield self._option(self.best_group, span, added, added * usual)

    def _option(self, group: Mask, span: Span, change: float, money: float) -> Option:
        target, roi = self.layout.level(group) * span.measured_periods, self.config.design.roi
        known = (
            group,
            span,
            float(change),
            float(money),
            target,
            self.layout.precision(group, self._usual_length).error(span.measured_periods) * target,
        )
        if self.outlook:
            expected = self.outlook.expect(group, span, change)
            return Option(*known, expected.lifts, expected.lift, expected.whole)
        lift = roi * money if roi else (self.config.test.effect or USUAL_EFFECT) * target
        return Option(*known, np.array([lift]), lift, lift)

    @cached_property
    def _barred(self) -> Mask:
        return blacked_out(self.calendar, self.config.design.blackout)

    @property
    def _lengths(self) -> list[int]:
        calendar, past = self.calendar, int(self.layout.past.sum())
        if stated := sorted(set(self.config.design.lengths)):
            if stated[-1] > (most := min(LONGEST_TEST, PERIODS_A_YEAR[calendar.frequency])):
                raise InputError(
                    f"design.lengths: {stated[-1]} is too long. Give up to {most} {calendar.period_name}s."
                )
            return stated
        shortest, *others = _LENGTHS[calendar.frequency]
        return sorted({shortest, *(each for each in others if 2 * each <= past), *self.further_lengths})

    @property
    def _usual_length(self) -> int:
        return self.spans[len(self.spans) // 2].measured_periods

    def _span(self, length: int) -> Span | None:
        calendar, test, row = self.calendar, self.config.test, self.first
        if not test.start:
            cooldown = int(np.ceil(test.cooldown / calendar.period_days))
            ahead = slice(row, row + max(PERIODS_A_YEAR[calendar.frequency], length) + cooldown)
            spend = (
                np.ones(len(calendar))
                if self.planned is None
                else self.planned[self.layout.may | self.layout.must].sum(axis=0)
            )
            if (
                wait := first_start(spend[ahead], self._barred[ahead], self.peaks[ahead], length, cooldown)
            ) is None:
                return None
            row += wait
        start = (
            test.start
            if test.start and test.start != calendar.dates[row].item()
            else calendar.starts[row].item()
        )
        return Span.of(calendar, start, calendar.edges[row + length].item() - timedelta(1), test.cooldown)
