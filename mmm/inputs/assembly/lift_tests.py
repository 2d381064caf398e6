"""Lift tests from a file, a DataFrame or the config, checked against the data."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any

import numpy as np

from mmm.config import Config, load_settings
from mmm.config.lift_tests import LiftTestConfig
from mmm.dataset import Dataset, Finding, LiftTest
from mmm.errors import InputError, suggest
from mmm.formatting import amount, listed, percent
from mmm.inputs.assembly.tested_markets import markets_that_show
from mmm.inputs.assembly.tested_spend import SPEND_TOLERANCE, with_its_spend
from mmm.inputs.files.own_files import reading_of
from mmm.inputs.files.sources import TableSource
from mmm.inputs.files.table import InputTable, read_table
from mmm.inputs.wording import loose

MOST_TESTS = 1_000
# Ours, then Robyn's, then others in common use.
_HEADERS = {
    "channel": ("channel", "channels"),
    "start": ("start", "liftStartDate", "start_date"),
    "end": ("end", "liftEndDate", "end_date"),
    "lift": ("lift", "liftAbs"),
    "standard_error": ("standard_error", "std_error", "std_err", "se", "sigma"),
    "spend": ("spend",),
    "scope": ("scope", "calibration_scope"),
    "cooldown": ("cooldown", "cooldown_days"),
    "share": ("share",),
    "withheld": ("withheld",),
    "added": ("added",),
    "books": ("books",),
    "markets": ("markets", "market"),
    "metric": ("metric",),
    "confidence": ("confidence",),
}
_REQUIRED = ("channel", "start", "end", "lift")
_TEXTS = ("channel", "scope", "books", "markets")
_LOW_CONFIDENCE = 0.8
_WRONG_SIGN_ERRORS = 3
_FINEST_ERROR = 0.002  # of the tested target: about the best that a real experiment resolves


@dataclass
class StatedTests:
    """The tests as the user gave them, each with the place to name in a message."""

    tests: list[tuple[str, LiftTestConfig]] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def read_lift_tests(config: Config, source: TableSource | None) -> StatedTests:
    """The tests in the argument or, without one, in the config."""
    given = config.lift_tests if source is None else source
    if given is None or isinstance(given, tuple):
        return StatedTests([(f"lift_tests[{number}]", test) for number, test in enumerate(given or (), 1)])
    try:
        expect = [header for headers in _HEADERS.values() for header in headers]
        options = reading_of(given, config.data.for_other_files(), rb"channel,start,end,lift,")
        table = read_table(given, name="the lift tests", expect=expect, options=options)
    except InputError as error:
        return StatedTests(problems=list(error.problems))
    if len(table) > MOST_TESTS:
        return StatedTests(problems=[f"{table.name} has over {MOST_TESTS:,} tests. Keep the most telling."])
    return _from_table(table, config)


def resolve_lift_tests(
    stated: StatedTests, dataset: Dataset, config: Config, media_is_sound: bool
) -> tuple[LiftTest, ...]:
    """The tests with the data's own names. Problems go to `stated`."""
    channels = {
        column: name
        for name, channel in config.channels.items()
        for column in (getattr(channel, key, None) for key in ("exposure", "spend", "column"))
        if isinstance(column, str)
    } | {name: name for name in config.channels}
    markets = {name: name for name in dataset.markets}
    resolved: dict[LiftTest, str] = {}
    for place, given in stated.tests:
        problems: list[str] = []
        if given.markets and not dataset.is_panel:
            problems.append("it names markets, but the data has none. Remove them, or set data.market.")
        test = LiftTest(
            channels=_names([given.channel], channels, "channel", problems),
            markets=_names(given.markets, markets, "market", problems) if dataset.is_panel else (),
            **given.model_dump(exclude={"channel", "markets", "books"}),
        )
        problems.extend(_impossible(test, dataset))
        if not problems and media_is_sound:
            try:
                test = _sized(test, given, dataset, place, stated)
            except InputError as error:
                problems.extend(error.problems)
            test = _no_finer_than_possible(test, dataset, place, stated)
        if resolved.setdefault(test, place) != place:
            problems.append(f"it repeats {resolved[test]}, and would count twice. Delete it.")
        stated.problems.extend(f"{place}: {problem}" for problem in problems)
    return tuple(resolved)


def _sized(
    test: LiftTest, given: LiftTestConfig, dataset: Dataset, place: str, stated: StatedTests
) -> LiftTest:
    """The test with its markets and money settled, and a finding where that goes beyond what was said."""
    if given.books != "planned" and (markets := markets_that_show(test, dataset)):
        message = (
            f"{place}: the spend shows that its {percent(test.share)} of the market was {listed(markets)}, "
            "so it is taken as a test of those markets."
        )
        stated.findings.append(Finding("note", "Lift test markets", message))
        test = replace(test, markets=markets, share=1.0)
    sized = with_its_spend(test, dataset, given.books)
    said, found = test.share * abs(test.cut), sized.share * abs(sized.cut)
    if sized.spend and not test.spend:
        message = (
            f"{place}: by the other markets' spend, the test withheld about {amount(sized.spend)}. "
            "Give its `spend` if you know it."
        )
        stated.findings.append(Finding("note", "Lift test spend", message))
    elif test.spend and abs(found / said - 1) > SPEND_TOLERANCE:
        message = (
            f"{place}: beside the data's spend, {amount(test.spend)} is {percent(found)} of what was planned "
            f"over its dates, not {percent(said)}. The money is taken as right: check it, and the dates."
        )
        stated.findings.append(Finding("review", "Lift test spend", message))
    return sized


def _no_finer_than_possible(test: LiftTest, dataset: Dataset, place: str, stated: StatedTests) -> LiftTest:
    """An error assumed as a share of the lift would make a test that found almost nothing almost exact."""
    least = _FINEST_ERROR * dataset.tested_target(test)
    if test.standard_error is not None or test.error >= least:
        return test
    message = (
        f"{place}: the lift is tiny and has no standard_error, so {amount(least)} is assumed, "
        f"{_FINEST_ERROR:.1%} of the target over its dates. Give the test's own."
    )
    stated.findings.append(Finding("note", "Lift tests", message))
    return replace(test, least_error=least)


def _from_table(table: InputTable, config: Config) -> StatedTests:
    headers = {key: table.find(*names) for key, names in _HEADERS.items()}
    found = {key: header or key for key, header in headers.items() if header or key in _REQUIRED}
    stated = StatedTests(findings=_unused_columns(table, set(found.values())))
    _check_robyn_columns(table, found.pop("metric", None), found.pop("confidence", None), config, stated)
    columns = {key: _column(table, key, found) for key in found}
    for key in _REQUIRED:
        if table.is_sound(found[key]):
            blank = np.array([value is None for value in columns[key]])
            table.complain(
                found[key], blank, f"leaves the test without its {key}. Fill it in, or delete the test."
            )
    for header in filter(None, (headers["lift"], headers["standard_error"])):
        relative = np.char.endswith(table.text(header), "%")
        table.complain(header, relative, "must be in the target's units, not a percentage. Convert it.")
    stated.problems.extend(table.problems)
    stated.findings.extend(table.findings)
    for row in range(len(table)):
        settings = {key: values[row] for key, values in columns.items() if values[row] is not None}
        if all(key in settings for key in _REQUIRED):
            place = f"{table.name}, {table.line(row)}"
            try:
                stated.tests.append((place, load_settings(settings, LiftTestConfig)))
            except InputError as error:
                stated.problems.extend(f"{place}, {problem}" for problem in error.problems)
    return stated


def _column(table: InputTable, key: str, found: dict[str, str]) -> list[Any]:
    """A field's values, None where blank."""
    if key in ("start", "end"):
        return table.dates(found[key], alike=[found["end" if key == "start" else "start"]]).tolist()
    if key not in _TEXTS:
        return [None if np.isnan(value) else float(value) for value in table.numbers(found[key])]
    texts = table.text(found[key]).tolist()
    return [None if not text else loose(text) if key in ("scope", "books") else text for text in texts]


def _unused_columns(table: InputTable, used: set[str]) -> list[Finding]:
    if unused := [header for header in table.headers if header not in used]:
        known = ", ".join(LiftTestConfig.model_fields)
        return [
            Finding(
                "note", "Lift tests", f"{table.name}: ignored {listed(unused)}. The columns read are {known}."
            )
        ]
    return []


def _check_robyn_columns(
    table: InputTable, metric: str | None, confidence: str | None, config: Config, stated: StatedTests
) -> None:
    if metric:
        allowed = {"", loose(config.data.target), config.data.target_type}
        table.complain(
            metric,
            np.array([loose(name) not in allowed for name in table.text(metric)]),
            f'is not the target, "{config.data.target}". Give the lift in the target\'s units, and '
            "name it here.",
        )
    if confidence and (weak := table.numbers(confidence) < _LOW_CONFIDENCE).any():
        message = (
            f"{table.name}, {listed(map(table.line, np.flatnonzero(weak).tolist()))}: the "
            "confidence is below "
            f"{_LOW_CONFIDENCE:.0%}. Only standard_error sets a test's weight: give one, or remove the test."
        )
        stated.findings.append(Finding("review", "Lift tests", message))


def _names(given: Iterable[str], known: dict[str, str], kind: str, problems: list[str]) -> tuple[str, ...]:
    """The names in texts such as `a+b`, which is one name only if something is called that."""
    loosely = {loose(alias): name for alias, name in known.items()}
    names = []
    for text in given:
        parts = [part.strip() for part in text.split("+")]
        while parts:
            # The longest run first, so that `canal+ + tv` finds both.
            runs = (("+".join(parts[:end]), end) for end in range(len(parts), 0, -1))
            run, end = next(((run, end) for run, end in runs if loose(run) in loosely), (parts[0], 1))
            if name := known.get(run) or loosely.get(loose(run)):
                names.append(name)
            else:
                problems.append(f'there is no {kind} "{run}". {suggest(run, known.values())}')
            parts = parts[end:]
    return tuple(dict.fromkeys(names))


def _impossible(test: LiftTest, dataset: Dataset) -> Iterator[str]:
    first, last = dataset.calendar.first_day, dataset.calendar.ends[-1].item()
    if test.end < test.start:
        yield f"it ends on {test.end}, before it starts on {test.start}. Correct the dates."
    elif test.start < first or test.end > last - timedelta(test.cooldown):
        cooldown = f" and a cooldown of {test.cooldown} days" if test.cooldown else ""
        yield (
            f"{test.start} to {test.end}{cooldown} is not within the data, {first} to {last}. "
            "Correct the dates, add data, or remove the test."
        )
    if test.lift < -_WRONG_SIGN_ERRORS * test.error:
        yield (
            f"a lift of {amount(test.lift)} says that the spend clearly lowered the target, which the model "
            "rules out. A fall from cutting spend is entered as a positive lift. If the spend did harm, "
            "enter 0 with the test's standard_error."
        )
    if test.lift == 0 and test.standard_error is None:
        yield "a lift of 0 needs a standard_error, to say how small the effect must be. Add one."
