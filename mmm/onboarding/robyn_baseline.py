"""An imported model's baseline. An export has the coefficients of Prophet's columns, but not the columns."""

from dataclasses import replace

import numpy as np

from mmm.arrays import Floats
from mmm.dataset.holidays import statutory_days
from mmm.formatting import amount, listed
from mmm.model import Structure
from mmm.model.baseline.building import prophet_term
from mmm.model.baseline.controls import control_term
from mmm.model.baseline.terms import Baseline, ControlValue
from mmm.model.prophet import Decomposition, decompose, has_prophet
from mmm.model.ridge import fit_ridge
from mmm.onboarding.robyn_export import INTERCEPT, Export

_OUR_NAMES = {"trend": "trend", "season": "season", "holiday": "holidays", "weekday": "weekday"}
# As a share of the target's SD: just enough to settle terms that coincide.
_SLIGHT_LAMBDA = 1e-3
# As a share of the target. Other holidays, or other settings for Prophet, miss by more.
_CLOSE_ENOUGH = 1e-3
# Holidays are so small a part of the target that their total must also agree by itself: to this share of
# their effect, and this share of the target for Prophet's and the export's rounding.
_SAME_HOLIDAYS, _ROUNDING = 0.01, 1e-6


def can_rebuild(export: Export) -> bool:
    """Whether Prophet is installed, and Robyn used only the parts of it that we do."""
    parts = set(export.inputs.prophet_vars)
    return bool(parts) and parts <= _OUR_NAMES.keys() and has_prophet()


def rebuilt_baseline(export: Export, joint: Structure) -> tuple[Baseline, Floats] | str:
    """Robyn's own baseline, with Prophet's columns made again; or, if that misses Robyn's totals, why.

    `joint` gives the data, the holidays and the horizon.
    """
    dataset, effects = joint.dataset, export.model.effects
    calendar = dataset.calendar.resized(joint.baseline.last_row)
    parts = {_OUR_NAMES.get(name, name): name for name in export.inputs.prophet_vars}
    region = joint.config.baseline.region_of(joint.dataset.markets[0])
    variables = [INTERCEPT, *parts.values(), *dataset.controls]
    if obstacle := _obstacle(export, region, variables):
        return obstacle
    found = Decomposition({}, {})
    if parts:
        found = decompose(
            dataset, 0, list(parts), calendar, statutory_days(region, calendar) if region else []
        )
    taken = {*dataset.channels, *dataset.controls}
    terms = [joint.baseline.terms[0]]
    terms += [
        replace(prophet_term(name), component=f"baseline_{name}" if name in taken else name) for name in parts
    ]
    for name, values in dataset.controls.items():
        reading = ControlValue(name, None if values.dtype.kind == "f" else found.categories.get(name, {}))
        terms.append(control_term(name, reading, joint.config))
    ones = np.ones((1, len(calendar)))
    baseline = Baseline(
        tuple(terms), np.vstack([ones, *found.columns.values(), *[ones] * len(dataset.controls)])[None]
    )
    coefficients, totals = np.transpose(
        [(effects[name].coefficient, effects[name].total) for name in variables]
    )
    columns = np.nan_to_num(baseline.columns(0, dataset.controls, len(dataset.calendar)))
    fits = [
        (coefficients[:, None] * columns[:, rows], abs(np.nansum(dataset.target[0, rows])))
        for rows in export.inputs.totalled_rows(dataset.calendar)
    ]
    ours, target = min(fits, key=lambda fit: np.abs(fit[0].sum(axis=1) - totals).sum())
    misses = np.abs(ours.sum(axis=1) - totals)
    if "holidays" in parts:
        at = variables.index(parts["holidays"])
        if misses[at] > _SAME_HOLIDAYS * np.abs(ours[at]).sum() + _ROUNDING * target:
            return (
                f"Robyn's holidays total {amount(totals[at])}, and ours for {region} give "
                f"{amount(ours[at].sum())}. Its holiday dates probably differ from ours, as they do in most "
                "countries, and an export doesn't hold them."
            )
    if misses.sum() >= _CLOSE_ENOUGH * target:
        return "Prophet gives other totals here than the export's. Robyn may have had other settings for it."
    return baseline, coefficients


def _obstacle(export: Export, region: str | None, variables: list[str]) -> str | None:
    inputs = export.inputs
    if missing := [name for name in variables if name not in export.model.effects]:
        return f"The export has no coefficient for {listed(missing)}."
    if foreign := [name for name in inputs.prophet_vars if name not in _OUR_NAMES]:
        return f"Robyn used Prophet's {listed(foreign)}, which mmm doesn't make."
    if "holiday" in inputs.prophet_vars and not region:
        return "Robyn's holiday dates are unknown here, and an export doesn't hold them."
    if inputs.prophet_vars and not has_prophet():
        return 'It needs Prophet: run pip install ".[prophet]" in the project folder, and import again.'
    if inputs.factor_vars and not inputs.prophet_vars:
        return f"The export doesn't hold the effect of each category of {listed(inputs.factor_vars)}."
    return None


def estimated_baseline(export: Export, joint: Structure, media_effect: Floats) -> tuple[Baseline, Floats]:
    """Our own terms, fitted to what Robyn's media (window rows,) and numeric controls leave unexplained."""
    dataset, terms, effects = joint.dataset, joint.baseline.terms, export.model.effects
    columns = np.nan_to_num(joint.baseline_columns(0)[:, dataset.window])
    given = np.array([term.reading == ControlValue(term.name) and term.name in effects for term in terms])
    coefficients = np.zeros(len(terms))
    coefficients[given] = [effects[terms[index].name].coefficient for index in np.flatnonzero(given)]
    remainder = np.nan_to_num(dataset.target[0, dataset.window]) - media_effect - coefficients @ columns
    free = np.flatnonzero(~given & [term.in_ridge for term in terms])[1:]
    rows = dataset.fitted[0, dataset.window]
    fits = fit_ridge(columns[free], remainder, np.array([_SLIGHT_LAMBDA * remainder[rows].std()]), train=rows)
    coefficients[0], coefficients[free] = fits.intercepts[0], fits.coefficients[0]
    return joint.baseline, coefficients
