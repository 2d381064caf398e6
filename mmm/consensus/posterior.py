"""A model's structure as the sampler's arrays, and the sampler's draws as model parameters."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmm.arrays import Floats, Ints, Mask
from mmm.consensus.kernels.state import AT_PEAK, AT_TYPICAL, Basis, Draws, Limited, Media, Observed, Prior
from mmm.consensus.market import BLOCK_DAYS, Market
from mmm.consensus.priors import build_prior
from mmm.dataset import ALWAYS_ON
from mmm.model import Model, Structure
from mmm.model.baseline.blocks import BaselineColumn, crowds_of
from mmm.model.baseline.building import Groundwork
from mmm.model.noise import most_persistence, noise_prior, settings_from, with_shocks
from mmm.model.structure import order_by_content
from mmm.transforms.layout import USE_SIZE
from mmm.transforms.lift import LiftTerms
from mmm.transforms.modifiers.drift import CHANGE

_VECTOR_WIDTH = 16
_AS_GOOD_AS_OFF = 0.2  # of the mean
RISING_RETURNS_SD = 0.4
"""By what share an always-on channel's marginal return may exceed its average, at its typical stock."""
CHANGE_COST = 1.0  # in log odds


@dataclass(frozen=True, eq=False)
class Posterior:
    """The joint density for some markets. Its channel axis holds only those that ran, in content order."""

    markets: Ints
    channels: Ints
    free_terms: Ints
    limited_terms: Ints
    unforeseen: Mask
    is_noise: Mask
    """(terms,) each."""
    by_market: list[Market]
    media: Media
    observed: Observed
    terms: LiftTerms
    basis: Basis
    limited: Limited
    prior: Prior
    fixed_columns: Floats
    """(markets, limited terms + 1, padded rows), the target last."""

    @classmethod
    def build(cls, structure: Structure, groundwork: Groundwork, markets: Ints) -> "Posterior":
        dataset, columns = structure.dataset, groundwork.columns
        ran = dataset.active[markets].sum(axis=0) > 0
        channels = structure.channel_order[ran[structure.channel_order]]
        by_market = [Market.build(structure, groundwork, market) for market in markets]
        is_control = np.array([bool(column.term.reading or column.term.variant) for column in columns])
        controls = np.flatnonzero(is_control)[order_by_content(by_market[0].columns[is_control])]
        order = np.r_[np.flatnonzero(~is_control), controls]
        has_limits = np.isfinite(structure.baseline.limits[order]).any(axis=1)
        free, limited = order[~has_limits], order[has_limits]

        width = -(-max(len(each.rows) for each in by_market) // _VECTOR_WIDTH) * _VECTOR_WIDTH
        terms = structure.lift_terms
        terms = terms._replace(bounds=np.ascontiguousarray(terms.bounds[markets][:, channels]))
        observed = _observed(structure, markets, channels, by_market, terms)
        return cls(
            markets,
            channels,
            free,
            limited,
            np.array([not column.block.foreseen for column in columns]),
            np.array([column.block.is_noise for column in columns]),
            by_market,
            _media(structure, markets, channels, _padded([each.rows for each in by_market], width)),
            observed,
            terms,
            _basis(structure, groundwork, by_market, free, width),
            _limited(structure, [columns[term] for term in limited], channels, by_market, limited),
            build_prior(structure, markets, channels, float((observed.sizes * observed.paid_weights).sum())),
            _padded([np.vstack([each.columns[limited], each.target]) for each in by_market], width),
        )

    @property
    def units(self) -> Floats:
        """(markets,): the target's, for an amount of 1."""
        return np.array([each.scaling.unit for each in self.by_market])

    def without_tests(self, ignored: Mask) -> "Posterior":
        lifts, measured = self.observed.lifts * ~ignored, self.observed.measured * ~ignored
        return replace(self, observed=self.observed._replace(lifts=lifts, measured=measured))

    def contributions(self, draws: Draws) -> Floats:
        """(draws, channels), over the window and these markets."""
        return np.einsum("dmc,m->dc", draws.amounts[:, :, : len(self.channels)], self.units)

    def write_into(self, model: Model, draws: Draws) -> None:
        """Fill in these markets' part of a model's arrays."""
        noise = model.noise
        for index, (market, each) in enumerate(zip(self.markets, self.by_market, strict=True)):
            ran, unit = self.observed.sizes[index] > 0, each.scaling.unit
            model.shapes[:, market, self.channels[ran]] = draws.shapes[:, index, ran]
            model.coefficients[:, market, self.channels[ran]] = draws.coefficients[:, index, ran] * unit
            baseline = model.baseline_coefficients[:, market]
            baseline[:, self.free_terms] = draws.baseline[:, index]
            baseline[:, self.limited_terms] = draws.amounts[:, index, len(self.channels) : -1]
            persistence, share, unevenness = np.array(settings_from(draws.noise_settings[:, index].T))
            sd = draws.noise_sd[:, index]
            if self.is_noise.any():
                shocks = baseline[:, self.is_noise] @ each.columns[self.is_noise]
                sd, persistence, share = with_shocks(sd, persistence, share, shocks)
                baseline[:, self.is_noise] = 0.0
            # What is known for the past alone is more noise to a forecast.
            past_only = (baseline[:, self.unforeseen] @ each.columns[self.unforeseen]).std(axis=1)
            noise.sd[:, market] = np.hypot(sd, past_only) * unit
            baseline[:] = np.clip(baseline * unit / each.units, *model.structure.baseline.limits.T)
            baseline[:, 0] += each.scaling.origin - baseline @ each.offsets
            noise.persistence[:, market], noise.persistent_share[:, market] = persistence, share
            noise.unevenness[:, market] = unevenness * ~model.dataset.is_net[market]


def _media(structure: Structure, markets: Ints, channels: Ints, rows: Ints) -> Media:
    dataset, layouts = structure.dataset, [structure.layouts[channel] for channel in channels]
    present = dataset.present[markets, dataset.window].astype(np.float64)
    periods = present.sum(axis=1, keepdims=True)
    series = np.ascontiguousarray(dataset.media[markets][:, channels])
    scales, anchors = np.zeros((2, len(channels), structure.shape_size), np.int64)
    units, is_change = np.ones(scales.shape), np.zeros(scales.shape, bool)
    uses = np.full((len(channels), max(len(each.modifiers) for each in layouts), USE_SIZE), -1)
    for row, layout in enumerate(layouts):
        uses[row, : len(layout.modifiers)] = structure.profiles_of(0, channels[row]).uses
        stated = structure.config.channels[dataset.channels[channels[row]]].saturation.stated
        for place, parameter in enumerate(layout.parameters):
            scales[row, place], units[row, place] = (
                parameter.scale,
                parameter.unit_for(dataset.calendar.period_days),
            )
            is_change[row, place] = parameter is CHANGE
            if parameter.level:
                anchors[row, place] = AT_PEAK if parameter.name in stated else AT_TYPICAL
    level_factors = np.ones(series.shape[:2])
    if dataset.population is not None:
        # Saturation comes at the same pressure per head everywhere, so a heavily served market is nearer it.
        logs = np.ma.log(
            series[:, :, dataset.window].sum(axis=2) / periods / dataset.population[markets, None]
        )
        level_factors = np.exp((logs.mean(axis=0) - logs).filled(0.0))
    # Nobody keeps a budget for years at a level where more would return more on average.
    inside = series[:, :, dataset.window]
    is_steady = (inside > _AS_GOOD_AS_OFF * (inside.sum(axis=2) / periods)[..., None]).sum(
        axis=2
    ) >= ALWAYS_ON * periods
    # A change in an always-on channel's effect can mimic a change in demand, in every market at once. So each
    # further market must bring some evidence of its own.
    costs = is_steady[..., None] * is_change * CHANGE_COST * (1 - 1 / len(markets))
    is_steady &= [
        not structure.config.channels[dataset.channels[each]].saturation.stated for each in channels
    ]
    return Media(
        stages=np.array([layout.stages for layout in layouts]),
        scales=scales,
        units=units,
        anchors=anchors,
        level_factors=np.ascontiguousarray(level_factors),
        series=series,
        profiles=structure.profile_table[markets],
        uses=uses,
        first=int(dataset.window.start),
        present=np.ascontiguousarray(present),
        # A panel's markets share their curves in part, so together they get one market's worth of doubt.
        steadiness=np.ascontiguousarray(is_steady / RISING_RETURNS_SD / np.sqrt(len(markets))),
        costs=np.ascontiguousarray(costs),
        rows=rows,
        block_rows=dataset.calendar.periods_in(BLOCK_DAYS),
    )


def _observed(
    structure: Structure, markets: Ints, channels: Ints, by_market: list[Market], terms: LiftTerms
) -> Observed:
    dataset = structure.dataset
    units = np.array([each.scaling.unit for each in by_market])[:, None]
    periods = dataset.in_window[markets].sum(axis=1, keepdims=True)
    # An organic channel's "ROI" is its share of the target.
    sizes = np.hstack([dataset.window_spend[markets] / units, np.tile(periods, len(dataset.organic))])
    lifts, errors = np.reshape([(test.lift, test.error) for test in dataset.lift_tests], (-1, 2)).T
    # A test of other markets, or of a channel that never ran, has nothing to say here.
    reached = [terms.spans[first:stop, 0] for first, stop in terms.bounds.reshape(-1, 2)]
    weights = np.isin(np.arange(len(lifts)), np.concatenate(reached)) / errors
    return Observed(
        counts=np.array([len(each.rows) for each in by_market]),
        sizes=np.ascontiguousarray((sizes * dataset.active[markets])[:, channels]),
        paid_weights=np.ascontiguousarray(units / (units * periods).sum() * (channels < len(dataset.paid))),
        caps=_padded([each.caps for each in by_market], max(len(each.caps) for each in by_market)),
        lifts=units * weights,
        measured=lifts * weights,
    )


def _basis(
    structure: Structure, groundwork: Groundwork, by_market: list[Market], free: Ints, width: int
) -> Basis:
    dataset, columns, loadings = structure.dataset, groundwork.columns, groundwork.priors[1][free]
    log_odds = np.stack([each.log_odds[free] for each in by_market])
    return Basis(
        columns=_padded([each.columns[free] for each in by_market], width),
        log_variances=np.stack([each.log_variances[free] for each in by_market]),
        loadings=np.ascontiguousarray(loadings[:, loadings.any(axis=0)]),
        log_odds=log_odds,
        crowds=crowds_of([column.block for column in columns])[free],
        switchable=np.argsort(~np.isfinite(log_odds), axis=1, kind="stable"),
        switchable_counts=np.isfinite(log_odds).sum(axis=1),
        rows=_padded([each.rows for each in by_market], width),
        log_levels=_padded([each.survey.log_levels for each in by_market], width),
        outliers=_padded([each.survey.outliers for each in by_market], width),
        most_persistence=most_persistence(dataset.calendar.period_days),
        noise_prior=noise_prior(dataset.calendar.frequency, of_counts=bool(dataset.counting_variances.all())),
    )


def _limited(
    structure: Structure, columns: list[BaselineColumn], channels: Ints, by_market: list[Market], terms: Ints
) -> Limited:
    factors = np.stack([each.units[terms] / each.scaling.unit for each in by_market])
    varies = np.isfinite(factors)  # a constant column is held at 0
    factors[~varies] = 1.0
    places = {channel: place for place, channel in enumerate(channels.tolist())}
    return Limited(
        limits=np.where(varies[..., None], structure.baseline.limits[terms] * factors[..., None], 0.0),
        log_odds=np.stack([each.log_odds[terms] for each in by_market]),
        rivals=np.array([places.get(column.rival, -1) for column in columns], np.int64),
    )


def _padded(arrays: list[NDArray[Any]], width: int) -> NDArray[Any]:
    padded = np.zeros((len(arrays), *arrays[0].shape[:-1], width), arrays[0].dtype)
    for index, array in enumerate(arrays):
        padded[index, ..., : array.shape[-1]] = array
    return padded
