"""Forecasts and what-ifs."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planning_cases import QUICK, believed, fitted, own_findings, plain_response, with_noise

import mmm
from mmm import InputError
from mmm.planning.display import signed


def messages(result):
    return " ".join(finding.message for finding in result.findings)


@pytest.mark.parametrize("model", ["consensus", "pareto"])
def test_past_dates_without_a_plan_are_the_decomposition(small_run, model):
    periods = mmm.forecast(small_run, dates="last 30", model=model).periods
    expected = small_run.using(model).contributions.tail(30).reset_index(drop=True)
    pd.testing.assert_frame_equal(periods[list(expected)], expected, rtol=1e-10)


def test_a_what_if_reruns_the_adstock():
    market, run = fitted()
    name = market.channels[0]
    plan = market.data.loc[100:109, ["date", name]].assign(**{name: lambda table: table[name] / 2})
    found = mmm.forecast(run, plan, dates="last 30")
    half, full = (run.model.headline_weights[:, 0, 0] @ plain_response(run, 0, [0.5, 1], slice(100, 110)))[
        :, 100:
    ]
    np.testing.assert_allclose(found.periods[name], half, rtol=1e-9, atol=1e-6)
    assert found.change.value == pytest.approx((half - full).sum())
    assert found.change.value < 0


def test_exposure_follows_spend_in_the_past_and_an_allocation_forecasts_its_own_response(small_run):
    for dates in ("last 20", "next 20"):
        plan = mmm.allocate(small_run, dates=dates)
        found = mmm.forecast(small_run, plan)
        np.testing.assert_allclose(
            found.channels["contribution"], plan.channels["planned_response"], rtol=1e-10
        )
        assert found.change.value == pytest.approx(plan.summary.planned_response - plan.summary.response)


@pytest.mark.parametrize("markets", [1, 3])
def test_the_future_is_near_the_truth_and_its_components_add_up(markets):
    market, run = fitted(markets=markets) if markets > 1 else fitted()
    future = market.future[market.future["date"] < market.future["date"].unique()[13]]
    future = future.drop(columns="population", errors="ignore")
    found = mmm.forecast(run, future)
    periods, actual = found.periods, future.groupby("date")["revenue"].sum().to_numpy()
    parts = periods.drop(columns=["date", "actual", "predicted", "predicted_low", "predicted_high"])
    np.testing.assert_allclose(parts.sum(axis=1), periods["predicted"])
    assert np.abs(periods["predicted"] / actual - 1).mean() < 0.06
    assert ((periods["predicted_low"] < actual) & (actual < periods["predicted_high"])).sum() >= 9
    np.testing.assert_allclose(found.markets.groupby("date")["predicted"].sum(), periods["predicted"])
    assert not own_findings(found)
    assert found.periods.equals(mmm.forecast(run, future.sample(frac=1, random_state=0)).periods)


def test_noise_follows_the_closed_form_of_an_autoregression():
    market, run = fitted()
    sd, persistence, leads = 5000.0, 0.8, np.arange(1, 14)
    model = run.model.take(np.zeros(4000, int))
    model = with_noise(model, sd, persistence)
    run = replace(run, consensus=replace(run.consensus, model=model))
    periods = mmm.forecast(run, market.future.head(13)).periods
    last = run.contributions.iloc[-1]
    np.testing.assert_allclose(periods["momentum"], (last["actual"] - last["predicted"]) * persistence**leads)
    widths = 2 * 1.645 * sd * np.sqrt(1 - persistence ** (2 * leads))
    np.testing.assert_allclose(periods["predicted_high"] - periods["predicted_low"], widths, rtol=0.06)


def test_hidden_demand_adds_nothing_to_the_noise_that_already_holds_it():
    market = mmm.simulate("follows_demand", 1, future_periods=13)
    run = mmm.run(market.config | QUICK, market.data)
    sd = run.contributions["hidden_demand"].std()
    model = run.model.take(np.zeros(4000, int))
    model = with_noise(model, sd, 0.0)
    periods = mmm.forecast(replace(run, consensus=replace(run.consensus, model=model)), market.future).periods
    np.testing.assert_allclose(
        periods["predicted_high"] - periods["predicted_low"], 2 * 1.645 * sd, rtol=0.06
    )


def test_what_the_plan_lacks_is_assumed_said_and_widens_the_interval():
    market, run = fitted()
    future, (first, *others) = market.future.head(13), market.channels
    whole, bare = mmm.forecast(run, future), mmm.forecast(run, future[["date", *market.channels]])
    assert "Its last value: price (" in messages(bare)
    assert bare.total.high - bare.total.low > whole.total.high - whole.total.low
    partial = mmm.forecast(run, future[["date", *others]].assign(tvv=1))
    assert f"{first} is not in the plan" in messages(partial)
    assert '"tvv" is not in the model' in messages(partial)
    assert partial.channels["spend"][0] == pytest.approx(market.data[first].iloc[-52:-39].sum())
    assert "before the plan starts" in messages(mmm.forecast(run, future.tail(5)))


@pytest.mark.parametrize(
    ("series", "rule", "expected"),
    [
        (lambda rows: rows % 52 == 30, "a year before", lambda rows: rows % 52 == 30),
        (lambda rows: rows // 40, "last value", lambda rows: np.full(len(rows), 3)),
        (lambda rows: rows % 3 == 0, "long-run average", lambda rows: np.full(len(rows), 44 / 130)),
    ],
)
def test_a_missing_control_follows_the_rule_that_fits_its_past(series, rule, expected):
    _, run = fitted()
    controls = run.dataset.controls | {"promo": series(np.arange(130))[None].astype(float)}
    structure = replace(run.structure, dataset=replace(run.dataset, controls=controls))
    # Without its later effects, a control's part is in proportion to its value.
    plain = run.model.baseline_coefficients * [not term.variant for term in structure.baseline.terms]
    model = replace(run.model, structure=structure, baseline_coefficients=plain)
    found = mmm.forecast(replace(run, structure=structure, consensus=replace(run.consensus, model=model)))
    (note,) = (each.message for each in found.findings if each.topic == "Assumed controls")
    assert re.search(f"{rule}: [^:]*promo", note)
    np.testing.assert_allclose(
        found.periods["promo"], model.headline_baseline[0, -1] * expected(np.arange(130, 143))
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda plan: plan.assign(date=plan["date"] + pd.Timedelta(days=1)), "dated on a Monday"),
        (lambda plan: plan.assign(date=plan["date"] + pd.Timedelta(weeks=76)), "outside the model's range"),
        (lambda plan: plan.drop(index=2), "no row for 2025-07-14"),
        (lambda plan: pd.concat([plan, plan.tail(1)]), "repeats a week"),
        (lambda plan: plan.assign(tv=-1), "is negative"),
        (lambda plan: plan.assign(event="eclipse"), "never saw"),
        (lambda plan: plan.rename(columns={"tv": "telly"}), "no column for any channel"),
        (lambda plan: plan.drop(columns="date").assign(search=1), 'no column "date"'),
    ],
)
def test_a_bad_plan_is_explained(small_run, change, message):
    plan = pd.DataFrame({"date": pd.date_range("2025-06-30", periods=5, freq="7D"), "tv": 1000.0})
    with pytest.raises(InputError, match=message):
        mmm.forecast(small_run, change(plan))


def test_a_channel_of_several_columns_is_planned_by_all_of_them_or_by_their_sum():
    market, run = fitted()
    name, plan = market.channels[0], market.future.head(13)
    whole = mmm.forecast(run, plan)
    media = run.config.media | {name: run.config.media[name].model_copy(update={"spend": ("a", "b")})}
    config = run.config.model_copy(update={"media": media})
    run = replace(run, structure=replace(run.structure, config=config))
    split = plan.assign(a=plan[name] / 4, b=plan[name] * 3 / 4).drop(columns=name)
    for table in (plan, split):
        pd.testing.assert_frame_equal(mmm.forecast(run, table).periods, whole.periods)
    with pytest.raises(InputError, match="only a of the columns"):
        mmm.forecast(run, split.drop(columns="b"))


def test_a_folder_without_a_plan_is_explained(small_run, tmp_path):
    with pytest.raises(InputError, match="holds no plan"):
        mmm.forecast(small_run, tmp_path)


def test_the_horizon_can_be_reached_but_not_passed(small_run):
    periods = mmm.forecast(small_run, dates="next 78").periods
    widths = (periods["predicted_high"] - periods["predicted_low"]).to_numpy()
    assert widths[-13:].mean() > widths[:13].mean()
    with pytest.raises(InputError, match="78 weeks ahead"):
        mmm.forecast(small_run, dates="next 79")


def test_a_plan_names_the_part_of_its_gain_that_its_forecast_shows(small_run):
    plan = mmm.allocate(believed(small_run, 0.8), dates="next 4")
    shown = signed(mmm.forecast(small_run, plan).change.value)
    assert shown != signed(plan.summary.gain.value)
    assert f"{shown} in a forecast of these dates." in messages(plan)


def test_a_plan_repeats_what_undermines_its_model(small_run):
    model = small_run.consensus.model
    inflated = replace(model, coefficients=10 * model.coefficients)
    run = replace(small_run, consensus=replace(small_run.consensus, model=inflated))
    assert "fail" in [finding.status for finding in mmm.allocate(run, dates="next 4").findings]
