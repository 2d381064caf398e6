"""The rows that are modelled, and those left out of the fit."""

from dataclasses import replace
from datetime import timedelta

import numpy as np

from mmm.arrays import Mask
from mmm.config.data import DataConfig
from mmm.dataset import Calendar, Dataset, Finding
from mmm.formatting import counted
from mmm.inputs.wording import spans


def apply_window(dataset: Dataset, settings: DataConfig, problems: list[str]) -> Dataset:
    """An open end of the window stops at the first or last target, so that planned spend isn't totalled."""
    calendar = dataset.calendar
    window = _stated_window(calendar, settings, problems)
    known = window.start + np.flatnonzero(np.isfinite(dataset.target[:, window]).any(axis=0))
    findings = []
    if len(known):
        # A stated end gives way only where no market was trading.
        opens, closes = (dataset.present[:, row].any() for row in (window.start, window.stop - 1))
        first, last = settings.window[0] and opens, settings.window[1] and closes
        trimmed = slice(window.start if first else int(known[0]), window.stop if last else int(known[-1]) + 1)
        if trimmed != window:
            message = (
                "There is no target to fit at an end of the data, so the window is "
                f"{calendar.dates[trimmed][0]} to {calendar.dates[trimmed][-1]}. Earlier spend still "
                "carries over into it."
            )
            findings.append(Finding("note", "Window", message))
        window = trimmed
    dataset = replace(dataset, window=window, excluded=excluded_rows(calendar, settings, problems))
    blank = dataset.in_window & ~dataset.excluded & np.isnan(dataset.target)
    if blank.any():
        message = (
            f"{counted(int(blank.sum()), 'row')} without a target ({spans(calendar, blank)}): "
            "left out of the fit, but any spend still counts and carries over."
        )
        findings.append(Finding("note", "Blank target", message))
    return replace(dataset, findings=(*dataset.findings, *findings))


def rows_to_fit(dataset: Dataset, settings: DataConfig) -> Mask:
    """(markets, rows): those that the window will leave to be fitted."""
    calendar = dataset.calendar
    window, excluded = _stated_window(calendar, settings, []), excluded_rows(calendar, settings, [])
    return replace(dataset, window=window, excluded=excluded).fitted


def _stated_window(calendar: Calendar, settings: DataConfig, problems: list[str]) -> slice:
    # An end may overshoot by less than a period, as 1 January does when weeks start on the 3rd.
    slack = timedelta(calendar.period_days - 1)
    earliest, latest = calendar.first_day - slack, calendar.ends[-1].item() + slack
    window = calendar.rows_between(*settings.window)
    outside = [day for day in settings.window if day and not earliest <= day <= latest]
    for day in outside:
        problems.append(
            f"data.window: {day} is outside the data, {_extent(calendar)}. Use a date within it, or null."
        )
    if window.start < window.stop:
        return window
    if not outside:
        problems.append(f"data.window holds none of the data's dates, {_extent(calendar)}. Widen it.")
    return slice(0, len(calendar))


def excluded_rows(calendar: Calendar, settings: DataConfig, problems: list[str]) -> Mask:
    """Every period that has one of the excluded days."""
    excluded = np.zeros(len(calendar), bool)
    for span in settings.exclude:
        first, last = span if isinstance(span, tuple) else (span, span)
        rows = calendar.coverage(first, last) > 0
        if not rows.any():
            problems.append(
                f"data.exclude: {first} is outside the data, {_extent(calendar)}. Correct or remove it."
            )
        excluded |= rows
    return excluded


def _extent(calendar: Calendar) -> str:
    return f"{calendar.dates[0]} to {calendar.dates[-1]}"
