"""The sampler against brute force: draws from the prior, weighted by a dense likelihood written out here."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit, logit, logsumexp
from scipy.stats import norm

from mmm.config import load_config
from mmm.consensus import background as noise
from mmm.consensus import priors, sample_consensus
from mmm.consensus.mixing import r_hat_and_ess
from mmm.consensus.thinning import balanced_subset
from mmm.inputs import read_dataset
from mmm.model import Structure

ROWS, PROPOSALS = 40, 120_000
SHAPE_PRIORS = (priors.MEAN_LAG_DAYS, priors.HILL_SLOPE, priors.HALF_SATURATION)
TEST_ROWS = slice(10, 16)
LIFT = {"channel": "a", "start": date(2023, 3, 13), "end": date(2023, 4, 23)}


def weak_market(markets):
    """Two channels that move together, under enough noise for prior draws to cover the posterior."""
    rng = np.random.default_rng(5)
    tables = []
    for market in range(markets):
        a = rng.gamma(1.5, 6, ROWS)
        b = 0.6 * a + rng.gamma(1.5, 3, ROWS)
        price = rng.normal(size=ROWS)
        sales = (
            150 * markets
            + 1.6 * a
            + 0.6 * b
            + 6 * price
            + lfilter([1], [1, -0.3], rng.normal(0, 22 * markets, ROWS))
        )
        sales[20] = np.nan
        dates = pd.date_range("2023-01-02", periods=ROWS, freq="7D")
        tables.append(pd.DataFrame({"day": dates, "y": sales, "a": a, "b": b, "price": price, "m": market}))
    config = load_config(
        {
            "data": {
                "date": "day",
                "target": "y",
                "date_marks": "start",
                "market": "m" if markets > 1 else None,
            },
            "media": ["a", "b"],
            "controls": {"price": {"limits": [0, 8]}},
            "baseline": {"trend": False, "season": False, "holidays": "DE"},
            "lift_tests": [LIFT | {"lift": 70.0 * markets, "standard_error": 45.0 * markets}],
            "search": {"iterations": 30, "trials": 1, "polish": False},
            "consensus": {"sweeps": 12_000, "draws": 6000},
        }
    )
    return Structure.build(config, read_dataset(config, pd.concat(tables)))


def draw_prior(rng, markets):
    """Log ROI, log mean lag, log slope and log half-saturation, each (proposals, markets, channels)."""

    def normal(mean, sd, *shape):
        return rng.normal(mean, sd, (PROPOSALS, *shape))

    def by_market(centres):
        typical = normal(*priors.MARKET_SPREAD, 1, 1)
        spreads = np.exp(typical + normal(0, priors.SPREAD_SCATTER, 1, 2)) * (markets > 1)
        return centres + spreads * normal(0, 1, markets, 2)

    def shape(prior, place):
        return by_market(normal(*prior, 1, 2) + normal(0, priors.SHARED_SHIFTS[place], 1, 1))

    typical_roi = rng.uniform(-3.5, 3, (PROPOSALS, 1, 1))  # flat, over all that the share's prior allows
    tails = rng.standard_t(priors.ROI_TAIL_WEIGHT, (PROPOSALS, 1, 2))
    log_roi = by_market(typical_roi + np.exp(normal(*priors.ROI_SPREAD, 1, 1)) * tails)
    lag = shape(priors.MEAN_LAG_DAYS, 0) - np.log(7)
    return log_roi, lag, shape(priors.HILL_SLOPE, 2), shape(priors.HALF_SATURATION, 3)


def carried(spend, theta):
    stock = np.zeros((*theta.shape, ROWS))
    for row in range(ROWS):
        stock[..., row] = spend[..., row] + theta * stock[..., row - 1] * (row > 0)
    return stock


def log_likelihood(structure, market, residuals, strengths):
    """Over the noise models, with the intercept, the holidays and the noise's size integrated out."""
    setup = noise.background(structure, market)
    holidays = np.array([term.role == "holiday" for term in structure.baseline.terms])
    basis, variances = setup.columns[holidays], np.exp(setup.log_variances[holidays])
    distance = np.abs(setup.rows[:, None] - setup.rows)
    row_sds = setup.bands[0, :, 0] ** -0.5  # without persistence the precision is diagonal
    result = np.empty(len(residuals))
    for strength in np.unique(strengths):
        chosen, terms = strengths == strength, []
        scaled = residuals[chosen][:, setup.rows] / setup.scale
        holiday_part = basis.T * variances * np.exp(2 * noise.HOLIDAY_SIZE[1] * strength) @ basis
        for persistence in noise.PERSISTENCES:
            for sds in row_sds:
                inverse = np.linalg.inv(persistence**distance * np.outer(sds, sds) + holiday_part)
                ones = inverse.sum(axis=0)
                squares = ((scaled @ (inverse - np.outer(ones, ones) / ones.sum())) * scaled).sum(axis=1)
                constant = 0.5 * (np.linalg.slogdet(inverse)[1] - np.log(ones.sum()))
                prior = noise.PERSISTENCE_PRIOR_POWER * np.log1p(-persistence)
                terms.append(prior + constant - 0.5 * (len(distance) - 1) * np.log(squares))
        result[chosen] = logsumexp(terms, axis=0)
    return result


def brute_force(structure):
    """Weights, and the quantities to compare."""
    dataset, rng = structure.dataset, np.random.default_rng(0)
    markets = len(dataset.markets)
    log_roi, lag, log_slope, log_half = draw_prior(rng, markets)
    on = rng.random((PROPOSALS, 1, 2)) > priors.CHANCE_OF_NO_EFFECT
    theta, totals = expit(lag), np.exp(log_roi) * on * dataset.window_spend
    stock = carried(dataset.spend, theta)
    half = (np.exp(log_half) * (stock**2).sum(axis=3) / stock.sum(axis=3))[..., None]

    def hill(values):
        return expit(np.exp(log_slope)[..., None] * np.log(values / half + 1e-300))

    unit = hill(stock)
    coefficients = (totals / (unit.sum(axis=3) + 1e-100))[..., None]
    media = (coefficients * unit).sum(axis=2)
    withheld = dataset.spend.copy()
    withheld[:, 0, TEST_ROWS] = 0
    lift = (coefficients * (unit - hill(carried(withheld, theta))))[:, :, 0, TEST_ROWS].sum(axis=(1, 2))

    whole = np.nanmean(dataset.target, axis=1).sum() * ROWS
    share = np.clip(totals.sum(axis=(1, 2)) / whole, 1e-30, 1 - 1e-12)
    low, high = logit(structure.config.consensus.media_share)
    overall = np.log(share * whole / dataset.window_spend.sum())
    ordinary = np.exp(-0.5 * ((overall - priors.ORDINARY_ROI[0]) / priors.ORDINARY_ROI[1]) ** 2)
    logs = norm.logpdf(logit(share), (low + high) / 2, (high - low) / 2 / norm.ppf(0.95)) - np.log1p(-share)
    logs += np.log(ordinary + priors.EXTRAORDINARY_ROI_DENSITY)
    logs += norm.logpdf(lift, dataset.lift_tests[0].lift, dataset.lift_tests[0].error)
    outside = lag > np.log(priors.LONGEST_MEAN_LAG_DAYS / 7)
    shapes = (lag + np.log(7), log_slope, log_half)
    for values, (mean, sd) in zip(shapes, SHAPE_PRIORS, strict=True):
        outside |= np.abs(values - mean) > priors.SHAPE_REACH * sd
    logs[outside.any(axis=(1, 2))] = -np.inf
    price = rng.uniform(0, 8, (PROPOSALS, markets))
    for market, fitted in enumerate(dataset.fitted):
        base = dataset.target[market] - media[:, market]
        logs[(np.add.reduceat(base[:, fitted], range(0, ROWS - 1, 4), axis=1) < 0).any(axis=1)] = -np.inf
        residuals = base - price[:, market, None] * dataset.controls["price"][market]
        strengths = norm.ppf((rng.integers(15, size=PROPOSALS) + 0.5) / 15)
        logs += log_likelihood(structure, market, residuals, strengths)
    return np.exp(logs - logsumexp(logs)), quantities(totals, theta, np.exp(log_slope), price, lift)


def quantities(totals, theta, slope, price, lift):
    first, second = totals[:, 0, 0], totals[:, 0, 1]
    return np.column_stack(
        [
            first,
            second,
            first + second,
            first - totals[:, -1, 0],
            theta[:, 0, 0],
            slope[:, 0, 1],
            price[:, 0],
            lift,
        ]
    )


@pytest.mark.parametrize("markets", [1, 2])
def test_the_draws_follow_the_posterior(markets):
    structure = weak_market(markets)
    consensus = sample_consensus(structure)
    model = consensus.model
    weights, exact = brute_force(structure)
    shapes = model.shapes
    sampled = quantities(
        model.window_totals,
        shapes[..., 0],
        shapes[..., 2],
        model.baseline_coefficients[..., -1],
        model.lifts()[:, 0],
    )

    assert min(1 / (weights**2).sum(), consensus.ess.min()) > 500
    for column in np.flatnonzero(exact.std(axis=0) > 0):
        for level in (0.1, 0.5, 0.9):
            below = exact[:, column] <= np.quantile(sampled[:, column], level)
            # Both sides' Monte Carlo variances. There are two dozen comparisons, hence 4 SDs.
            variance = weights**2 @ (below - level) ** 2 + level * (1 - level) / consensus.ess.min()
            assert weights @ below == pytest.approx(level, abs=4 * np.sqrt(variance)), (column, level)
    assert (sampled[:, 1] == 0).mean() == pytest.approx(weights @ (exact[:, 1] == 0), abs=0.015)


def test_effective_sample_size_matches_the_closed_form_for_an_autoregression():
    persistences = np.array([0.0, 0.5, 0.9])
    shocks = np.random.default_rng(1).normal(size=(4, 8000, 3))
    chains = np.stack(
        [lfilter([1], [1, -each], shocks[..., i]) for i, each in enumerate(persistences)], axis=2
    )
    r_hat, ess = r_hat_and_ess(chains)
    assert ess == pytest.approx(32_000 * (1 - persistences) / (1 + persistences), rel=0.15)
    assert r_hat.max() < 1.01


def test_r_hat_notices_a_chain_that_is_elsewhere_or_drifting():
    chains = np.random.default_rng(2).normal(size=(4, 500, 3))
    chains[0, :, 0] += 1
    chains[:, :, 1] += np.linspace(-1, 1, 500)
    chains[:, :, 2] = 7
    r_hat, _ = r_hat_and_ess(chains)
    assert (r_hat[:2] > 1.05).all()
    assert r_hat[2] == 1


def test_thinning_keeps_the_medians_and_the_spread():
    rng = np.random.default_rng(3)
    draws = rng.normal(size=(8000, 6))
    kept = balanced_subset(draws[:, :5], 1000, rng)
    assert len(set(kept)) == 1000
    # A random thousand would miss a median by about 0.03 each.
    assert np.median(draws[kept, :5], axis=0) == pytest.approx(np.median(draws[:, :5], axis=0), abs=0.012)
    assert draws[kept].std(axis=0) == pytest.approx(1, abs=0.06)
