"""The target under a spend plan, for future periods or as a what-if on past ones."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.dataset import Dataset, Finding
from mmm.errors import InputError
from mmm.formatting import amount, counted, listed
from mmm.inputs import TableSource
from mmm.model.baseline.episodes import EPISODES
from mmm.planning.allocation.allocating import PLAN_TABLE, Allocation
from mmm.planning.allocation.effects import Effects
from mmm.planning.allocation.prices import Prices
from mmm.planning.dates import PERIODS_A_YEAR, Dates, rows_for
from mmm.planning.display import with_range
from mmm.planning.estimates import model_findings
from mmm.planning.forecast.plausibility import check_inputs, check_result
from mmm.planning.forecast.prediction import Prediction, predict, was_negative
from mmm.planning.plan_file import PRICE_PARTS, StatedPlan, read_plan
from mmm.planning.schedule import Schedule, lengthened, usual_schedule, with_carryover
from mmm.planning.today import exceptions_note, known_rows
from mmm.results import Run, RunSource, load
from mmm.results.brief import Brief, Briefed
from mmm.results.estimate import Estimate, per, ranged
from mmm.results.profit import Margin

_SHOWN = ["date", "predicted", "predicted_low", "predicted_high"]

_NOTABLE_EPISODES = 0.05  # of the forecast


@dataclass(frozen=True, eq=False, repr=False)
class Forecast(Briefed):
    """The intervals are for the target itself, so they include its noise."""

    run: Run
    total: Estimate
    """The target, summed over the dates."""
    change: Estimate | None
    """Given a plan: what it adds to that total, against what was spent then, or today's plan."""
    periods: pd.DataFrame
    """forecast.csv: each period's prediction over all markets, and the components that add up to it."""
    markets: pd.DataFrame
    """The same for each market."""
    channels: pd.DataFrame
    """Each paid channel's spend and contribution over the dates, and what that spend itself buys."""
    findings: tuple[Finding, ...]
    """What had to be assumed."""

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table that applies, by its file's stem."""
        start, end = self.periods["date"].iloc[[0, -1]]
        summary = {"start": start, "end": end, "spend": self.channels["spend"].sum()}
        figures = self.total.columns("predicted") | (self.change.columns("change") if self.change else {})
        tables = {
            "forecast": self.periods,
            "forecast_summary": pd.DataFrame([summary | figures | {"trust": self.run.trust.level}]),
            "forecast_channels": self.channels,
        }
        return tables | {"forecast_markets": self.markets} if self.run.dataset.is_panel else tables

    @property
    def verdict(self) -> str:
        """The answer in a sentence or two."""
        total, (start, end) = self.total, self.periods["date"].iloc[[0, -1]]
        length = counted(len(self.periods), self.run.dataset.calendar.period_name)
        trust = self.run.trust
        verb = "would by its account" if trust.failed else "should"
        answer = (
            f"Over {length} from {start:%Y-%m-%d}, {self.run.config.data.target} {verb} total "
            f"{amount(total.value)} (90% interval: {amount(total.low)} to {amount(total.high)})."
        )
        if trust.failed:
            return f"{trust.verdict} {answer}"
        if self.change is None:
            return answer
        is_past = end <= self.run.dataset.calendar.dates[known_rows(self.run.dataset) - 1]
        usual = "what was spent" if is_past else "today's plan"
        if not any(self.change):
            return f"{answer} The plan's media brings the same as {usual}."
        change = f"the plan's media changes that by {with_range(self.change)}"
        return f"{answer} Against {usual}, {change}, if the model is right."

    @property
    def brief(self) -> Brief:
        return Brief.of_table(self.verdict, self.periods[_SHOWN], self.findings)


def forecast(
    run: RunSource,
    plan: TableSource | Allocation | None = None,
    *,
    dates: Dates | None = None,
    model: str | None = None,
) -> Forecast:
    """Predict the target. Whatever the plan leaves out is as in the data or, after it, as in today's plan.

    Args:
        run: A run, or its folder.
        plan: A table with a row for each date (and market) and a column for any channels and controls; or an
            allocation, or its folder. Past dates make a what-if.
        dates: Two dates, `next N` or `last N`. By default the plan's or, without one, the next quarter.
        model: `consensus`, `pareto` or a candidate's id. By default, the run's headline.
    """
    run = load(run, model)
    dataset = run.dataset
    usual = usual_schedule(dataset, run.structure.baseline.last_row)
    stated = None if plan is None else read_plan(_table_of(plan), run, usual)
    next_quarter = f"next {PERIODS_A_YEAR[dataset.calendar.frequency] // 4}"
    rows = stated.rows if stated and dates is None else rows_for(dates or next_quarter, run.structure)
    schedule = stated.over(usual, dataset.channels) if stated else usual
    if stated and stated.prices:  # today's plan pays them too, as in `allocate`
        schedule, usual = (_at_prices(each, usual, stated, dataset) for each in (schedule, usual))
    # A plan's earlier rows carry over into the dates.
    felt = slice(min(rows.start, stated.rows.start) if stated else rows.start, rows.stop)
    untried = check_inputs(run, schedule, felt, list(stated.amounts) if stated else [])
    prediction = predict(run, schedule, rows)
    untried += check_result(run, schedule, rows, prediction)
    total, change = (prediction.point.sum(), prediction.paths.sum(axis=(1, 2))), None
    if stated:
        change = _change(run, prediction, schedule, usual, rows)
    periods, markets = period_tables(run, schedule, rows, prediction, lengthened(dataset.target, rows.stop))
    findings = [*(stated.findings if stated else ()), *_assumed_media(run, stated, usual, rows)]
    findings += [*prediction.findings, *untried, *_returning_episodes(run, rows, prediction)]
    findings += model_findings(run)
    channels = _channel_table(run, schedule, rows, prediction)
    return Forecast(
        run, _possible(Estimate.of(*total), run), change, periods, markets, channels, tuple(findings)
    )


def period_tables(
    run: Run, schedule: Schedule, rows: slice, prediction: Prediction, target: Floats
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each period, and one for each period and market. `target` starts at the data's first row."""
    actual = np.where(schedule.present[:, rows], target[:, rows], 0.0)
    predicted = _possible(Estimate.of(prediction.point, prediction.paths), run)
    figures = {"actual": actual} | predicted.columns("predicted") | prediction.components
    totals = {name: values.sum(axis=0) for name, values in figures.items()}
    totals |= _possible(Estimate.of(totals["predicted"], prediction.paths.sum(axis=1)), run).columns(
        "predicted"
    )
    dates = {"date": pd.to_datetime(schedule.calendar.dates[rows])}
    return pd.DataFrame(dates | totals), schedule.table(run.dataset, rows, figures)


def _possible(target: Estimate, run: Run) -> Estimate:
    """Noise is symmetric, but the interval of a target that was never negative stops at 0."""
    if was_negative(run.dataset):
        return target
    return target._replace(low=np.maximum(target.low, np.minimum(target.value, 0)))


def _table_of(plan: TableSource | Allocation) -> TableSource:
    if isinstance(plan, Allocation):
        return plan.plan
    if not isinstance(plan, str | Path) or not Path(plan).is_dir():
        return plan
    if not (table := Path(plan) / f"{PLAN_TABLE}.csv").exists():
        raise InputError(f"{plan} holds no plan. Give a table, or a folder that `mmm allocate` wrote to.")
    return table


def _at_prices(schedule: Schedule, usual: Schedule, plan: StatedPlan, dataset: Dataset) -> Schedule:
    """The same spend, and the media that it buys at the plan's prices."""
    spend, paid = schedule.spend[..., plan.rows], len(dataset.paid)
    parts = np.empty((len(PRICE_PARTS), *spend.shape))
    for values, part in zip(parts, PRICE_PARTS, strict=True):
        for channel, name in enumerate(dataset.paid):
            stated = plan.prices.get(part.heading(name), np.full(plan.given.shape, np.nan))
            values[:, channel] = np.nan_to_num(stated[:, plan.rows], nan=part.usual)
    prices = Prices.of(dataset, *parts)
    worth = np.reshape([prices.worth(*each) for each in enumerate(np.vstack(list(spend)))], spend.shape)
    bought = usual.with_spend(plan.rows, worth).media[:, :paid]
    return replace(schedule, media=np.hstack([bought, schedule.media[:, paid:]]))


def _change(run: Run, prediction: Prediction, schedule: Schedule, usual: Schedule, rows: slice) -> Estimate:
    """Only media differs between the two, so a control that the plan states isn't counted as its doing."""
    reference = predict(
        run, Schedule(usual.calendar, usual.spend, usual.media, usual.present, schedule.controls), rows
    )
    draws = (prediction.channel_draws - reference.channel_draws).sum(axis=1)
    return Estimate.of((prediction.point - reference.point).sum(), draws)


def _channel_table(run: Run, schedule: Schedule, rows: slice, prediction: Prediction) -> pd.DataFrame:
    paid, spend = run.dataset.paid, schedule.spend[..., rows].sum(axis=(0, 2))
    point = np.array([prediction.components[name].sum() for name in paid])
    contribution = ranged("contribution", point, prediction.channel_draws[:, : len(paid)])
    own = _own_response(run, schedule, rows)
    roi = {name.replace("own_response", "roi"): per(values, spend) for name, values in own.items()}
    table = pd.DataFrame({"channel": paid, "spend": spend, **contribution, **roi, **own})
    if margin := Margin.of(run.config):
        table = table.assign(**margin.columns(Estimate(*own.values()), spend))
    return table.assign(trust=pd.Series(list(run.trust.grades.values())))


def _own_response(run: Run, schedule: Schedule, rows: slice) -> dict[str, Floats]:
    """What each paid channel's spend on `rows` buys, counted as an allocation counts it."""
    onward = with_carryover(run.dataset, rows)
    shared = np.s_[..., : min(len(onward.calendar), len(schedule.calendar))]
    onward.spend[shared], onward.media[shared] = schedule.spend[shared], schedule.media[shared]
    markets, paid, periods = onward.spend[..., rows].shape
    effects = Effects(run.model, run.interval_model, onward, rows, np.zeros((markets * paid, periods)))
    point, draws = (
        each.reshape(markets, paid, -1).sum(axis=0) for each in effects.own_response(effects.of_today)
    )
    return ranged("own_response", point[:, 0], draws.T)


def _returning_episodes(run: Run, rows: slice, prediction: Prediction) -> Iterator[Finding]:
    """A yearly sale whose dates or size vary is taken for one-offs, of which a forecast repeats only some."""
    window, year = run.dataset.window, PERIODS_A_YEAR[run.dataset.calendar.frequency]
    if rows.start < window.stop or EPISODES not in run.contributions:
        return
    effects, ahead = (
        run.contributions[EPISODES].to_numpy().clip(0),
        np.arange(rows.start, rows.stop) - window.stop,
    )
    last, before = (
        effects[back[back >= 0]].sum() for back in (len(effects) + ahead % year - year * n for n in (1, 2))
    )
    repeated = prediction.components[EPISODES].sum()
    if min(last, before) - repeated > _NOTABLE_EPISODES * abs(prediction.point.sum()):
        yield Finding(
            "review",
            "Episodes",
            f"At this time of year, episodes such as sales added {amount(last)} last time and "
            f"{amount(before)} the year before. The forecast repeats {amount(max(repeated, 0))}, so it is "
            "too low if they all come back. Name their past and coming dates in `events`, and run again.",
        )


def _assumed_media(run: Run, plan: StatedPlan | None, usual: Schedule, rows: slice) -> Iterator[Finding]:
    dataset, known = run.dataset, known_rows(run.dataset)

    def note(what: str, start: int, stop: int) -> Iterator[Finding]:
        if max(start, known) < stop:
            dates = usual.calendar.span_of(slice(max(start, known), stop))
            message = f"For {dates}, {what} taken to be the same as a year before.{exceptions_note(dataset)}"
            yield Finding("note", "Assumed media", message)

    if plan is None:
        yield from note("every channel is", known, rows.stop)
        return
    if plan.prices:
        message = f"Both the plan and what it is set against pay the prices in {listed(plan.prices)}."
        yield Finding("note", "Prices", message)
    yield from note("before the plan starts, every channel is", known, min(plan.rows.start, rows.stop))
    if absent := [name for name in dataset.channels if name not in plan.amounts]:
        are = "is" if len(absent) == 1 else "are"
        yield from note(f"{listed(absent)} {are} not in the plan and {are}", plan.rows.start, plan.rows.stop)
    if (lacking := (usual.present[:, plan.rows] & ~plan.given[:, plan.rows]).any(axis=1)).any():
        markets = listed(np.array(dataset.markets)[lacking])
        yield from note(f"the rows that the plan lacks in {markets} are", plan.rows.start, plan.rows.stop)
    yield from note("after the plan ends, every channel is", plan.rows.stop, rows.stop)
