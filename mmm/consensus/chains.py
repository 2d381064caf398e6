"""One chain: where it starts, and how it advances."""

from copy import deepcopy
from dataclasses import dataclass, replace

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.consensus.guide import first_guide
from mmm.consensus.kernels.state import (
    LOG_ROI,
    MARKET_SPREAD,
    SHAPE,
    SHARED_MOVES,
    SHIFT_ALL,
    TYPICAL,
    Background,
    Columns,
    Draws,
    Guide,
    Parameters,
    Projection,
    Scratch,
    Totals,
)
from mmm.consensus.kernels.sweeps import SweepPlan, run_sweeps
from mmm.consensus.posterior import Posterior
from mmm.model.noise import FILTER_SIZE

_FIRST_STEP, _FIRST_LIMITED_STEP = 0.5, 0.02
_GUIDED_STEP, _GUIDED_BOLDNESS = 1.8, 0.8
_FIRST_SHARE = 0.15
_TUNING_RATE = 0.15
_ROOM = 0.7  # a chain starts with media at no more than this share of any cap


@dataclass(frozen=True)
class Position:
    """All that a chain needs to carry on, on any machine."""

    parameters: Parameters
    background: Background
    term_counts: Ints
    """(markets,): how many of the background's terms are in the model."""
    limited_amounts: Floats
    """(markets, limited terms)."""
    steps: Floats
    guide: Guide
    rng: np.random.Generator


def start_chain(posterior: Posterior, rng: np.random.Generator) -> Position:
    """A draw near the prior, pulled in to where a non-negative baseline allows."""
    prior, observed, basis, limits = (
        posterior.prior,
        posterior.observed,
        posterior.basis,
        posterior.limited.limits,
    )
    markets = len(observed.counts)
    means, sds, low, high = *np.moveaxis(prior.normals, 2, 0), *np.moveaxis(prior.bounds, 2, 0)
    typical_roi = np.log(_FIRST_SHARE / (observed.sizes * observed.paid_weights).sum())
    centres = np.where(sds > 0, means, typical_roi) + rng.normal(size=sds.shape) * np.where(sds > 0, sds, 0.7)
    centres = np.clip(centres, low, high)
    hypers = prior.hypers[..., 0].copy()
    log_spreads = hypers[MARKET_SPREAD, prior.parameters]
    # Markets that all sat exactly on the centre would collapse the spread at once.
    scatter = (
        (markets > 1) * prior.by_market * np.exp(log_spreads) * rng.normal(size=(markets, *centres.shape))
    )
    parameters = Parameters(
        np.clip(centres + scatter, low, high), centres, log_spreads, np.ones(len(centres)), hypers
    )
    # Events start in the model: from there the data can drop them, while media that has taken their place
    # would keep them out.
    is_in = basis.log_odds > -np.inf
    settings = np.hstack(
        [np.zeros((markets, basis.loadings.shape[1])), [each.survey.noise for each in posterior.by_market]]
    )
    background = Background(
        settings,
        np.argsort(~is_in, axis=1, kind="stable"),
        np.ones(settings.shape),
        np.full(limits.shape, _FIRST_LIMITED_STEP),
    )
    steps = np.full((markets + SHARED_MOVES + 1, *centres.shape), _FIRST_STEP)
    steps[markets + SHIFT_ALL, :, SHAPE:], steps[-1] = 1.5, 0.7
    amounts = np.clip(0.0, limits[..., 0], limits[..., 1])
    position = Position(parameters, background, is_in.sum(axis=1), amounts, steps, first_guide(prior), rng)
    # So small that no amount is cut off; then as large as there is room for.
    _shift_rois(parameters, -20.0)
    totals, _ = _run(posterior, position, 0, 1, 0.0)
    channels, counts = observed.sizes.shape[1], observed.counts[:, None]
    loads = totals.loads / np.where(observed.caps > 0, observed.caps, np.inf)
    strain = max(loads.max(), totals.share[0], (totals.amounts[:, :channels] / counts).max())
    _shift_rois(parameters, min(np.log(_ROOM / strain), 20.0))
    is_typical = sds[:, LOG_ROI] == 0
    hypers[TYPICAL, LOG_ROI] = centres[is_typical, LOG_ROI].mean() if is_typical.any() else 0.0
    return position


def advance(
    posterior: Posterior, position: Position, draws: int, sweeps_per_draw: int, tune: bool
) -> tuple[Position, Draws]:
    """The new position and the draws on the way. The old position is untouched, so a lost job can rerun."""
    position = deepcopy(position)
    return position, _run(posterior, position, draws, sweeps_per_draw, _TUNING_RATE * tune)[1]


def guided(position: Position, guide: Guide) -> Position:
    """With a new guide, and the steps that suit one that is about right."""
    steps = position.steps.copy()
    steps[len(position.term_counts) + SHIFT_ALL, :, SHAPE:], steps[-1] = _GUIDED_STEP, _GUIDED_BOLDNESS
    return replace(position, steps=steps, guide=guide)


def _shift_rois(parameters: Parameters, shift: float) -> None:
    parameters.values[..., LOG_ROI] += shift
    parameters.centres[:, LOG_ROI] += shift


def _run(
    posterior: Posterior, position: Position, count: int, sweeps_per_draw: int, tuning_rate: float
) -> tuple[Totals, Draws]:
    observed, basis, media, rng = posterior.observed, posterior.basis, posterior.media, position.rng
    (markets, terms, width), (channels, shape_size) = basis.columns.shape, media.scales.shape
    slots, tests = channels + posterior.fixed_columns.shape[1], len(observed.measured)
    columns = Columns(
        raw=np.zeros((markets, slots + 1, width)),
        shapes=np.zeros((markets, slots + 1, shape_size)),
        coefficients=np.zeros((markets, slots + 1)),
        shape_scores=np.zeros((markets, slots + 1)),
        sums=np.zeros((markets, slots + 1, tests + observed.caps.shape[1])),
    )
    columns.raw[:, channels:slots] = posterior.fixed_columns
    projection = Projection(
        filters=np.zeros((markets, FILTER_SIZE, width)),
        basis=np.zeros((markets, terms, width)),
        basis_gram=np.zeros((markets, terms, terms)),
        columns=np.zeros((markets, slots + 1, width)),
        factor=np.zeros((markets + 1, terms, terms)),
        overlaps=np.zeros((markets + 1, slots + 1, terms)),
        gram=np.zeros((markets + 1, slots + 1, slots)),
        scores=np.zeros(markets + 1),
        noise_sizes=np.zeros(markets),
        sizes=np.append(position.term_counts, 0),
    )
    totals = Totals(
        amounts=np.column_stack(
            [np.zeros((markets, channels)), position.limited_amounts, np.full(markets, -1.0)]
        ),
        gram=projection.gram,
        sums=columns.sums,
        residuals=np.zeros(markets),
        loads=np.zeros(observed.caps.shape),
        lifts=np.zeros(tests),
        share=np.zeros(1),
    )
    scratch = Scratch(
        rows=np.zeros((5, max(width, terms, slots, media.series.shape[2]))),
        values=np.zeros((markets + 3, position.parameters.centres.shape[1])),
    )
    draws = Draws(
        shapes=np.empty((count, markets, channels, shape_size)),
        coefficients=np.empty((count, markets, channels)),
        amounts=np.empty((count, markets, slots)),
        baseline=np.zeros((count, markets, terms)),
        noise_sd=np.empty((count, markets)),
        noise_settings=np.empty((count, markets, len(basis.noise_prior))),
        scores=np.empty(count),
        hypers=np.empty((count, *position.parameters.hypers.shape)),
        centres=np.empty((count, *position.parameters.centres.shape)),
    )
    fixed = (media, observed, posterior.terms, basis, posterior.limited, posterior.prior)
    changing = (position.parameters, position.background, columns, projection, totals, scratch)
    run_sweeps(
        *fixed,
        *changing,
        rng,
        SweepPlan(sweeps_per_draw, tuning_rate, position.steps, position.guide),
        draws,
    )
    position.term_counts[:] = projection.sizes[:-1]
    position.limited_amounts[:] = totals.amounts[:, channels:-1]
    return totals, draws
