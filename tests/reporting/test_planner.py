"""The report's planner, worked by its controls and held against `allocate` and `forecast`."""

from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from openpyxl import load_workbook
from planning_cases import with_noise

import mmm
from mmm.formatting import amount
from mmm.planning.what_if import STEPS, outlooks
from mmm.results.validated import ValidationRecord, fingerprint
from tests.browser import look
from tests.reporting.checks import assert_planner_agrees, lever, shown, type_in

MONTH, QUARTER, HALF_YEAR, YEAR = range(4)


@pytest.fixture(scope="module")
def opened(visit, small_run_folder):
    with visit(small_run_folder / "report.html") as tab:
        yield tab


@pytest.fixture
def tab(opened):
    """With today's plan for the next quarter, and nothing locked."""
    opened.select_option(".planner [name=period]", index=QUARTER)
    type_in(opened.locator(".planner [name=margin]"), "")
    opened.evaluate("document.querySelectorAll('.planner [name=lock]').forEach(box => (box.checked = false))")
    opened.click(".planner [name=reset]")
    return opened


def budgets(tab):
    return np.array(tab.evaluate("mmmPlanner.plan()"))


@pytest.mark.parametrize("period", [MONTH, HALF_YEAR, YEAR])
def test_its_figures_and_its_saved_plan_are_the_commands(tab, small_run, tmp_path, period):
    assert_planner_agrees(tab, small_run, tmp_path, period)


@pytest.mark.parametrize(("total", "locked"), [(100, []), (130, ["social"])])
def test_the_best_split_is_the_allocators(tab, small_run, total, locked):
    for name in locked:
        lever(tab, small_run, name).locator("[name=lock]").check()
    tab.fill(".planner .total [name=slider]", str(total))
    tab.click(".planner [name=split]")
    limits = dict.fromkeys(locked, "locked")
    plan = mmm.allocate(small_run, dates="next 13", budget=f"{total / 100}x", channels=limits)
    table = plan.channels
    assert budgets(tab) == pytest.approx(table["planned_spend"].to_numpy(), abs=0.01 * table["spend"].sum())
    assert budgets(tab).sum() == pytest.approx(plan.summary.planned_spend)
    assert shown(tab, "gain")[0] == pytest.approx(plan.summary.gain.value, rel=0.01)
    untried = table[["periods_above_seen", "periods_below_seen"]].any(axis=1)
    flags = [
        lever(tab, small_run, name).locator("[data-show=untried]").is_visible() for name in table["channel"]
    ]
    assert flags == list(untried) and any(flags)


def test_it_opens_on_the_summarys_period_and_finds_its_plan(visit, small_run):
    grades = dict.fromkeys(small_run.dataset.paid, "high") | {"social": "low", "video": "medium"}
    record = ValidationRecord("consensus", fingerprint(small_run.model), (), grades)
    run = replace(small_run, validations=(record,))
    plan = mmm.allocate(run, dates="next 52")
    with visit(mmm.report(run).html()) as tab:
        today = budgets(tab)
        tab.click(".planner [name=split]")
        assert shown(tab, "gain")[0] == pytest.approx(plan.summary.gain.value, rel=0.01)
        social = run.dataset.paid.index("social")
        assert budgets(tab)[social] == today[social] and not np.allclose(budgets(tab), today)
        assert "Low trust" in lever(tab, run, "social").inner_text()
        assert "Medium trust" in lever(tab, run, "video").inner_text()


def test_a_changed_mix_is_said_wherever_todays_plan_is_used(tab, visit, small_run):
    assert not tab.is_visible(".planner .warning")
    dataset, spend = small_run.dataset, small_run.dataset.spend.copy()
    spend[0, dataset.paid.index("search"), -13:] *= [12] * 9 + [0] * 4  # paused, so it is not carried on
    report = mmm.report(
        small_run.restructured(replace(small_run.structure, dataset=replace(dataset, spend=spend)))
    )
    latest = spend[0, :, -13:].sum(axis=1)
    said = f"it had {latest.max() / latest.sum():.0%} in the latest quarter"
    with visit(report.html()) as changed:
        assert said in changed.inner_text(".planner .warning") and changed.inner_text("body").count(said) == 2
    assert said in load_workbook(BytesIO(report.workbook()), data_only=True)["Planner"]["A6"].value


def test_the_totals_interval_stops_at_zero_as_a_forecasts_does(visit, small_run):
    model = with_noise(small_run.model, 20 * small_run.contributions["actual"].mean(), 0.0)
    run = replace(small_run, consensus=replace(small_run.consensus, model=model))
    with visit(mmm.report(run).html()) as tab:
        tab.select_option(".planner [name=period]", index=MONTH)
        assert shown(tab, "target")[1] == mmm.forecast(run, dates="next 4").total.low == 0


def test_the_best_split_is_not_trapped_by_an_s_shaped_curve(tab):
    script = """() => {
        const worth = (place, budget) => [budget / 100, 2 / (1 + (70 / budget) ** 12)][place];
        const limits = [[0, 0], [100, 100]];
        return Outlook.traded(worth, Outlook.bestOnGrid(worth, ...limits, 100), ...limits);
    }"""
    second = np.linspace(1, 100, 99_001)
    best = second[((100 - second) / 100 + 2 / (1 + (70 / second) ** 12)).argmax()]
    assert tab.evaluate(script) == pytest.approx([100 - best, best], abs=0.01)


def test_locks_hold(tab, small_run):
    today = budgets(tab)
    tv, radio = (small_run.dataset.paid.index(name) for name in ("tv", "radio"))
    tab.check(".planner .total [name=lock]")
    lever(tab, small_run, "radio").locator("[name=lock]").check()
    lever(tab, small_run, "tv").locator("[name=slider]").fill("150")
    moved = budgets(tab)
    assert [moved.sum(), moved[tv], moved[radio]] == pytest.approx(
        [today.sum(), 1.5 * today[tv], today[radio]]
    )
    tab.fill(".planner .total [name=slider]", "0")
    assert budgets(tab).sum() == pytest.approx(today[radio])
    assert "That stops at" in tab.inner_text(".planner [data-show=message]")
    tab.fill(".planner .total [name=slider]", "100")
    assert budgets(tab) == pytest.approx(today)


def test_amounts_are_read_as_typed_or_refused(tab, small_run):
    field, tv = lever(tab, small_run, "tv").locator("[name=budget]"), small_run.dataset.paid.index("tv")
    for text, value in {
        "41,500": 41_500,
        "0.02M": 20_000,
        "12 500.5": 12_500.5,
        "0": 0,
        "30k": 30_000,
    }.items():
        type_in(field, text)
        assert budgets(tab)[tv] == pytest.approx(value)
    for text in ("1,5k", "-3", "0,500", "much"):
        type_in(field, text)
        assert budgets(tab)[tv] == 30_000 and field.input_value() == "30,000"
        assert f'"{text}" is no amount' in tab.inner_text(".planner [data-show=message]")


def test_scenarios_stand_side_by_side_and_open_again(tab, small_run):
    kept = []
    for period, total in ((QUARTER, "80"), (YEAR, "140")):
        tab.select_option(".planner [name=period]", index=period)
        tab.fill(".planner .total [name=slider]", total)
        tab.click(".planner [name=keep]")
        kept.append((budgets(tab), shown(tab, "gain")[0]))
    rows = {row[0]: row[1:] for row in look(tab, charts=[]).tables["Scenarios"]}
    assert rows["Period"] == ["Next 13 weeks", "Next 52 weeks"]
    assert rows["Total budget"] == [amount(plan.sum()) for plan, _ in kept]
    assert [cell.split()[0].lstrip("+") for cell in rows["Gain over today"]] == [
        amount(one) for _, one in kept
    ]
    tab.locator(".planner [name=open]").first.click()
    assert list(budgets(tab)) == list(kept[0][0]) and shown(tab, "gain")[0] == kept[0][1]


@pytest.mark.parametrize("model", ["consensus", "pareto"])
def test_the_grid_is_the_exact_response_between_its_nodes(small_run, model):
    outlook = outlooks(small_run.using(model))[0]
    grid, effects = outlook.at_steps(outlook.response), outlook.effects
    for step in np.searchsorted(STEPS, [0.15, 0.4, 0.8, 1.3, 2.4]):
        exact, _ = effects.own_response(effects.of_periods(STEPS[step] * outlook.shares[0]))
        assert grid[:, step] == pytest.approx(exact, rel=0.004)
