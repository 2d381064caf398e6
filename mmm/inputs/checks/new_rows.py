"""Judge a refresh's new rows by the data that the model already has."""

from collections.abc import Iterator

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.config import Config
from mmm.dataset import DAYS_PER_YEAR, Dataset
from mmm.inputs.assembly.feeds import Feed
from mmm.inputs.checks.blanks import BLANK_SPEND, runs_of, stated_blanks, unexplained
from mmm.inputs.checks.levels import Step
from mmm.inputs.checks.units import OTHER_FACTOR, is_declared_real, steady_columns
from mmm.inputs.wording import in_markets, spans

_TARGET_FACTOR = 8
_BEYOND = 3
_RECENT = 8
_ALWAYS_ON = 0.9
_MAIN_SHARE = 0.05


def lacking_media(
    feeds: list[Feed], dataset: Dataset, fitted: Mask, old: Dataset, config: Config
) -> Iterator[str]:
    """The problems: figures that the old data had, or that it gives reason to expect, and the new lacks."""
    calendar = dataset.calendar
    is_new = fitted & (calendar.starts > old.calendar.ends[old.window.stop - 1])
    writes_blanks = any(finding.topic == BLANK_SPEND for finding in old.findings)
    for feed in feeds:
        stated, index = stated_blanks(config, feed.channel), old.channel_index(feed.channel)
        now, then = ((each.spend if feed.is_spend else each.activity)[:, index] for each in (dataset, old))
        blank = unexplained(feed, dataset) & (stated is None)
        if (lost := (blank | feed.absent) & (now == 0) & _ran_before(then, old, dataset)).any():
            yield (
                f"{feed.place} has lost the spend of {spans(calendar, lost)}. Keep the old figures in it or, "
                "to correct them, write 0."
            )
        if stated:
            continue
        usual = _is_usually_on(then, old)[:, None]
        missing = (
            is_new
            & blank
            & (usual | _outlasts_pauses(blank & is_new, then, old, dataset) | (not writes_blanks))
        )
        if feed.reach is not None and feed.is_spend and then.sum() >= _MAIN_SHARE * old.spend.sum():
            # One row, even of 0, shows that the export reaches that far.
            missing |= (
                is_new
                & usual
                & np.logical_and.accumulate(feed.absent[:, ::-1] | ~is_new[:, ::-1], axis=1)[:, ::-1]
            )
        if (missing := missing & (then > 0).any(axis=1, keepdims=True)).any():
            yield (
                f"{feed.place} has no spend for the new periods "
                f"{spans(calendar, missing)}{in_markets(dataset, missing)}, which the earlier data gives no "
                "reason to expect. Add the figures, write 0 if the channel didn't run, or leave those "
                "dates for a later refresh."
            )


def other_units(dataset: Dataset, old: Dataset, config: Config, name: str) -> Iterator[str]:
    """The problems: columns whose new rows are far from the last old ones, and from all that went before."""
    stop, target = old.window.stop, config.data.target
    series = [(target, target, old.target, dataset.target, _TARGET_FACTOR)]
    for index, channel in enumerate(old.channels):
        if index < len(old.paid):
            series.append((channel, channel, old.spend[:, index], dataset.spend[:, index], OTHER_FACTOR))
        if index >= len(old.paid) or config.media[channel].exposure_columns:
            what = channel + "'s exposure" * (index < len(old.paid))
            series.append((channel, what, old.activity[:, index], dataset.activity[:, index], OTHER_FACTOR))
    later = {**dataset.controls, **dataset.gauges}
    for column, values in steady_columns(old, old.in_window, config).items():
        if later[column].dtype.kind == "f":
            series.append((column, column, values, later[column].astype(float), OTHER_FACTOR))
    for key, what, then, now, factor in series:
        steps = [_first_step(*rows, factor) for rows in zip(then[:, :stop], now[:, stop:], strict=True)]
        if any(steps) and not is_declared_real(config, key):
            step = next(filter(None, steps))
            where = in_markets(dataset, np.array([each is not None for each in steps]))
            yield (
                f"{name}: {what} "
                f"{step.described(dataset.calendar)}{where}. "
                "That looks like other units: give it in those of the earlier data. If the change is real, "
                f"set data.real_jumps: [{key}] and use `mmm run`."
            )


def _ran_before(values: Floats, old: Dataset, dataset: Dataset) -> Mask:
    """On the new calendar: where the old values, up to their window's end, are above 0."""
    ran = np.zeros_like(dataset.present)
    if dataset.calendar.frequency == old.calendar.frequency:
        ran[:, : old.window.stop] = values[:, : old.window.stop] > 0
    return ran & dataset.present


def _is_usually_on(values: Floats, old: Dataset) -> Mask:
    """(markets,): active in nearly all of the last half year."""
    stop = old.window.stop
    return (values[:, max(stop - old.calendar.periods_in(DAYS_PER_YEAR / 2), 0) : stop] > 0).mean(
        axis=1
    ) >= _ALWAYS_ON


def _outlasts_pauses(blank: Mask, values: Floats, old: Dataset, dataset: Dataset) -> Mask:
    """The blank runs that are over twice as long as any pause so far."""
    found = np.zeros_like(blank)
    scale = old.calendar.period_days / dataset.calendar.period_days
    for market in np.flatnonzero(blank.any(axis=1)):
        longest = max((run.stop - run.start for run in runs_of(values[market, old.window] == 0)), default=0)
        for run in runs_of(blank[market]):
            found[market, run] = run.stop - run.start > 2 * scale * longest
    return found


def _first_step(then: Floats, now: Floats, factor: float) -> Step | None:
    """A sudden move to a level that the past never came near, for three rows or half of the new ones."""
    past, rows = then[then > 0], np.flatnonzero(now > 0)
    if len(past) < _RECENT or not len(rows):
        return None
    far = (now[rows] > _BEYOND * past.max()) | (now[rows] < np.quantile(past, 0.05) / _BEYOND)
    if far.sum() < min(3, len(rows) / 2):
        return None
    first = int(far.argmax())
    recent = np.r_[past, now[rows[:first]]][-_RECENT:]
    step = Step(
        len(then) + int(rows[first]), float(np.median(recent)), float(np.median(now[rows[far]][:_RECENT]))
    )
    is_sudden = Step(0, recent[-1], now[rows[first]]).factor >= factor / _BEYOND
    return step if step.factor >= factor and is_sudden else None
