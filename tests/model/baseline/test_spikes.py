"""Frequent sales that no column records, and that budgets chase."""

import numpy as np

import mmm
from mmm.model.baseline.spikes import chased_spikes


def test_spikes_count_only_where_a_steady_budget_rises_with_them():
    rng, on_sale = np.random.default_rng(0), np.arange(156) % 12 == 5
    target, budget = 1 + 0.6 * on_sale + rng.normal(0, 0.03, 156), rng.normal(0, 0.2, (1, 156))
    spikes, calm = chased_spikes(target, budget + 0.5 * on_sale, 5)
    np.testing.assert_allclose(spikes, 0.6 * on_sale, atol=0.13)
    assert 0.025 < calm < 0.045
    assert not chased_spikes(target, budget, 5)[0].any()
    assert not chased_spikes(target, budget[:0], 5)[0].any()


def test_a_dozen_sales_are_not_credited_to_the_search_that_chased_them():
    market = mmm.simulate("unrecorded_sales", 10)
    quick = {
        "search": {"iterations": 20, "trials": 1, "polish": False},
        "consensus": {"chains": 2, "sweeps": 800},
    }
    search = mmm.run(market.config | quick, market.data).channels.set_index("channel").loc["search"]
    # Without the extra doubt it has 30% of sales, and rising returns. The truth is 2%.
    assert search["contribution"] < 0.16 * market.data["revenue"].sum()
    assert search["marginal_roi"] < 1.25 * search["roi"]
