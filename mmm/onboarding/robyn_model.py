"""Robyn's coefficients and transforms as a `Model`, checked against the totals that Robyn reported."""

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.config import Config
from mmm.dataset import Dataset, Finding
from mmm.errors import refuse
from mmm.formatting import amount
from mmm.model import Model, Structure
from mmm.model.noise import Noise
from mmm.model.ranges import ranges_of
from mmm.onboarding.robyn_baseline import estimated_baseline, rebuilt_baseline
from mmm.onboarding.robyn_export import Export
from mmm.transforms.response import anchored_response, unit_response
from mmm.transforms.saturation.hill import HALF_SATURATION

_EXACT = 1e-6
# Older exports round to four decimals, which moves a contribution by far less than this.
_SAME_MODEL = 0.01


def robyn_model(
    export: Export, config: Config, dataset: Dataset
) -> tuple[Model, pd.DataFrame, list[Finding]]:
    """The model, how its contributions agree with Robyn's, and what its reader should know."""
    joint = Structure.build(
        config.changed(
            baseline={"method": "joint", "hidden_demand": False, "sharp": False, "scaling": False}
        ),
        dataset,
    )
    variables, effects = export.inputs.variables, export.model.effects
    coefficients = np.array([effects[variables[name]].coefficient for name in dataset.channels])
    refuse(
        f'Robyn gave "{name}" a negative coefficient, and a channel here can only add to the target. '
        "Make it one of Robyn's context_vars, or start afresh with `mmm init`."
        for name, coefficient in zip(dataset.channels, coefficients, strict=True)
        if coefficient < 0
    )
    anchored = [
        anchored_response(layout, _shape(export, joint, channel), dataset.media[0, channel], dataset.window)
        for channel, layout in enumerate(joint.layouts)
    ]
    responses, shapes = (np.vstack(part) for part in zip(*anchored, strict=True))
    agreement = _agreement(export, dataset, coefficients[:, None] * responses)
    rebuilt = rebuilt_baseline(export, joint)
    findings = _rounding(agreement)
    if isinstance(rebuilt, str):
        findings.append(_baseline_note(rebuilt))
        rebuilt = estimated_baseline(export, joint, coefficients @ responses)
    baseline, weights = rebuilt
    structure = Structure(config, dataset, baseline)
    predicted = weights @ structure.baseline_columns(0)[:, dataset.window] + coefficients @ responses
    residuals = (dataset.target[0, dataset.window] - predicted)[dataset.fitted[0, dataset.window]]
    draw = shapes[None, None], coefficients[None, None], weights[None, None]
    model = Model(export.model.id, structure, *draw, Noise.like([residuals[None]]))
    return model, agreement, findings


def hyperparameters(export: Export, model: Model) -> dict[str, float]:
    """Under the names, and in the units, of candidates.csv."""
    dataset, stated = model.dataset, export.model.hyper_values
    values = {
        f"{name}_{parameter.name}": float(_shape(export, model.structure, channel)[0, parameter.place])
        for channel, name in enumerate(dataset.channels)
        for parameter in ranges_of(model.structure.config.channels[name], dataset.calendar.frequency)
    }
    ours = {variable: name for name, variable in export.inputs.variables.items()} | {"holiday": "holidays"}
    for key, value in stated.items():
        if (variable := key.removesuffix("_penalty")) != key:
            values[f"{ours.get(variable, variable)}_penalty"] = value
    return values | ({"lambda": stated["lambda"]} if "lambda" in stated else {})


def _shape(export: Export, structure: Structure, channel: int) -> Floats:
    """(1, places), with gamma as a share of the peak stock."""
    dataset, inputs = structure.dataset, export.inputs
    name, shape = dataset.channels[channel], np.ones((1, structure.shape_size))
    for parameter in ranges_of(structure.config.channels[name], dataset.calendar.frequency):
        value = export.model.hyper_values[f"{inputs.variables[name]}_{parameter.name}s"]
        shape[0, parameter.place] = inputs.in_our_units(parameter.name, value)
    if not inputs.paid_media_selected and dataset.active[0, channel]:
        # Before 3.12, gamma ran from the window's lowest stock to its highest, not from 0.
        layout, media = structure.layouts[channel], dataset.media[0, channel]
        gamma = layout.places[HALF_SATURATION.key]
        stock = unit_response(layout.carryover_alone, shape, media, len(media), dataset.window)
        shape[0, gamma] += (1 - shape[0, gamma]) * stock.min() / stock.max()
    return shape


def _agreement(export: Export, dataset: Dataset, effects: Floats) -> pd.DataFrame:
    """`effects` is (channels, window rows). Refuses data that isn't what Robyn saw."""
    variables = export.inputs.variables
    robyns = np.array([export.model.effects[variables[name]].total for name in dataset.channels])
    tables = []
    for rows in export.inputs.totalled_rows(dataset.calendar):
        ours = effects[:, max(rows.start - dataset.window.start, 0) :].sum(axis=1)
        difference = np.abs(ours - robyns) / np.maximum(np.maximum(ours, robyns), 1e-300)
        tables.append(
            pd.DataFrame(
                {"channel": dataset.channels, "robyn": robyns, "imported": ours, "difference": difference}
            )
        )
    table = min(tables, key=lambda each: each["difference"].sum())
    refuse(
        f'"{name}" contributes {amount(ours)} with this data, and {amount(robyn)} in the export. Give the '
        "table that Robyn was fitted to, from the same first row; `mmm refresh` then takes newer data."
        for name, robyn, ours, difference in table.itertuples(index=False)
        if not difference <= _SAME_MODEL
    )
    return table


def _rounding(agreement: pd.DataFrame) -> list[Finding]:
    name, _, _, difference = agreement.iloc[int(agreement["difference"].argmax())]
    if difference <= _EXACT:
        return []
    message = (
        f"{name}'s contribution is {difference:.4%} from Robyn's. Either the export rounded its figures, "
        "or the data has changed a little."
    )
    return [Finding("note", "Imported model", message)]


def _baseline_note(reason: str) -> Finding:
    message = (
        f"Robyn's baseline can't be rebuilt. {reason} The media effects are still Robyn's, and mmm's own "
        "baseline is fitted to what they leave."
    )
    return Finding("note", "Imported baseline", message)
