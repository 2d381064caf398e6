"""model.json: what it restores, and how it says that it can't."""

import hashlib
import json
from functools import cache
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import small_markets

import mmm
from mmm.config.sections import with_paths
from mmm.errors import InputError
from mmm.output import csv_text
from mmm.results import model_text

SAVED = Path(__file__).parents[1] / "fixtures" / "saved_model"


@pytest.mark.parametrize("name", ["channels", "contributions", "lift_tests"])
def test_the_kept_model_gives_the_figures_it_gave_when_saved(name):
    then = pd.read_csv(SAVED / f"{name}.csv")
    now = pd.read_csv(StringIO(csv_text(mmm.load(SAVED).tables()[name])))
    # Columns may be added. The marginal ROI is a finite difference, which magnifies rounding.
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-7)


def test_a_loaded_run_equals_the_one_saved(small_run, small_run_folder):
    loaded = mmm.load(small_run_folder)
    assert model_text(loaded) == model_text(small_run)
    assert (loaded.config, loaded.health) == (with_paths(small_run.config, Path.resolve), small_run.health)
    pd.testing.assert_frame_equal(loaded.candidates, small_run.search.front)
    for name in ("channels", "contributions", "lift_tests"):
        assert loaded.tables()[name].equals(small_run.tables()[name])


def test_any_candidate_on_a_front_is_restored(small_run, small_run_folder):
    last = small_run.search.front["id"].iloc[-1]
    assert mmm.load(small_run_folder, last).channels.equals(small_run.using(last).channels)


def test_a_panel_with_gaps_and_open_limits_survives(tmp_path):
    market = mmm.simulate("plain", 0, periods=60, channels=2, markets=3)
    data = market.data.iloc[5:].copy()
    data.loc[data.index[20], "revenue"] = np.nan
    settings = {
        "controls": {"price": {"limits": [-np.inf, 0]}},
        "ridge": {"lambda": [1, 100]},
        "search": {"iterations": 60, "trials": 1, "polish": False, "train_size": 0.8},
        "consensus": {"chains": 2, "sweeps": 100, "draws": 50},
    }
    run = mmm.run(market.config | settings, data, market.lift_tests)
    (tmp_path / "model.json").write_text(model_text(run))
    loaded = mmm.load(tmp_path)
    assert loaded.config == run.config
    for name in ("markets", "market_contributions", "lift_tests"):
        assert loaded.tables()[name].equals(run.tables()[name])


@pytest.mark.parametrize("model", ["consensus", "pareto"])
def test_events_modifiers_and_a_controls_later_effect_survive(model, tmp_path):
    run = eventful_run().using(model)
    terms = run.structure.baseline.terms
    assert "size_power" in run.structure.profiles and any(term.variant for term in terms)
    assert {"peaks", "episodes"} <= {term.component for term in terms}
    (tmp_path / "model.json").write_text(model_text(run))
    loaded = mmm.load(tmp_path)
    assert loaded.structure.baseline.terms == terms
    for name, table in run.tables().items():
        if name != "candidates":  # only those on a front are kept
            pd.testing.assert_frame_equal(loaded.tables()[name], table, rtol=1e-12)
    pd.testing.assert_frame_equal(mmm.forecast(loaded).periods, mmm.forecast(run).periods, rtol=1e-12)


@cache
def eventful_run():
    """A business that trebles, with Black Fridays, a stock-out and a dip after each promotion."""
    table, weeks = small_markets.market(rows=156), np.arange(156)
    table["promo"] = 1.0 * (np.random.default_rng(0).random(156) < 0.15)
    table["revenue"] *= 1 + np.convolve(table["promo"], [0.3, -0.15])[:156]
    table["revenue"] *= (
        3 ** (weeks / 156) * np.where(weeks % 52 == 46, 2, 1) * np.where(weeks // 3 == 23, 0.5, 1)
    )
    return small_markets.fit(table, controls=["price", "promo"])


def rewritten(text, **changes):
    return json.dumps(json.loads(text) | changes)


def with_an_unknown_setting(text):
    run = json.loads(text)["run"]
    run["config"]["invented_later"] = True
    checksum = hashlib.sha256(json.dumps(run).encode()).hexdigest()
    return rewritten(text, run=run, checksum=checksum, written_by="mmm 9.0")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[: len(text) // 2], "isn't whole JSON"),
        (lambda text: "", "isn't whole JSON"),
        (lambda text: text.replace('"lift": 119000', '"lift": 911000'), "damaged or was edited"),
        (lambda text: text.replace("AAAA", "AAAB", 1), "damaged or was edited"),
        (lambda text: rewritten(text, run=None), "damaged or was edited"),
        (lambda text: rewritten(text, format_version="one"), "damaged or was edited"),
        (lambda text: rewritten(text, format_version=99), "newer mmm"),
        (with_an_unknown_setting, r"written by mmm 9\.0"),
        (lambda text: '{"InputCollect": {}}', "import-robyn"),
        (lambda text: "[]", "not an mmm model"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(change, message, tmp_path):
    (tmp_path / "model.json").write_text(change((SAVED / "model.json").read_text()))
    with pytest.raises(InputError, match=message):
        mmm.load(tmp_path)


def test_an_editor_that_only_reindents_does_no_harm(tmp_path):
    text = json.dumps(json.loads((SAVED / "model.json").read_text()), indent=2)
    (tmp_path / "model.json").write_text(text, newline="\r\n")
    assert mmm.load(tmp_path).channels.equals(mmm.load(SAVED).channels)


def test_a_folder_without_a_model_is_refused_with_a_hint(tmp_path):
    with pytest.raises(InputError, match="folder that `mmm run` wrote"):
        mmm.load(tmp_path)
    with pytest.raises(InputError, match=r"such as .*saved_model"):
        mmm.load(SAVED.parent)


def test_a_table_in_place_of_a_run_is_refused(small_run):
    with pytest.raises(mmm.InputError, match="not a DataFrame"):
        mmm.load(small_run.channels)
