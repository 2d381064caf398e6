"""What an allocation promises, whatever the model: limits, dates, refusals and the faults of other tools."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planning_cases import QUICK, fitted, with_curves

import mmm
from mmm import InputError
from mmm.planning.allocation import allocator


def by_channel(plan):
    return plan.channels.set_index("channel")


def range_in(error):
    return [
        float(end.replace(",", "")) for end in re.search(r"([\d,]+) to ([\d,]+)", str(error.value)).groups()
    ]


@pytest.mark.parametrize("model", ["consensus", "pareto"])
def test_the_default_moves_the_windows_budget_and_starts_from_the_decomposition(small_run, model):
    plan, channels = mmm.allocate(small_run, model=model), small_run.using(model).channels
    table = plan.channels
    assert list(table)[:5] == ["channel", "spend", "planned_spend", "response", "planned_response"]
    np.testing.assert_allclose(table["response"], channels["contribution"], rtol=1e-12)
    np.testing.assert_allclose(table["spend_share"], channels["spend_share"], rtol=1e-12)
    assert table["planned_spend"].sum() == pytest.approx(channels["spend"].sum(), rel=1e-9)
    assert (table["planned_spend"] / table["spend"]).between(0.5, 2).all()
    np.testing.assert_allclose(plan.plan[list(table["channel"])].sum(), table["planned_spend"], rtol=1e-12)
    gain = plan.summary.gain
    assert gain.low < gain.value <= gain.high
    # Only a ridge model's interval is stretched to reach its own figure.
    assert gain.value < gain.high or model == "pareto"


def test_a_flighted_channels_share_is_its_total_over_all_spend_and_its_pauses_stay(small_run):
    plan = mmm.allocate(small_run, dates="last 52")
    today = plan.today.drop(columns="date")
    assert (today["tv"] == 0).any()
    assert by_channel(plan)["spend_share"]["tv"] == pytest.approx(today["tv"].sum() / today.sum().sum())
    assert ((plan.plan["tv"] == 0) == (today["tv"] == 0)).all()


def test_two_dates_and_last_n_are_the_same_rows(small_run):
    counted, dated = (mmm.allocate(small_run, dates=each) for each in ("last 10", "2025-04-21 to 2025-06-23"))
    assert len(counted.plan) == 10
    pd.testing.assert_frame_equal(counted.channels, dated.channels)
    returns = mmm.roi(small_run, "last 10")
    pd.testing.assert_frame_equal(returns, mmm.roi(small_run, ("2025-04-21", "2025-06-23")))
    returns = returns[returns["level"] == "channel"]
    np.testing.assert_allclose(counted.channels["response"], returns["contribution"], rtol=1e-12)
    np.testing.assert_allclose(
        returns["contribution"], small_run.contributions[returns["channel"]].tail(10).sum()
    )


def test_returns_by_period_add_up_and_curves_agree_with_the_allocator(small_run):
    for by in ("quarter", "year"):
        summed = mmm.roi(small_run, by=by).groupby("channel", sort=False)["contribution"].sum()
        np.testing.assert_allclose(summed.drop("all media"), small_run.channels["contribution"])
    curves = mmm.curves(small_run, "last 20", multipliers=[1.5])
    plan = mmm.allocate(small_run, dates="last 20", bounds=(1.5, 1.5), budget="+50%")
    np.testing.assert_allclose(curves["response"], plan.channels["planned_response"], rtol=1e-12)


def test_a_candidates_curves_borrow_the_consensuss_intervals(small_run):
    ridge, consensus = (
        mmm.curves(small_run, multipliers=[1], model=name) for name in ("pareto", "consensus")
    )
    np.testing.assert_allclose(ridge["response"], small_run.using("pareto").channels["contribution"])
    np.testing.assert_allclose(
        ridge["response_high"], np.maximum(consensus["response_high"], ridge["response"])
    )


def test_wider_bounds_never_lower_the_optimum_and_today_is_the_floor(small_run):
    widths = [(1, 1), (0.95, 1.05), (0.7, 1.3), (0.5, 2), (0.2, 4), (0, 10)]
    for model in ("consensus", "pareto"):
        plans = (mmm.allocate(small_run, model=model, bounds=bounds, bold=True) for bounds in widths)
        gains = [plan.summary.model_gain for plan in plans]
        assert gains[0] == 0 < gains[1]
        assert (np.diff(gains) > -1e-5 * gains[-1]).all()


def test_a_lock_a_zero_and_no_spend_stay_and_inherit_the_same_carryover(small_run):
    dates = small_run.dataset.calendar.dates
    tv, *_, display, _ = small_run.dataset.spend[0]
    rows = (row for row in range(20, len(tv)) if tv[row - 1] > 0 and not tv[row : row + 3].any())
    pause = next(row for row in rows if display[row : row + 3].all())
    limits = {"search": "locked", "social": {"max": 0}}
    span = (str(dates[pause]), str(dates[pause + 2]))
    plan = mmm.allocate(small_run, dates=span, channels=limits, bounds=(0.5, 20))
    table = by_channel(plan)
    assert table["planned_spend"][["tv", "social"]].tolist() == [0, 0]
    assert table["planned_spend"]["search"] == table["spend"]["search"]
    assert table["planned_spend"].sum() == pytest.approx(table["spend"].sum(), rel=1e-9)
    assert table["planned_response"]["tv"] == table["response"]["tv"] > 0
    inherited = mmm.curves(small_run, span, multipliers=[0]).set_index("channel")["response"]
    assert table["planned_response"]["social"] == pytest.approx(inherited["social"])
    funded = mmm.allocate(small_run, dates=span, channels={"tv": {"max": 30_000}})
    assert funded.plan["tv"].tolist() == pytest.approx([funded.plan["tv"].sum() / 3] * 3)
    assert funded.plan["tv"].sum() > 0


def test_a_channel_without_effect_counts_in_the_budget_and_moves_within_its_bounds():
    run = with_curves(fitted()[1], 0.3, 1.0, 1.0, [3, 3, 0])
    table = mmm.allocate(run, bounds=(0.9, 3)).channels
    assert table["planned_spend"][2] == pytest.approx(0.9 * table["spend"][2])
    assert table["planned_spend"].sum() == pytest.approx(table["spend"].sum())
    everything = mmm.allocate(run, budget="2x").channels
    np.testing.assert_allclose(everything["planned_spend"], 2 * table["spend"])


@pytest.mark.parametrize("scale", [1e-4, 1, 1e6])
def test_an_interior_optimum_has_equal_marginal_returns_in_any_currency(scale):
    def multiples(scale):
        run = fitted()[1]
        dataset = replace(run.dataset, spend=run.dataset.spend * scale, activity=run.dataset.activity * scale)
        structure = replace(run.structure, dataset=dataset)
        consensus = replace(run.consensus, model=replace(run.consensus.model, structure=structure))
        run = with_curves(replace(run, structure=structure, consensus=consensus), 0.4, 0.9, 1.0, [3, 3.5, 4])
        return mmm.allocate(run, bounds=(0.1, 5), bold=True).channels

    table = multiples(scale)
    assert (table["binds"] == "").all()
    np.testing.assert_allclose(table["planned_marginal_roi"], table["planned_marginal_roi"][0], rtol=1e-3)
    np.testing.assert_allclose(table["spend_change"], multiples(1)["spend_change"], atol=1e-3)


@pytest.mark.parametrize("budget", ["0.4x", "2.1x"])
def test_a_budget_beyond_the_bounds_is_refused_with_a_range_whose_ends_work(small_run, budget):
    with pytest.raises(InputError, match="can't be spent") as error:
        mmm.allocate(small_run, budget=budget)
    total = small_run.channels["spend"].sum()
    assert range_in(error) == pytest.approx([total / 2, total * 2], abs=0.5)
    for end in range_in(error):
        assert mmm.allocate(small_run, budget=end).summary.planned_spend == pytest.approx(end, abs=0.5)


@pytest.mark.parametrize("goal", ["target_roas", "target_response"])
def test_a_target_out_of_reach_is_refused_with_the_best_there_is(small_run, goal):
    with pytest.raises(InputError, match="out of reach") as error:
        mmm.allocate(small_run, **{goal: 1e9})
    best = float(re.search(r"at most ([\d,.]*\d)", str(error.value))[1].replace(",", ""))
    summary = mmm.allocate(small_run, **{goal: 0.999 * best}).summary
    reached = summary.planned_roi if goal == "target_roas" else summary.planned_response
    assert reached == pytest.approx(best, rel=2e-3)
    with pytest.raises(InputError, match="out of reach"):
        mmm.allocate(small_run, **{goal: 1.001 * best})


def test_a_failed_solve_is_never_a_plan(small_run, monkeypatch):
    monkeypatch.setattr(allocator, "optimum", lambda problem, _: (problem.limits.upper, 0.0))
    with pytest.raises(mmm.MMMError, match="no plan"):
        mmm.allocate(small_run)


def test_a_named_limit_overrides_the_bounds_and_is_reported_when_it_binds(small_run):
    groups = {"rest": {"channels": ["search", "display"], "max_share": 0.17}}
    plan = mmm.allocate(
        small_run, channels={"radio": {"max": "0.2x"}, "video": {"min": "2.5x"}}, groups=groups
    )
    table = by_channel(plan)
    assert table["spend_change"][["radio", "video"]].tolist() == pytest.approx([-0.8, 1.5])
    assert table["planned_spend_share"][["search", "display"]].sum() == pytest.approx(0.17)
    assert plan.limits.set_index("limit")["binds"].to_dict() == {
        "groups.rest": "max", "channels.radio": "max", "channels.video": "min",
    }  # fmt: skip
    seen = small_run.dataset.spend[0, 3, small_run.dataset.window].max()
    assert table["periods_above_seen"]["video"] == (plan.plan["video"] > seen).sum() > 0
    assert any(each.topic == "Untried spend" and "video" in each.message for each in plan.findings)


def test_future_periods_start_from_last_year_and_follow_a_pattern(small_run, tmp_path):
    plan = mmm.allocate(small_run, dates="next 4", pattern="even", channels={"social": "locked"})
    np.testing.assert_array_equal(plan.today["search"], small_run.dataset.spend[0, 1, -52:-48])
    assert plan.plan["search"].nunique() == 1
    assert plan.plan["social"].equals(plan.today["social"])
    pattern = plan.today[["date"]].assign(search=[1, 0, 0, 3])
    pattern.to_csv(tmp_path / "pattern.csv", index=False)
    shaped = mmm.allocate(small_run, dates="next 4", pattern=tmp_path / "pattern.csv").plan["search"]
    assert (shaped / shaped.sum()).tolist() == pytest.approx([0.25, 0, 0, 0.75])
    with pytest.raises(InputError, match="no row for 2025-07-28"):
        mmm.allocate(small_run, dates="next 5", pattern=tmp_path / "pattern.csv")


def test_a_panel_moves_money_across_markets_within_limits_on_either():
    _, run = fitted(markets=3)
    markets, channels = run.dataset.markets, run.dataset.paid
    free = mmm.allocate(run, bold=True)
    np.testing.assert_allclose(free.markets["response"], run.markets["contribution"], rtol=1e-12)
    np.testing.assert_allclose(free.channels["response"], run.channels["contribution"], rtol=1e-12)
    assert not np.allclose(
        *free.markets.groupby("market")[["spend", "planned_spend"]].sum().T.to_numpy(), rtol=1e-3
    )
    plan = mmm.allocate(
        run,
        bold=True,
        markets={markets[0]: ["1x", "1x"], markets[1]: "locked"},
        channels={channels[0]: {"max": "0.9x"}},
        groups={"one": {"markets": [markets[2]], "channels": [channels[1]], "min": "1.2x"}},
    )
    cells = plan.markets.set_index(["market", "channel"])
    assert cells["planned_spend"][markets[0]].sum() == pytest.approx(cells["spend"][markets[0]].sum())
    assert cells["planned_spend"][markets[1]].equals(cells["spend"][markets[1]])
    assert cells["spend_change"][markets[2], channels[1]] >= 0.2 - 1e-9
    assert plan.channels["spend_change"][0] <= -0.1 + 1e-9
    assert plan.summary.gain.value < free.summary.gain.value
    assert mmm.forecast(run, plan).channels["contribution"].tolist() == pytest.approx(
        plan.channels["planned_response"].tolist()
    )


def test_without_a_consensus_there_is_a_plan_but_no_claim_of_certainty():
    market, _ = fitted()
    run = mmm.run(market.config | QUICK | {"consensus": False}, market.data)
    plan = mmm.allocate(run)
    assert plan.summary.gain.value > 0
    assert np.isnan([plan.summary.gain.low, plan.summary.probability_of_gain]).all()
    assert "chance" not in plan.verdict
    with pytest.raises(InputError, match="no consensus"):
        mmm.allocate(run, cautious=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"channels": {"tvv": "locked"}}, 'Did you mean "tv"'),
        ({"channels": {"tv": [0.8, 1.2]}}, "write 0.8x"),
        ({"channels": {"tv": {"max": "40%"}}}, "not an amount"),
        ({"channels": {"tv": ["2x", "1x"]}}, "above its max"),
        ({"channels": {"tv": {"max": 1e15}}}, "far beyond"),
        ({"markets": {"north": "locked"}}, "isn't a panel"),
        (
            {"groups": {"g": {"channels": ["tv", "radio"], "max": "0.1x"}}},
            r"groups\.g.*let it spend [\d,]+ to",
        ),
        ({"groups": {"g": {"channels": ["tv", "radio"], "min_share": 0.9}}}, "a share of at least 0.9"),
        ({"margin": 40}, "write 0.4"),
        ({"pattern": "evenly"}, "today, even, best"),
        ({"budget": -5}, "not an amount"),
        ({"budget": float("nan")}, "not an amount"),
        ({"budgett": 5}, "budget"),
        ({"margin": 0.3, "target_roas": 2}, "different goals"),
        ({"dates": "next 200"}, "up to 78 weeks ahead"),
        ({"dates": "last 0"}, "holds no week"),
        ({"dates": "last 3 months"}, "weekly data"),
        ({"dates": "2020-01-01 to 2023-01-01"}, "Stay within 2022-03-14"),
        ({"dates": "March"}, "can't be read"),
        ({"dates": 13}, "can't be read"),
    ],
)
def test_a_bad_request_is_explained(small_run, settings, message):
    with pytest.raises(InputError, match=message):
        mmm.allocate(small_run, **settings)
