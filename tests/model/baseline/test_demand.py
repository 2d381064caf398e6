"""The reader hears of hidden demand only where it matters."""

import small_markets

import mmm


def mentions_demand(run):
    return "Demand" in [finding.topic for finding in run.health]


def test_random_budgets_in_a_market_without_a_season_are_not_said_to_follow_it():
    assert not any(mentions_demand(small_markets.fit(small_markets.market(seed))) for seed in range(5))


def test_budgets_that_follow_demand_are_pointed_out():
    market = mmm.simulate("follows_demand", 1)
    assert mentions_demand(mmm.run(market.config | small_markets.QUICK, market.data))
