"""Give every control a value wherever the model needs one."""

from dataclasses import replace

import numpy as np

from mmm.arrays import Floats, Mask, Texts
from mmm.dataset import Dataset, Finding
from mmm.formatting import counted, listed
from mmm.inputs.files.table import Table
from mmm.inputs.wording import spans

MOST_CATEGORIES = 60
NO_CATEGORY = "none"


def complete_controls(dataset: Dataset, table: Table) -> Dataset:
    """A blank label is a category. A blank number is refused, unless its row is left out of the fit."""
    controls: dict[str, Floats | Texts] = {}
    findings = []
    for name, values in dataset.controls.items():
        if values.dtype.kind == "f":
            _refuse_blanks(dataset, table, name, np.isnan(values) & dataset.fitted)
            controls[name] = bridged(values, dataset.in_window)
            continue
        blank = (values == "") & dataset.present
        controls[name] = np.where(blank, NO_CATEGORY, values)
        _refuse_many_categories(table, name, controls[name][dataset.in_window], len(dataset.markets))
        if count := int((blank & dataset.fitted).sum()):
            message = f'{name}: {counted(count, "blank cell")} read as the category "{NO_CATEGORY}".'
            findings.append(Finding("note", "Blank labels", message))
    return replace(dataset, controls=controls, findings=(*dataset.findings, *findings))


def bridged(values: Floats | Texts, wanted: Mask) -> Floats | Texts:
    """A numeric control with its blanks interpolated on the wanted (markets, rows); labels as they are."""
    if values.dtype.kind != "f":
        return values
    numbers = values.astype(float)
    blank = np.isnan(numbers)
    for market in np.flatnonzero((blank & wanted).any(axis=1) & ~blank.all(axis=1)):
        known, rows = np.flatnonzero(~blank[market]), np.flatnonzero(blank[market] & wanted[market])
        numbers[market, rows] = np.interp(rows, known, numbers[market, known])
    return numbers


def control_width(dataset: Dataset) -> int:
    """How many coefficients the controls need in the market that needs most."""
    return sum(
        1
        if values.dtype.kind == "f"
        else max(len(set(labels[rows])) for labels, rows in zip(values, dataset.in_window, strict=True)) - 1
        for values in dataset.controls.values()
    )


def _refuse_blanks(dataset: Dataset, table: Table, name: str, blank: Mask) -> None:
    if blank.any() and table.is_sound(name):
        markets = f" in {listed(np.array(dataset.markets)[blank.any(axis=1)])}" if dataset.is_panel else ""
        table.reject(
            name,
            f"it is blank on {spans(dataset.calendar, blank)}{markets}. Fill it in (with 0 if "
            "nothing happened), or leave those dates out with data.window or data.exclude.",
        )


def _refuse_many_categories(table: Table, name: str, labels: Texts | Floats, markets: int) -> None:
    distinct = np.unique(labels)
    most = min(MOST_CATEGORIES, max(2, len(labels) // markets // 3))
    if len(distinct) > most and table.is_sound(name):
        table.reject(
            name,
            f"it has {len(distinct):,} different labels ({listed(distinct, 3)}), and this much data supports "
            f"{most}. Group them, or remove the control. If they are numbers, write them without words.",
        )
