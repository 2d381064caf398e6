"""Refreshing a model with newer data."""

import numpy as np
import pandas as pd
import pytest
from conftest import PROJECT
from planning_cases import QUICK, fitted

import mmm
from mmm import InputError


@pytest.fixture(scope="module")
def demo_table():
    return pd.read_csv(PROJECT / "data" / "demo.csv")


@pytest.fixture(scope="module")
def earlier(quick_config, demo_table):
    """The demo without its last six weeks. It has exposure, a text control and lift tests."""
    return mmm.run(quick_config.changed(data={"window": ("2022-03-14", "2025-05-12")}), demo_table[:-6])


def test_new_rows_and_the_whole_table_give_the_data_of_a_new_run(earlier, demo_table, small_run):
    added, whole = mmm.refresh(earlier, demo_table[-6:]), mmm.refresh(earlier, demo_table)
    pd.testing.assert_frame_equal(added.run.channels, whole.run.channels)
    ours, fresh = added.run.dataset, small_run.dataset
    assert (ours.calendar, ours.window, ours.lift_tests) == (fresh.calendar, fresh.window, fresh.lift_tests)
    np.testing.assert_array_equal(ours.media, fresh.media)
    np.testing.assert_array_equal(ours.target, fresh.target)
    np.testing.assert_array_equal(ours.controls["event"], fresh.controls["event"])
    assert whole.changes.empty
    assert added.score.periods["actual"].tolist() == demo_table["revenue"].tail(6).tolist()
    assert added.score.error < 0.1


@pytest.mark.parametrize("rows", [1, 2])
def test_a_row_or_two_barely_moves_the_past(rows):
    market = mmm.simulate("flighted", 0, channels=4, periods=156, future_periods=2)
    old = mmm.run(market.config | {"search": QUICK["search"], "consensus": {"sweeps": 600}}, market.data)
    found = mmm.refresh(old, market.future.head(rows))
    assert len(found.score.periods) == rows
    assert 0 < found.restatement < 0.05
    np.testing.assert_allclose(found.restated["old_contribution"], old.channels["contribution"])
    new = found.run.contributions[list(market.channels)][:-rows].sum()
    np.testing.assert_allclose(found.restated["new_contribution"], new)


def test_the_score_is_the_old_models_forecast_and_a_surprise_is_flagged():
    market, old = fitted()
    rows = market.future.head(5).assign(revenue=lambda table: 2 * table["revenue"])
    found = mmm.refresh(old, rows)
    np.testing.assert_allclose(found.score.periods["predicted"], mmm.forecast(old, rows).periods["predicted"])
    assert found.score.held == 0
    assert found.score.bias == pytest.approx(-0.5, abs=0.05)
    assert "Forecast" in [finding.topic for finding in found.findings]


def test_changed_past_rows_are_listed(earlier, demo_table):
    table = demo_table.copy()
    table.loc[100, "tv"] += 5000
    table.loc[120, "revenue"] = np.nan
    found = mmm.refresh(earlier, table)
    assert found.changes["column"].tolist() == ["tv", "revenue"]
    assert found.changes["date"].tolist() == pd.to_datetime(table["date"][[100, 120]]).tolist()
    assert found.changes["new"][0] - found.changes["old"][0] == 5000
    assert "Past rows" in [finding.topic for finding in found.findings]


def test_a_chain_of_rolling_refreshes_survives_saving(tmp_path):
    market, first = fitted()
    settings = {"search": {"iterations": 200, "trials": 1, "polish": False}}
    first = mmm.run(first.config.changed(**settings), market.data)
    second = mmm.refresh(first, market.future[:3], window="rolling").run
    assert second.search.evaluated < first.search.evaluated
    assert second.config.search == second.model.structure.config.search == first.config.search
    second.save(tmp_path)
    third = mmm.refresh(tmp_path, market.future[3:5], window="rolling")
    assert third.run.dataset.window == slice(5, 135)
    assert third.chain.groupby("generation")["roi"].first().tolist() == [
        run.channels["roi"][0] for run in (first, second, third.run)
    ]


def test_a_ridge_model_carries_on_as_the_candidate_nearest_to_it():
    market, old = fitted()
    found = mmm.refresh(old, market.future[:2], model="pareto")
    assert found.run.model.draws == 1
    before = found.restated["old_contribution"].to_numpy()
    distances = np.abs(found.run.search.models.totals(old.dataset.window)[:, 0] - before).sum(axis=1)
    assert found.restatement == pytest.approx(distances.min() / before.sum())


def test_new_lift_tests_join_the_old_ones(earlier, demo_table):
    test = pd.DataFrame({"channel": ["search"], "start": "2025-05-19", "end": "2025-06-15", "lift": 50_000})
    tests = mmm.refresh(earlier, demo_table[-6:], lift_tests=test).run.dataset.lift_tests
    assert tests[:-1] == earlier.dataset.lift_tests
    assert tests[-1].lift == 50_000


@pytest.mark.parametrize("marks", ["start", "end"])
def test_months_dated_by_either_end_fit_save_refresh_and_forecast(marks, tmp_path):
    market = mmm.simulate("monthly", 0, channels=3, periods=48, future_periods=4)
    table = pd.concat([market.data, market.future], ignore_index=True)
    table["date"] += pd.offsets.MonthEnd(0) if marks == "end" else pd.Timedelta(0)
    mmm.run(market.config | QUICK, table[:48]).save(tmp_path)
    new = mmm.refresh(tmp_path, table[48:49]).run
    assert new.contributions["date"].tolist() == table["date"][:49].tolist()
    assert mmm.forecast(new).periods["date"].tolist() == table["date"][49:].tolist()
    assert mmm.forecast(new, table[49:]).channels["spend"].sum() == pytest.approx(
        table[49:][list(market.channels)].sum().sum()
    )
    assert mmm.allocate(new, dates="next 3").plan["date"].tolist() == table["date"][49:].tolist()


def test_a_panel_refreshes_and_names_a_market_that_the_new_rows_lack():
    market, old = fitted(markets=3)
    rows = market.future[market.future["date"] < market.future["date"].unique()[2]]
    found = mmm.refresh(old, rows[rows["region"] != old.dataset.markets[1]])
    assert found.run.dataset.present[:, -1].tolist() == [True, False, True]
    assert any(old.dataset.markets[1] in finding.message for finding in found.findings)
    with pytest.raises(InputError, match="not one of the model's markets"):
        mmm.refresh(old, rows.assign(region="Atlantis"))


def test_daily_rows_summed_into_weeks_need_the_whole_table():
    market = mmm.simulate("daily", 0, channels=2, periods=490, future_periods=300)
    config = market.config | QUICK
    old = mmm.run(config | {"data": config["data"] | {"sum_into": "weeks"}}, market.data)
    found = mmm.refresh(old, pd.concat([market.data, market.future[:14]]))
    assert len(found.score.periods) == 2
    assert found.changes.empty
    with pytest.raises(InputError, match="whole table"):
        mmm.refresh(old, market.future[:14])


def test_a_spend_file_is_read_again_and_must_reach_the_new_rows(tmp_path, monkeypatch):
    market, _ = fitted()
    table, names = pd.concat([market.data, market.future[:2]]), list(market.channels)

    def write_spend(rows):
        rows.melt("date", names, "channel", "spend").to_csv(tmp_path / "spend.csv", index=False)

    write_spend(market.data)
    config = market.config | QUICK
    config["data"] |= {"spend_file": "spend.csv"}
    old, new = tmp_path / "run", table.drop(columns=names).tail(2)
    monkeypatch.chdir(tmp_path)
    mmm.run(config, market.data.drop(columns=names)).save(old)
    monkeypatch.chdir(old)
    with pytest.raises(InputError, match="no spend for the new periods"):
        mmm.refresh(old, new)
    write_spend(table)
    np.testing.assert_allclose(mmm.refresh(old, new).run.channels["spend"], table[names].sum())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table[:-6], "Give newer rows"),
        (lambda table: table[-4:], "no row for 2025-05-19 to 2025-05-26"),
        (lambda table: table[-6:].drop(columns="radio"), 'no column "radio"'),
        (lambda table: table[-6:].assign(price=np.nan), "blank on 2025-05-19"),
        (lambda table: table[-6:].assign(tv=-1), "is negative"),
    ],
)
def test_bad_new_data_is_explained(earlier, demo_table, change, message):
    with pytest.raises(InputError, match=message):
        mmm.refresh(earlier, change(demo_table))
