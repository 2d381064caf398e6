"""What the report says about funding and health, on models whose answer is known."""

import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from planning_cases import believed, shapes_with

import mmm
from mmm.dataset import Finding
from mmm.formatting import amount
from mmm.reporting.pages import Page
from mmm.reporting.pages.run import curves, funding
from mmm.reporting.pages.run.drivers import waterfall_chart
from mmm.reporting.pages.run.view import View
from mmm.results.curves import response_curves
from mmm.results.health import model_health
from mmm.results.tables import marginal_totals

DRAWS = 400


def planted(run, roi, *, saturated=None, data_weight=1.0):
    """The run with a consensus whose draws have these ROIs (draws, paid channels), on straight curves."""
    model = run.consensus.model.take(np.zeros(DRAWS, np.int64))
    shapes = shapes_with(model, theta=0.0, alpha=1.0, half_saturation=1e12)
    if saturated is not None:
        shapes[:, :, saturated, model.structure.layouts[saturated].places["half_saturation"]] = 10.0
    model = replace(model, shapes=shapes, coefficients=np.ones_like(model.coefficients))
    spend, coefficients = run.dataset.window_spend[0], np.zeros_like(model.coefficients)
    coefficients[:, 0, : len(spend)] = roi * spend / model.totals()[:, 0, : len(spend)]
    consensus = replace(
        run.consensus,
        model=replace(model, coefficients=coefficients),
        data_weight=np.full_like(run.consensus.data_weight, data_weight),
    )
    return believed(replace(run, consensus=consensus))


def funding_table(run):
    """Without a plan, which could only withhold verdicts."""
    return funding.funding_table(run, marginal_totals(run.model))


def noisy(roi, spread):
    return np.array(roi) * np.random.default_rng(1).lognormal(0, spread, (DRAWS, len(roi)))


def test_the_best_average_is_over_funded_once_it_is_saturated(small_run):
    run = planted(small_run, noisy([9, 4, 1, 1, 1, 1], 0.05), saturated=0)
    assert run.channels["roi"].idxmax() == 0
    assert list(funding_table(run)["verdict"][:2]) == ["over-funded", "under-funded"]


@pytest.mark.parametrize("spread", [0.1, 0.6, 1.5])
def test_channels_that_are_alike_get_no_verdict_however_skewed_the_draws(small_run, spread):
    run = planted(small_run, noisy([2] * 6, spread), data_weight=0.0)
    assert set(funding_table(run)["verdict"]) == {"can't tell"}
    assert "No channel is clearly" in repr(mmm.report(run))


def test_the_chance_is_that_of_gaining_by_a_small_move(small_run):
    model, spend = small_run.model, small_run.dataset.window_spend[0]
    for channel, chance in enumerate(funding_table(small_run)["chance"]):
        gain = 0.0
        for other in range(len(spend)):
            factor = 1 + (1.0 / spend[channel] if other == channel else -1.0 / (spend.sum() - spend[channel]))
            gain += (model.totals(multiplier=factor) - model.totals())[:, 0, other]
        assert chance == pytest.approx((gain > 0).mean(), abs=0.011)


def test_wording_follows_the_share_of_draws(small_run):
    def verdict(winning_share, **settings):
        roi = np.ones((DRAWS, 6))
        roi[:, 0] = np.where(np.arange(DRAWS) < winning_share * DRAWS, 2.0, 0.9)
        return funding_table(planted(small_run, roi, **settings))["verdict"][0]

    assert verdict(0.95) == "under-funded"
    assert verdict(0.8) == verdict(0.95, data_weight=0.1) == "probably under-funded"
    assert verdict(0.7) == verdict(0.8, data_weight=0.1) == "can't tell"


def residual_check(run, errors):
    table = run.contributions.assign(actual=run.contributions["predicted"] + errors)
    checks = model_health(run.model, table, run.lift_tests, run.baseline_events, run.search, run.consensus)
    return next(check for check in checks if check.topic == "Residuals")


def test_residuals_are_flagged_for_a_spike_or_a_drift_but_not_for_noise(small_run):
    dates = small_run.contributions["date"]
    noises = np.random.default_rng(2).normal(0, 1000, (20, len(dates)))
    assert {residual_check(small_run, noise).status for noise in noises} == {"pass"}
    spike = residual_check(small_run, noises[0] + 15_000 * (dates.index == 40))
    assert spike.status == "review" and f"{dates[40]:%Y-%m-%d}" in spike.message
    drift = residual_check(small_run, noises[0] + 4000 * np.sin(dates.index / 15))
    assert drift.status == "review" and "autocorrelation" in drift.message


@pytest.mark.parametrize("model", ["consensus", "pareto"])
def test_the_report_and_the_allocator_agree(small_run, model):
    report, plan = mmm.report(small_run, model), mmm.allocate(small_run, model=model, dates="next 52")
    change = plan.channels["planned_spend"] - plan.channels["spend"]
    assert f"Over the next 52 weeks, moving {amount(change.clip(lower=0).sum())} " in repr(report)
    assert f"add about {amount(plan.summary.gain.value)} in revenue" in repr(report)
    sides = report.funding["side"]
    assert (change[sides == "under-funded"] > 0).all() and (change[sides == "over-funded"] < 0).all()
    assert (sides != "unclear").any()


@pytest.mark.parametrize(("margin", "outcome"), [(0.8, "profit"), (0.1, "loss")])
def test_with_a_margin_the_lead_says_what_media_left_after_its_cost(small_run, margin, outcome):
    run = planted(small_run, noisy([2] * 6, 0.001))
    run = run.restructured(replace(run.structure, config=run.config.changed(margin=margin)))
    size = amount(abs(2 * margin - 1) * run.dataset.window_spend.sum())
    assert f"a {outcome} of about {size}. " in repr(mmm.report(run))


def test_spend_that_clearly_loses_is_not_called_right_for_want_of_evidence(small_run):
    run = planted(small_run, noisy([2] * 6, 0.001))
    run = run.restructured(replace(run.structure, config=run.config.changed(margin=0.1)))
    summary = mmm.report(believed(run, low=run.dataset.paid))._summary
    assert "spending less pays all the way" in summary.statements()["Total budget"]


def test_the_terminal_and_the_pages_end_on_the_same_day(small_run):
    last_week = small_run.contributions["date"].max()
    for result, weeks in ((small_run, 1), (mmm.allocate(small_run, dates="next 13"), 14)):
        day = last_week + timedelta(weeks=weeks, days=-1)
        assert (
            f"to {day:%Y-%m-%d}" in result.brief.title and f"to {day.day} {day:%b %Y}" in result.page().html()
        )


def test_the_summary_has_no_commands_or_jargon(small_run):
    doubt = Finding("review", "Rising returns", "It is odd. Name those in `events`. See data.exclude.", True)
    for run in (
        small_run,
        replace(small_run, findings=(doubt,)),
        replace(small_run.using("pareto"), consensus=None),
    ):
        summary = mmm.report(run)._summary
        warnings = [each.message for each in summary.warnings().findings] if run.warnings else []
        words = " ".join([summary.lead().plain, *summary.statements().values(), *warnings])
        assert not re.search(r"`|mmm |data\.exclude|\b(prior|consensus|ridge|draws?|range)\b", words)
        assert ("It is odd." in words) == (doubt in run.findings)


def test_the_drawn_curves_are_the_models(small_run):
    drawn = curves._curves(View.of_run(small_run))
    exact = response_curves(small_run.model, list(curves._MULTIPLIERS), marginal=False)
    assert drawn[0].ravel() == pytest.approx(exact["response"].to_numpy())
    assert drawn[2].ravel() == pytest.approx(exact["response_high"].to_numpy(), rel=0.01)


def test_a_plan_that_is_a_toss_up_is_not_given_as_an_order(small_run):
    page = mmm.report(planted(small_run, noisy([2] * 6, 1.5), data_weight=0.0)).answer().html()
    assert "Add to" not in page
    assert "test first" in page or "Nothing yet" in page
    assert "whether any channel should" in page


def test_the_waterfall_ends_at_the_total_that_the_headline_divides_by(small_run):
    table = small_run.contributions.assign(actual=1.1 * small_run.contributions["predicted"])
    page = Page("", "", [waterfall_chart(replace(View.of_run(small_run), contributions=table))]).html()
    assert "Unexplained" in page
    assert f"Actual total\\n{amount(table['actual'].sum())}," in page


def test_a_lone_ridge_model_claims_no_certainty(small_run):
    report = mmm.report(replace(small_run.using("pareto"), consensus=None))
    assert "would by this model add" in repr(report)
    assert "Unknown: this is one model" in report.answer().html()
