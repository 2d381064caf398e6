"""Integrating the baseline out: each slot's column, less what the baseline could explain of it."""

import numpy as np

from mmm.arrays import Floats
from mmm.consensus.kernels.state import Background, Basis, Projection
from mmm.kernels.algebra import add_scaled, cholesky, copy, dot, multiply, solve_lower
from mmm.kernels.compiler import step
from mmm.model.noise import build_filter, whiten


@step
def project(projection: Projection, market: int, slot: int, first: int, scratch: Floats) -> float:
    """Fill in a whitened slot's overlaps, and its Gram row from slot `first` on. Those must be projected.

    Returns the slot's Gram entry with itself.
    """
    size, gram = projection.sizes[market], projection.gram[market, slot]
    columns, overlaps = projection.columns[market], projection.overlaps[market]
    column, overlap = columns[slot], overlaps[slot][:size]
    multiply(projection.basis[market][:size], column, overlap)
    solve_lower(projection.factor[market], overlap)
    multiply(columns[first : len(gram)], column, gram[first:])
    multiply(overlaps[first : len(gram)], overlap, scratch)
    add_scaled(-1.0, scratch[: len(gram) - first], gram[first:])
    return dot(column, column) - dot(overlap, overlap)


@step
def place_term(projection: Projection, market: int, position: int, column: Floats, among: int) -> None:
    """Whiten a term's column into a position, and fill in its Gram entries with the first `among`."""
    basis, gram = projection.basis[market], projection.basis_gram[market]
    whiten(projection.filters[market], column, basis[position])
    multiply(basis[:among], basis[position], gram[position])
    for other in range(among):
        gram[other, position] = gram[position, other]


@step
def rewhiten(
    basis: Basis, background: Background, projection: Projection, market: int, count: int, raw: Floats
) -> None:
    """After the noise's settings have changed. `raw` holds the slots' columns, of `count` rows."""
    noise, weights = background.settings[market][basis.loadings.shape[1] :], projection.filters[market]
    projection.noise_sizes[market] = build_filter(
        noise, basis.rows[market][:count], basis.log_levels[market], basis.outliers[market], weights
    )
    for position in range(projection.sizes[market]):
        column = basis.columns[market, background.terms[market, position]]
        place_term(projection, market, position, column, position + 1)
    for slot in range(len(raw) - 1):
        whiten(weights, raw[slot], projection.columns[market, slot])


@step
def log_variance(basis: Basis, background: Background, market: int, term: int) -> float:
    return basis.log_variances[market, term] + dot(basis.loadings[term], background.settings[market])


@step
def refactor(
    basis: Basis, background: Background, projection: Projection, market: int, scratch: Floats
) -> None:
    """After anything in the background has changed."""
    factor, gram, size = projection.factor[market], projection.gram[market], projection.sizes[market]
    settings, strengths = background.settings[market], basis.loadings.shape[1]
    score = -0.5 * dot(settings[:strengths], settings)
    for position in range(size):
        copy(projection.basis_gram[market, position][: position + 1], factor[position])
        own = log_variance(basis, background, market, background.terms[market, position])
        factor[position, position] += np.exp(-own)
        score -= 0.5 * own
    cholesky(factor, size)
    for position in range(size):
        score -= np.log(factor[position, position])
    projection.scores[market] = score
    for slot in range(gram.shape[1] - 1, -1, -1):
        project(projection, market, slot, slot, scratch)
        for other in range(slot, gram.shape[1]):
            gram[other, slot] = gram[slot, other]


@step
def copy_market(projection: Projection, source: int, target: int) -> None:
    size, slots = projection.sizes[source], projection.gram.shape[1]
    _copy_rows(projection.factor, source, target, size)
    _copy_rows(projection.overlaps, source, target, slots)
    _copy_rows(projection.gram, source, target, slots)
    projection.sizes[target], projection.scores[target] = size, projection.scores[source]


@step
def _copy_rows(tables: Floats, source: int, target: int, rows: int) -> None:
    for row in range(rows):
        copy(tables[source, row], tables[target, row])
