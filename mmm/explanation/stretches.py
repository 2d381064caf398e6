"""The two stretches of time that are compared."""

import re
from dataclasses import replace

from mmm.config import Config
from mmm.dataset import Dataset
from mmm.errors import InputError
from mmm.formatting import counted
from mmm.planning.dates import PERIODS_A_YEAR, Dates
from mmm.planning.returns import past_period
from mmm.results import Run
from mmm.results.periods import Period, periods_of

_YEAR_BEFORE = re.compile(r"(the |a )?(year before|year earlier|last year|previous year)")
_PREVIOUS = re.compile(r"(the )?previous(?: (?P<count>\d{1,9}))?")


def stretches(run: Run, dates: Dates | None, against: Dates | None, config: Config) -> tuple[Period, Period]:
    """The one to explain, and the one that it is measured from. Both have a name."""
    dataset = run.dataset
    now = _latest(dataset) if dates is None else past_period(run, dates, config)
    words = " ".join(against.lower().split()) if isinstance(against, str) else ""
    if against is None:
        then = _year_before(now, dataset, config) or _previous(now, dataset, config)
    elif _YEAR_BEFORE.fullmatch(words):
        then = _year_before(now, dataset, config)
    elif previous := _PREVIOUS.fullmatch(words):
        then = _previous(now, dataset, config, int(previous["count"] or 0))
    else:
        then = _stated(run, against, config)
    if then is None:
        raise InputError(
            f"against: the model's range, {dataset.calendar.span_of(dataset.window)}, doesn't reach "
            f"far enough back from {_named(now, dataset).name}. Give later dates, or others to go against."
        )
    if then.rows == now.rows:
        raise InputError(
            f"dates and against are both {_named(now, dataset).name}. Give two different stretches."
        )
    return _named(now, dataset), _named(then, dataset)


def _latest(dataset: Dataset) -> Period:
    """The last year, or as much of it as has a year before. Failing that, at most the last quarter."""
    window, year = dataset.window, PERIODS_A_YEAR[dataset.calendar.frequency]
    length = window.stop - window.start
    count = min(year, length - year) if length - year >= year // 4 else min(year // 4, length // 2)
    if dataset.calendar.frequency == "daily" and count > 7:
        count -= count % 7
    name = f"the last {counted(count, dataset.calendar.period_name)}"
    return Period(name, slice(window.stop - count, window.stop), True)


def _stated(run: Run, against: Dates, config: Config) -> Period:
    try:
        return past_period(run, against, config)
    except InputError as error:
        raise InputError(f"against: {str(error).removeprefix('dates: ')}") from None


def _year_before(now: Period, dataset: Dataset, config: Config) -> Period | None:
    year = PERIODS_A_YEAR[dataset.calendar.frequency]
    if now.span and now.is_whole:
        name = re.sub(r"\d{4}", lambda found: str(int(found[0]) - 1), now.name, count=1)
        return _sibling(now, name, dataset, config)
    return _within(dataset, "a year before", now.rows.start - year, now.rows.stop - year)


def _previous(now: Period, dataset: Dataset, config: Config, count: int = 0) -> Period | None:
    if now.span and now.is_whole and not count:
        earlier = [each for each in _siblings(now, dataset, config) if each.rows.stop == now.rows.start]
        return earlier[0] if earlier and earlier[0].is_whole else None
    count = count or now.rows.stop - now.rows.start
    name = f"the {counted(count, dataset.calendar.period_name)} before"
    return _within(dataset, name, now.rows.start - count, now.rows.start)


def _sibling(now: Period, name: str, dataset: Dataset, config: Config) -> Period | None:
    return next(
        (each for each in _siblings(now, dataset, config) if each.name == name and each.is_whole), None
    )


def _siblings(now: Period, dataset: Dataset, config: Config) -> list[Period]:
    starts = config.fiscal_year_starts if now.name.startswith("FY") else "january"
    return periods_of(dataset, now.span, starts) if now.span else []


def _within(dataset: Dataset, name: str, start: int, stop: int) -> Period | None:
    return Period(name, slice(start, stop), True) if start >= dataset.window.start else None


def _named(period: Period, dataset: Dataset) -> Period:
    return replace(period, name=period.name or dataset.calendar.span_of(period.rows))
