"""Keeping a chain's derived quantities in step with its parameters, and scoring the fit."""

import math

from mmm.arrays import Floats
from mmm.kernels.adstock import GEOMETRIC, adstock, lag_weights
from mmm.kernels.algebra import add_scaled, cholesky, copy, dot, multiply, solve_lower
from mmm.kernels.compiler import step
from mmm.kernels.lift import LiftTerms, lost_response
from mmm.kernels.response import peak
from mmm.kernels.sampler.state import ROI, Chain, Fit, Media, Parameters
from mmm.kernels.saturation import HALF_SATURATION, saturate

UNIT_COEFFICIENT, FIRST_LIFT = 4, 5
# Noise of at least about 0.01% of the target, so that a perfect fit has a finite density.
_LEAST_NOISE_VARIANCE = 1e-8


@step
def build_column(
    media: Media,
    fit: Fit,
    terms: LiftTerms,
    values: Floats,
    market: int,
    channel: int,
    column: Floats,
    summary: Floats,
    scratch: Floats,
) -> bool:
    """Fill in a channel's column and summary. False if these values leave it no response in the window."""
    adstock_kind, saturation_kind = media.kinds[channel, 0], media.kinds[channel, 1]
    series, present = media.series[market, channel], media.present[market]
    weights, stock, response = scratch[0][: len(series)], scratch[1][: len(series)], scratch[2]
    for place in range(4):
        summary[place] = math.exp(values[place])
    if adstock_kind == GEOMETRIC:
        summary[0] /= 1.0 + summary[0]
    reach = lag_weights(adstock_kind, summary, weights)
    adstock(adstock_kind, summary, weights[:reach], series, stock)
    inside = stock[media.first : media.stop]
    # The stock-weighted mean stock is where a channel typically operates, whether flighted or always on.
    level = peak(inside) if media.uses_gamma[channel] else dot(inside, inside) / dot(present, inside)
    summary[HALF_SATURATION] *= level * media.half_factors[market, channel]
    saturate(saturation_kind, summary, inside, response)
    total = dot(present, response)
    if not total > 1e-100:
        return False
    summary[UNIT_COEFFICIENT] = unit = 1.0 / total

    lifts, blocks = summary[FIRST_LIFT:], summary[FIRST_LIFT + len(fit.lifts) :]
    for index in range(len(lifts)):
        lifts[index] = 0.0
    for term in range(terms.bounds[market, channel, 0], terms.bounds[market, channel, 1]):
        lost = lost_response(
            adstock_kind, saturation_kind, summary, weights[:reach], stock, terms, term, scratch[3:]
        )
        lifts[terms.spans[term, 0]] += lost * unit * fit.scales[market]
    rows, count = fit.rows[market], fit.counts[market]
    for block in range(len(blocks)):
        within = 0.0
        for row in range(block * fit.block_rows, min((block + 1) * fit.block_rows, count)):
            column[row] = response[rows[row]] * unit
            within += column[row]
        blocks[block] = within
    return True


@step
def weigh(bands: Floats, column: Floats, weighted: Floats) -> None:
    """Multiply a column by the noise's precision. `bands[1, row]` links a row to the one before."""
    diagonal, before, after, following = bands[0], bands[1], bands[1][1:], column[1:]
    for row in range(len(column)):
        weighted[row] = diagonal[row] * column[row]
    later = weighted[1:]
    for row in range(len(following)):
        weighted[row] += after[row] * following[row]
    for row in range(len(following)):
        later[row] += before[row + 1] * column[row]


@step
def project(
    fit: Fit, now: Parameters, chain: Chain, market: int, slot: int, first: int, scratch: Floats
) -> None:
    """Fill in a slot's projection, and its Gram row from column `first` on. Those must be projected."""
    column, whitened, gram = (
        chain.columns[market, slot],
        chain.whitened[market, slot],
        chain.gram[market, slot],
    )
    weighted, overlap = scratch[0][: len(column)], scratch[1]
    weigh(fit.bands[market, now.noise[market, 0], now.noise[market, 1]], column, weighted)
    multiply(fit.basis[market], weighted, whitened)
    solve_lower(chain.factor[market], whitened)
    multiply(chain.columns[market][first : len(gram)], weighted, gram[first:])
    multiply(chain.whitened[market][first : len(gram)], whitened, overlap)
    add_scaled(-1.0, overlap[: len(gram) - first], gram[first:])
    overlap[0] = dot(column, weighted) - dot(whitened, whitened)


@step
def refactor(fit: Fit, now: Parameters, chain: Chain, market: int, scratch: Floats) -> None:
    """Integrate the baseline out again, after the noise model or the strengths have changed."""
    persistence, unevenness = now.noise[market, 0], now.noise[market, 1]
    factor, gram, strengths = chain.factor[market], chain.gram[market], now.strengths[market]
    score = fit.noise_scores[market, persistence, unevenness] - 0.5 * dot(strengths, strengths)
    for term in range(len(factor)):
        copy(fit.basis_grams[market, persistence, unevenness, term][term:], factor[term][term:])
        log_variance = fit.log_variances[market, term] + dot(strengths, fit.loadings[term])
        factor[term, term] += math.exp(-log_variance)
        score -= 0.5 * log_variance
    cholesky(factor, len(factor))
    for term in range(len(factor)):
        score -= math.log(factor[term, term])
    chain.noise_score[market] = score
    columns = gram.shape[1]
    for slot in range(columns - 1, -1, -1):
        project(fit, now, chain, market, slot, slot, scratch)
        for other in range(slot, columns):
            gram[other, slot] = gram[slot, other]
    count_residual(chain, market)


@step
def count_residual(chain: Chain, market: int) -> None:
    amounts = chain.amounts[market]
    residual = 0.0
    for slot in range(len(amounts)):
        residual += amounts[slot] * dot(amounts, chain.gram[market, slot])
    chain.residual[market] = residual


@step
def set_amount(media: Media, chain: Chain, market: int, slot: int, amount: float) -> None:
    amounts, gram = chain.amounts[market], chain.gram[market, slot]
    change = amount - amounts[slot]
    chain.residual[market] += change * (2.0 * dot(amounts, gram) + change * gram[slot])
    amounts[slot] = amount
    if slot < len(media.kinds):
        summary, tests = chain.summaries[market, slot], len(chain.lifts)
        add_scaled(change, summary[FIRST_LIFT : FIRST_LIFT + tests], chain.lifts)
        add_scaled(change, summary[FIRST_LIFT + tests :], chain.loads[market])
        chain.share[0] += change * media.paid_weights[market, slot]


@step
def apply_roi(media: Media, now: Parameters, chain: Chain, market: int, channel: int) -> None:
    amount = now.on[channel] * media.sizes[market, channel] * math.exp(now.values[market, channel, ROI])
    set_amount(media, chain, market, channel, amount)


@step
def swap_in_proposal(media: Media, chain: Chain, market: int, channel: int) -> None:
    """Exchange a channel's column with the proposed one, and leave its amount 0. Twice undoes it."""
    set_amount(media, chain, market, channel, 0.0)
    gram = chain.gram[market]
    spare = gram.shape[1]
    _swap(chain.columns[market], channel, spare)
    _swap(chain.whitened[market], channel, spare)
    _swap(chain.summaries[market], channel, spare)
    _swap(gram, channel, spare)
    for other in range(spare):
        gram[other, channel] = gram[channel, other]


@step
def _swap(table: Floats, first: int, second: int) -> None:
    one, other = table[first], table[second]
    for index in range(len(one)):
        one[index], other[index] = other[index], one[index]


@step
def residual_squares(fit: Fit, chain: Chain, market: int) -> float:
    return max(chain.residual[market], 0.0) + _LEAST_NOISE_VARIANCE * fit.counts[market]


@step
def market_score(fit: Fit, chain: Chain, market: int) -> float:
    """The log likelihood of a market's target; impossible where media would exceed it."""
    loads, caps = chain.loads[market], fit.caps[market]
    exceeded = 0
    for block in range(len(caps)):
        exceeded += loads[block] > caps[block]
    if exceeded:
        return -math.inf
    return -0.5 * (fit.counts[market] - 1) * math.log(residual_squares(fit, chain, market))


@step
def lift_score(fit: Fit, chain: Chain) -> float:
    score = 0.0
    for test in range(len(chain.lifts)):
        score -= 0.5 * ((chain.lifts[test] - fit.lifts[test, 0]) / fit.lifts[test, 1]) ** 2
    return score
