"""`validate`: that its checks see nothing they shouldn't, pass a sound model, and catch an unsound one."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.dataset import LiftTest
from mmm.diagnostics.validation import refits, sensitivity
from mmm.diagnostics.validation.findings import validation_findings
from mmm.diagnostics.validation.folds import as_of, fold_rows
from mmm.diagnostics.validation.placebo import add_placebo
from mmm.diagnostics.validation.recovery import plant
from mmm.diagnostics.validation.refits import compared, returns
from mmm.errors import InputError
from mmm.pipeline import fit as fit_dataset
from tests.small_markets import fit, market


@pytest.fixture(autouse=True)
def one_process():
    with mmm.compute(workers=1):
        yield


@pytest.fixture(scope="module")
def sound():
    return fit(market())


def status_of(findings, topic):
    return next(finding.status for finding in findings if finding.topic == topic)


def test_a_sound_model_passes_every_check():
    found = mmm.validate(fit(market(), consensus={"sweeps": 600}), folds=2, plantings=8)
    checks = {finding.topic: finding.status for finding in found.findings if finding.topic != "Sampling"}
    assert len(checks) == 8
    assert set(checks.values()) <= {"pass", "note"}
    assert list(found.channels["trust"]) == ["high"] * 3
    assert set(found.refits["check"]) == {"backtest", "noise", "baseline", "rssd", "seed"}
    # The noise has an SD of 150 on a level of 25,000.
    assert found.folds["error"].between(0.002, 0.012).all()
    assert (found.placebos["roi"] < 0.2).all()


@pytest.mark.parametrize("model", ["consensus", "pareto"])
def test_a_fold_sees_nothing_that_came_after_it(small_run, model):
    dataset, cut = small_run.dataset, small_run.dataset.window.stop - 52
    later = np.arange(len(dataset.calendar)) >= cut
    tests = [
        replace(test, lift=5 * test.lift) if np.datetime64(test.end) >= dataset.calendar.starts[cut] else test
        for test in dataset.lift_tests
    ]
    assert tests != list(dataset.lift_tests)
    other_future = replace(
        dataset,
        target=np.where(later, 3 * dataset.target, dataset.target),
        # Other spend for the same exposure: a fold that priced exposure on all rows would notice.
        spend=np.where(later, 2 * dataset.spend, dataset.spend),
        lift_tests=tuple(tests),
    )
    other, ours = fit_dataset(small_run.config, other_future), small_run.consensus
    # A refit's chains are as long as the run's mixing calls for. That is no evidence, but changes the draws.
    other = replace(other, consensus=replace(other.consensus, ess=ours.ess, sweeps=ours.sweeps))
    first, second = (
        mmm.validate(run, model, checks=["backtest"], folds=1, horizon=52) for run in (small_run, other)
    )
    np.testing.assert_array_equal(first.refits["roi"], second.refits["roi"])
    np.testing.assert_array_equal(first.backtest["predicted"], second.backtest["predicted"])
    assert first.folds["lift_tests"][0] == 2
    assert second.folds["error"][0] > 5 * first.folds["error"][0]


def test_a_fold_equals_a_run_on_the_shorter_table():
    table = market()
    found = mmm.validate(fit(table, consensus=False), checks="backtest", folds=1)
    earlier = fit(table.head(91), consensus=False)
    np.testing.assert_allclose(found.refits["roi"], earlier.channels["roi"], rtol=1e-9)
    forecast = mmm.forecast(earlier, table.tail(13).drop(columns="revenue")).periods
    np.testing.assert_allclose(found.backtest["predicted"], forecast["predicted"], rtol=1e-9)
    np.testing.assert_allclose(found.backtest["year_before"], table["revenue"][39:52])
    np.testing.assert_allclose(found.backtest["recent_mean"], table["revenue"][78:91].mean())


def test_a_lift_test_is_unknown_until_its_cooldown_ends(sound):
    test = LiftTest(("tv",), date(2022, 2, 7), date(2022, 3, 6), 1000.0, cooldown=14)
    dataset, every = replace(sound.dataset, lift_tests=(test,)), np.array([True])
    assert [len(as_of(dataset, stop, every).lift_tests) for stop in (9, 10, 11)] == [0, 0, 1]


def test_folds_shrink_to_fit_a_short_history(sound):
    def cut_to(rows):
        return as_of(sound.dataset, rows, np.array([True]))

    assert fold_rows(sound.dataset, 2, None) == [slice(78, 91), slice(91, 104)]
    assert fold_rows(cut_to(40), 4, None) == [slice(start, start + 3) for start in (28, 31, 34, 37)]
    assert fold_rows(cut_to(27), 4, None) == [slice(26, 27)]
    assert fold_rows(cut_to(26), 4, None) == []
    with pytest.raises(InputError, match="At most 78 weeks can be held out"):
        fold_rows(sound.dataset, 4, 20)


def test_an_effect_that_changes_is_unstable_in_a_model_that_holds_it_constant():
    table = market()
    table["revenue"] += 8 * table["search"] * (table.index >= 70)
    run = fit(table, media={"tv": {}, "search": {"drift": False}, "radio": {}})
    found = mmm.validate(run, checks=["backtest"], folds=3)
    assert status_of(found.findings, "Stability over time") == "review"
    assert status_of(found.findings, "Backtest") != "pass"
    assert found.channels.set_index("channel")["moved_by"]["search"] == "backtest"


def test_steady_spend_is_found_unmeasurable():
    table = market()
    table["steady"] = np.random.default_rng(1000).normal(700, 2, len(table))
    found = mmm.validate(
        fit(table, media=["tv", "search", "radio", "steady"]), checks=["recovery"], plantings=6
    )
    assert list(found.channels["measurable"]) == ["well", "well", "well", "poorly"]
    assert status_of(found.findings, "Recovery") == "review"
    assert found.run.trust.on_channels.endswith("Don't act on steady without a new lift test.")
    assert mmm.allocate(found.run).channels["binds"][3] == "held"


def test_planted_data_holds_the_planted_effects(small_run):
    plantings = [plant(small_run, index, 8) for index in range(8)]
    roi = np.array([returns(truth)["roi"] for truth, _ in plantings])
    np.testing.assert_allclose(np.sort(roi, axis=0), np.sort(roi[:, :1], axis=0) * np.ones_like(roi))
    assert roi.max() > 6 * roi.min()
    misses = []
    for index, (truth, dataset) in enumerate(plantings):
        draw = small_run.model.take(np.array([index]))
        added = (dataset.target - small_run.dataset.target)[dataset.fitted].sum()
        noise = 8 * draw.noise.sd.item() * np.sqrt(dataset.fitted.sum())
        assert added == pytest.approx(truth.window_totals.sum() - draw.window_totals.sum(), abs=noise)
        assert not np.allclose(truth.shapes, draw.shapes)
        lifts = zip(dataset.lift_tests, truth.lifts()[0], strict=True)
        misses += [(test.lift - lift) / test.error for test, lift in lifts]
    assert 0.6 < np.sqrt(np.mean(np.square(misses))) < 1.5


def test_a_placebo_is_the_same_spend_in_another_order():
    run = fit(market().rename(columns={"radio": "placebo"}), media=["tv", "placebo"], organic=["search"])
    config, dataset = add_placebo(run.config, run.dataset, 0, np.random.default_rng(1000))
    assert dataset.channels == tuple(config.channels) == ("tv", "placebo", "placebo_", "search")
    real, shuffled = dataset.spend[0, [0, 2]]
    np.testing.assert_array_equal(np.sort(real), np.sort(shuffled))
    assert abs(np.corrcoef(real, shuffled)[0, 1]) < 0.3
    np.testing.assert_array_equal(np.delete(dataset.media, 2, axis=1), run.dataset.media)


@pytest.mark.parametrize(
    ("roi", "low", "status"),
    [
        (0.2, 0.0, "pass"),
        (1.0, 0.0, "note"),
        (1.0, 0.6, "review"),
        (1.8, 0.0, "review"),
        (1.8, np.nan, "fail"),
    ],
)
def test_a_placebo_is_judged_by_its_credit_and_its_interval(sound, roi, low, status):
    placebos = pd.DataFrame({"copied_from": ["tv"], "roi": roi, "roi_low": low, "real_roi": 2.0})
    assert status_of(validation_findings(sound, {"placebos": placebos}), "Placebo") == status


def test_a_move_is_unstable_only_if_large_and_past_both_intervals():
    def table(*rows):
        return pd.DataFrame(rows, columns=["roi", "roi_low", "roi_high"]).assign(spend=1.0)

    reference = table((2, 1.9, 2.1), (2, 1, 4), (2, 1.9, 2.1), (2, 1.9, 2.1), (0.01, 0, 0.02))
    refitted = table((3, 2.9, 3.1), (3, 2.9, 3.1), (3, 1, 5), (2.3, 2.2, 2.4), (0.1, 0.05, 0.2))
    assert list(compared(refitted, reference)["unstable"]) == [True, False, False, False, False]


def test_each_refit_changes_what_it_says(small_run, monkeypatch):
    seen = []

    def record(run, config, dataset):
        seen.append((config, dataset, run.headline))
        return run

    monkeypatch.setattr(sensitivity, "refit", record)
    mmm.validate(small_run, checks=["noise", "baseline", "rssd", "seed"])
    (_, noisy, _), _, _, (stiff, *_), (loose, *_), (without, _, model), (reseeded, *_) = seen[::-1]
    ran, paid = small_run.dataset.spend > 0, len(noisy.paid)
    factors = noisy.spend[ran] / small_run.dataset.spend[ran]
    assert (factors.mean(), factors.std()) == pytest.approx((1, 0.05), abs=0.005)
    np.testing.assert_allclose(
        noisy.activity[:, :paid][ran], small_run.dataset.activity[:, :paid][ran] * factors
    )
    assert stiff.baseline.flexibility < 1 < loose.baseline.flexibility
    assert (without.objectives.decomp_rssd, model) == (0, "pareto")
    assert reseeded.search.seed != small_run.config.search.seed


def test_a_panel_with_a_late_market_and_a_missing_channel():
    north, south, late = (
        market(seed).assign(region=name) for seed, name in enumerate(["north", "south", "late"], 1000)
    )
    panel = pd.concat([north, south.assign(radio=0.0), late.tail(30)])
    run = fit(panel, data={"market": "region"}, baseline="none")
    found = mmm.validate(run, checks=["backtest", "recovery", "placebo"], folds=2, plantings=4)
    assert list(found.folds["markets"]) == [2, 3]
    totals = panel.groupby("date")["revenue"].sum()
    np.testing.assert_allclose(found.backtest["actual"].tail(13), totals.tail(13))
    np.testing.assert_allclose(
        found.backtest["actual"].head(13), (north["revenue"] + south["revenue"])[78:91]
    )
    assert (found.folds["market_error"] >= found.folds["error"]).all()
    assert list(found.channels["measurable"]) == ["well"] * 3
    assert status_of(found.findings, "Placebo") == "pass"


def test_what_cannot_be_checked_is_said():
    table = market()
    run = fit(table.assign(tv=table["tv"] * (table.index >= 85)), media=["tv"], baseline="none")
    found = mmm.validate(run, checks=["backtest", "baseline", "rssd"], folds=2)
    messages = [finding.message for finding in found.findings]
    assert sum(message.startswith("Not run.") for message in messages) == 2
    assert any("(data to 2023-07-02) failed" in message for message in messages)
    assert len(found.folds) == 1


def test_workers_do_not_change_the_result():
    run = fit(market(), baseline="none")
    alone = mmm.validate(run, checks=["recovery", "noise"], plantings=4)
    with mmm.compute(workers=2):
        shared = mmm.validate(run, checks=["recovery", "noise"], plantings=4)
    pd.testing.assert_frame_equal(alone.channels, shared.channels, check_exact=True)


def test_bad_options_are_refused_together(sound):
    with pytest.raises(InputError) as refusal:
        mmm.validate(sound, checks=["placebos"], folds=0, horizon=0, plantings=1000)
    assert len(refusal.value.problems) == 4
    assert 'Did you mean "placebo"?' in str(refusal.value)


@pytest.mark.parametrize(("ess", "sweeps"), [(4000, 1000), (100, 4800), (10, 6000)])
def test_a_refit_samples_longer_where_the_run_mixed_worse(sound, monkeypatch, ess, sweeps):
    """24,000 sweeps that gave 100 effective draws need 9,600, in two chains, to give 40."""
    config = sound.config.changed(consensus={"chains": 4, "sweeps": None})
    consensus = replace(sound.consensus, sweeps=6000, ess=np.array([5000, ess, np.nan]))
    monkeypatch.setattr(refits, "sample_consensus", lambda _, **options: consensus)
    run, reseeded = replace(sound, consensus=consensus), config.changed(search={"seed": 99})
    assert refits.refit(run, config, run.dataset).config.consensus.sweeps == sweeps
    assert refits.refit(run, reseeded, run.dataset).config.consensus == config.consensus
