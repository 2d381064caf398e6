"""One chain: where it starts, and how it advances."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats
from mmm.consensus.posterior import Posterior
from mmm.kernels.sampler.likelihood import FIRST_LIFT
from mmm.kernels.sampler.state import (
    ROI,
    SHARED_MOVES,
    TYPICAL_ROI,
    TYPICAL_SPREADS,
    VALUES,
    Chain,
    Draws,
    Parameters,
    Scratch,
)
from mmm.kernels.sampler.sweeps import prepare, run_sweeps

_FIRST_STEP = 0.5
_FIRST_SHARE = 0.15


@dataclass(frozen=True)
class Position:
    """All that a chain needs to carry on, on any machine."""

    parameters: Parameters
    controls: Floats
    """(markets, limited controls)."""
    rng: np.random.Generator


def start_chain(posterior: Posterior, rng: np.random.Generator) -> Position:
    """A draw near the prior, pulled in to where a non-negative baseline allows."""
    prior, media, fit = posterior.prior, posterior.media, posterior.fit
    markets, channels = media.sizes.shape
    means, sds = prior.normals[..., 0], prior.normals[..., 1]
    typical_roi = np.log(_FIRST_SHARE / (media.sizes * media.paid_weights).sum())
    centres = np.where(sds > 0, means, typical_roi) + rng.normal(size=sds.shape) * np.where(sds > 0, sds, 0.7)
    centres = np.clip(centres, prior.bounds[..., 0], prior.bounds[..., 1])
    hypers = prior.hypers[:, 0].copy()
    log_spreads = np.tile(hypers[TYPICAL_SPREADS:], (channels, 1))
    # Markets that all sat exactly on the centre would collapse the spread at once.
    scatter = (markets > 1) * np.exp(log_spreads) * rng.normal(size=(markets, channels, VALUES))
    parameters = Parameters(
        values=np.clip(centres + scatter, prior.bounds[..., 0], prior.bounds[..., 1]),
        centres=np.ascontiguousarray(centres),
        log_spreads=log_spreads,
        on=np.ones(channels),
        hypers=hypers,
        strengths=np.zeros((markets, fit.loadings.shape[1])),
        noise=np.ones((markets, 2), np.int64),
        steps=np.full((markets + SHARED_MOVES, channels + fit.limits.shape[1], VALUES), _FIRST_STEP),
        strength_steps=np.ones((markets, fit.loadings.shape[1])),
    )
    position = Position(parameters, np.clip(0.0, fit.limits[..., 0], fit.limits[..., 1]), rng)
    chain = _derive(posterior, position, _scratch(posterior))
    strain = max((chain.loads / np.where(fit.caps > 0, fit.caps, np.inf)).max(), chain.share[0])
    relief = max(0.0, np.log(max(strain, 1e-9) / 0.7))
    parameters.values[..., ROI] -= relief
    parameters.centres[:, ROI] -= relief
    typical = sds[:, ROI] == 0
    hypers[TYPICAL_ROI] = parameters.centres[typical, ROI].mean() if typical.any() else 0.0
    return position


def advance(
    posterior: Posterior, position: Position, draws: int, sweeps_per_draw: int, tune: bool
) -> tuple[Position, Draws]:
    """The new position and the draws on the way. The old position is untouched, so a lost job can rerun."""
    position = deepcopy(position)
    fit, rng, scratch = posterior.fit, position.rng, _scratch(posterior)
    chain = _derive(posterior, position, scratch)
    markets, channels = posterior.media.sizes.shape
    recorded = Draws(
        shapes=np.empty((draws, markets, channels, VALUES)),
        amounts=np.empty((draws, *chain.amounts.shape)),
        baseline=rng.normal(size=(draws, markets, fit.basis.shape[1])),
        noise=np.zeros((draws, markets, 3)),
        hypers=np.empty((draws, len(position.parameters.hypers))),
    )
    recorded.noise[..., 0] = rng.chisquare(fit.counts - 1, (draws, markets))
    run_sweeps(
        posterior.media,
        fit,
        posterior.terms,
        posterior.prior,
        position.parameters,
        chain,
        scratch,
        rng,
        posterior.free_places,
        sweeps_per_draw,
        tune,
        recorded,
    )
    position.controls[:] = chain.amounts[:, channels:-1]
    return position, recorded


def _derive(posterior: Posterior, position: Position, scratch: Scratch) -> Chain:
    fit = posterior.fit
    (markets, terms, width), channels = fit.basis.shape, len(posterior.channels)
    columns = channels + posterior.fixed_columns.shape[1]
    chain = Chain(
        amounts=np.column_stack([np.zeros((markets, channels)), position.controls, np.full(markets, -1.0)]),
        columns=np.zeros((markets, columns + 1, width)),
        whitened=np.zeros((markets, columns + 1, terms)),
        gram=np.zeros((markets, columns + 1, columns)),
        summaries=np.zeros((markets, columns + 1, FIRST_LIFT + len(fit.lifts) + fit.caps.shape[1])),
        factor=np.zeros((markets, terms, terms)),
        residual=np.zeros(markets),
        noise_score=np.zeros(markets),
        loads=np.zeros(fit.caps.shape),
        lifts=np.zeros(len(fit.lifts)),
        share=np.zeros(1),
    )
    chain.columns[:, channels:columns] = posterior.fixed_columns
    prepare(posterior.media, fit, posterior.terms, position.parameters, chain, scratch)
    return chain


def _scratch(posterior: Posterior) -> Scratch:
    markets, terms, width = posterior.fit.basis.shape
    columns = len(posterior.channels) + posterior.fixed_columns.shape[1]
    return Scratch(
        rows=np.zeros((6, max(width, terms, columns, posterior.media.series.shape[2]))),
        values=np.zeros((markets + 2, VALUES)),
        factor=np.zeros((terms, terms)),
        whitened=np.zeros((columns + 1, terms)),
        gram=np.zeros((columns + 1, columns)),
    )
