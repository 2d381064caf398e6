"""Keeping the totals in step with the amounts, and scoring the fit."""

import numpy as np

from mmm.consensus.kernels.prior import share_score
from mmm.consensus.kernels.state import LOG_ROI, Observed, Parameters, Prior, Totals
from mmm.kernels.algebra import add_scaled, dot
from mmm.kernels.compiler import step

# Noise of at least about 0.01% of the target, so that a perfect fit has a finite density.
_LEAST_NOISE_VARIANCE = 1e-8
# Of a market's target. The totals are updated by differences, so an absurd amount, even one that is rejected
# at once, would leave them as mere rounding error. Amounts are cut off here, where they are impossible.
_MOST_AMOUNT = 3.0


@step
def count_residual(totals: Totals, market: int) -> None:
    amounts = totals.amounts[market]
    residual = 0.0
    for slot in range(len(amounts)):
        residual += amounts[slot] * dot(amounts, totals.gram[market, slot])
    totals.residuals[market] = residual


@step
def set_amount(observed: Observed, totals: Totals, market: int, slot: int, amount: float) -> None:
    amounts, gram = totals.amounts[market], totals.gram[market, slot]
    change = amount - amounts[slot]
    totals.residuals[market] += change * (2.0 * dot(amounts, gram) + change * gram[slot])
    amounts[slot] = amount
    if slot < observed.sizes.shape[1]:
        sums, tests = totals.sums[market, slot], len(totals.lifts)
        add_scaled(change, sums[:tests], totals.lifts)
        add_scaled(change, sums[tests:], totals.loads[market])
        totals.share[0] += change * observed.paid_weights[market, slot]


@step
def apply_roi(observed: Observed, state: Parameters, totals: Totals, market: int, channel: int) -> None:
    amount = observed.sizes[market, channel] * np.exp(min(state.values[market, channel, LOG_ROI], 300.0))
    most = _MOST_AMOUNT * observed.counts[market]
    set_amount(observed, totals, market, channel, state.on[channel] * min(amount, most))


@step
def residual_squares(observed: Observed, market: int, residual: float) -> float:
    return max(residual, 0.0) + _LEAST_NOISE_VARIANCE * observed.counts[market]


@step
def fit_score(observed: Observed, market: int, residual: float) -> float:
    return -0.5 * (observed.counts[market] - 1) * np.log(residual_squares(observed, market, residual))


@step
def market_score(observed: Observed, totals: Totals, market: int) -> float:
    """The log likelihood of a market's target; impossible where media would exceed it."""
    loads, caps, amounts = totals.loads[market], observed.caps[market], totals.amounts[market]
    most, exceeded = _MOST_AMOUNT * observed.counts[market], 0
    for block in range(len(caps)):
        exceeded += loads[block] > caps[block]
    for channel in range(observed.sizes.shape[1]):
        exceeded += amounts[channel] >= most
    return -np.inf if exceeded else fit_score(observed, market, totals.residuals[market])


@step
def shared_score(observed: Observed, prior: Prior, totals: Totals) -> float:
    """What every market's amounts enter: the lift tests, and the prior on media's share."""
    score = share_score(prior, totals.share[0])
    for test in range(len(totals.lifts)):
        score -= 0.5 * (totals.lifts[test] - observed.measured[test]) ** 2
    return score
