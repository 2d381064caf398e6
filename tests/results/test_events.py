"""A named event, from the fit to a saved model's forecast and a refresh."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.results.events import event_table
from tests.consensus.shop import WEEKS, checks, fit, shop

STARTS, RISE, DIP = ["2022-05-02", "2023-03-06", "2024-02-12", "2024-06-10", "2024-08-05"], 200_000, -60_000
SALES = [
    {"name": "sale", "start": day.date(), "end": (day + pd.Timedelta(days=13)).date(), "after": 7}
    for day in pd.to_datetime(STARTS)
]


@pytest.fixture(scope="module")
def table():
    table = shop()[0]
    for row in WEEKS.get_indexer(pd.to_datetime(STARTS[:-1])):
        table.loc[row : row + 2, "revenue"] += [RISE, RISE, DIP]
    return table


@pytest.fixture(scope="module")
def run(table):
    return fit(table[:120], events=SALES, consensus={"chains": 2, "sweeps": 600, "draws": 200})


def test_each_occurrence_is_listed_with_its_dates_and_effect(run):
    sales, dips = (run.baseline_events.query(f"event == '{name}'") for name in ("sale", "after sale"))
    assert sales["start"].tolist() == list(pd.to_datetime(STARTS[:3]))
    assert set((sales["end"] - sales["start"]).dt.days) == {13}
    assert sales["effect"].tolist() == pytest.approx([RISE] * 3, rel=0.07)
    assert dips["effect"].tolist() == pytest.approx([DIP] * 3, rel=0.25)
    assert (sales["effect_low"] < sales["effect"]).all() and (sales["effect"] < sales["effect_high"]).all()
    assert run.contributions["events"].sum() == pytest.approx(
        2 * sales["effect"].sum() + dips["effect"].sum()
    )
    assert not checks(run, "Events")


def test_a_saved_model_forecasts_its_future_dates(run, tmp_path):
    run.save(tmp_path)
    coming = mmm.forecast(mmm.load(tmp_path), dates="2024-07-29:2024-09-01").periods["events"]
    assert coming.tolist() == pytest.approx([0, RISE, RISE, DIP, 0], abs=15_000)


def test_a_refresh_keeps_the_events(run, table):
    listed = mmm.refresh(run, table).run.baseline_events
    assert listed.query("event == 'sale'")["start"].tolist() == list(pd.to_datetime(STARTS[:4]))


def test_only_a_named_event_is_listed_when_its_direction_is_in_doubt(run):
    model = run.model
    blocks = np.array([term.block for term in model.structure.baseline.terms])
    coefficients = model.baseline_coefficients.copy()
    coefficients[:, :, blocks != "event"] = 1000
    sure = event_table(replace(model, baseline_coefficients=coefficients))
    coefficients[: model.draws * 2 // 5] *= -1
    doubtful = event_table(replace(model, baseline_coefficients=coefficients))
    assert set(sure["event"]) > set(doubtful["event"]) == {"sale", "after sale"}
    assert doubtful["chance"].tolist() == pytest.approx([0.6] * 6, abs=0.02)
