"""What is known of the months ahead: the channel's planned spend, and what it should cause."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.config.geo_test import GeoTestConfig
from mmm.dataset import Calendar, Finding
from mmm.errors import InputError, suggest
from mmm.experiments.belief import Expectation, expected_of
from mmm.experiments.regions import Regions
from mmm.experiments.span import Span
from mmm.formatting import percent
from mmm.planning.schedule import Schedule, usual_schedule
from mmm.results import Run

_CARRYOVER_DAYS = 182
_RECENT_DAYS = 91
_SAME_BUSINESS = 0.25


@dataclass(frozen=True, eq=False)
class Outlook:
    """A run's view of the test's markets and dates. Its own rows may be of another length."""

    run: Run
    schedule: Schedule
    channel: int
    regions: Regions
    shares: Floats
    """(markets,): of the target."""

    @classmethod
    def of(
        cls, run: Run, config: GeoTestConfig, regions: Regions, calendar: Calendar, stop: int
    ) -> "Outlook":
        """For a test from row `stop` of the `calendar`, which runs on past the regions' data."""
        dataset, channel = run.dataset, config.test.channel
        if not channel or channel not in dataset.paid:
            said = (
                f'the run has no paid channel "{channel}"'
                if channel
                else "a run's belief is about one channel"
            )
            raise InputError(f"test.channel: {said}. {suggest(channel or '', dataset.paid)}")
        if (start := calendar.starts[stop].item()) < dataset.calendar.first_day:
            raise InputError(
                f"The test would start on {start}, before the run's first day, {dataset.calendar.first_day}. "
                "Set test.start, or use newer regional data."
            )
        days = (calendar.ends[-1].item() - dataset.calendar.first_day).days + _CARRYOVER_DAYS
        schedule = usual_schedule(dataset, dataset.calendar.periods_in(days))
        return cls(run, schedule, dataset.paid.index(channel), regions, regions.shares(slice(stop)))

    @property
    def has_the_markets(self) -> bool:
        return set(self.regions.markets) <= set(self.run.dataset.markets)

    @property
    def findings(self) -> list[Finding]:
        own, modelled = (_daily_total(each) for each in (self.regions, Regions.of(self.run.dataset, None)))
        if self.has_the_markets or abs(own / modelled - 1) <= _SAME_BUSINESS:
            return []
        message = (
            f"These markets add up to {percent(own / modelled)} of the run's target, but are taken to be all "
            "of it. Give every market, in the run's units, or the power will be wrong."
        )
        return [Finding("review", "The run", message)]

    def planned(self, calendar: Calendar) -> Floats:
        """(markets, calendar's rows): a year before's spend, shared by size if the run lacks the markets."""
        spend = self.schedule.spend[:, self.channel]
        if self.has_the_markets:
            spend = spend[[self.run.dataset.market_index(name) for name in self.regions.markets]]
        else:
            spend = np.outer(self.shares, spend.sum(axis=0))
        days, own_days = calendar.edges.astype(float), self.schedule.calendar.edges.astype(float)
        return np.array([np.diff(np.interp(days, own_days, np.r_[0, row.cumsum()])) for row in spend])

    def expect(self, group: Mask, span: Span, change: float) -> Expectation:
        dataset, calendar = self.run.dataset, self.schedule.calendar
        markets, share = np.arange(len(dataset.markets)), float(self.shares[group].sum())
        if self.has_the_markets:
            markets, share = np.flatnonzero(np.isin(dataset.markets, self.regions.names(group))), 1.0
        changed = calendar.coverage(span.start, span.end)
        measured = calendar.coverage(calendar.first_day, span.end + timedelta(span.cooldown))
        return expected_of(
            self.run.model, self.schedule, self.channel, markets, change * changed, measured, share
        )


def recent_spend(regions: Regions, stop: int, rows: int) -> Floats | None:
    """(markets, rows): each market's latest quarter, carried on."""
    if regions.spend is None:
        return None
    stop = min(stop, regions.known.stop)
    recent = regions.spend[:, max(stop - regions.calendar.periods_in(_RECENT_DAYS), 0) : stop]
    return np.repeat(recent.mean(axis=1, keepdims=True), rows, axis=1) if recent.any() else None


def _daily_total(regions: Regions) -> float:
    totals = np.nansum(regions.sales[:, regions.known], axis=0)[-regions.calendar.periods_in(364) :]
    return float(np.abs(totals).mean() / regions.calendar.period_days)
