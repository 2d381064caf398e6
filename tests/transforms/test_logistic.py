"""The logistic saturation, which is one file, works in every part of the product."""

import numpy as np
import pandas as pd
import plain_formulas as plain
import pytest
from small_markets import fit

import mmm
from mmm.transforms.layout import Layout
from mmm.transforms.response import unit_response

ROWS, THETA = 104, 0.3
HALVES, CEILINGS = {"tv": 1500.0, "search": 2500.0}, {"tv": 5000.0, "search": 9000.0}


def effect(name, spend):
    return CEILINGS[name] * plain.logistic(plain.adstock(spend, THETA ** np.arange(ROWS)), HALVES[name])


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    spend = {name: rng.lognormal(7, 0.6, ROWS) * (rng.random(ROWS) < 0.7) for name in HALVES}
    revenue = rng.normal(20_000, 100, ROWS) + sum(map(effect, spend, spend.values()))
    return pd.DataFrame(
        spend | {"date": pd.date_range("2022-01-03", periods=ROWS, freq="7D"), "revenue": revenue}
    )


@pytest.fixture(scope="module")
def run(table):
    media = {name: {"saturation": {"kind": "logistic", "gamma": [0.1, 1]}} for name in HALVES}
    budgets = {"search": {"iterations": 450, "polish": True}, "consensus": {"sweeps": 1000}}
    return fit(table, media=media, controls=[], objectives={"decomp_rssd": 0}, **budgets)


@pytest.mark.parametrize("half", [1e-6, 1.0, 3e9])
def test_the_curve_equals_its_formula(half):
    stock = half * np.r_[1, 0, np.geomspace(1e-6, 1e6, 50)]
    (found,) = unit_response(Layout("none", "logistic"), np.array([[half]]), stock, len(stock), slice(None))
    np.testing.assert_allclose(found, plain.logistic(stock, half), rtol=1e-8)
    assert found[0] == pytest.approx(0.5)


@pytest.mark.parametrize("model", ["consensus", "pareto"])
def test_the_fit_finds_the_planted_curves_and_saving_keeps_them(run, table, model, tmp_path):
    run.save(tmp_path)
    loaded = mmm.load(tmp_path, model)
    pd.testing.assert_frame_equal(loaded.channels, run.using(model).channels)
    for channel, name in enumerate(HALVES):
        found = {
            key: np.median(loaded.model.parameters(channel)[key]) for key in ("theta", "half_saturation")
        }
        assert found == pytest.approx({"theta": THETA, "half_saturation": HALVES[name]}, rel=0.1)
        assert loaded.channels["contribution"][channel] == pytest.approx(
            effect(name, table[name]).sum(), rel=0.05
        )


def test_the_plan_is_about_the_best_under_the_true_curves(run, table):
    plan = mmm.allocate(run, dates=f"last {ROWS}").channels.set_index("channel")
    spend = table[list(HALVES)].sum()

    def true_response(on_tv):
        budgets = {"tv": on_tv, "search": spend.sum() - on_tv}
        return sum(effect(name, table[name] * budget / spend[name]).sum() for name, budget in budgets.items())

    best = max(map(true_response, np.linspace(0.5, 1.5, 201) * spend["tv"]))
    today, planned = true_response(spend["tv"]), true_response(plan.loc["tv", "planned_spend"])
    assert planned - today > 0.9 * (best - today) > 0
    assert plan["planned_response"].sum() == pytest.approx(planned, rel=0.03)


def test_validation_refits_it_and_recovers_planted_effects(run):
    validation = mmm.validate(run, checks=["backtest", "recovery"], folds=1, plantings=4)
    assert (validation.channels["recovery_error"] < 0.1).all()
    statuses = {finding.topic: finding.status for finding in validation.findings}
    assert statuses["Backtest"] == statuses["Recovery"] == "pass"
