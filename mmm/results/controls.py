"""Controls, measured from a reference level. The baseline keeps what they add at that level."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Ints
from mmm.dataset import Dataset
from mmm.model import Drivers, Model, Structure
from mmm.model.baseline.terms import ControlValue
from mmm.results.estimate import Estimate, per

_LEAST_TIME_OFF = 0.05
_NUDGE, _ROUNDING = 1e-3, 1e-11
_STATISTICS: dict[str, Callable[[Any], Any]] = {"mean": np.mean, "min": np.min, "max": np.max}
COMMONEST, OFF, STATED = "commonest", "off", "stated"
_TREND = "trend"


def components(model: Model, market: int, inputs: Drivers | None = None) -> dict[str, Floats]:
    """`Model.components`, with each control measured from its reference."""
    inputs = inputs or model.structure.inputs(market)
    parts, coefficients = model.components(market, inputs), model.headline_baseline[market]
    if not model.dataset.controls:
        return parts
    own = component_columns(model.structure, market, inputs)
    return parts | {name: coefficients[terms] @ columns for name, (terms, columns) in own.items()}


def component_columns(structure: Structure, market: int, inputs: Drivers) -> dict[str, tuple[Ints, Floats]]:
    """For each component of the baseline: some terms, and the columns that their coefficients multiply.

    What the controls add at their references goes to the intercept or, where it grows with the business, to
    the trend.
    """
    terms, dataset = structure.baseline.terms, structure.dataset
    names = np.array([term.component for term in terms])
    of_controls = np.flatnonzero([bool(term.reading or term.variant) for term in terms])
    at_reference = _at_reference(structure, market, max(inputs.rows.stop, dataset.window.stop))
    level = np.zeros(inputs.columns.shape) + at_reference[:, dataset.window].mean(axis=1, keepdims=True)
    kept = at_reference[:, inputs.rows]
    parts = {}
    for name in dict.fromkeys(names.tolist()):
        own = np.flatnonzero(names == name)
        parts[name] = own, inputs.columns[own] - kept[own]
    constant = terms[0].component
    for name, columns in ((constant, level), (_TREND if _has_trend(structure) else constant, kept - level)):
        parts[name] = (
            np.append(parts[name][0], of_controls),
            np.vstack([parts[name][1], columns[of_controls]]),
        )
    return parts


def control_table(model: Model, intervals_from: Model | None = None) -> pd.DataFrame:
    """control_effects.csv: a row for each numeric control, and for each category but the commonest."""
    dataset, readings = model.dataset, _readings(model.structure)
    if not readings:
        return pd.DataFrame()
    sources = (model.headline_baseline[None], (intervals_from or model).baseline_coefficients)
    markets = np.flatnonzero(dataset.in_window.any(axis=1)).tolist()
    point, draws = (np.zeros((len(each), 3, len(readings))) for each in sources)
    membership = _membership(model.structure)
    for market in markets:
        sums = _effect_columns(model.structure, market)
        for total, coefficients in zip((point, draws), sources, strict=True):
            total += (coefficients[:, market, None] * sums) @ membership
    # Measured from its mean, a control adds up to nothing but rounding.
    rounding = _ROUNDING * np.nansum(np.abs(dataset.target))
    for total in (point, draws):
        total[:, 0] = np.where(np.abs(total[:, 0]) > rounding, total[:, 0], 0.0)
    contribution, per_unit, per_log = (Estimate.of(point[0, each], draws[:, each]) for each in range(3))
    facts = pd.DataFrame([_facts(model.structure, place, markets) for place in readings])
    target = window_target(dataset)
    return facts.drop(columns=["varies", "is_positive"]).assign(
        **contribution.columns("contribution"),
        share=per(contribution.value, target),
        **per_unit.per(facts["varies"].to_numpy(float)).columns("effect_per_unit"),
        **per_log.per(np.where(facts["is_positive"] & facts["varies"], target, np.nan)).columns("elasticity"),
    )


def window_target(dataset: Dataset) -> float:
    """The total that shares are of. A net target has none."""
    # Where the target is blank, the mean of the market's other rows stands in.
    known = np.where(dataset.in_window, dataset.target, np.nan)
    return np.nan if dataset.is_net.any() else np.nanmean(known, axis=1) @ dataset.in_window.sum(axis=1)


def _reference(structure: Structure, reading: ControlValue, market: int) -> tuple[str, float]:
    """The rule, and the level that it gives in a market."""
    if reading.levels is not None:
        return COMMONEST, 0.0
    dataset, rule = structure.dataset, structure.config.controls[reading.control].reference
    if not isinstance(rule, str):
        return STATED, rule
    values = dataset.controls[reading.control]
    if rule == "auto":
        seen = values[dataset.in_window]
        is_flag = ((seen == 0) | (seen == seen.max())).all()
        if seen.min() == 0 and (is_flag or (seen == 0).mean() >= _LEAST_TIME_OFF):
            return OFF, 0.0
        rule = "mean"
    own = values[market, dataset.in_window[market]]
    return rule, float(_STATISTICS[rule](own)) if len(own) else 0.0


def _readings(structure: Structure) -> dict[int, ControlValue]:
    """By term."""
    return {place: term.reading for place, term in enumerate(structure.baseline.terms) if term.reading}


def _has_trend(structure: Structure) -> bool:
    return _TREND not in structure.dataset.controls and any(
        term.component == _TREND for term in structure.baseline.terms
    )


def _at_reference(structure: Structure, market: int, rows: int) -> Floats:
    """(terms, rows): the controls' columns, had each always been at its reference; 0 for other terms."""
    columns = np.zeros((len(structure.baseline.terms), rows))
    for place, reading in _readings(structure).items():
        columns[place] = _reference(structure, reading, market)[1]
    structure.baseline.derive_variants(market, columns)
    return columns


def _membership(structure: Structure) -> Floats:
    """(terms, readings): 1 for a reading's own term, and for its lags, bend and scaling."""
    sources = [term.variant.reading if term.variant else term.reading for term in structure.baseline.terms]
    readings = _readings(structure).values()
    return np.array([[source == reading for reading in readings] for source in sources], np.float64)


def _effect_columns(structure: Structure, market: int) -> Floats:
    """(3, terms): what coefficients multiply for the contribution, the effect of a unit and that of a log."""
    dataset, read = structure.dataset, list(_readings(structure))
    columns, rows = structure.baseline_columns(market), dataset.in_window[market]
    actual = columns[read]

    def total(values: Floats) -> Floats:
        changed = columns.copy()
        changed[read] = values
        structure.baseline.derive_variants(market, changed)
        return np.nan_to_num(changed[:, rows]).sum(axis=1)

    # Every term is at most quadratic in its control, so a central difference is exact at any step.
    steps = np.maximum(np.abs(actual[:, rows]).max(axis=1, keepdims=True) * _NUDGE, _NUDGE**4)
    term_steps = _membership(structure) @ steps[:, 0]
    per_unit = np.nan_to_num(per(total(actual + steps) - total(actual - steps), 2 * term_steps * rows.sum()))
    per_log = (total(actual * (1 + _NUDGE)) - total(actual * (1 - _NUDGE))) / (2 * _NUDGE)
    reference = _at_reference(structure, market, len(rows))[:, rows].sum(axis=1)
    return np.stack([total(actual) - reference, per_unit, per_log])


def _facts(structure: Structure, place: int, markets: list[int]) -> dict[str, Any]:
    reading = _readings(structure)[place]
    rules, levels = zip(*(_reference(structure, reading, market) for market in markets), strict=True)
    by_market = list(_values(structure, reading, markets))
    seen = np.concatenate(by_market)
    is_category = reading.levels is not None
    return {
        "control": reading.control,
        "category": ", ".join(reading.levels or ()),
        "reference": _commonest(structure, reading.control) if is_category else float(np.mean(levels)),
        "reference_rule": rules[0],
        "mean": seen.mean(),
        "min": seen.min(),
        "max": seen.max(),
        "varies": any(map(np.ptp, by_market)),
        "is_positive": not is_category and seen.min() > 0,
    }


def _values(structure: Structure, reading: ControlValue, markets: list[int]) -> Iterator[Floats]:
    dataset = structure.dataset
    for market in markets:
        yield reading.of(dataset.controls, market, len(dataset.calendar))[dataset.in_window[market]]


def _commonest(structure: Structure, control: str) -> str:
    """The category that has no term."""
    dataset = structure.dataset
    readings = [each for each in _readings(structure).values() if each.control == control]
    termed = {level for each in readings for level, value in (each.levels or {}).items() if value}
    return ", ".join(sorted(set(dataset.controls[control][dataset.in_window].tolist()) - termed))
