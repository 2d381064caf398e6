"""Data and states on which a chain can lose its footing."""

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.consensus import chains
from mmm.consensus.chains import Position
from mmm.consensus.kernels.roi_moves import trade
from mmm.consensus.kernels.state import LOG_ROI
from mmm.consensus.posterior import Posterior
from mmm.consensus.rounds import _rescued
from mmm.kernels.compiler import kernel

from .shop import ROI, figures, fit, shop

SIZES, NOISE = [1e5, 4e6, 2e4, 9e5, 3e5], 0.05
CHANNELS = ["tv", "outdoor", "social", "print", "radio"]


def brands(seed):
    """Of very different sizes. Their channels are mostly idle, and only two have any effect."""
    rng, dates = np.random.default_rng(seed), pd.date_range("2022-01-03", periods=156, freq="7D")
    tables = []
    for number, size in enumerate(SIZES):
        running = rng.random((len(dates), len(CHANNELS))) < rng.choice([0, 0.01, 0.05, 0.4], len(CHANNELS))
        running[:, number] |= rng.random(len(dates)) < 0.3
        spend = running * rng.lognormal(
            np.log(0.03 * size) + rng.normal(0, 1, len(CHANNELS)), 0.6, running.shape
        )
        revenue = size * rng.normal(1, NOISE, len(dates)) + 2 * spend[:, number] * (number < 2)
        tables.append(
            pd.DataFrame(spend, columns=CHANNELS).assign(date=dates, brand=f"b{number}", revenue=revenue)
        )
    return pd.concat(tables)


@pytest.mark.parametrize("seed", range(4))
def test_no_draw_of_a_panel_of_unlike_brands_blows_up(seed):
    config = {
        "data": {"date": "date", "target": "revenue", "market": "brand"},
        "media": CHANNELS,
        "search": {"iterations": 30, "trials": 1, "polish": False},
        "consensus": {"chains": 2, "sweeps": 1000, "draws": 1000},
    }
    run = mmm.run(config, brands(seed))
    model = run.model
    sizes = np.array([SIZES[int(name[1:])] for name in run.dataset.markets])
    loudness = model.noise.sd / sizes / NOISE
    # A market's SD also covers the rows that were taken for events, so it may be well above the truth.
    assert 0.5 < loudness.min() < np.median(loudness, axis=0).max() < 3
    assert (loudness.max(axis=0) < 2 * np.median(loudness, axis=0)).all()
    for market, size in enumerate(sizes):
        assert np.sqrt((model.residuals(market) ** 2).mean(axis=1)).max() < 2 * NOISE * size
    predicted = mmm.forecast(run).periods["predicted"]
    a_year_before = run.contributions["actual"].iloc[-52:][: len(predicted)]
    assert predicted.sum() == pytest.approx(a_year_before.sum(), rel=0.1)


def test_a_target_that_is_negative_at_times_gives_what_it_does_plus_a_constant():
    table = shop()[0]
    shifts = [0, *table["revenue"].quantile([0.1, 0.4])]
    positive, net, lower = (figures(fit(table.assign(revenue=table["revenue"] - shift))) for shift in shifts)
    columns = ["roi", "roi_low", "roi_high"]
    np.testing.assert_allclose(net[columns], lower[columns], rtol=1e-4)
    np.testing.assert_allclose(net["roi"], positive["roi"], rtol=0.15)
    assert (net["roi_low"] < pd.Series(ROI)).all() and (pd.Series(ROI) < net["roi_high"]).all()


@kernel
def trade_often(observed, prior, state, totals, rng, shifts):
    for _ in range(50):
        trade(observed, prior, state, totals, rng, 0, shifts)


@pytest.mark.parametrize("spoiled", [None, np.nan, np.inf])
def test_a_trade_on_figures_that_are_not_finite_changes_nothing(spoiled, small_run):
    """Compiled, because that is where a check for NaN can be optimised away."""
    structure, rng = small_run.structure, np.random.default_rng(0)
    posterior = Posterior.build(structure, structure.groundwork, np.array([0]))
    position = chains.start_chain(posterior, rng)
    totals, _ = chains._run(posterior, position, 0, 1, 0.0)
    state, before = position.parameters, position.parameters.centres[:, LOG_ROI].copy()
    if spoiled is not None:
        totals.gram[0, 0, 0] = spoiled
    trade_often(posterior.observed, posterior.prior, state, totals, rng, np.zeros(len(before)))
    assert np.isfinite(totals.amounts).all() and np.isfinite(totals.residuals).all()
    assert np.array_equal(state.centres[:, LOG_ROI], before) == (spoiled is not None)


def test_a_chain_that_is_caught_far_below_the_others_goes_on_from_the_best():
    rng = np.random.default_rng(0)
    positions = [Position(*[place] * 6, np.random.default_rng(place)) for place in range(3)]
    rescued = _rescued(positions, rng.normal([[-100], [0], [-10]], 10, (3, 80)))
    assert [each.parameters for each in rescued] == [1, 1, 2]
    assert [each.rng for each in rescued] == [each.rng for each in positions]
