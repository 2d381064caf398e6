"""`suggest_test`, against closed forms, the allocator, the lift kernel and a refit."""

from dataclasses import replace
from datetime import timedelta
from itertools import product
from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest
from planning_cases import with_noise

import mmm
from mmm.dataset import LiftTest
from mmm.errors import InputError
from mmm.experiments.suggest.decision import Decision
from mmm.experiments.suggest.information import possible_results
from mmm.pipeline import fit as fit_dataset
from mmm.results import Run
from mmm.results.trust import ChannelTrust, Trust
from tests.small_markets import fit, market

_CHANNELS = ["tv", "search", "radio", "steady"]


def with_steady(seed=1000):
    """A channel whose spend never varies enough to be measured."""
    table = market(seed)
    table["steady"] = np.random.default_rng(seed).normal(900, 2, len(table))
    return table.assign(revenue=table["revenue"] + 1500)


@pytest.fixture(scope="module")
def run():
    return fit(with_steady(), media=_CHANNELS, consensus={"sweeps": 1500, "draws": 1000})


@pytest.fixture(scope="module")
def suggestions(run):
    return mmm.suggest_test(run)


def a_year_earlier(test, lift=1.0, **fields):
    start, end = (test[name].date() - timedelta(weeks=52) for name in ("start", "end"))
    settings = {"cooldown": int(test["cooldown"]), "withheld": test["withheld"]} | fields
    return LiftTest((test["channel"],), start, end, lift, test["standard_error"], **settings)


@pytest.mark.parametrize("error", [0.3, 1.0, 3.0])
def test_the_value_of_a_normal_experiment_has_a_closed_form(error):
    gain = np.random.default_rng(1000).normal(0.2, 1, 40_000)
    # One step of budget goes to a channel that gains nothing from it, or to one whose gain is measured.
    decision = Decision([np.zeros((len(gain), 2)), np.column_stack([0 * gain, gain])], steps_freed=1)
    results, spread = possible_results(gain, error), 1 / np.hypot(1, error)
    z, normal = gain.mean() / spread, NormalDist()
    expected = spread * (normal.pdf(z) - z * normal.cdf(-z))
    # Grouping the results loses about 3%, and the draws are a sample.
    assert 0.93 * expected < decision.value_of(results) < 1.02 * expected
    assert results.narrowing(gain) == pytest.approx(1 - error * spread, abs=0.04)
    assert decision.gain_if_certain == pytest.approx(gain.clip(0).mean())


def test_the_best_split_equals_brute_force_on_bumpy_curves():
    rng = np.random.default_rng(1001)
    curves = [rng.normal(size=(1, levels)) for levels in (4, 7, 1, 5)]
    plans = (plan for plan in product(range(4), range(7), range(1), range(5)) if sum(plan) == 6)
    best = max(sum(curve[0, level] for curve, level in zip(curves, plan, strict=True)) for plan in plans)
    assert Decision(curves, steps_freed=6).gain_today == pytest.approx(best)


@pytest.fixture
def trusted(monkeypatch):
    """Gives a run's channels a credence, and has its plans hold some."""

    def trusting(run, credence=1.0, held=()):
        channels = {
            name: ChannelTrust("low" if name in held else "high", "", credence) for name in run.dataset.paid
        }
        monkeypatch.setattr(Run, "trust", Trust((), channels))
        return replace(run)

    return trusting


@pytest.mark.parametrize("credence", [1.0, 0.6])
def test_the_decision_is_the_default_plans(small_run, trusted, credence):
    run, bounds = trusted(small_run, credence), (0.8, 1.2)
    found, plan = mmm.suggest_test(run, bounds=bounds), mmm.allocate(run, dates="next 52", bounds=bounds)
    # The plan maximises a little less than it states: it holds some back for untried spend.
    assert 0.75 * plan.summary.gain.value < found.gain_without_test < 1.02 * plan.summary.gain.value
    assert found.budget == pytest.approx(plan.channels["spend"].sum())


def test_a_model_without_doubt_needs_a_test_only_if_it_may_be_wrong(small_run, trusted):
    one_draw = replace(small_run.consensus, model=small_run.model.take(np.zeros(200, int)))
    certain = replace(small_run, consensus=one_draw)
    found = mmm.suggest_test(trusted(certain))
    assert not found.tests["gain"].any()
    assert found.verdict.startswith("No test would change")
    assert mmm.suggest_test(trusted(certain, 0.4)).tests["gain"][0] > 0


def test_a_test_moves_no_money_to_channels_that_the_plan_holds(run, trusted):
    found = mmm.suggest_test(trusted(run, held=_CHANNELS[1:]))
    gains = found.by_channel.set_index("channel")["gain"]
    assert found.gain_without_test == 0 and gains["tv"] == 0 < gains["steady"]


def test_it_picks_the_channel_that_the_data_cannot_measure(suggestions):
    best = suggestions.by_channel
    assert best["channel"][0] == "steady"
    assert best["gain"][0] > 3 * best["gain"][1]
    assert suggestions.tests.query("pays")["gain"].is_monotonic_decreasing
    assert best["gain"][0] < suggestions.value_of_certainty
    assert len(suggestions.tests) == 4 * 3 * 2


def test_lifts_and_costs_equal_the_models_own_prediction(run):
    tests = mmm.suggest_test(run, lengths=[8], share=0.4).tests
    # A test in the first weeks inherits other carryover than its twin a year earlier.
    tests = tests[(tests["start"] > "2024-02-05") | (tests["channel"] == "steady")]
    assert len(tests) >= 4
    scaled = replace(
        run.model, coefficients=run.model.coefficients * run.model.headline_weights * run.model.draws
    )
    for _, test in tests.iterrows():
        measured = a_year_earlier(test, share=0.4)
        lifts = scaled.lifts([measured, replace(measured, cooldown=300)]).mean(axis=0)
        assert (test["expected_lift"], test["given_up"]) == pytest.approx(lifts, rel=0.01)
        rows = run.dataset.calendar.rows_between(measured.start, measured.end)
        spend = run.dataset.spend[0, _CHANNELS.index(test["channel"]), rows].sum()
        assert test["spend"] == pytest.approx(0.4 * test["withheld"] * spend)


def test_the_error_is_that_of_summed_autocorrelated_noise(run):
    noisy = with_noise(run.model, 100, 0.6)
    tests = mmm.suggest_test(replace(run, consensus=replace(run.consensus, model=noisy)), lengths=[8]).tests
    covariance = 100**2 * 0.6 ** np.abs(np.subtract.outer(np.arange(10), np.arange(10)))
    np.testing.assert_allclose(tests["standard_error"], np.sqrt(covariance.sum()))


def test_a_stated_error_is_a_share_of_the_held_out_target(run):
    precise, vague = (
        mmm.suggest_test(run, lengths=[8], share=0.25, error=error).tests for error in (0.002, 0.2)
    )
    level = with_steady()["revenue"].tail(52).mean()
    np.testing.assert_allclose(precise["standard_error"], 0.002 * 0.25 * 10 * level)
    assert vague["gain"].max() < 0.2 * precise["gain"].max()


def test_the_promised_narrowing_is_what_a_refit_delivers(run):
    test = mmm.suggest_test(run, lengths=[8], withheld=[1.0], error=0.03).tests.iloc[0]
    steady, rng = _CHANNELS.index(test["channel"]), np.random.default_rng(1002)
    lifts = np.quantile(run.model.lifts([a_year_earlier(test)]), (np.arange(6) + 0.5) / 6)
    variances = []
    for lift in lifts + test["standard_error"] * rng.permutation([-1.4, -0.7, -0.2, 0.2, 0.7, 1.4]):
        tested = replace(run.dataset, lift_tests=(a_year_earlier(test, lift),))
        variances.append(fit_dataset(run.config, tested).model.window_totals[:, 0, steady].var())
    delivered = 1 - np.sqrt(np.mean(variances)) / run.model.window_totals[:, 0, steady].std()
    assert test["narrowing"] > 0.1
    assert delivered == pytest.approx(test["narrowing"], abs=0.15)


def test_a_cost_limit_leaves_out_dearer_tests(run, suggestions):
    limit = suggestions.tests["given_up"].median()
    expected = suggestions.tests[suggestions.tests["given_up"] <= limit]
    np.testing.assert_array_equal(mmm.suggest_test(run, max_cost=limit).tests["gain"], expected["gain"])
    with pytest.raises(InputError, match="every test gives up more than 1; the cheapest"):
        mmm.suggest_test(run, max_cost=1)


def test_a_panel_can_be_tested_in_some_of_its_markets():
    north, south = (
        with_steady(1000).assign(region="north"),
        with_steady(1001).assign(region="south", radio=0.0),
    )
    panel = fit(pd.concat([north, south]), data={"market": "region"}, media=_CHANNELS)
    everywhere, local = mmm.suggest_test(panel), mmm.suggest_test(panel, markets=["south"])
    assert set(everywhere.tests["channel"]) - set(local.tests["channel"]) == {"radio"}
    whole, part = (found.tests.query("channel == 'steady'")["spend"].max() for found in (everywhere, local))
    assert part == pytest.approx(whole / 2, rel=0.01)
    assert " in south, from " in local.verdict
    with pytest.raises(InputError, match='Did you mean "south"'):
        mmm.suggest_test(panel, markets=["suoth"])


def test_one_channel_has_no_split_to_improve():
    found = mmm.suggest_test(fit(market(), media=["tv"]))
    assert not found.tests["gain"].any()
    assert found.tests["narrowing"].is_monotonic_decreasing


def test_bad_options_are_refused_together(run):
    with pytest.raises(InputError) as refusal:
        mmm.suggest_test(
            run, lengths=[0], withheld=[50], share=2, error=np.nan, markets=["x"], max_cost=-1, bounds=(2, 1)
        )
    assert len(refusal.value.problems) == 7
    with pytest.raises(InputError, match="no doubt for a test to reduce"):
        mmm.suggest_test(run, "pareto")
    with pytest.raises(InputError, match="this run has none"):
        mmm.suggest_test(replace(run, consensus=None, headline="pareto"))
