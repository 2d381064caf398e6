"""The user's controls, and the ways in which one may act besides at once and in proportion."""

import math
from dataclasses import replace

import numpy as np

from mmm.arrays import Floats
from mmm.config import Config
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block, Candidates, values_in
from mmm.model.baseline.terms import ControlValue, Term, Variant

CONTROL = Block("control", standardised=True)
_VARIANT = Block("control_variant", size=0.25, standardised=True)
_LAGS = {
    "daily": ((1, 1), (1, 3), (1, 7), (1, 14), (8, 14)),
    "weekly": ((1, 1), (2, 2), (1, 2), (1, 4)),
    "monthly": ((1, 1),),
    "quarterly": ((1, 1),),
}
_LAG_LOG_ODDS, _BEND_LOG_ODDS, _SCALING_LOG_ODDS = -1.5, -1.5, 0.0


def control_columns(setting: BaselineSetting) -> list[BaselineColumn]:
    dataset, columns = setting.dataset, []
    for name, values in dataset.controls.items():
        readings = {name: ControlValue(name)}
        if values.dtype.kind != "f":
            # The commonest category is the reference, so that the others read as departures from normal.
            levels, first, counts = np.unique(
                values[dataset.in_window], return_index=True, return_counts=True
            )
            others = levels[np.lexsort((first, -counts))][1:]
            readings = {f"{name}: {level}": ControlValue(name, {str(level): 1.0}) for level in others}
        for label, reading in readings.items():
            term = control_term(label, reading, setting.config)
            columns.append(BaselineColumn(term, CONTROL, np.ones(len(setting.years))))
    return columns


def control_term(name: str, reading: ControlValue, config: Config) -> Term:
    low, high = (bound if math.isfinite(bound) else None for bound in config.controls[reading.control].bounds)
    return Term(name, reading.control, CONTROL.name, (low, high), penalised=True, reading=reading)


def control_variants(setting: BaselineSetting, plain: BaselineColumn, sizes: Floats) -> list[BaselineColumn]:
    """Candidates for a control's later effect, its bend, and its scaling with the business.

    A stated sign rules out the last two, which could reverse it. Stated limits rule out all.
    """
    dataset, reading = setting.dataset, plain.term.reading
    if reading is None or setting.config.controls[reading.control].limits != (None, None):
        return []
    rows = len(dataset.calendar)
    values = [reading.of(dataset.controls, market, rows)[own] for market, own in enumerate(dataset.fitted)]
    # A flag's lags should be 0, not slightly negative, in the weeks that follow no promotion.
    centred = Variant(reading, tuple(float(np.median(each)) for each in values))

    def variant(name: str, form: Variant, by_time: Floats, log_odds: float) -> BaselineColumn:
        term = Term(f"{plain.term.name}, {name}", plain.term.component, _VARIANT.name, variant=form)
        return BaselineColumn(term, _VARIANT, by_time, log_odds=log_odds)

    variants = [
        variant(f"lags {lags[0]} to {lags[1]}", replace(centred, lags=lags), sizes, _LAG_LOG_ODDS)
        for lags in _LAGS[dataset.calendar.frequency]
    ]
    if plain.term.limits == (None, None):
        if any(len(np.unique(each)) > 2 for each in values):
            variants.append(variant("bend", replace(centred, power=2), sizes, _BEND_LOG_ODDS))
        if np.ptp(sizes) > 0:
            variants.append(variant("scaled", centred, sizes - 1, _SCALING_LOG_ODDS))
    return variants


def variant_candidates(
    setting: BaselineSetting, variants: list[BaselineColumn], controls: list[BaselineColumn], market: int
) -> list[Candidates]:
    if not variants:
        return []
    values = values_in(setting, variants + controls, market)[: len(variants)]
    values = np.pad(values, ((0, 0), (0, len(setting.years) - values.shape[1])))
    return [Candidates(_VARIANT, "", values, np.array([each.log_odds for each in variants]))]
