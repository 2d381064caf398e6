"""Drawing what is otherwise integrated out, and moving the noise's settings given that."""

import numpy as np
from numpy.random import Generator

from mmm.arrays import Floats
from mmm.consensus.kernels.likelihood import residual_squares
from mmm.consensus.kernels.metropolis import accepted, chi_square, jump, standard_normal, tuned
from mmm.consensus.kernels.prior import normal
from mmm.consensus.kernels.state import Background, Basis, Observed, Projection, Totals
from mmm.kernels.algebra import add_scaled, dot, solve_upper
from mmm.kernels.compiler import step
from mmm.model.noise import build_filter, whiten

_ROUNDS = 3


@step
def draw_baseline(
    observed: Observed, projection: Projection, totals: Totals, rng: Generator, market: int, baseline: Floats
) -> float:
    """Fill in the coefficients of the terms in the model, from their exact conditional. Returns the SD of
    the whitened noise, drawn likewise.
    """
    squares = residual_squares(observed, market, totals.residuals[market])
    sd = np.sqrt(squares / chi_square(rng, observed.counts[market] - 1))
    for position in range(len(baseline)):
        baseline[position] = sd * standard_normal(rng)
    for slot in range(totals.amounts.shape[1]):
        add_scaled(
            -totals.amounts[market, slot], projection.overlaps[market, slot][: len(baseline)], baseline
        )
    solve_upper(projection.factor[market], baseline)
    return sd


@step
def move_noise(
    observed: Observed,
    basis: Basis,
    background: Background,
    projection: Projection,
    totals: Totals,
    rng: Generator,
    market: int,
    raw: Floats,
    scratch: Floats,
    tuning_rate: float,
) -> None:
    """Given a baseline, a step costs one filter rather than one for each column. The caller must rewhiten."""
    count, first = observed.counts[market], basis.loadings.shape[1]
    baseline, errors, white = scratch[0][: projection.sizes[market]], scratch[1][:count], scratch[2][:count]
    sd = draw_baseline(observed, projection, totals, rng, market, baseline)
    for row in range(count):
        errors[row] = 0.0
    for slot in range(totals.amounts.shape[1]):
        add_scaled(totals.amounts[market, slot], raw[slot][:count], errors)
    for position in range(len(baseline)):
        add_scaled(
            baseline[position], basis.columns[market, background.terms[market, position]][:count], errors
        )
    noise, steps, weights = (
        background.settings[market][first:],
        background.steps[market][first:],
        projection.filters[market],
    )
    score = -np.inf
    for turn in range(-1, _ROUNDS * len(noise)):  # the first only scores where we stand
        setting = max(turn, 0) % len(noise)
        old = noise[setting]
        noise[setting] += jump(rng) * steps[setting] * (turn >= 0)
        build_filter(
            noise, basis.rows[market][:count], basis.log_levels[market], basis.outliers[market], weights
        )
        whiten(weights, errors, white)
        new_score = -0.5 * dot(white, white) / sd**2
        for index in range(len(noise)):
            new_score += normal(noise[index], basis.noise_prior[index, 0], basis.noise_prior[index, 1])
        success = noise[0] <= basis.most_persistence and accepted(rng, new_score - score)
        noise[setting], score = (noise[setting], new_score) if success else (old, score)
        steps[setting] = tuned(steps[setting], success, tuning_rate * (turn >= 0))
