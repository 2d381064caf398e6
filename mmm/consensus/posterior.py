"""A model's structure as the sampler's arrays, and the sampler's draws as model parameters."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mmm.arrays import Floats, Ints
from mmm.consensus.background import PERSISTENCES, Background, background, block_rows
from mmm.consensus.priors import build_prior
from mmm.kernels.lift import LiftTerms
from mmm.kernels.sampler.state import ROI, Draws, Fit, Media, Prior
from mmm.model import Model, Structure
from mmm.model.structure import order_by_content
from mmm.model.transforms import SHAPE_SIZE

_VECTOR_WIDTH = 16


@dataclass(frozen=True, eq=False)
class Posterior:
    """The joint density for some markets. Its channel axis holds only those that ran, in content order."""

    markets: Ints
    channels: Ints
    free_terms: Ints
    limited_terms: Ints
    backgrounds: list[Background]
    media: Media
    fit: Fit
    terms: LiftTerms
    prior: Prior
    fixed_columns: Floats
    """(markets, limited controls + 1, padded rows), the target last."""

    @classmethod
    def build(cls, structure: Structure, markets: Ints) -> "Posterior":
        dataset = structure.dataset
        ran = dataset.active[markets].sum(axis=0) > 0
        channels = structure.channel_order[ran[structure.channel_order]]
        backgrounds = [background(structure, market) for market in markets]
        is_control = np.array([term.role == "control" for term in structure.baseline.terms])
        controls = np.flatnonzero(is_control)[order_by_content(backgrounds[0].columns[is_control])]
        order = np.r_[np.flatnonzero(~is_control), controls]
        has_limits = np.isfinite(structure.term_limits[order]).any(axis=1)
        free, limited = order[~has_limits], order[has_limits]

        width = -(-max(len(each.rows) for each in backgrounds) // _VECTOR_WIDTH) * _VECTOR_WIDTH
        terms = structure.lift_terms
        terms = terms._replace(bounds=np.ascontiguousarray(terms.bounds[markets][:, channels]))
        media = _media(structure, markets, channels, backgrounds)
        spend_share = float((media.sizes * media.paid_weights).sum())
        return cls(
            markets,
            channels,
            free,
            limited,
            backgrounds,
            media,
            _fit(structure, backgrounds, free, limited, width, terms),
            terms,
            build_prior(structure, channels, spend_share),
            _padded([np.vstack([each.columns[limited], each.target]) for each in backgrounds], width),
        )

    @property
    def free_places(self) -> Ints:
        """(channels, 5): each one's sampled shape places, and last their count."""
        free = self.prior.bounds[:, :ROI, 0] < self.prior.bounds[:, :ROI, 1]
        return np.column_stack([np.argsort(~free, axis=1, kind="stable"), free.sum(axis=1)])

    def contributions(self, draws: Draws) -> Floats:
        """(draws, channels), over the window and these markets."""
        return np.einsum("dmc,m->dc", draws.amounts[:, :, : len(self.channels)], self.fit.scales)

    def write_into(self, model: Model, draws: Draws) -> None:
        """Fill in these markets' part of a model's arrays."""
        count = len(self.channels)
        is_demand = np.array([term.role == "demand" for term in model.structure.baseline.terms])
        for index, (market, each) in enumerate(zip(self.markets, self.backgrounds, strict=True)):
            ran = self.media.sizes[index] > 0
            shapes, amounts = draws.shapes[:, index, ran], draws.amounts[:, index]
            model.shapes[:, market, self.channels[ran]] = shapes[..., :SHAPE_SIZE]
            coefficients = amounts[:, :count][:, ran] * shapes[..., SHAPE_SIZE] * each.scale
            model.coefficients[:, market, self.channels[ran]] = coefficients
            baseline = model.baseline_coefficients[:, market]
            baseline[:, self.free_terms] = draws.baseline[:, index]
            baseline[:, self.limited_terms] = amounts[:, count:-1]
            baseline[:] = np.clip(baseline * each.scale / each.units, *model.structure.term_limits.T)
            baseline[:, 0] -= baseline @ each.offsets
            sd, persistence, unevenness = draws.noise[:, index].T
            # Hidden demand is only estimated for the past; to a forecast it is more noise.
            hidden = baseline[:, is_demand] @ np.nan_to_num(each.units[is_demand], posinf=0.0)
            noise = sd * each.scale * each.noise_sizes[unevenness.astype(int)]
            model.noise_sd[:, market] = np.hypot(noise, hidden)
            model.noise_persistence[:, market] = PERSISTENCES[persistence.astype(int)]


def _media(structure: Structure, markets: Ints, channels: Ints, backgrounds: list[Background]) -> Media:
    dataset = structure.dataset
    scales = np.array([each.scale for each in backgrounds])[:, None]
    present = dataset.present[markets, dataset.window].astype(np.float64)
    periods = present.sum(axis=1, keepdims=True)
    # An organic channel's "ROI" is its share of the target.
    sizes = np.hstack([dataset.window_spend[markets] / scales, np.tile(periods, len(dataset.organic))])
    sizes = (sizes * dataset.active[markets])[:, channels]
    series = dataset.media[markets][:, channels]
    saturations = [structure.config.channels[dataset.channels[channel]].saturation for channel in channels]
    uses_gamma = np.array([each.gamma is not None for each in saturations])
    half_factors = np.ones(sizes.shape)
    if dataset.population is not None:
        # Saturation comes at the same pressure per head everywhere, so a heavily served market is nearer it.
        pressure = series[:, :, dataset.window].sum(axis=2) / periods / dataset.population[markets, None]
        logs = np.ma.log(pressure)
        half_factors = np.where(uses_gamma, 1.0, np.exp((logs.mean(axis=0) - logs).filled(0.0)))
    return Media(
        kinds=np.array(structure.kinds)[channels],
        series=np.ascontiguousarray(series),
        first=int(dataset.window.start),
        stop=int(dataset.window.stop),
        present=np.ascontiguousarray(present),
        sizes=np.ascontiguousarray(sizes),
        paid_weights=np.ascontiguousarray(scales / (scales * periods).sum() * (channels < len(dataset.paid))),
        uses_gamma=uses_gamma.astype(np.int64),
        half_factors=np.ascontiguousarray(half_factors),
    )


def _fit(
    structure: Structure,
    backgrounds: list[Background],
    free: Ints,
    limited: Ints,
    width: int,
    terms: LiftTerms,
) -> Fit:
    lifts = np.reshape([(test.lift, test.error) for test in structure.dataset.lift_tests], (-1, 2))
    # A test of other markets, or of a channel that never ran, has nothing to say here.
    reached = [terms.spans[first:stop, 0] for first, stop in terms.bounds.reshape(-1, 2)]
    lifts[~np.isin(np.arange(len(lifts)), np.concatenate(reached)), 1] = np.inf
    limits = structure.term_limits[limited]
    blocks = max(len(each.caps) for each in backgrounds)
    return Fit(
        rows=_padded([each.rows for each in backgrounds], width),
        counts=np.array([len(each.rows) for each in backgrounds]),
        basis=_padded([each.columns[free] for each in backgrounds], width),
        bands=_padded([each.bands for each in backgrounds], width + 1),
        basis_grams=np.stack([_basis_grams(each.columns[free], each.bands) for each in backgrounds]),
        noise_scores=np.stack([each.noise_scores for each in backgrounds]),
        log_variances=np.stack([each.log_variances[free] for each in backgrounds]),
        loadings=np.ascontiguousarray(backgrounds[0].loadings[free][:, backgrounds[0].loadings.any(axis=0)]),
        block_rows=block_rows(structure),
        caps=_padded([each.caps for each in backgrounds], blocks),
        limits=np.stack([_scaled_limits(limits, each.units[limited] / each.scale) for each in backgrounds]),
        lifts=lifts,
        scales=np.array([each.scale for each in backgrounds]),
    )


def _scaled_limits(limits: Floats, factors: Floats) -> Floats:
    """A constant control, whose factor is infinite, is held at 0."""
    varies = np.isfinite(factors)[:, None]
    return np.where(varies, limits * np.where(varies, factors[:, None], 1.0), 0.0)


def _basis_grams(basis: Floats, bands: Floats) -> Floats:
    grams = np.empty((*bands.shape[:2], len(basis), len(basis)))
    for index in np.ndindex(bands.shape[:2]):
        diagonal, links = bands[index]
        half = basis * diagonal / 2
        half[:, 1:] += basis[:, :-1] * links[1:]
        product = half @ basis.T
        grams[index] = product + product.T
    return grams


def _padded(arrays: list[NDArray[Any]], width: int) -> NDArray[Any]:
    padded = np.zeros((len(arrays), *arrays[0].shape[:-1], width), arrays[0].dtype)
    for index, array in enumerate(arrays):
        padded[index, ..., : array.shape[-1]] = array
    return padded
