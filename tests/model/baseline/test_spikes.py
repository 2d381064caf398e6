"""Frequent sales that no column records, and that budgets chase."""

from datetime import date

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.dataset import Calendar
from mmm.model.baseline.spikes import carried_forward, find_spikes

QUICK = {
    "search": {"iterations": 20, "trials": 1, "polish": False},
    "consensus": {"chains": 2, "sweeps": 800},
}


def test_spikes_count_only_where_a_steady_budget_rises_with_them():
    rng, on_sale = np.random.default_rng(0), np.arange(156) % 12 == 5
    target, budget = 1 + 0.6 * on_sale + rng.normal(0, 0.03, 156), rng.normal(0, 0.2, (1, 156))
    spikes, calm, is_chasing = find_spikes(target, np.vstack([budget, budget + 0.5 * on_sale]), 5)
    np.testing.assert_allclose(spikes, 0.6 * on_sale, atol=0.13)
    assert 0.025 < calm < 0.045
    assert is_chasing.tolist() == [False, True]
    assert not find_spikes(target, budget[:0], 5).is_chasing.any()


def test_spikes_come_back_only_at_a_season_that_had_them_in_most_years():
    sizes = np.zeros(156)
    sizes[[47, 99, 152]], sizes[70] = 3.0, 9.0  # each November, once a week late; and once in May
    column = carried_forward(sizes, np.arange(156), Calendar("weekly", date(2022, 1, 3), 208))
    np.testing.assert_array_equal(column[:156], sizes)
    assert column[201:207].sum() == column[156:].sum() == pytest.approx(3)


def test_a_dozen_sales_are_not_credited_to_the_search_that_chased_them():
    market = mmm.simulate("unrecorded_sales", 10)
    run = mmm.run(market.config | {"search": QUICK["search"]}, market.data)
    search = run.channels.set_index("channel").loc["search"]
    # Under a smooth baseline it has 30% of sales, and rising returns. The truth is 2%.
    assert search["contribution"] < 0.07 * market.data["revenue"].sum()
    assert search["marginal_roi"] < 1.25 * search["roi"]
    assert (run.baseline_events["event"] == "episode").sum() >= 10


def test_the_spikes_that_a_flighted_channel_makes_stay_its_own():
    rng, weeks = np.random.default_rng(0), pd.date_range("2022-01-03", periods=156, freq="7D")
    mail = (rng.random(156) < 0.12) * rng.uniform(4000, 6000, 156)
    search = rng.lognormal(7, 0.2, 156)
    revenue = 50_000 + 5 * mail + 1.5 * search + rng.normal(0, 1000, 156)
    table = pd.DataFrame({"date": weeks, "revenue": revenue, "mail": mail, "search": search})
    config = {"data": {"date": "date", "target": "revenue"}, "media": ["mail", "search"]}
    assert mmm.run(config | QUICK, table).channels["roi"][0] == pytest.approx(5, rel=0.2)
