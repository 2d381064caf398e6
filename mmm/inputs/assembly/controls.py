"""Give every control a value wherever the model needs one."""

from dataclasses import replace

import numpy as np

from mmm.arrays import Floats, Ints, Mask, Texts
from mmm.config import Config
from mmm.dataset import Dataset, Finding
from mmm.formatting import counted, listed
from mmm.inputs.files.table import InputTable
from mmm.inputs.wording import in_markets, spans

MOST_CATEGORIES = 60
NO_CATEGORY = "none"
_TRUTH = {"true": 1.0, "false": 0.0, "": np.nan}


def read_control(
    table: InputTable, name: str, config: Config, fitted: Floats | Texts | None = None
) -> Floats | Texts:
    """Numbers or labels. Once `fitted`, it stays that kind, which a few rows can't settle themselves."""
    if name in config.gauges:
        return table.numbers(name)
    control = config.controls[name]
    is_text = control.categorical if fitted is None else fitted.dtype.kind != "f"
    if not is_text and table.number_share(name) >= 0.5:
        return table.numbers(name)
    labels = table.text(name)
    if not is_text and {label.lower() for label in np.unique(labels)} <= _TRUTH.keys():
        return np.array([_TRUTH[label.lower()] for label in labels])
    if fitted is not None:
        spelling = {str(label).casefold(): label for label in np.unique(fitted).tolist()} | {"": NO_CATEGORY}
        return (
            np.array([spelling.get(label.casefold(), label) for label in labels])
            if is_text
            else table.numbers(name)
        )
    if control.limits != (None, None) and not is_text:
        table.reject(name, f"it holds text, so controls.{name}.limits has no units. Remove the limits.")
    return labels


def pooled_control(
    values: Floats | Texts, cells: Ints, shape: tuple[int, ...], weights: Ints | Floats | None = None
) -> Floats | Texts:
    """One value for each cell of the shape, from any number of rows: their mean, or their rarest label."""
    size = int(np.prod(shape))
    if values.dtype.kind == "f":
        numbers = values.astype(float)
        counts = np.isfinite(numbers) * (1 if weights is None else weights)
        sums, known = (
            np.bincount(cells, np.nan_to_num(numbers) * counts, size),
            np.bincount(cells, counts, size),
        )
        return np.divide(sums, known, out=np.full(size, np.nan), where=known > 0).reshape(shape)
    # The rarest label stands for the rest, so that a one-day event isn't outvoted by ordinary days.
    _, label, counts = np.unique(values, return_inverse=True, return_counts=True)
    order = np.argsort(np.where(values == "", len(values) + 1, counts[label]), kind="stable")
    filled, first = np.unique(cells[order], return_index=True)
    labels = np.full(size, "", values.astype(str).dtype)
    labels[filled] = values[order[first]]
    return labels.reshape(shape)


def complete_controls(dataset: Dataset, tables: dict[str, InputTable]) -> Dataset:
    """A blank label is a category. A blank number is refused, unless its row is left out of the fit."""
    controls: dict[str, Floats | Texts] = {}
    findings = []
    for name, values in dataset.controls.items():
        if values.dtype.kind == "f":
            _refuse_blanks(dataset, tables[name], name, np.isnan(values) & dataset.fitted)
            controls[name] = bridged(values, dataset.in_window)
            continue
        blank = (values == "") & dataset.present
        controls[name] = np.where(blank, NO_CATEGORY, values)
        _refuse_many_categories(tables[name], name, controls[name][dataset.in_window], len(dataset.markets))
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


def _refuse_blanks(dataset: Dataset, table: InputTable, name: str, blank: Mask) -> None:
    if blank.any() and table.is_sound(name):
        markets = in_markets(dataset, blank)
        table.reject(
            name,
            f"it is blank on {spans(dataset.calendar, blank)}{markets}. Fill it in (with 0 if "
            "nothing happened), or leave those dates out with data.window or data.exclude.",
        )


def _refuse_many_categories(table: InputTable, name: str, labels: Texts | Floats, markets: int) -> None:
    distinct = np.unique(labels)
    most = min(MOST_CATEGORIES, max(2, len(labels) // markets // 3))
    if len(distinct) > most and table.is_sound(name):
        table.reject(
            name,
            f"it has {len(distinct):,} different labels ({listed(distinct, 3)}), and this much data supports "
            f"{most}. Group them, or remove the control. If they are numbers, write them without words.",
        )
