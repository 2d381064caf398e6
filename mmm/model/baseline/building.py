"""Putting the blocks together, for a config and its data."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Dataset
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting, Block, Candidates, term_priors
from mmm.model.baseline.controls import control_columns, control_variants, variant_candidates
from mmm.model.baseline.demand import demand_columns
from mmm.model.baseline.events import event_columns
from mmm.model.baseline.following import following_columns
from mmm.model.baseline.frequencies import frequency_profiles
from mmm.model.baseline.funnel import funnel_columns, split_column, split_doubt
from mmm.model.baseline.holidays import holiday_candidates, holiday_columns
from mmm.model.baseline.peaks import yearly_candidates
from mmm.model.baseline.season import season_columns
from mmm.model.baseline.shared_shocks import free_waves, shared_columns
from mmm.model.baseline.shortlist import shortlisted_events, shortlisted_variants
from mmm.model.baseline.size import business_size
from mmm.model.baseline.survey import Survey
from mmm.model.baseline.surveyor import Surveyor
from mmm.model.baseline.swing import demand_swing
from mmm.model.baseline.terms import Term
from mmm.model.baseline.trend import intercept_column, trend_columns
from mmm.transforms.modifiers.drift import DRIFT, progress
from mmm.transforms.modifiers.scaling import SEASON, SIZE

_PROPHET = Block("prophet", standardised=True)


@dataclass(frozen=True, eq=False)
class Groundwork:
    """The baseline before it is fitted. A saved model keeps only its terms and columns, and the profiles."""

    columns: tuple[BaselineColumn, ...]
    surveys: tuple[Survey, ...]
    """For each market."""
    profiles: dict[str, Floats]
    """For each modifier that applies: its profile (markets, the horizon's rows)."""
    funnel: dict[str, Floats]
    """See `Structure.funnel`."""

    @cached_property
    def priors(self) -> tuple[Floats, Floats]:
        """The columns' `term_priors`, which all markets share."""
        return term_priors(self.columns)


def lay_groundwork(setting: BaselineSetting) -> Groundwork:
    dataset, config, settings = setting.dataset, setting.config, setting.config.baseline
    markets, is_joint = range(len(dataset.markets)), settings.method == "joint"
    is_sharp, is_scaled = is_joint and settings.sharp, is_joint and settings.scaling
    sizes, profiles = np.ones((len(markets), len(setting.years))), frequency_profiles(setting)
    if is_scaled and settings.trend:
        sizes = np.stack([business_size(setting, market) for market in markets])
    if grows := np.ptp(sizes) > 0:
        profiles[SIZE.name] = np.log(sizes)
    if any(channel.drift for channel in config.channels.values()):
        profiles[DRIFT.name] = np.tile(progress(dataset.window, sizes.shape[1]), (len(markets), 1))
    # Markets share their columns unless these are scaled.
    scale = sizes if grows else sizes[0]
    by_time = [
        intercept_column(setting),
        *(_joint_columns(setting, scale) if is_joint else _prophet_columns(setting)),
        *event_columns(setting, scale),
    ]
    controls = control_columns(setting)
    yearly = yearly_candidates(setting) if is_sharp and settings.season else []

    def recurring(market: int) -> list[Candidates]:
        found = yearly + holiday_candidates(setting, market) * is_sharp
        return [replace(each, values=each.values * sizes[market]) for each in found] if grows else found

    splits = {
        name: [
            split_column(setting, name, each, by_time + controls, sizes[each], recurring(each))
            for each in markets
        ]
        for name in config.funnel_columns
    }
    by_time += funnel_columns(splits)
    columns = by_time + controls
    variants = [each for plain in controls if is_sharp for each in control_variants(setting, plain, scale)]
    surveys = [
        Surveyor(setting, market, columns, sizes[market]).survey(
            recurring(market) + variant_candidates(setting, variants, controls, market),
            is_sharp and settings.trend,
        )
        for market in markets
    ]

    if is_scaled and (swing := demand_swing(setting, columns, surveys, sizes)):
        profiles[SEASON.name], own_column = swing
        by_time.append(own_column)
    by_time += shortlisted_events(surveys)
    if settings.hidden_demand:
        by_time += demand_columns(setting, columns)
        by_time += following_columns(setting, sizes) if is_joint and settings.trend else []
    if splits:
        by_time += split_doubt(setting, splits, columns, surveys)
    if len(markets) > 1 and is_joint and settings.shared_shocks:
        if settings.trend and config.pooling == "partial":
            by_time += free_waves(setting, columns, surveys)
        shared, surveys = shared_columns(setting, columns, surveys)
        by_time += shared
    by_time = [_renamed(column, dataset) for column in by_time]
    funnel = {name: np.stack([each.kept for each in own]) for name, own in splits.items()}
    return Groundwork(
        (*by_time, *shortlisted_variants(variants, surveys), *controls), tuple(surveys), profiles, funnel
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
