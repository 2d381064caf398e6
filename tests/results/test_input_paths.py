"""model.json names no place on its author's machine, and a refresh still finds the files."""

import shutil

import numpy as np
import pytest

import mmm
from tests.processes import write_config


@pytest.fixture(scope="module")
def market():
    return mmm.simulate("plain", 0, periods=64, channels=2, lift_tests=1)


@pytest.fixture(scope="module")
def original(market, tmp_path_factory):
    project, channels = tmp_path_factory.mktemp("secret") / "project", list(market.channels)
    (project / "feeds").mkdir(parents=True)
    market.data.melt("date", channels, "channel", "spend").to_csv(project / "feeds/spend.csv", index=False)
    market.data.drop(columns=channels).to_csv(project / "new.csv", index=False)
    market.data.drop(columns=channels)[:-2].to_csv(project / "old.csv", index=False)
    config = mmm.Config(**market.config).changed(
        data={"path": project / "old.csv", "spend_file": project / "feeds/spend.csv"},
        search={"iterations": 60, "trials": 1, "polish": False},
        consensus=False,
    )
    mmm.run(write_config(config, project / "config.yaml")).save(project / "results")
    return project


def test_no_file_of_a_run_names_the_folders_above_it(original):
    for path in (original / "results").rglob("*.*"):
        assert path.is_dir() or b"secret" not in path.read_bytes(), path


def test_a_copied_project_uses_its_own_files(original, tmp_path):
    copy = shutil.copytree(original, tmp_path / "copy")
    loaded = mmm.load(copy / "results")
    assert loaded.config.data.path == copy / "old.csv"
    loaded.save(tmp_path / "saved" / "again")
    assert str(copy / "feeds/spend.csv") in str(mmm.load(tmp_path / "saved" / "again").config.data.spend_file)


def test_a_model_that_was_sent_alone_finds_its_spend_beside_the_new_data(original, market, tmp_path):
    for name in ("results/model.json", "new.csv", "feeds/spend.csv"):
        shutil.copy(original / name, tmp_path)
    refreshed = mmm.refresh(tmp_path, tmp_path / "new.csv").run
    np.testing.assert_allclose(refreshed.channels["spend"], market.data[list(market.channels)].sum())
