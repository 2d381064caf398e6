"""`check` on configs written by hand."""

import numpy as np
import pandas as pd
import pytest

import mmm
from tests.inputs.roles.business import NO_DRIVERS, business, jitter

TOPICS = {"Counted twice", "Not money", "Derived column", "Outcome as driver", "Second measure", "Target"}
MEDIA = ["tv_spend", "search_spend", "social_spend"]


def doubts(frame, media=(), controls=(), organic=(), **data):
    config = {
        "data": {"date": "date", "target": "revenue", **data},
        "media": [*MEDIA, *media],
        "controls": ["price", *controls],
        "organic": list(organic),
    }
    return {each.topic: each.message for each in mmm.check(config, frame).findings if each.topic in TOPICS}


@pytest.mark.parametrize("kind", NO_DRIVERS)
def test_a_control_that_is_no_driver_is_doubted(kind):
    frame = business()
    (message,) = doubts(frame.assign(k7=NO_DRIVERS[kind](frame)), controls=["k7"]).values()
    assert message.startswith("k7 ")


def test_true_drivers_and_unrelated_columns_are_left_in_peace():
    raised = 0
    for seed in range(30):
        frame, rng = business(seed), np.random.default_rng([seed, 1])
        added = {
            "white": rng.normal(50, 5, 104),
            "drift": 100 + rng.normal(0, 1, 104).cumsum(),
            "yearly": 12 + 9 * np.sin(np.arange(104) * 2 * np.pi / 52) + rng.normal(0, 2, 104),
            "fair": rng.random(104) < 0.1,
            "temperature": rng.normal(15, 5, 104),
        }
        frame["revenue"] += 800 * added["drift"] + 3e4 * added["fair"] + 2e3 * added["temperature"]
        raised += bool(doubts(frame.assign(**added), controls=added))
    assert raised == 0


def test_both_factors_of_the_target_are_named():
    frame = business()
    frame["k1"] = (3e4 * jitter(frame, 0.2)).round()
    frame["k2"] = (frame.revenue / frame.k1 / 60).round(5)
    message = doubts(frame, controls=["k1", "k2"])["Outcome as driver"]
    assert "k1 gives revenue exactly, together with k2" in message
    assert "k2 is the ratio of revenue and k1" in message


def test_a_step_in_the_funnel_is_told_from_its_numbers():
    frame = business()
    visits = 2e4 + frame.tv_spend / 4 + 2e3 * np.log(jitter(frame, 1))
    frame = frame.assign(k1=visits, revenue=frame.revenue + visits)
    assert "step in the funnel" in doubts(frame, controls=["k1"])["Outcome as driver"]


def test_a_subtotal_among_the_channels_is_named_with_its_parts():
    frame = business().eval("online = search_spend + social_spend")
    assert "online is the sum of search_spend and social_spend" in doubts(frame, ["online"])["Counted twice"]


def test_channels_with_fixed_shares_of_a_budget_are_each_money():
    assert not doubts(business().eval("radio_spend = tv_spend / 3"), ["radio_spend"])


def test_counts_as_spend_and_media_as_the_target_are_doubted():
    frame = business()
    frame["radio_impressions"] = (1e5 * jitter(frame, 0.5)).round()
    assert list(doubts(frame, ["radio_impressions"])) == ["Not money"]
    assert "Target" in doubts(frame, target="radio_impressions")


def test_a_paid_channels_exposure_is_no_organic_channel():
    frame = business()
    frame["tv_grps"] = 100 * jitter(frame, 0.5)
    assert "tv_grps is another measure of tv_spend" in doubts(frame, organic=["tv_grps"])["Second measure"]


def test_a_panel_is_judged_within_its_markets():
    markets = []
    for seed, size in enumerate((1, 10, 100)):
        frame = business(seed)
        frame[["revenue", *MEDIA]] *= size
        lagged = frame.revenue.shift(1).bfill()
        markets.append(frame.assign(geo=f"g{seed}", k1=size * jitter(frame, 0.1, seed), k2=lagged))
    (message,) = doubts(pd.concat(markets), controls=["k1", "k2"], market="geo").values()
    assert message.startswith("k2 is a lag of revenue.")


def test_an_organic_channel_that_works_is_no_outcome():
    frame = business()
    frame["newsletter"] = 2e4 * jitter(frame, 0.5)
    frame["revenue"] += frame.newsletter
    assert not doubts(frame, organic=["newsletter"])
    assert doubts(frame.rename(columns={"newsletter": "k1"}), organic=["k1"])
