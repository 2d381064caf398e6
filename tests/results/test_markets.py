from dataclasses import replace

import numpy as np
import pytest
from planning_cases import fitted

import mmm
from mmm.results.markets import market_data_weight, market_fit


def test_a_market_that_fits_badly_is_named_though_the_total_fits():
    run = fitted(markets=3)[1]
    dataset = run.dataset
    small = int(dataset.target.mean(axis=1).argmin())
    target = dataset.target.copy()
    target[small] += np.random.default_rng(0).normal(0, 2 * target[small].std(), target.shape[1])
    structure = replace(run.structure, dataset=replace(dataset, target=target))
    model = replace(run.model, structure=structure)
    noisy = replace(run, structure=structure, consensus=replace(run.consensus, model=model))
    errors = target[small] - model.predict(small).mean(axis=0)
    assert market_fit(model)[small] == pytest.approx(1 - (errors**2).mean() / target[small].var(), abs=0.01)
    named = [[each.message for each in one.health if each.topic == "Fit by market"] for one in (run, noisy)]
    assert named[0] == [] and dataset.markets[small] in named[1][0]
    assert "under half of this market" in mmm.report(noisy).html()


def test_a_market_is_no_better_informed_than_its_channel_or_its_interval():
    model = fitted(markets=3)[1].model
    spread = np.exp(0.05 * np.random.default_rng(0).standard_normal((model.draws, 1, 1)))
    wide = np.ones(model.coefficients.shape)
    small = int(model.dataset.window_spend[:, 0].argmin())
    wide[:, small, 0] = np.exp(np.random.default_rng(1).standard_normal(model.draws))
    alike = model.take(np.zeros(model.draws, int))
    alike = replace(alike, coefficients=model.coefficients.mean(axis=0) * spread * wide)
    weights = market_data_weight(alike, np.array([0.7, 0.2, 0.9]))
    assert weights[small, 0] < 0.4
    np.testing.assert_allclose(np.delete(weights[:, 0], small), 0.7)
    assert (weights[:, 1] <= 0.2).all() and np.nanmin(weights[:, 2]) > 0.8
