"""Whether a week's date is its first or its last day. Holidays and lift tests depend on it."""

from dataclasses import replace
from datetime import timedelta
from typing import Literal

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.config import Config
from mmm.dataset import DAYS_PER_YEAR, Calendar, Dataset, Finding
from mmm.dataset.holidays import holiday_counts
from mmm.inputs.assembly.window import excluded_rows
from mmm.inputs.wording import words_of

_END_WORDS = {"end", "ending", "ended", "ends", "weekending", "weekend", "enddate", "we", "wochenende", "fin"}
_START_WORDS = {
    "start",
    "starting",
    "strt",
    "begin",
    "beginning",
    "commencing",
    "weekstart",
    "startdate",
    "wc",
}
_DECISIVE, _NOTABLE = 1e-4, 0.01
_HARMONICS = 4


def marks_of(stated: Literal["auto", "start", "end"], header: str) -> Literal["start", "end"] | None:
    """What the config or the date column's header says."""
    if stated != "auto":
        return stated
    words = set(words_of(header.replace("/", "")))
    return "start" if words & _START_WORDS else "end" if words & _END_WORDS else None


def settle_week_labels(dataset: Dataset, config: Config, may_move: bool) -> Dataset:
    """Let the target speak where nothing else has, and record the assumption."""
    settings, calendar = config.data, dataset.calendar
    if calendar.frequency != "weekly" or settings.date_marks != "auto" or settings.sum_into:
        return dataset
    reason = ""
    if marks_of(settings.date_marks, settings.date):
        reason = f', as the header "{settings.date}" says'
    elif may_move and len(regions := config.baseline.regions) == 1:
        as_ends = replace(calendar, first_day=calendar.first_day - timedelta(6), marks="end")
        if _holidays_favour(as_ends, dataset, regions[0]):
            calendar, reason = as_ends, ", because the target moves with holidays only on that reading"
    day, other = ("first", "end") if calendar.marks == "start" else ("last", "start")
    message = (
        f"Each date is taken as the {day} day of its week ({calendar.starts[0].item():%A} to "
        f"{calendar.ends[0].item():%A}){reason}. If that is wrong, set data.date_marks: {other}."
    )
    findings = (*dataset.findings, Finding("note", "Weeks", message))
    return replace(
        dataset, calendar=calendar, excluded=excluded_rows(calendar, settings, []), findings=findings
    )


def _holidays_favour(as_ends: Calendar, dataset: Dataset, region: str) -> bool:
    """Whether holidays on this reading explain what the usual reading can't, and not the other way round.

    The second condition keeps a slump in the week after a holiday from passing for the holiday itself.
    """
    markets = dataset.fitted.sum(axis=1) >= 0.9 * dataset.fitted.sum(axis=1).max()
    rows = dataset.fitted[markets].all(axis=0)
    usual, rival = (
        list(holiday_counts(region, calendar).values()) for calendar in (dataset.calendar, as_ends)
    )
    if not usual or not rival or rows.sum() < 52:
        return False
    target = np.nan_to_num(dataset.target[markets]).sum(axis=0)
    others = _other_drivers(dataset, markets)
    both = _fit(target, [*others, *usual, *rival], rows)
    return (
        _p_value(_fit(target, [*others, *usual], rows), both) < _DECISIVE
        and _p_value(_fit(target, [*others, *rival], rows), both) > _NOTABLE
    )


def _other_drivers(dataset: Dataset, markets: Mask) -> list[Floats]:
    """Level, season, media and numeric controls."""
    angle = 2 * np.pi * np.arange(len(dataset.calendar)) * 7 / DAYS_PER_YEAR
    season = [wave(angle * harmonic) for harmonic in range(1, _HARMONICS + 1) for wave in (np.sin, np.cos)]
    media = np.sqrt(dataset.activity[markets].sum(axis=0))
    controls = [values[markets] for values in dataset.controls.values() if values.dtype.kind == "f"]
    return [
        np.ones_like(angle),
        angle,
        *season,
        *media,
        *(np.nan_to_num(values).sum(axis=0) for values in controls),
    ]


def _fit(target: Floats, columns: list[Floats], rows: Mask) -> tuple[float, int]:
    """The residual sum of squares and its degrees of freedom, after taking out most of any slow drift."""
    stacked = np.column_stack([target, *columns])
    whitened = (stacked[1:] - 0.5 * stacked[:-1])[rows[1:] & rows[:-1]]
    whitened /= np.maximum(np.abs(whitened).max(axis=0), np.finfo(float).tiny)
    coefficients, _, rank, _ = np.linalg.lstsq(whitened[:, 1:], whitened[:, 0], rcond=1e-10)
    return float(((whitened[:, 0] - whitened[:, 1:] @ coefficients) ** 2).sum()), len(whitened) - int(rank)


def _p_value(smaller: tuple[float, int], larger: tuple[float, int]) -> float:
    """The F-test of two nested fits."""
    from scipy.special import fdtrc

    added, left = smaller[1] - larger[1], larger[1]
    if added < 1 or left < 10:
        return 1.0
    noise = max(larger[0], 1e-12) / left
    return float(fdtrc(added, left, max(smaller[0] - larger[0], 0.0) / added / noise))
