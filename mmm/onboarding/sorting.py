"""Open the files that `init` was given, and tell the sales from the spend and the controls."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mmm.config import load_settings
from mmm.config.files import user_path
from mmm.config.reading import ReadingConfig
from mmm.errors import InputError
from mmm.inputs import TableSource
from mmm.inputs.files.layout import MOST_COLUMNS
from mmm.inputs.files.sources import PARQUET, WORKBOOKS
from mmm.inputs.roles.headers import Header, Kind
from mmm.inputs.wording import loose
from mmm.onboarding.spend_files import holds_spend
from mmm.onboarding.survey import FileSurvey, survey
from mmm.onboarding.target import has_money_target, likely_targets

Paths = Path | str | Sequence[Path | str] | None


@dataclass(frozen=True)
class Tables:
    """The opened files, by what they hold."""

    main: FileSurvey
    spend: list[FileSurvey]
    controls: list[FileSurvey]


def open_tables(
    data: TableSource | Sequence[TableSource],
    spend_file: Paths,
    controls_file: Paths,
    reading: dict[str, str],
    date: str | None,
    target: str | None,
    market: str | None,
) -> Tables:
    """`reading` and `date` describe the table of sales; with several tables, the first."""
    sources: list[Any] = list(data) if isinstance(data, list | tuple) and data else [data]
    first, *others = sources
    spend_paths, controls_paths = _listed(spend_file), _listed(controls_file)
    _refuse_misfits(first, [*others, *spend_paths, *controls_paths], reading)
    options = load_settings(reading, ReadingConfig)
    tables = [survey(first, options, date, tuple(filter(None, [target, market])))]
    opened = [survey(path, options.for_other_files()) for path in (*others, *spend_paths, *controls_paths)]
    tables += opened[: len(others)]
    is_fixed = bool(date or reading) or isinstance(first, pd.DataFrame)
    main = tables[0] if is_fixed or not others else max(tables, key=lambda table: _like_sales(table, target))
    rest = [table for table in tables if table is not main]
    if stacking := _stacking(main, target):
        main = survey(main.source, load_settings(reading | stacking, ReadingConfig), date)
    stated = opened[len(others) :]
    return Tables(
        main,
        [table for table in rest if holds_spend(table)] + stated[: len(spend_paths)],
        [table for table in rest if not holds_spend(table)] + stated[len(spend_paths) :],
    )


def _like_sales(table: FileSurvey, target: str | None) -> tuple[bool, ...]:
    """Ad platforms' exports have conversions too, but beside their spend. Invoices have a total too."""
    has_target = table.table.find(target) if target else likely_targets(table)
    return bool(has_target), not table.of_kind(Kind.SPEND), not holds_spend(table), has_money_target(table)


def _stacking(table: FileSurvey, target: str | None) -> dict[str, str]:
    """A table with one column of figures, and the target among another's labels, has a row a variable."""
    if table.table.find(target) if target else likely_targets(table):
        return {}
    figures = [
        name
        for name in table.numeric
        if table.headers[name].kind is not Kind.CALENDAR and np.isfinite(table.numbers(name)).any()
    ]
    for name in table.textual if len(figures) == 1 else ():
        labels = table.distinct(name)[:MOST_COLUMNS]
        if any(
            loose(label) == loose(target) if target else Header(label).kind is Kind.OUTCOME
            for label in labels
        ):
            return {"variables": name, "values": figures[0]}
    return {}


def _listed(paths: Any) -> list[Path | str]:
    return [] if paths is None else list(paths) if isinstance(paths, list | tuple) else [paths]


def _refuse_misfits(first: object, others: Sequence[object], reading: dict[str, str]) -> None:
    if not all(isinstance(path, Path | str) for path in others):
        raise InputError("Only the first table can be a DataFrame. Save the others, and give their paths.")
    paths = [user_path(path).resolve() for path in (first, *others) if isinstance(path, Path | str)]
    if twice := next((path for path in paths if paths.count(path) > 1), None):
        raise InputError(f"{twice.name} is given twice, which would count it twice. Give it once.")
    suffix = paths[0].suffix.lower() if isinstance(first, Path | str) else None
    name = paths[0].name if suffix is not None else "a DataFrame"
    if "sheet" in reading and suffix not in WORKBOOKS:
        raise InputError(f"--sheet is for a workbook, and {name} isn't one. Leave it out.")
    if "encoding" in reading and suffix in (None, *WORKBOOKS, *PARQUET):
        raise InputError(f"--encoding is for a text file, and {name} isn't one. Leave it out.")
