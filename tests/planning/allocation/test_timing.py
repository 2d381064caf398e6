"""`pattern: best`, rules on each period, and prices: against brute force on textbook formulas."""

from itertools import groupby, product

import numpy as np
import plain_formulas as plain
import pytest
from planning_cases import believed, fitted, with_curves

import mmm
from mmm.planning.allocation.flighting import Flighting
from mmm.planning.allocation.pacing import fill
from mmm.reporting.pages.allocation import allocation_page

FIRST, WEEKS, STEPS = 30, 5, 12
ROWS = slice(FIRST, FIRST + WEEKS)


def dates_of(run, rows=ROWS):
    return tuple(run.dataset.calendar.dates[rows][[0, -1]].tolist())


def flights(spend):
    return [len(list(weeks)) for is_on, weeks in groupby(spend, bool) if is_on]


def bought(run, channel, spends, prices=1.0):
    """(plans,): what the spend (plans, WEEKS) buys, within a year of its end."""
    parameters = {key: each.item() for key, each in run.model.parameters(channel).items()}
    media = np.tile(run.dataset.media[0, channel, : FIRST + WEEKS + 52], (len(spends) + 1, 1))
    media[:, ROWS] = np.vstack([spends / prices, np.zeros(WEEKS)])
    lags = np.arange(media.shape[1]) - np.arange(media.shape[1])[:, None]
    stock = media @ np.triu(parameters["theta"] ** np.abs(lags))
    response = plain.hill(stock, parameters["alpha"], parameters["half_saturation"]).sum(axis=1)
    return run.model.coefficients[0, 0, channel] * (response[:-1] - response[-1])


@pytest.mark.parametrize("seed", range(6))
def test_the_best_timing_earns_what_brute_force_finds(seed):
    rng = np.random.default_rng(seed)
    spans = ((0, 0.7), (0.7, 1.2) if seed % 2 else (1.5, 4), (0.6, 2), (2, 6))
    run = with_curves(fitted()[1], *(rng.uniform(*span, 3) for span in spans))
    (first, second, third), dates = run.dataset.paid, run.dataset.calendar.dates[ROWS].tolist()
    budget = run.dataset.spend[0, :2, ROWS].sum()
    step, season = budget / STEPS, rng.uniform(0.7, 1.5, WEEKS)
    plan = mmm.allocate(
        run,
        dates=dates_of(run),
        pattern="best",
        bold=True,
        channels={first: [0, budget], second: [0, budget], third: "locked"},
        timing={
            first: {"floor": 2 * step, "cap": 4 * step, "min_flight": 2 + seed // 4},
            second: {"blackout": dates[seed % WEEKS]},
        },
        prices={
            second: {
                "season": {
                    f"{day} to {day + np.timedelta64(6, 'D').item()}": each
                    for day, each in zip(dates, season, strict=True)
                }
            }
        },
    )
    lattice = np.array([each for each in product(range(STEPS + 1), repeat=WEEKS) if sum(each) <= STEPS])
    keeps_rules = [
        [
            set(each) <= {0, 2, 3, 4} and min(flights(each), default=9) >= 2 + seed // 4
            for each in lattice.tolist()
        ],
        lattice[:, seed % WEEKS] == 0,
    ]
    best = np.full((2, STEPS + 1), -np.inf)
    for channel, prices in enumerate([1.0, season]):
        allowed = lattice[keeps_rules[channel]]
        np.maximum.at(best[channel], allowed.sum(axis=1), bought(run, channel, step * allowed, prices))
    spend = plan.plan[[first, second]].to_numpy().T
    ours = bought(run, 0, spend[:1]) + bought(run, 1, spend[1:], season)
    assert ours.item() >= 0.995 * (best[0] + best[1, ::-1]).max()
    assert ours.item() == pytest.approx(plan.channels["planned_own_response"][:2].sum(), rel=1e-6)
    assert spend.sum() == pytest.approx(budget)
    assert spend[1, seed % WEEKS] == 0
    assert min(flights(spend[0]), default=9) >= 2 + seed // 4
    assert all(2 - 1e-9 <= each <= 4 + 1e-9 for each in spend[0][spend[0] > 0] / step)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_of_many_periods_nears_the_best_flights(seed):
    rng, slots = np.random.default_rng(seed), 13
    season, carry = (
        rng.uniform(0.6, 1.4, slots),
        np.triu(0.4 ** np.abs(np.arange(slots) - np.arange(slots)[:, None])),
    )

    def value(spend):
        return plain.hill(spend @ carry, 3.0, 1.6) @ season

    masks = np.array([each for each in product((0, 1), repeat=slots) if min(flights(each), default=0) >= 2])
    masks = masks[(masks.sum(axis=1) >= 3) & (masks.sum(axis=1) <= 8)]
    found = Flighting(value, 8.0, np.ones(slots), np.full(slots, 3.0), 2, np.ones(slots, int)).best([])
    assert found.sum() == pytest.approx(8.0)
    assert min(flights(found)) >= 2
    assert value(found) >= value(8 * masks / masks.sum(axis=1, keepdims=True)).max()


def test_without_carryover_spend_follows_prices_as_the_closed_form_says():
    run, rows = with_curves(fitted()[1], 0.0, 1.0, 1.0, [3, 3, 3]), slice(20, 46)
    name, half = run.dataset.paid[1], run.model.parameters(1)["half_saturation"].item()
    settings = {"dates": dates_of(run, rows), "pattern": "best", "bounds": (1, 1), "bold": True}
    days = run.dataset.calendar.dates[rows].tolist()
    plan = mmm.allocate(run, prices={name: {"season": {f"{days[13]} to 2099-01-01": 1.5}}}, **settings).plan
    # The slope of x / (x + price * half) is the same in every week.
    prices = np.repeat([1.0, 1.5], 13)
    level = (plan[name].sum() + half * prices.sum()) / np.sqrt(prices).sum()
    np.testing.assert_allclose(plan[name], level * np.sqrt(prices) - half * prices, rtol=0.01)


def test_a_price_that_rises_with_spend_is_paid_by_each_period():
    run = with_curves(fitted()[1], 0.5, 1.0, 1.0, [3, 3, 3])
    name, usual = run.dataset.paid[1], run.dataset.spend[0, 1, -52:].mean()
    prices = {name: {"rise": 0.3, "season": dict.fromkeys(["jan", "February", "mar"], 1.0)}}
    plan = mmm.allocate(run, dates=dates_of(run), bounds=(2, 2), budget="2x", prices=prices)
    spend = plan.plan[name].to_numpy()[None]
    expected = bought(run, 1, spend, 1 + 0.3 * (spend / usual - 1)).item()
    assert plan.channels["planned_own_response"][1] == pytest.approx(expected, rel=1e-6)
    assert expected < 0.95 * bought(run, 1, spend).item()


@pytest.mark.parametrize("dates", ["last 13", "next 26"])
def test_a_forecast_of_the_plans_file_pays_its_prices(small_run, tmp_path, dates):
    prices = {"tv": {"season": {"2000-01-01 to 2099-01-01": 1.5}}, "social": {"rise": 0.4}}
    plan = mmm.allocate(small_run, dates=dates, budget="+20%", prices=prices, bold=True)
    plan.plan.to_csv(tmp_path / "plan.csv", index=False)
    forecast, summary = mmm.forecast(small_run, tmp_path / "plan.csv"), plan.summary
    np.testing.assert_allclose(forecast.channels["own_response"], plan.channels["planned_own_response"], 1e-6)
    assert forecast.change.value == pytest.approx(summary.planned_response - summary.response)
    assert "Unused column" not in [each.topic for each in forecast.findings]
    assert "tv (price)" not in allocation_page(plan).html()
    with pytest.raises(mmm.InputError, match=r"tv \(price\).*0.1 to 10"):
        mmm.forecast(small_run, plan.plan.assign(**{"tv (price)": 150}))


def test_timing_changes_only_where_its_gain_is_likely():
    """Flights pay under half of the draws of the first model, and lose under all of the second's."""
    flighted = int((fitted()[1].dataset.spend[0] == 0).sum(axis=1).argmax())
    name, settings = (
        fitted()[1].dataset.paid[flighted],
        {"dates": "last 26", "pattern": "best", "bounds": (1, 1)},
    )
    unsure = with_curves(fitted()[1], 0.1, np.tile([[0.6], [0.6], [0.6], [4.0]], (5, 3)), 2.0, [3, 3, 3])
    sure = with_curves(fitted()[1], 0.1, np.tile([[0.6], [0.8]], (10, 3)), 2.0, [3, 3, 3])
    kept, changed = (mmm.allocate(run, **settings) for run in (unsure, sure))
    assert kept.plan[name].equals(kept.today[name])
    assert name in mmm.allocate(unsure, bold=True, **settings).retimed
    assert name in changed.retimed
    assert changed.summary.timing_gain.low > 0
    assert changed.plan[name].max() <= sure.dataset.spend[0, flighted].max()
    assert f"The timing of {name}" in allocation_page(changed).html()
    assert name not in mmm.allocate(believed(sure, low=[name]), **settings).retimed


@pytest.mark.parametrize("pattern", ["today", "even", "best"])
def test_floors_caps_and_blackouts_hold_under_every_pattern(small_run, pattern):
    timing = {"tv": {"floor": 5000, "cap": "0.9x"}, "search": {"cap": 9000}}
    found = mmm.allocate(
        small_run, dates="next 13", pattern=pattern, timing=timing, blackout="2025-07-16 to 2025-07-21"
    )
    plan = found.plan.set_index("date")
    is_out = plan.index.isin(np.array(["2025-07-14", "2025-07-21"], "datetime64[D]"))
    tv = small_run.dataset.spend[0, 0, -52:]
    assert (plan[is_out] == 0).all(axis=None)
    assert plan["tv"][~is_out].between(5000, 0.9 * tv[tv > 0].mean() * (1 + 1e-9)).all()
    assert plan["search"].max() <= 9000
    assert plan.sum(axis=None) == pytest.approx(found.summary.spend)
    forecast = mmm.forecast(small_run, found).channels
    np.testing.assert_allclose(forecast["contribution"], found.channels["planned_response"])


def test_a_panel_shares_a_cap_among_its_markets_and_keeps_flights_in_each():
    run = fitted(markets=3)[1]
    name = run.dataset.paid[1]
    cap = 1.3 * run.dataset.spend[:, 1, -52:].sum(axis=0).mean()
    plan = mmm.allocate(
        run, dates="next 10", pattern="best", timing={name: {"cap": cap, "min_flight": 4}}
    ).plan
    assert plan.groupby("date")[name].sum().max() <= cap * (1 + 1e-9)
    assert min(min(flights(own)) for _, own in plan.groupby("market")[name]) >= 4


def test_filling_meets_any_total_between_the_floors_and_the_caps():
    rng = np.random.default_rng(0)
    for _ in range(200):
        floor = rng.uniform(0, 1, 9) * (rng.random(9) < 0.5)
        cap = floor + rng.uniform(0, 3, 9) * (rng.random(9) < 0.8)
        total = rng.uniform(floor.sum(), cap.sum())
        filled = fill(total, rng.random(9) * (rng.random(9) < 0.6), floor, cap)
        assert filled.sum() == pytest.approx(total, rel=1e-9)
        assert ((floor <= filled) & (filled <= cap)).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"timing": {"tvv": {"cap": "1x"}}}, 'Did you mean "tv"'),
        ({"timing": {"tv": {"min_flight": 3}}}, "add `pattern: best`"),
        ({"timing": {"tv": {"floor": "2x", "cap": "1x"}}}, "above its cap"),
        ({"timing": {"tv": {"cap": 1.5}}}, "write 1.5x"),
        ({"timing": {"search": {"cap": "0.1x"}}}, "search can spend at most"),
        ({"timing": {"search": {"floor": "9x"}}}, "the floor of search takes"),
        ({"timing": {"search": {"min_flight": 14}}, "pattern": "best"}, "0 weeks open"),
        ({"blackout": ["2025-07-16"], "channels": {"search": "locked"}}, "search is locked"),
        ({"blackout": ["July"]}, "blackout"),
        ({"prices": {"tv": {"season": {"winter": 1.2}}}}, "no month or dates"),
        ({"prices": {"tv": {"rise": 20}}}, "rise"),
        ({"bold": True, "cautious": True}, "both cautious and bold"),
    ],
)
def test_bad_timing_is_explained(small_run, settings, message):
    with pytest.raises(mmm.InputError, match=message):
        mmm.allocate(small_run, dates="next 13", **settings)
