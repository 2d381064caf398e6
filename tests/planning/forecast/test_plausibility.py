"""Inputs far from the data, and forecasts that can't happen."""

from dataclasses import replace

import numpy as np
import pytest
from planning_cases import fitted, own_findings

import mmm
from mmm import InputError


def plan_and_run(**options):
    market, run = fitted(**options)
    future = market.future[market.future["date"] < market.future["date"].unique()[13]]
    return future.drop(columns="population", errors="ignore").copy(), run


def topics(forecast):
    return {finding.topic: finding.status for finding in own_findings(forecast)}


def with_baseline(run, term, value):
    """The run with one baseline coefficient set in every draw."""
    coefficients = run.model.baseline_coefficients.copy()
    coefficients[..., [each.name for each in run.structure.baseline.terms].index(term)] = value
    model = replace(run.model, baseline_coefficients=coefficients)
    return replace(run, consensus=replace(run.consensus, model=model))


@pytest.mark.parametrize("options", [{}, {"markets": 3}], ids=["national", "panel"])
def test_a_price_without_its_point_is_refused_with_its_place(options):
    plan, run = plan_and_run(**options)
    row = plan.index[-2]
    plan.loc[row, "price"] = 1770
    where = f" in {plan[run.config.data.market][row]}" if options else ""
    with pytest.raises(InputError, match=f'"price" is 1,770 on {plan["date"][row]:%Y-%m-%d}{where}, and'):
        mmm.forecast(run, plan)


def test_a_control_is_passed_then_questioned_then_refused_as_it_leaves_the_data():
    plan, run = plan_and_run()
    seen = run.dataset.controls["price"][0]
    run = with_baseline(run, "price", 0.0)
    for side, end in ((1, seen.max()), (-1, seen.min())):
        near, untried, far = (plan.assign(price=end + side * each * np.ptp(seen)) for each in (0.3, 3, 11))
        assert not topics(mmm.forecast(run, near))
        assert topics(mmm.forecast(run, untried)) == {"Untried controls": "review"}
        with pytest.raises(InputError, match="so far outside"):
            mmm.forecast(run, far)
        # Nearer values are refused where they would decide the forecast.
        with pytest.raises(InputError, match="so far outside"):
            mmm.forecast(with_baseline(run, "price", run.dataset.target.mean() / np.ptp(seen)), untried)


@pytest.mark.parametrize(("factor", "message"), [(100, "times the most"), (1e-3, "not thousands")])
def test_spend_in_other_units_is_refused(factor, message):
    plan, run = plan_and_run()
    plan[list(run.dataset.paid)] *= factor
    with pytest.raises(InputError, match=message):
        mmm.forecast(run, plan)


def test_huge_spend_just_before_the_dates_is_refused_too():
    plan, run = plan_and_run()
    plan.loc[plan.index[0], run.dataset.paid[0]] = 1e12
    with pytest.raises(InputError, match="times the most"):
        mmm.forecast(run, plan, dates=tuple(plan["date"].dt.date.iloc[[1, -1]]))


def test_bold_plans_are_forecast():
    plan, run = plan_and_run()
    paid = list(run.dataset.paid)
    assert not topics(mmm.forecast(run, plan.assign(**dict.fromkeys(paid, 0))))
    assert topics(mmm.forecast(run, plan.assign(**(plan[paid] * 5)))) == {"Untried spend": "review"}
    assert topics(mmm.forecast(run, plan.assign(**{paid[0]: 1.0}))) == {"Tiny spend": "review"}


@pytest.mark.parametrize(
    ("multiple", "message"), [(-3, "never negative"), (100, "the most that the model saw")]
)
def test_a_forecast_that_cannot_happen_is_refused(multiple, message):
    plan, run = plan_and_run()
    with pytest.raises(InputError, match=message):
        mmm.forecast(with_baseline(run, "slope", multiple * run.dataset.target.mean()), plan)


def test_a_dip_below_zero_within_the_noise_is_pointed_out():
    _, run = plan_and_run()
    lowest = mmm.forecast(run, dates="last 13").periods["predicted"].min()
    intercept = run.model.baseline_coefficients[..., 0]
    lowered = with_baseline(run, "intercept", intercept - lowest - 1)
    assert topics(mmm.forecast(lowered, dates="last 13")) == {"Negative forecast": "review"}
