"""The runs to compare, and what their data has in common."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from os import PathLike
from pathlib import Path

import numpy as np

from mmm.errors import InputError
from mmm.output import MODEL_FILE
from mmm.results import Run, RunSource, load

MOST_MODELS = 100
Sources = Iterable[RunSource] | Mapping[str, RunSource] | RunSource


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    run: Run
    folder: Path | None
    rows: slice
    """Those that its figures cover: the dates that the models of the same data share."""
    difference: str
    """How its data differs from the others'. Only models with none are ranked, and vote on decisions."""


def entries_of(sources: Sources, model: str | None) -> list[Entry]:
    named = _named(sources)
    if not 2 <= len(named) <= MOST_MODELS:
        raise InputError(
            f"Give 2 to {MOST_MODELS} different runs to compare, or a batch's folder, not {len(named)}."
        )
    runs = {name: _load(name, source, model) for name, source in named.items()}
    # The data that most of them share, or else the first one's.
    reference = max(runs.values(), key=lambda one: sum(not _difference(run, one) for run in runs.values()))
    differences = {name: _difference(run, reference) for name, run in runs.items()}
    first, last = _shared_dates(run for name, run in runs.items() if not differences[name])
    if first > last:
        differences = {
            name: differences[name] or "other dates" * (run is not reference) for name, run in runs.items()
        }
        first, last = _shared_dates([reference])
    return [
        Entry(
            name,
            run,
            None if isinstance(source := named[name], Run) else _folder(Path(source)),
            run.dataset.window if differences[name] else run.dataset.calendar.rows_between(first, last),
            differences[name],
        )
        for name, run in runs.items()
    ]


def _load(name: str, source: RunSource, model: str | None) -> Run:
    try:
        return load(source, model)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _named(sources: Sources) -> dict[str, RunSource]:
    """Folders go by their names, or paths where those clash. A batch's folder stands for its runs."""
    if isinstance(sources, Mapping):
        return {str(name): source for name, source in sources.items()}
    given = [sources] if isinstance(sources, str | PathLike | Run) else list(sources)
    found: dict[object, RunSource] = {}
    for source in given:
        if isinstance(source, str | PathLike):
            path = Path(source)
            inside = [] if (path / MODEL_FILE).exists() else sorted(path.glob(f"*/{MODEL_FILE}"))
            found |= {_folder(each).resolve(): _folder(each) for each in inside or [path]}
        else:
            found[id(source)] = source
    names = [key.name if isinstance(key, Path) else f"model {number}" for number, key in enumerate(found, 1)]
    counts = Counter(names)
    return {
        name if counts[name] == 1 else str(source): source
        for name, source in zip(names, found.values(), strict=True)
    }


def _folder(path: Path) -> Path:
    return path.parent if path.name == MODEL_FILE else path


def _shared_dates(runs: Iterable[Run]) -> tuple[date, date]:
    firsts, lasts = zip(
        *(run.dataset.calendar.dates[run.dataset.window][[0, -1]].tolist() for run in runs), strict=True
    )
    return max(firsts), min(lasts)


def _difference(run: Run, reference: Run) -> str:
    """Other channels, controls or lift tests, or a longer window, are a matter of specification."""
    first, last = _shared_dates([run, reference])
    pair = run.dataset, reference.dataset
    if pair[0].calendar.frequency != pair[1].calendar.frequency:
        return f"{pair[0].calendar.frequency} rows"
    spans = [each.calendar.rows_between(first, last) for each in pair]
    dates = [each.calendar.dates[rows].tolist() for each, rows in zip(pair, spans, strict=True)]
    if first > last or dates[0] != dates[1]:
        return "other dates"
    ours, theirs = (np.nansum(each.target[:, rows], axis=0) for each, rows in zip(pair, spans, strict=True))
    if run.config.data.target_type != reference.config.data.target_type or not np.allclose(
        ours, theirs, rtol=1e-4
    ):
        return "another target"
    return ""
