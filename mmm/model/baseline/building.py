"""Putting the blocks together, for a config and its data."""

from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Dataset
from mmm.model.baseline.blocks import Block, Column, Setting, values_in
from mmm.model.baseline.controls import control_columns, control_variants
from mmm.model.baseline.demand import demand_columns
from mmm.model.baseline.episodes import EPISODE, STEP
from mmm.model.baseline.holidays import holiday_columns
from mmm.model.baseline.peaks import PEAK, RETAIL_DAY, peak_candidates, retail_candidates
from mmm.model.baseline.season import season_columns
from mmm.model.baseline.size import business_size
from mmm.model.baseline.survey import Candidates, Survey, Surveyor
from mmm.model.baseline.terms import Term
from mmm.model.baseline.trend import intercept_column, trend_columns
from mmm.transforms.modifiers import SEASON, SIZE

_PROPHET = Block("prophet", standardised=True)
_COMPONENTS = {RETAIL_DAY: "peaks", PEAK: "peaks", EPISODE: "episodes", STEP: "trend"}
_SWING_LIMITS = (0.3, 4.0)
_MATERIAL_SWING = 1.5


@dataclass(frozen=True, eq=False)
class Groundwork:
    """The baseline before it is fitted. A saved model keeps only its terms and columns, and the profiles."""

    columns: tuple[Column, ...]
    surveys: tuple[Survey, ...]
    """For each market."""
    profiles: dict[str, Floats]
    """For each modifier that applies: the log of its profile (markets, the horizon's rows)."""


def lay_groundwork(setting: Setting) -> Groundwork:
    dataset, settings = setting.dataset, setting.config.baseline
    markets, is_joint = range(len(dataset.markets)), settings.method == "joint"
    sizes = np.ones((len(markets), len(setting.years)))
    if is_joint and settings.trend and settings.scaling:
        sizes = np.stack([business_size(setting, market) for market in markets])
    scale = sizes if np.ptp(sizes) > 0 else sizes[0]
    controls = control_columns(setting)
    by_time = _joint_columns(setting, scale) if is_joint else _prophet_columns(setting)
    columns = [intercept_column(setting), *by_time, *controls]

    is_sharp = is_joint and settings.sharp
    variants = [each for plain in controls if is_sharp for each in control_variants(setting, plain, scale)]
    recurring = {RETAIL_DAY: retail_candidates, PEAK: peak_candidates} if is_sharp and settings.season else {}
    yearly = [Candidates(block, *find(setting)) for block, find in recurring.items()]
    surveys = []
    for market in markets:
        shared = [replace(each, values=each.values * sizes[market]) for each in yearly]
        shared += _variant_candidates(setting, variants, controls, market)
        surveys.append(
            Surveyor(setting, market, columns, sizes[market]).survey(shared, is_sharp and settings.trend)
        )
    profiles = {SIZE.power.name: np.log(sizes)} if np.ptp(sizes) > 0 else {}
    if is_joint and settings.scaling:
        swings = np.stack(
            [_swing(setting, columns, market, surveys[market], sizes[market]) for market in markets]
        )
        if np.ptp(swings[:, dataset.window]) > np.log(_MATERIAL_SWING):
            profiles[SEASON.power.name] = swings

    demand = demand_columns(setting, columns) if settings.hidden_demand else []
    found = [*_event_columns(surveys, len(setting.years)), *demand]
    by_time = [_renamed(column, dataset) for column in (columns[0], *by_time, *found)]
    return Groundwork((*by_time, *_chosen_variants(variants, surveys), *controls), tuple(surveys), profiles)


def _joint_columns(setting: Setting, sizes: Floats) -> list[Column]:
    settings = setting.config.baseline
    return [
        *(trend_columns(setting, sizes) if settings.trend else ()),
        *(season_columns(setting, sizes) if settings.season else ()),
        *(holiday_columns(setting, settings.holidays, sizes) if settings.holidays else ()),
    ]


def _prophet_columns(setting: Setting) -> list[Column]:
    from mmm.model.prophet import prophet_columns

    found = prophet_columns(setting.dataset, setting.config.baseline, setting.calendar)
    return [Column(prophet_term(name), _PROPHET, values) for name, values in found.items()]


def prophet_term(name: str) -> Term:
    """An estimate in the target's own units, which the fit may shrink but not inflate or flip."""
    return Term(name, name, _PROPHET.name, (0.0, 1.0), penalised=True)


def _variant_candidates(
    setting: Setting, variants: list[Column], controls: list[Column], market: int
) -> list[Candidates]:
    if not variants:
        return []
    values = values_in(setting, [*variants, *controls], market)[: len(variants)]
    values = np.pad(values, ((0, 0), (0, len(setting.years) - values.shape[1])))
    return [Candidates(variants[0].block, values, np.array([each.log_odds for each in variants]))]


def _chosen_variants(variants: list[Column], surveys: list[Survey]) -> list[Column]:
    columns = []
    for index, variant in enumerate(variants):
        log_odds, is_sure = np.full(len(surveys), -np.inf), False
        for market, survey in enumerate(surveys):
            for choice in survey.choices:
                if (choice.block, choice.index) == (variant.block, index):
                    log_odds[market], is_sure = choice.log_odds, is_sure or choice.is_sure
        if np.isfinite(log_odds).any():
            columns.append(replace(variant, term=replace(variant.term, in_ridge=is_sure), log_odds=log_odds))
    return columns


def _event_columns(surveys: list[Survey], rows: int) -> list[Column]:
    """Each market has its own events. They share terms by number, so that a panel needs no more of them."""
    columns = []
    for block, component in _COMPONENTS.items():
        numbers = iter(range(1, rows))
        for is_sure in (True, False):
            chosen = [
                [c for c in each.choices if (c.block, c.is_sure) == (block, is_sure)] for each in surveys
            ]
            for slot in range(max(map(len, chosen))):
                values, log_odds = np.zeros((len(surveys), rows)), np.full(len(surveys), -np.inf)
                for market, choices in enumerate(chosen):
                    if slot < len(choices):
                        values[market], log_odds[market] = choices[slot].values, choices[slot].log_odds
                term = Term(f"{block.name} {next(numbers)}", component, block.name, in_ridge=is_sure)
                columns.append(Column(term, block, values, log_odds=log_odds))
    return columns


def _swing(setting: Setting, columns: list[Column], market: int, survey: Survey, size: Floats) -> Floats:
    """The log of demand over its usual level, through the season and the sure events."""
    dataset, fitted = setting.dataset, np.flatnonzero(setting.dataset.fitted[market])
    if dataset.is_net[market] or survey.coefficients is None:
        return np.zeros(len(size))
    swing = np.zeros(len(size))
    for column, coefficient in zip(columns, survey.coefficients, strict=False):
        if column.block.name in ("season", "holiday"):
            swing += coefficient * np.broadcast_to(column.values, (len(dataset.markets), len(size)))[market]
    sure = [choice for choice in survey.choices if choice.is_sure]
    for choice, coefficient in zip(sure, survey.coefficients[len(columns) :], strict=True):
        if choice.block in (RETAIL_DAY, PEAK, EPISODE):
            swing += coefficient * choice.values / np.ptp(choice.values[fitted])
    usual = size * np.median((dataset.target[market, fitted] - swing[fitted]) / size[fitted])
    if not usual.min() > 0:
        return np.zeros(len(size))
    return np.log(np.clip(1 + swing / usual, *_SWING_LIMITS))


def _renamed(column: Column, dataset: Dataset) -> Column:
    """Keep a built-in component apart from a user's column of the same name."""
    component = column.term.component
    while component in dataset.channels or component in dataset.controls:
        component = f"baseline_{component}"
    return replace(column, term=replace(column.term, component=component))
