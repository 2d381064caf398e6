"""The default plan moves money as far as the evidence carries, and says what that should bring."""

from dataclasses import replace

import numpy as np
import pytest
from planning_cases import believed, fitted, with_curves

import mmm
from mmm.dataset import Finding
from mmm.planning.today import coming_spend, stopped
from mmm.reporting.pages.allocation import allocation_page


def unequal(best=2.0):
    """Straight curves without carryover. The first channel returns `best` times what the others do."""
    sizes = np.array([best, 1, 1]) * np.random.default_rng(0).lognormal(0, 0.1, (200, 3))
    return with_curves(fitted()[1], 0.0, 1.0, 1e6, 1e6 * sizes)


def moved(plan):
    return (plan.channels["planned_spend"] - plan.channels["spend"]).abs().sum()


@pytest.mark.parametrize(("margin", "budget"), [(0.1, 0.5), (0.9, 1.0)])
def test_weak_evidence_allows_a_cut_of_spend_that_loses_but_no_rise(margin, budget):
    run = with_curves(fitted()[1], 0.0, 1.0, 1e9, 3e9 * np.random.default_rng(0).lognormal(0, 0.1, (200, 3)))
    assert run.channels["roi"].tolist() == pytest.approx([3] * 3, rel=0.05)
    plan = mmm.allocate(believed(run, 0.1, low=run.dataset.paid), margin=margin).channels
    assert plan["planned_spend"].tolist() == pytest.approx((budget * plan["spend"]).tolist())


@pytest.mark.parametrize(("margin", "is_cut"), [(0.1, True), (0.9, False)])
def test_the_reports_lead_names_a_cut_that_pays(margin, is_cut):
    run = with_curves(fitted()[1], 0.0, 1.0, 1e9, 3e9 * np.random.default_rng(0).lognormal(0, 0.1, (200, 3)))
    run = replace(run, structure=replace(run.structure, config=run.config.changed(margin=margin)))
    lead = repr(mmm.report(believed(run, 0.1, low=run.dataset.paid)))
    assert "keep today's split" in lead
    assert ("smaller budget" in lead) == is_cut


def test_less_credence_moves_less_and_promises_less():
    plans = [mmm.allocate(believed(unequal(1.3), credence)) for credence in (1.0, 0.68, 0.6, 0.0)]
    assert moved(plans[0]) >= moved(plans[1]) > moved(plans[2]) > moved(plans[3]) == 0
    assert (np.diff([plan.summary.gain.value for plan in plans[:3]]) < 0).all()
    assert plans[3].verdict.startswith(("Keep today's plan", "Today's plan"))


def test_the_stated_gain_weighs_a_right_model_against_channels_that_are_alike():
    run = believed(unequal(), 0.6)
    plan = mmm.allocate(run, bold=True)
    table, summary = plan.channels, plan.summary
    roi, old, new = (table[name].to_numpy() for name in ("roi", "spend", "planned_spend"))
    if_right, if_alike = roi @ (new - old), (roi @ old / old.sum()) * (2 * old @ np.log((1 + new / old) / 2))
    assert if_alike < 0 < if_right
    assert summary.model_gain == pytest.approx(if_right, rel=1e-4)
    assert summary.gain.value == pytest.approx(0.6 * if_right + 0.4 * if_alike, rel=1e-4)
    assert 0.6 <= summary.probability_of_gain < 0.8
    assert table["gain"].sum() == pytest.approx(summary.gain.value)


def test_untried_spend_holds_the_default_plan_back():
    run = with_curves(fitted()[1], 0.0, 1.0, 3.0, [[4, 4, 9]] * 2)
    dates = tuple(run.dataset.calendar.dates[[0, 51]].tolist())
    steady, bold = (
        mmm.allocate(run, dates=dates, bounds=(0, 9), bold=each).channels for each in (False, True)
    )
    assert bold["periods_above_seen"][2] > 0
    assert bold["planned_spend"][2] > 1.02 * steady["planned_spend"][2] > steady["spend"][2]


def test_a_channel_of_low_trust_keeps_its_share_unless_a_limit_or_boldness_moves_it():
    name = fitted()[1].dataset.paid[0]
    run = believed(with_curves(fitted()[1], 0.0, 1.0, 3.0, [[24, 8, 4]] * 2), low=[name])
    held = mmm.allocate(run, budget="+10%")
    assert held.channels["spend_change"][0] == pytest.approx(0.1)
    assert held.channels["binds"][0] == "held"
    assert held.channels["spend_change"][1] > 0.2
    assert f"It doesn't single out {name}" in held.verdict
    others = dict.fromkeys(run.dataset.paid[1:], "locked")
    for plan in (mmm.allocate(run, bold=True), mmm.allocate(run, budget="+10%", channels=others)):
        assert plan.channels["spend_change"][0] > 0.12
        assert "Low trust" in [finding.topic for finding in plan.findings]


def test_a_toss_up_keeps_todays_plan():
    rng = np.random.default_rng(1)
    sizes = np.ones((200, 3))
    sizes[:, 0] = np.where(rng.permutation(200) < 102, 3.0, 0.9)
    run = with_curves(fitted()[1], 0.0, 1.0, 1e6, 1e6 * sizes)
    plan = mmm.allocate(run)
    assert moved(plan) == 0 < moved(mmm.allocate(run, bold=True))
    assert "no move is likely enough" in plan.verdict


def test_a_failed_model_keeps_todays_mix_and_promises_nothing(small_run):
    run = replace(small_run, findings=(Finding("fail", "Units", "They are wrong."),))
    plan, bold, more = (mmm.allocate(run, **each) for each in ({}, {"bold": True}, {"budget": "+20%"}))
    assert moved(plan) == plan.summary.gain.value == 0
    assert bold.summary.gain.value < 0 < bold.summary.model_gain
    np.testing.assert_allclose(more.channels["spend_change"], 0.2)
    for each in (plan, bold, more):
        assert each.verdict.startswith("Don't rely on this model")
        assert "promises no gain" in each.verdict
        assert each.summary.trust == "failed"
        assert ">Chance<" not in allocation_page(each).html()
    assert mmm.forecast(run, more).verdict.startswith("Don't rely on this model")
    assert repr(mmm.report(run)).startswith("Don't rely on this model")


def test_a_model_that_failed_only_its_sampling_moves_nothing_either(small_run):
    run = replace(small_run, consensus=replace(small_run.consensus, r_hat=small_run.consensus.r_hat + 1))
    assert run.trust.failed
    assert not run.trust.is_low.all()
    plan = mmm.allocate(run, dates="next 4", pattern="best")
    assert plan.plan.equals(plan.today)
    assert "keeps today's mix, and promises no gain" in plan.verdict
    assert moved(mmm.allocate(run, dates="next 4", bold=True)) > 0
    tests = mmm.suggest_test(run, lengths=[4], withheld=[1])
    assert tests.verdict.startswith("Don't rely on this model")
    assert "should then add" not in tests.verdict
    assert tests.findings[0] == run.trust.findings()[0]


def test_a_gain_states_its_period_and_what_falls_after_it():
    run = with_curves(fitted()[1], [0.9, 0.1, 0.1], 1.0, 2.0, [[9, 3, 3]] * 2)
    plan = mmm.allocate(run, dates="next 2", channels={run.dataset.paid[0]: {"max": 2e4}})
    summary = plan.summary
    assert summary.gain_within == pytest.approx(mmm.forecast(run, plan).change.value)
    assert summary.gain_within + summary.gain_after == pytest.approx(summary.gain.value)
    assert summary.gain_after > summary.gain_within
    assert f"the 2 weeks from {summary.start}" in plan.verdict
    assert "after them" in plan.verdict


def test_a_scenarios_chance_is_about_the_gain_beside_it(small_run):
    comparison = mmm.compare(
        small_run, {"cut": {"budget": "-40%"}, "aim": {"target_response": "-20%"}}, dates="next 8"
    )
    cells = {column.heading: list(column.values) for column in comparison.brief.columns}
    assert max(cells["Gain"]) < 0
    assert max(cells["Chance of a gain"]) < 0.1
    assert np.isnan(cells["Chance of meeting its target"]).tolist() == [True, False]


def test_the_configs_margin_gives_profit_and_the_most_profitable_total():
    run = with_curves(fitted()[1], 0.0, 1.0, 1.0, [[8, 8, 8]] * 2)
    run = replace(run, structure=replace(run.structure, config=run.config.changed(margin=0.4)))
    plan = mmm.allocate(run, dates="last 52", pattern="even", budget="+10%", bold=True)
    summary, table = plan.summary, plan.channels
    assert summary.profit_gain.value == pytest.approx(0.4 * summary.gain.value - 0.1 * summary.spend)
    assert (table["planned_profit"] - table["profit"]).sum() == pytest.approx(summary.profit_gain.value)
    # 0.4 * 8 * usual * x / (x + usual) - x peaks at x = (sqrt(3.2) - 1) * usual.
    best = 52 * (3.2**0.5 - 1) * run.dataset.media[0].mean(axis=1).sum()
    assert plan.tables()["allocation_summary"]["most_profitable_budget"][0] == pytest.approx(best, rel=1e-3)
    assert "most profitable total" in allocation_page(plan).html()
    assert "pays all the way" not in mmm.allocate(run, budget="6x", bounds=(5, 8), bold=True).profit_note


def test_a_channel_that_stopped_stays_off_and_a_seasonal_one_comes_back():
    run = fitted()[1]
    spend = run.dataset.spend.copy()
    spend[0, 0] = 1000.0 * ((np.arange(spend.shape[2]) - 90) % 52 < 6)
    spend[0, 1, -20:] = 0
    dataset = replace(run.dataset, spend=spend, activity=spend)
    assert stopped(dataset).tolist() == [False, True, False]
    structure = replace(run.structure, dataset=dataset)
    consensus = replace(run.consensus, model=replace(run.consensus.model, structure=structure))
    plan = mmm.allocate(believed(replace(run, structure=structure, consensus=consensus)), dates="next 52")
    assert plan.channels["spend"].tolist()[:2] == [6000, 0]
    assert any(f"stays off: {dataset.paid[1]}" in finding.message for finding in plan.findings)


@pytest.mark.parametrize(
    ("quarters", "coming"),
    [
        ([0, 0, 0, 0, 900], [900] * 4),  # new
        ([100, 100, 100, 100, 100], [100] * 4),
        ([900, 100, 100, 100, 900], [100, 100, 100, 900]),  # a season
        ([100, 120, 144, 173, 207], [207] * 4),  # steady growth
    ],
)
def test_today_is_recent_spend_unless_that_is_the_season(quarters, coming):
    dataset = fitted()[1].dataset
    spend = np.zeros(dataset.spend.shape)
    spend[0, 0, -65:] = np.repeat(quarters, 13)
    ahead = coming_spend(replace(dataset, spend=spend), 52)[0, 0]
    assert ahead.reshape(4, 13).mean(axis=1) == pytest.approx(coming, rel=0.12)


def test_media_that_loses_at_any_margin_is_said_to():
    topics = [
        [
            each.topic
            for each in mmm.allocate(with_curves(fitted()[1], 0.0, 1.0, 1.0, [[size] * 3] * 2)).findings
        ]
        for size in (1, 8)
    ]
    assert ["Loss" in each for each in topics] == [True, False]


@pytest.mark.parametrize("is_yearly", [False, True])
def test_a_mix_that_has_changed_since_last_year_is_pointed_out(is_yearly):
    run = fitted()[1]
    spend = np.full(run.dataset.spend.shape, 1000.0)
    spend[0, 0, -13:] = [8000] * 9 + [0] * 4  # paused, so today's plan doesn't carry it on
    spend[0, 0, -65:-52] = 8000 if is_yearly else 1000
    structure = replace(run.structure, dataset=replace(run.dataset, spend=spend, activity=spend))
    plan = mmm.allocate(believed(run.restructured(structure)), dates="next 13")
    said = [each.message for each in plan.findings if each.topic == "Changed mix"]
    assert len(said) == (not is_yearly)
    assert all(f"{run.dataset.paid[0]} 33% of the budget, but it had 73%" in each for each in said)


def test_a_forecast_of_todays_plan_states_no_change(small_run):
    today = mmm.allocate(small_run, dates="next 4").today
    assert mmm.forecast(small_run, today).verdict.endswith("brings the same as today's plan.")


def test_the_report_names_a_large_channel_to_test_and_a_share_that_is_barely_known():
    sizes = np.geomspace(0.02, 2, 200)[:, None] * np.ones(3)
    run = with_curves(fitted()[1], 0.0, 1.0, 1.0, sizes)
    assert "The share could be anywhere from" in repr(mmm.report(run))
    assert "anywhere" not in repr(mmm.report(unequal()))
    largest, _, smallest = run.channels.sort_values("spend", ascending=False)["channel"]
    run = believed(run, 0.0, low=[smallest])
    run.trust.channels[largest] = replace(run.trust.channels[largest], grade="medium")
    assert f"such as {largest}," in mmm.report(run).answer().html()
