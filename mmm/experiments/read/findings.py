"""What may limit or mislead in a geo test's result."""

from collections.abc import Iterator

import numpy as np

from mmm.dataset import Finding
from mmm.experiments.read.measurement import Measurement
from mmm.formatting import counted, listed, percent

_FEW_CONTROLS = 8
_WILD = 1.6
_FAR, _VERY_FAR = 3, 5  # SDs
_IMPLAUSIBLE = 0.5


def reading_findings(reading: Measurement) -> Iterator[Finding]:
    for check in (_precision, _past, _run_up, _placebos, _odd_controls, _direction, _dates, _calibration):
        yield from check(reading)


def _precision(reading: Measurement) -> Iterator[Finding]:
    if reading.outcome == "too noisy":
        message = (
            "The interval holds both no effect and one that matters, so this is no evidence against the "
            "channel. `mmm design-test` finds a test that can tell them apart."
        )
        yield Finding("review", "Precision", message)
    if (count := int(reading.controls.sum())) < _FEW_CONTROLS:
        message = f"With only {counted(count, 'control')} there are few placebos, so the interval is rough."
        yield Finding("review", "Controls", message)


def _past(reading: Measurement) -> Iterator[Finding]:
    comparison, period = reading.comparison, reading.regions.calendar.period_name
    if comparison.series.past < 2 * comparison.length:
        message = (
            f"There are {counted(comparison.series.past, period)} before the test, for {comparison.length} "
            "measured. That is too few to rehearse it in full: add earlier rows."
        )
        yield Finding("review", "Short past", message)


def _run_up(reading: Measurement) -> Iterator[Finding]:
    comparison = reading.comparison
    gap = comparison.run_up
    if abs(comparison.run_up_score) > _FAR:
        message = (
            f"Just before the test, its markets were already {percent(gap, signed=True)} off their forecast. "
            "Check the start date, and look for something else that happened there."
        )
        yield Finding("review", "Before the test", message)
    else:
        message = f"In a rehearsal just before the test, the forecast missed by {percent(abs(gap))}."
        yield Finding("pass", "Before the test", message)


def _placebos(reading: Measurement) -> Iterator[Finding]:
    if (change := reading.comparison.noise.change) > _WILD:
        message = (
            f"The controls strayed {change:.1f} times as far during the test as before it, and the interval "
            "is wider for that. Leave out any market in which something else happened."
        )
        yield Finding("review", "Placebos", message)


def _odd_controls(reading: Measurement) -> Iterator[Finding]:
    comparison = reading.comparison
    scores = comparison.control_scores
    odd = np.abs(scores) > _VERY_FAR * max(1.0, 1.5 * float(np.median(np.abs(scores))))
    if odd.any():
        names = np.array(reading.regions.names(reading.controls))[odd]
        message = (
            f"{listed(names)} moved far more than usual during the test. If spend changed there too, or "
            "something else happened, name it in test.markets or test.leave_out."
        )
        yield Finding("review", "Controls", message)


def _direction(reading: Measurement) -> Iterator[Finding]:
    money = reading.money
    if money.change and not money.is_assumed and reading.lift.high < 0:
        message = (
            "The target moved against the spend. Channels seldom do harm: check the markets, the dates, and "
            "whether the money went into another channel there."
        )
        yield Finding("review", "Direction", message)
    if abs(reading.relative.value) > _IMPLAUSIBLE and reading.outcome == "effect":
        message = (
            "Few channels move a target by half. Check the tested markets' rows for a fault in the data."
        )
        yield Finding("review", "Size", message)


def _dates(reading: Measurement) -> Iterator[Finding]:
    test, days, period = reading.config.test, reading.span, reading.regions.calendar.period_name
    if (test.start, test.end) != (days.start, days.end):
        message = f"Both dates label rows, so they are taken as whole {period}s: {days.start} to {days.end}."
        yield Finding("note", "Dates", message)
    if days.cooldown != test.cooldown:
        message = f"The last {period} counts whole, so the cooldown is {counted(days.cooldown, 'day')}."
        yield Finding("note", "Dates", message)


def _calibration(reading: Measurement) -> Iterator[Finding]:
    if not reading.config.test.channel:
        yield Finding("note", "Lift test", "Name test.channel to get a row for a model's lift_tests.")
    elif reading.defies_a_holdout:
        message = (
            "The target rose, and nothing says how spend changed. For a row for lift_tests, give test.added "
            "or test.withheld, or the channel's spend column."
        )
        yield Finding("review", "Lift test", message)
    elif reading.money.is_assumed:
        message = (
            "Nothing says how spend changed, so the row for lift_tests takes the channel to have been "
            "switched off. If not, give test.withheld or test.added."
        )
        yield Finding("review", "Lift test", message)
