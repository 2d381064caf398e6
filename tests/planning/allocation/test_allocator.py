"""The allocator's optimum, against brute force on textbook formulas and against Robyn's plans."""

import re

import numpy as np
import pytest
from planning_cases import fitted, plain_response, with_curves

import mmm
from benchmarks.planning_robyn import against_robyn
from mmm.reporting.pages.allocation import allocation_page

# Early enough that the year of carryover after it lies within the data.
ROWS, AND_A_YEAR = slice(30, 50), slice(30, 102)
BOUNDS = (0.0, 3.0)


def s_curves(seed):
    rng = np.random.default_rng(seed)
    spans = ((0, 0.7), (2, 5), (0.8, 2.5), (2, 6))
    return with_curves(fitted()[1], *(rng.uniform(*span, 3) for span in spans))


def allocate(run, **settings):
    dates = tuple(run.dataset.calendar.dates[ROWS][[0, -1]].tolist())
    return mmm.allocate(
        run, **{"dates": dates, "bounds": BOUNDS, "bold": "cautious" not in settings} | settings
    )


def on_a_grid(run, steps=61):
    """Every combination of three spends: those, the response within the dates, and all of it."""
    multipliers = np.linspace(*BOUNDS, steps)
    curves = [plain_response(run, channel, multipliers, ROWS)[:, 0] for channel in range(3)]
    spend = np.meshgrid(*np.outer(run.dataset.spend[0, :, ROWS].sum(axis=1), multipliers), indexing="ij")
    within, whole = (
        sum(np.meshgrid(*(curve[:, rows].sum(axis=1) for curve in curves), indexing="ij"))
        for rows in (ROWS, AND_A_YEAR)
    )
    return np.array(spend), within, whole


def draws_for(run, spends):
    """(plans, draws): the whole response to each of the plans (channels, plans)."""
    today = run.dataset.spend[0, :, ROWS].sum(axis=1)
    return sum(
        plain_response(run, channel, spends[channel] / today[channel], ROWS)[..., AND_A_YEAR].sum(axis=2)
        for channel in range(3)
    )


def whole_response(run, plan):
    return draws_for(run, plan.channels[["planned_spend"]].to_numpy()).item()


def plans_that_spend(budget, today, steps):
    first, second = (each.ravel() for each in np.meshgrid(*np.outer(today[:2], np.linspace(*BOUNDS, steps))))
    plans = np.array([first, second, budget - first - second])
    return plans[:, (plans[2] >= 0) & (plans[2] <= BOUNDS[1] * today[2])]


@pytest.mark.parametrize("seed", range(8))
def test_a_budget_on_s_curves_earns_what_brute_force_finds(seed):
    run = s_curves(seed)
    plan = allocate(run, budget=f"{0.4 + 0.2 * seed:.1f}x")
    today = plan.channels["spend"].to_numpy()
    best = draws_for(run, plans_that_spend(plan.summary.planned_spend, today, 101)).max()
    assert plan.summary.planned_spend == pytest.approx((0.4 + 0.2 * seed) * today.sum(), rel=1e-9)
    assert best * (1 - 1e-6) <= whole_response(run, plan) <= best * 1.01
    assert plan.summary.gain.value == pytest.approx(
        whole_response(run, plan) - draws_for(run, today[:, None]).item()
    )


def test_the_s_curves_have_optima_that_a_climb_from_today_misses():
    from scipy.optimize import minimize

    def climbed(run, today):
        unit = draws_for(run, today[:, None]).item()
        found = minimize(
            lambda multiples: -draws_for(run, (multiples * today)[:, None]).item() / unit,
            np.ones(3),
            bounds=[BOUNDS] * 3,
            constraints={"type": "eq", "fun": lambda multiples: multiples @ today / today.sum() - 1},
        )
        return -found.fun * unit

    runs = [s_curves(seed) for seed in range(8)]
    today = runs[0].dataset.spend[0, :, ROWS].sum(axis=1)
    ratios = [whole_response(run, allocate(run)) / climbed(run, today) for run in runs]
    assert min(ratios) > 1 - 1e-4  # the first grid can't tell two optima apart that are closer than this
    assert max(ratios) > 1.003


@pytest.mark.parametrize("seed", range(3))
def test_the_other_goals_match_brute_force(seed):
    run = s_curves(seed)
    spends, within, whole = on_a_grid(run)
    total = spends.sum(axis=0)

    own = whole - whole[0, 0, 0]
    roas = 1.1 * own[-1, -1, -1] / total.max()
    plan = allocate(run, target_roas=roas)
    assert whole_response(run, plan) - whole[0, 0, 0] >= roas * plan.summary.planned_spend * (1 - 1e-6)
    assert 1 - 1e-6 <= whole_response(run, plan) / whole[own >= roas * total].max() <= 1.02
    assert allocate(run, target_cpa=1 / roas).summary.planned_spend == pytest.approx(
        plan.summary.planned_spend
    )

    need = 0.5 * within.max()
    plan = allocate(run, target_response=need)
    assert plan.summary.planned_response == pytest.approx(need, rel=1e-5)
    assert 0.97 <= plan.summary.planned_spend / total[within >= need].min() <= 1 + 1e-6

    plan = allocate(run, margin=0.9)
    profit = 0.9 * whole_response(run, plan) - plan.summary.planned_spend
    assert 1 - 1e-6 <= profit / (0.9 * whole - total).max() <= 1.01


def slow_curves(draws=1, alpha=1.0):
    """Much of the response on the dates is carryover, and much of what they buy comes after them."""
    rng = np.random.default_rng(4)
    size = [4, 3, 2.5] * rng.lognormal(0, 0.3, (draws, 3))
    return with_curves(fitted()[1], [0.85, 0.7, 0.2], alpha, 1.5, size)


def test_every_ratio_is_what_the_spend_on_the_dates_buys():
    run = slow_curves()
    plan = allocate(run, bounds=(0.5, 2), budget="+20%")
    table, nothing = plan.channels, draws_for(run, np.zeros((3, 1))).item()
    for prefix in ("", "planned_"):
        spend = table[f"{prefix}spend"].to_numpy()
        own = draws_for(run, np.diag(spend))[:, 0] - nothing
        # Brute force stops after a year, when 0.85 ** 52 of the slowest stock remains.
        np.testing.assert_allclose(table[f"{prefix}roi"], own / spend, rtol=2e-4)
        assert getattr(plan.summary, f"{prefix}roi") == pytest.approx(own.sum() / spend.sum(), rel=2e-4)
        assert table[f"{prefix}response"][0] > 1.1 * own[0]
    np.testing.assert_allclose(mmm.forecast(run, plan).channels["roi"], own / spend, rtol=2e-4)
    assert f">{own.sum() / spend.sum():.2f}<" in allocation_page(plan).html()


def test_the_chance_of_a_target_roas_leaves_out_each_draws_own_carryover():
    run = slow_curves(200)
    plan = allocate(run, target_roas=1.0)
    spend = plan.channels["planned_spend"].to_numpy()
    planned, nothing = draws_for(run, np.column_stack([spend, np.zeros(3)]))
    assert plan.summary.planned_roi == pytest.approx(1.0, rel=1e-5)
    assert plan.summary.probability_of_target == (planned - nothing >= spend.sum()).mean()


@pytest.mark.parametrize("alpha", [1.0, 2.5])
def test_carryover_alone_meets_no_target_roas_and_the_refusal_gives_the_best_there_is(alpha):
    run = slow_curves(alpha=alpha)
    with pytest.raises(mmm.InputError, match="out of reach") as error:
        allocate(run, target_roas=50)
    stated = float(re.search(r"at most ([\d.]*\d)", str(error.value))[1])
    # The best ratio of a sum is that of its best part.
    spends = np.outer(run.dataset.spend[0, :, ROWS].sum(axis=1), np.geomspace(1e-5, BOUNDS[1], 300))
    alone = np.hstack([spends * only[:, None] for only in np.eye(3)])
    own = draws_for(run, alone)[:, 0] - draws_for(run, np.zeros((3, 1))).item()
    assert stated == pytest.approx((own / alone.sum(axis=0)).max(), rel=2e-3)
    for share in (0.5, 0.9, 0.99):
        assert allocate(run, target_roas=share * stated).summary.planned_roi >= share * stated * (1 - 1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_overlapping_groups_and_a_cap_match_brute_force(seed):
    run = s_curves(seed)
    names, (spends, _, whole) = run.dataset.paid, on_a_grid(run)
    today, total = spends[:, 20, 20, 20], spends.sum(axis=0)
    groups = {"a": {"channels": names[:2], "max": "1.3x"}, "b": {"channels": names[1:], "min_share": 0.6}}
    plan = allocate(run, margin=2, budget="1.5x", groups=groups)
    allowed = (spends[:2].sum(axis=0) <= 1.3 * today[:2].sum()) & (spends[1:].sum(axis=0) >= 0.6 * total)
    best = (2 * whole - total)[allowed & (total <= 1.5 * today.sum())].max()
    spend = plan.channels["planned_spend"].to_numpy()
    assert spend[:2].sum() <= 1.3 * today[:2].sum() * (1 + 1e-9)
    assert spend[1:].sum() >= 0.6 * spend.sum() * (1 - 1e-9)
    assert spend.sum() <= 1.5 * today.sum() * (1 + 1e-9)
    assert 1 - 1e-6 <= (2 * whole_response(run, plan) - spend.sum()) / best <= 1.03


def test_the_cautious_plan_has_the_best_low_quantile():
    rng = np.random.default_rng(0)
    # The first channel is best on average but may be useless; the second is surely better than the third.
    size = np.array([4.5, 4, 2]) * rng.lognormal(0, [0.9, 0.1, 0.1], (200, 3))
    run = with_curves(fitted()[1], 0.3, 1.0, 1.5, size)
    default, cautious = allocate(run), allocate(run, cautious=True)
    today = default.channels["spend"].to_numpy()

    def low_gain(plans):
        return np.quantile(draws_for(run, plans) - draws_for(run, today[:, None]), 0.1, axis=1)

    best = low_gain(plans_that_spend(today.sum(), today, 46)).max()
    ours, usual = (
        low_gain(plan.channels[["planned_spend"]].to_numpy()).item() for plan in (cautious, default)
    )
    assert ours >= 0.97 * best > 0
    assert usual < 0.9 * best
    assert cautious.summary.gain.value < default.summary.gain.value


def test_the_cautious_plan_stays_put_when_nothing_is_known():
    rng = np.random.default_rng(1)
    run = with_curves(fitted()[1], 0.3, 1.0, 1.5, [3.5, 3, 3] * rng.lognormal(0, 1.5, (200, 3)))
    plan = allocate(run, cautious=True)
    assert plan.channels["planned_spend"].tolist() == plan.channels["spend"].tolist()
    assert "No change" in [finding.topic for finding in plan.findings]


def test_the_gain_its_interval_and_its_probability_come_from_the_draws():
    rng = np.random.default_rng(2)
    run = with_curves(fitted()[1], 0.4, 1.2, 1.5, [4, 3, 2.5] * rng.lognormal(0, 0.5, (200, 3)))
    plan = allocate(run)
    planned, today = draws_for(run, plan.channels[["planned_spend", "spend"]].to_numpy())
    summary = plan.summary
    assert [summary.gain.low, summary.gain.high] == pytest.approx(np.quantile(planned - today, [0.05, 0.95]))
    assert summary.probability_of_gain == (planned > today).mean()
    assert 0.5 < summary.probability_of_gain < 1


def test_the_chance_of_a_target_is_counted_over_the_draws():
    rng = np.random.default_rng(3)
    run = with_curves(fitted()[1], 0.0, 1.0, 1.5, [4, 3, 2.5] * rng.lognormal(0, 0.5, (200, 3)))
    relative = allocate(run, target_response="-10%")
    absolute = allocate(run, target_response=0.9 * relative.summary.response)
    multiples = (relative.channels["planned_spend"] / relative.channels["spend"]).to_numpy()
    planned, today = sum(
        plain_response(run, channel, [multiples[channel], 1], ROWS)[..., ROWS].sum(axis=2)
        for channel in range(3)
    )
    assert relative.summary.probability_of_target == (planned >= 0.9 * today).mean()
    assert absolute.summary.probability_of_target == (planned >= 0.9 * relative.summary.response).mean()


def test_the_frontier_is_the_best_plan_at_each_budget():
    run = s_curves(0)
    frontier = allocate(run).frontier
    assert frontier["response"].is_monotonic_increasing
    for row in frontier.iloc[[3, 6, 9]].itertuples():
        best = allocate(run, budget=row.budget).summary
        assert row.response == pytest.approx(best.response + best.gain.value, rel=2e-3)


def test_plans_are_at_least_as_good_as_robyns(shared):
    table = against_robyn(shared / "reference" / "robyn")
    assert len(table) == 18
    assert table["above_robyn"].min() > -1e-7
