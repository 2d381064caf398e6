"""The tests that could be run in the coming year: what each would measure, how precisely, at what cost."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from mmm.arrays import Ints, Mask
from mmm.experiments.belief import Expectation, expected_of
from mmm.experiments.timing import first_start, peaks
from mmm.model import Model
from mmm.planning.schedule import Schedule

# Measuring goes on for this long after the spend is restored, to catch most of the carryover.
COOLDOWN_DAYS = 14


@dataclass(frozen=True, eq=False)
class Holdout:
    channel: int
    rows: slice
    """Those in which spend is withheld."""
    withheld: float
    spend: float
    expected: Expectation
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
    relative_error: Callable[[float], float] | None
    """From the days measured to a geo test's standard error, as a share of that part's target."""
    barred: Mask
    """(schedule's rows,): blackout dates."""

    @property
    def cooldown(self) -> int:
        return round(COOLDOWN_DAYS / self.schedule.calendar.period_days)

    @cached_property
    def peaks(self) -> Mask:
        """(schedule's rows,)."""
        return peaks(self.model.dataset.target[:, : self.year.start], self.schedule.calendar)

    def holdouts(self, lengths: Sequence[int], withheld: Sequence[float]) -> Iterator[Holdout]:
        error_of = cache(self.error)
        for channel in range(len(self.model.dataset.paid)):
            spend = self.schedule.spend[self._buying(channel), channel, self.year].sum(axis=0)
            for length in lengths:
                wait = first_start(
                    spend, self.barred[self.year], self.peaks[self.year], length, self.cooldown
                )
                if wait is not None:
                    rows, error = (
                        slice(self.year.start + wait, self.year.start + wait + length),
                        error_of(length + self.cooldown),
                    )
                    yield from (self._holdout(channel, rows, share, error) for share in withheld)

    def error(self, periods: int) -> float:
        """The standard error of a lift that is measured over so many periods."""
        model, dataset = self.model, self.model.dataset
        if self.relative_error is not None:
            recent = self.year.stop - self.year.start
            levels = [dataset.target[each, dataset.fitted[each]][-recent:].mean() for each in self.markets]
            relative = self.relative_error(periods * dataset.calendar.period_days)
            return float(relative * self.share * periods * np.abs(levels).sum())
        # The variance of a sum of correlated noise. The parts of one market are taken to be independent.
        lags = np.arange(1, periods)
        pairs = periods + 2 * model.noise.correlation(lags)[:, self.markets] @ (periods - lags)
        variance = (model.noise.sd[:, self.markets] ** 2 * pairs).sum(axis=1).mean()
        return float(np.sqrt(self.share * variance * self._shared_shocks))

    @cached_property
    def _shared_shocks(self) -> float:
        """How many times noisier the markets' total is than if they were independent."""
        model = self.model
        errors = [model.residuals(each).mean(axis=0) for each in self.markets]
        residuals = np.nan_to_num(errors)
        return max(float((residuals.sum(axis=0) ** 2).sum() / (residuals**2).sum()), 1.0)

    def _holdout(self, channel: int, rows: slice, withheld: float, error: float) -> Holdout:
        change, measured = np.zeros((2, len(self.schedule.calendar)))
        change[rows], measured[: rows.stop + self.cooldown] = -withheld, 1
        expected = expected_of(self.model, self.schedule, channel, self.markets, change, measured, self.share)
        spend = self.share * withheld * self.schedule.spend[self._buying(channel), channel, rows].sum()
        return Holdout(channel, rows, withheld, spend, expected, error)

    def _buying(self, channel: int) -> Ints:
        return self.markets[self.model.dataset.active[self.markets, channel]]
