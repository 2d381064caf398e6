"""Putting the blocks together, for a config and its data."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Dataset
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block, term_priors
from mmm.model.baseline.controls import control_columns, control_variants, variant_candidates
from mmm.model.baseline.demand import demand_columns
from mmm.model.baseline.events import event_columns
from mmm.model.baseline.following import following_columns
from mmm.model.baseline.holidays import holiday_candidates, holiday_columns
from mmm.model.baseline.peaks import yearly_candidates
from mmm.model.baseline.season import season_columns
from mmm.model.baseline.shortlist import shortlisted_events, shortlisted_variants
from mmm.model.baseline.size import business_size
from mmm.model.baseline.survey import Survey, Surveyor
from mmm.model.baseline.swing import demand_swing
from mmm.model.baseline.terms import Term
from mmm.model.baseline.trend import intercept_column, trend_columns
from mmm.transforms.modifiers import SEASON, SIZE

_PROPHET = Block("prophet", standardised=True)


@dataclass(frozen=True, eq=False)
class Groundwork:
    """The baseline before it is fitted. A saved model keeps only its terms and columns, and the profiles."""

    columns: tuple[BaselineColumn, ...]
    surveys: tuple[Survey, ...]
    """For each market."""
    profiles: dict[str, Floats]
    """For each modifier that applies: the log of its profile (markets, the horizon's rows)."""

    @cached_property
    def priors(self) -> tuple[Floats, Floats]:
        """The columns' `term_priors`, which all markets share."""
        return term_priors(self.columns)


def lay_groundwork(setting: BaselineSetting) -> Groundwork:
    dataset, settings = setting.dataset, setting.config.baseline
    markets, is_joint = range(len(dataset.markets)), settings.method == "joint"
    is_sharp, is_scaled = is_joint and settings.sharp, is_joint and settings.scaling
    sizes, profiles = np.ones((len(markets), len(setting.years))), {}
    if is_scaled and settings.trend:
        sizes = np.stack([business_size(setting, market) for market in markets])
    if np.ptp(sizes) > 0:
        profiles[SIZE.power.name] = np.log(sizes)
    # Markets share their columns unless these are scaled.
    scale = sizes if profiles else sizes[0]
    by_time = [
        intercept_column(setting),
        *(_joint_columns(setting, scale) if is_joint else _prophet_columns(setting)),
    ]
    by_time += event_columns(setting, scale)
    controls = control_columns(setting)
    columns = by_time + controls

    variants = [each for plain in controls if is_sharp for each in control_variants(setting, plain, scale)]
    yearly = yearly_candidates(setting) if is_sharp and settings.season else []
    yearly += holiday_candidates(setting) if is_sharp else []
    surveys = []
    for market, size in enumerate(sizes):
        candidates = [replace(each, values=each.values * size) if profiles else each for each in yearly]
        candidates += variant_candidates(setting, variants, controls, market)
        surveys.append(
            Surveyor(setting, market, columns, size).survey(candidates, is_sharp and settings.trend)
        )

    if is_scaled and (swing := demand_swing(setting, columns, surveys, sizes)):
        profiles[SEASON.power.name], own_column = swing
        by_time.append(own_column)
    by_time += shortlisted_events(surveys)
    if settings.hidden_demand:
        by_time += demand_columns(setting, columns)
        by_time += following_columns(setting, sizes) if is_joint and settings.trend else []
    by_time = [_renamed(column, dataset) for column in by_time]
    return Groundwork(
        (*by_time, *shortlisted_variants(variants, surveys), *controls), tuple(surveys), profiles
    )


def prophet_term(name: str) -> Term:
    """An estimate in the target's own units, which the fit may shrink but not inflate or flip."""
    return Term(name, name, _PROPHET.name, (0.0, 1.0), penalised=True)


def _joint_columns(setting: BaselineSetting, sizes: Floats) -> list[BaselineColumn]:
    settings = setting.config.baseline
    return [
        *(trend_columns(setting, sizes) if settings.trend else ()),
        *(season_columns(setting, sizes) if settings.season else ()),
        *holiday_columns(setting, sizes),
    ]


def _prophet_columns(setting: BaselineSetting) -> list[BaselineColumn]:
    from mmm.model.prophet import prophet_columns

    found = prophet_columns(setting.dataset, setting.config.baseline, setting.calendar)
    return [BaselineColumn(prophet_term(name), _PROPHET, values) for name, values in found.items()]


def _renamed(column: BaselineColumn, dataset: Dataset) -> BaselineColumn:
    """Keep a built-in component apart from a user's column of the same name."""
    component = column.term.component
    while component in dataset.channels or component in dataset.controls:
        component = f"baseline_{component}"
    return replace(column, term=replace(column.term, component=component))
