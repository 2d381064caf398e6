"""Each check speaks where its trouble was planted, and is silent on a plain shop."""

import numpy as np
import pytest

from mmm.errors import MMMError
from mmm.results.health import refuse_a_failed_fit
from tests.consensus.shop import ROI, WEEKS, checks, fit, shop

QUICK = {"consensus": {"chains": 2, "sweeps": 600, "draws": 200}}
ROWS = len(WEEKS)


@pytest.fixture(scope="module")
def plain():
    return fit(shop()[0], **QUICK)


def drift(persistence, seed):
    shocks = np.random.default_rng(seed).normal(size=ROWS)
    series = np.convolve(shocks, persistence ** np.arange(ROWS))[:ROWS]
    return (series - series.mean()) / series.std()


@pytest.mark.parametrize("topic", ["Demand", "Spend follows demand", "Rising returns", "Few periods"])
def test_a_plain_shop_raises_none(plain, topic):
    assert not checks(plain, topic)


def test_budgets_that_follow_the_season():
    table = shop()[0]
    demand = 0.2 * np.sin(2 * np.pi * np.arange(ROWS) / 52) + 0.1 * drift(0.3, 2)
    table[list(ROI)] = table[list(ROI)].mul(np.exp(3 * demand), axis=0)
    table["revenue"] *= 1 + demand
    (note,) = checks(fit(table, **QUICK), "Demand")
    assert "hidden_demand" in note.message


def test_one_budget_that_follows_demand():
    table, demand = shop()[0], drift(0.8, 3)
    table["brand"] = 1000 * np.exp(0.2 * demand + np.random.default_rng(4).normal(0, 0.05, ROWS))
    table["revenue"] += 60_000 * demand
    (finding,) = checks(fit(table, {"brand": {}}, **QUICK), "Spend follows demand")
    assert "moves with brand more" in finding.message


def test_rising_returns_undermine_the_headline():
    rising = {"saturation": {"alpha": 3, "gamma": 1}}
    run = fit(shop()[0], dict.fromkeys(ROI, rising), **QUICK)
    (finding,) = checks(run, "Rising returns")
    assert finding in run.warnings


def test_straight_lines_are_not_taken_for_rising_returns():
    table = shop()[0]
    noise = np.random.default_rng(2).normal(0, 2000, ROWS)
    table["revenue"] = 800_000 + noise + sum(roi * table[name] for name, roi in ROI.items())
    assert not checks(fit(table, **QUICK), "Rising returns")


def test_a_channel_that_ran_in_one_burst():
    table = shop()[0].assign(radio=0.0)
    table.loc[[60, 61, 62], "radio"] = 600_000, 900_000, 500_000
    table["revenue"] += 2 * table["radio"]
    (finding,) = checks(fit(table, {"radio": {}}, baseline={"sharp": False}, **QUICK), "Few periods")
    assert f"on radio (around {WEEKS[61]:%Y-%m-%d}) comes" in finding.message


@pytest.mark.parametrize("shift", [200_000, np.nan])
def test_a_fit_that_is_worse_than_the_mean_is_refused(plain, shift):
    refuse_a_failed_fit(plain.model, plain.contributions)
    with pytest.raises(MMMError, match="worse than its mean"):
        refuse_a_failed_fit(plain.model, plain.contributions.eval("predicted = predicted + @shift"))


def test_a_run_gives_no_result_for_such_a_fit():
    table = shop()[0].assign(price=np.random.default_rng(1).normal(size=ROWS))
    with pytest.raises(MMMError, match="worse than its mean"):
        fit(table, controls={"price": {"limits": [500_000, 600_000]}}, **QUICK)
