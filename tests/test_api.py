"""Every documented way to get a run gives one that can be saved and shown."""

import pickle
from pathlib import Path

import pandas as pd
import pytest

import mmm

ROBYN = Path(__file__).parent / "fixtures" / "robyn"


def refreshed(run):
    table = pd.read_csv(run.config.data.path)
    table.loc[table.index[-1], "revenue"] += 1000
    return mmm.refresh(run, table).run


def imported():
    pytest.importorskip("prophet", reason="the extra [prophet] is not installed")
    return mmm.import_robyn(ROBYN / "RobynModel-1_2_1.json", ROBYN / "data.csv").run


@pytest.mark.parametrize(
    "make",
    [
        lambda run, _: run.using("pareto"),
        lambda _, folder: mmm.load(folder),
        lambda run, _: pickle.loads(pickle.dumps(run)),
        lambda run, _: refreshed(run),
        lambda *_: imported(),
    ],
    ids=["using", "load", "pickle", "refresh", "import_robyn"],
)
def test_a_run_saves_and_shows_itself(make, small_run, small_run_folder, tmp_path):
    run = make(small_run, small_run_folder)
    assert isinstance(run, mmm.Run)
    run.save(tmp_path)
    assert mmm.load(tmp_path).channels.equals(run.channels)
    assert "<svg" in run._repr_html_()
