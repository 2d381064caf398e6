"""Real books lack the money that a test withheld, and hold what it added. Its lift must give the true ROI.

Sales are so noisy, and the curve so well known and constant, that the test alone sets search's ROI.
"""

import pandas as pd
import pytest

from .shop import ROI, TEST, TRUE_CURVE, figures, fit, shop

NOISE = 60_000


def fit_with(table, lift, stated):
    test = TEST | stated | {"lift": lift, "standard_error": 0.02 * lift}
    return fit(table, {"search": TRUE_CURVE | {"drift": False}}, lift_tests=[test])


@pytest.mark.parametrize(
    ("share", "cut", "stated"),
    [
        (0.35, 1, {"share": 0.35}),
        (0.6, 0.5, {"share": 0.6, "withheld": 0.5}),
        (0.4, -1, {"share": 0.4, "added": 1}),
        (0.35, 1, {"share": 0.35, "spend": ...}),
        (0.35, 1, {"spend": ...}),
        (1, 1, {"spend": ...}),
    ],
    ids=str,
)
def test_a_national_model(share, cut, stated):
    table, lift, moved = shop(share, cut, NOISE)
    run = fit_with(table, lift, stated | ({"spend": moved} if "spend" in stated else {}))
    # After a switch-off, how the money would have fallen over the weeks is unknown.
    assert figures(run).loc["search", "roi"] == pytest.approx(ROI["search"], rel=0.08 if share == 1 else 0.05)


def test_stray_spend_in_a_switch_off_does_not_gather_the_withheld_money_in_its_week():
    table, lift, moved = shop(1, 1, NOISE)
    table.loc[90, "search"] = 200
    run = fit_with(table, lift, {"spend": moved})
    assert figures(run).loc["search", "roi"] == pytest.approx(ROI["search"], rel=0.08)


@pytest.mark.parametrize(
    ("share", "cut", "stated"),
    [
        (1, 1, {}),
        (1, 1, {"spend": ...}),
        (1, 0.5, {"withheld": 0.5}),
        (1, -1, {"added": 1}),
        (0.35, 1, {"share": 0.35}),
    ],
    ids=str,
)
def test_one_market_of_a_panel(share, cut, stated):
    north, lift, moved = shop(share, cut, NOISE, size=0.5)
    south = shop(noise=NOISE, noise_seed=2)[0]
    table = pd.concat([north.assign(region="north"), south.assign(region="south")])
    run = fit_with(
        table, lift, stated | {"markets": "north"} | ({"spend": moved} if "spend" in stated else {})
    )
    found = run.markets.set_index(["market", "channel"]).loc[("north", "search"), "roi"]
    assert found == pytest.approx(ROI["search"], rel=0.08 if share * cut == 1 else 0.05)
