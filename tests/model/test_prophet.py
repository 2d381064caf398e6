"""`baseline.method: prophet`, against the columns that R's Prophet gave Robyn."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from small_markets import QUICK, fit, market, settings

import mmm
from mmm.config import load_config
from mmm.dataset import Calendar
from mmm.dataset.holidays import holiday_counts
from mmm.errors import InputError
from mmm.inputs import read_dataset
from mmm.model import Structure, prophet

FIXTURES = Path(__file__).parents[1] / "fixtures" / "robyn"
pytestmark = pytest.mark.filterwarnings("ignore:::prophet.forecaster")  # its own use of pandas
needs_prophet = pytest.mark.skipif(not prophet.has_prophet(), reason="the extra [prophet] is not installed")


def columns_of(table, baseline=(), **sections):
    config = load_config(settings(baseline={"method": "prophet", **dict(baseline)}, **sections))
    baseline = Structure.build(config, read_dataset(config, table)).baseline
    return {
        term.name: baseline.time_columns[:, index]
        for index, term in enumerate(baseline.terms)
        if term.block == "prophet"
    }


def assert_equals_robyns(columns, design, target):
    # Both stop L-BFGS at Stan's default tolerance, a little way from the optimum.
    for ours, robyns in {"trend": "trend", "season": "season", "holidays": "holiday"}.items():
        np.testing.assert_allclose(
            columns[ours][0, : len(design)], design[robyns], rtol=0, atol=1e-3 * target.std()
        )


@needs_prophet
def test_columns_equal_robyns():
    table = pd.read_csv(FIXTURES / "data.csv")
    columns = columns_of(
        table, {"holidays": "DE"}, controls=["price", "event"], data={"window": ["2022-03-14", None]}
    )
    assert_equals_robyns(columns, pd.read_csv(FIXTURES / "design.csv"), table["revenue"])
    assert columns["holidays"][0, len(table) :].any()


@needs_prophet
def test_columns_equal_robyns_on_its_demo(shared):
    folder = shared / "reference" / "robyn" / "demo"
    table = pd.read_csv(folder / "data.csv")
    columns = columns_of(
        table, {"holidays": "DE"}, media=["tv_S"], controls=["events"], data={"date": "DATE"}
    )
    assert_equals_robyns(columns, pd.read_csv(folder / "design.csv"), table["revenue"])


@needs_prophet
def test_each_market_gets_its_own_weekday_pattern_and_excluded_days_are_unseen():
    days = market(rows=400, frequency="D")
    on_sundays = 1.0 * (days["date"].dt.day_name() == "Sunday")
    spoiled = 1e6 * (days.index == 100)
    table = pd.concat(
        days.assign(region=name, revenue=days["revenue"] + effect * on_sundays + spoiled)
        for name, effect in {"east": 9000, "west": -6000}.items()
    )
    columns = columns_of(table, data={"market": "region", "exclude": [days["date"][100].date()]})
    assert list(columns) == ["trend", "season", "weekday"]
    weekday = columns["weekday"][:, :400]
    found = weekday[:, on_sundays == 1].mean(axis=1) - weekday[:, on_sundays == 0].mean(axis=1)
    np.testing.assert_allclose(found, [9000, -6000], rtol=0.15)


@needs_prophet
def test_only_the_parts_asked_for():
    assert list(columns_of(market(rows=48, frequency="ME"), {"trend": False, "holidays": "US"})) == [
        "season",
        "holidays",
    ]
    assert not columns_of(market(), {"trend": False, "season": False})


@needs_prophet
def test_the_robyn_style_config_runs_within_robyns_limits():
    config = load_config(Path(__file__).parents[2] / "configs" / "robyn_style.yaml").changed(**QUICK)
    run = mmm.run(config)
    blocks = np.array([term.block for term in run.structure.baseline.terms])
    coefficients = run.search.models.baseline_coefficients[:, 0, blocks == "prophet"]
    assert coefficients.shape[1] == 3 and 0 <= coefficients.min() < coefficients.max() <= 1
    assert run.model.id == run.search.selected
    assert np.isfinite(run.channels[["roi", "roi_low", "roi_high"]]).all(axis=None)


@needs_prophet
@pytest.mark.parametrize("region", ["BV", "DE"], ids=["none at all", "none in the data"])
def test_no_holiday_in_range_is_the_model_without_holidays(region):
    table = market(rows=100, frequency="D").assign(date=pd.date_range("2024-06-03", periods=100))
    found, plain = (
        fit(table, baseline={"method": "prophet", "season": False, **extra}, consensus=False)
        for extra in ({"holidays": region}, {})
    )
    pd.testing.assert_frame_equal(found.contributions, plain.contributions)


@needs_prophet
def test_a_feast_that_splits_over_weeks_in_a_new_way_keeps_its_effect():
    table = market(rows=156).assign(date=pd.date_range("2022-01-03", periods=156, freq="7D"))
    counts = holiday_counts("EG", Calendar("weekly", date(2022, 1, 3), 156 + 78))
    planted = 30_000 * (counts["Eid al-Fitr"] + counts["Eid al-Adha"])
    table["revenue"] += planted[:156]
    found = columns_of(table, {"holidays": "EG", "season": False})["holidays"][0]
    ahead = np.flatnonzero(planted[156:]) + 156
    assert len(ahead) >= 4
    np.testing.assert_allclose(found[ahead], planted[ahead], rtol=0.35)


def test_a_missing_extra_is_explained(monkeypatch):
    monkeypatch.setattr(prophet, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install .*\[prophet\]"):
        fit(market(), baseline={"method": "prophet"})
