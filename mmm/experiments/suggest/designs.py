"""The tests that could be run in the coming year: what each would measure, how precisely, at what cost."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.diagnostics.noise import residuals_of
from mmm.model import Model
from mmm.planning.schedule import Schedule

# Measuring goes on for this long after the spend is restored, to catch most of the carryover.
_COOLDOWN_DAYS = 14
# A test takes the first stretch that has this share of the spend of the year's heaviest.
_HEAVY_ENOUGH = 0.75


@dataclass(frozen=True, eq=False)
class Design:
    channel: int
    rows: slice
    """Those in which spend is withheld."""
    withheld: float
    spend: float
    lifts: Floats
    """(draws,): what the test would measure, over its rows and the cooldown."""
    expected_lift: float
    given_up: float
    """The target that is lost, with all later carryover."""
    error: float


@dataclass(frozen=True, eq=False)
class Setting:
    """What all the candidate tests share."""

    model: Model
    schedule: Schedule
    """Runs on past `year`, for the carryover."""
    year: slice
    markets: Ints
    share: float
    """Of those markets, the part in which spend is withheld."""
    relative_error: float | None
    """A stated standard error, as a share of that part's target while it is measured."""

    @property
    def cooldown(self) -> int:
        return round(_COOLDOWN_DAYS / self.schedule.calendar.period_days)

    def designs(self, lengths: Sequence[int], withheld: Sequence[float]) -> Iterator[Design]:
        for channel in range(len(self.model.dataset.paid)):
            for length in lengths:
                if rows := self._stretch(channel, length):
                    yield from (self._design(channel, rows, share) for share in withheld)

    def error(self, periods: int) -> float:
        """The standard error of a lift that is measured over so many periods."""
        model, dataset = self.model, self.model.dataset
        if self.relative_error is not None:
            recent = self.year.stop - self.year.start
            levels = [dataset.target[each, dataset.fitted[each]][-recent:].mean() for each in self.markets]
            return float(self.relative_error * self.share * periods * np.abs(levels).sum())
        # The variance of a sum of correlated noise. The parts of one market are taken to be independent.
        lags = np.arange(1, periods)
        pairs = periods + 2 * model.noise.correlation(lags)[:, self.markets] @ (periods - lags)
        variance = (model.noise.sd[:, self.markets] ** 2 * pairs).sum(axis=1).mean()
        return float(np.sqrt(self.share * variance * self._shared_shocks))

    @cached_property
    def _shared_shocks(self) -> float:
        """How many times noisier the markets' total is than if they were independent."""
        residuals = residuals_of(self.model)[self.markets]
        return max(float((residuals.sum(axis=0) ** 2).sum() / (residuals**2).sum()), 1.0)

    def _stretch(self, channel: int, length: int) -> slice | None:
        """When to test: soon, and while the channel is well on air. None if it never is."""
        spend = self.schedule.spend[self._buying(channel), channel, self.year].sum(axis=0)
        totals = np.convolve(spend[: len(spend) - self.cooldown], np.ones(length), "valid")
        if not totals.any():
            return None
        first = int(np.argmax(totals >= _HEAVY_ENOUGH * totals.max()))
        # Weeks before a flight begins would add noise and no signal.
        first = self.year.start + min(first + int(np.argmax(spend[first:] > 0)), len(totals) - 1)
        return slice(first, first + length)

    def _design(self, channel: int, rows: slice, withheld: float) -> Design:
        model, schedule = self.model, self.schedule
        onward, measured = slice(rows.start, None), rows.stop - rows.start + self.cooldown
        lifts, expected = np.zeros(model.draws), np.zeros(len(schedule.calendar) - rows.start)
        for market in self._buying(channel):
            usual = schedule.media[market, channel]
            reduced = usual.copy()
            reduced[rows] *= 1 - withheld
            lost = model.response(market, channel, usual, onward) - model.response(
                market, channel, reduced, onward
            )
            lifts += self.share * lost[:, :measured].sum(axis=1)
            expected += self.share * lost.mean(axis=0) * model.headline_scale[market, channel]
        spend = self.share * withheld * schedule.spend[self._buying(channel), channel, rows].sum()
        return Design(
            channel,
            rows,
            withheld,
            spend,
            lifts,
            expected[:measured].sum(),
            expected.sum(),
            self.error(measured),
        )

    def _buying(self, channel: int) -> Ints:
        return self.markets[self.model.dataset.active[self.markets, channel]]
