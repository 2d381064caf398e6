"""The user's events, from a file or the config."""

from dataclasses import replace
from typing import Any

import numpy as np

from mmm.config import Config, load_settings
from mmm.config.events import EventConfig
from mmm.dataset import Dataset, Event, Finding
from mmm.errors import InputError, refuse
from mmm.formatting import listed
from mmm.inputs.files.table import InputTable, read_table
from mmm.inputs.wording import loose

MOST_EVENTS, MOST_NAMES = 5_000, 100
_HEADERS = {
    "name": ("name", "event", "event_name"),
    "start": ("start", "start_date", "date"),
    "end": ("end", "end_date"),
    "before": ("before", "days_before"),
    "after": ("after", "days_after"),
}


def read_events(config: Config) -> tuple[Event, ...]:
    stated = config.events or ()
    if not isinstance(stated, tuple):
        expect = [header for headers in _HEADERS.values() for header in headers]
        stated = _from_table(
            read_table(stated, name="the events", expect=expect, options=config.data.for_other_files())
        )
    spellings = {loose(each.name) or each.name: each.name for each in reversed(stated)}
    if len(stated) > MOST_EVENTS or len(spellings) > MOST_NAMES:
        raise InputError(
            f"events: the most is {MOST_EVENTS:,}, under {MOST_NAMES} names. Give like events one name."
        )
    return tuple(
        Event(
            spellings[loose(each.name) or each.name],
            each.start,
            each.end or each.start,
            each.before,
            each.after,
        )
        for each in stated
    )


def with_events(dataset: Dataset, events: tuple[Event, ...]) -> Dataset:
    fitted = dataset.fitted.any(axis=0)
    seen = {each.name for each in events if dataset.calendar.coverage(each.start, each.end)[fitted].any()}
    findings = dataset.findings
    if unseen := list(dict.fromkeys(each.name for each in events if each.name not in seen)):
        message = (
            f"No fitted row holds {listed(unseen)}, so forecasts give that no effect. If an earlier event "
            "was like it, give them one name."
        )
        findings += (Finding("review", "Events", message),)
    return replace(dataset, events=events, findings=findings)


def _from_table(table: InputTable) -> tuple[EventConfig, ...]:
    if len(table) > MOST_EVENTS:
        raise InputError(f"{table.name} has over {MOST_EVENTS:,} events. Join those that follow each other.")
    found = {key: table.find(*names) for key, names in _HEADERS.items()}
    start, end = found["start"] or "start", found["end"]
    columns: dict[str, list[Any]] = {
        "name": [text or None for text in table.text(found["name"] or "name").tolist()],
        "start": table.dates(start, alike=[end] if end else []).tolist(),
    }
    for key in ("before", "after"):
        if header := found[key]:
            columns[key] = [None if np.isnan(days) else float(days) for days in table.numbers(header)]
    if end:  # last, as a row that is ignored for its blank end raises no further complaint
        table.ignore(table.text(end) == "")
        columns["end"] = table.dates(end, alike=[start]).tolist()
    refuse(table.problems)
    events, problems = [], []
    for row in range(len(table)):
        try:
            given = {key: values[row] for key, values in columns.items() if values[row] is not None}
            events.append(load_settings(given, EventConfig))
        except InputError as error:
            problems += [f"{table.name}, {table.line(row)}, {problem}" for problem in error.problems]
    refuse(problems)
    return tuple(events)
