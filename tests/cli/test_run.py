"""`mmm run`: what it says, and what it keeps when something is wrong."""

import io
import os
import re
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import mmm
from mmm.cli import main
from mmm.dataset import Finding
from mmm.saving import run_files
from tests.processes import MMM, posix_only, run_unprivileged, write_config


@pytest.fixture
def config(quick_config, tmp_path):
    return write_config(quick_config, tmp_path / "demo.yaml")


@pytest.fixture
def mmm_run(command):
    return lambda *arguments: command("run", *arguments, "--workers", "1")


def test_findings_about_the_data_come_before_the_fit_and_only_once(
    config, tmp_path, mmm_run, monkeypatch, capsys, small_run
):
    said_before = []
    monkeypatch.setattr(
        "mmm.pipeline.fit", lambda *_, **__: said_before.append(capsys.readouterr().out) or small_run
    )
    status, said_after, _ = mmm_run(config, "--out", tmp_path / "out")
    message = small_run.findings[0].message
    assert status == 0
    assert message in said_before[0]
    assert message not in said_after


def test_an_unknown_model_keeps_the_fit(config, tmp_path, mmm_run, small_run):
    status, _, errors = mmm_run(config, "--out", tmp_path / "out", "--model", "t9-9999")
    assert status == 2
    assert 'No model "t9-9999"' in errors
    assert "The fit is kept" in errors
    assert mmm.load(tmp_path / "out").channels.equals(small_run.channels)


def test_a_users_file_in_the_way_is_refused_before_the_fit(config, tmp_path, mmm_run):
    (tmp_path / "channels.csv").write_text("mine")
    status, _, errors = mmm_run(config, "--out", tmp_path)
    assert status == 2
    assert errors.startswith(f"Error: {tmp_path / 'channels.csv'} exists")
    assert (tmp_path / "channels.csv").read_text() == "mine"


def test_a_folder_that_fails_after_the_fit_does_not_lose_it(
    config, tmp_path, mmm_run, monkeypatch, small_run
):
    def fit_while_a_file_appears(*_, **__):
        (tmp_path / "model.json").write_text("mine")
        return small_run

    monkeypatch.setattr("mmm.pipeline.fit", fit_while_a_file_appears)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    status, _, errors = mmm_run(config, "--out", tmp_path)
    assert status == 2
    assert (tmp_path / "model.json").read_text() == "mine"
    assert mmm.load(re.search("results are in (.+) instead", errors)[1]).channels.equals(small_run.channels)


def test_a_batch_reports_its_failure_in_the_summary_and_the_exit_status(config, tmp_path, mmm_run):
    (tmp_path / "broken.yaml").write_text("data: 3")
    for outcome in ("fitted", "skipped"):
        status, summary, errors = mmm_run(config, tmp_path / "broken.yaml", "--out", tmp_path / "out")
        assert status == 2
        assert re.search(rf"demo +{outcome}", summary)
        assert re.search(r"broken +failed", summary)
        assert "1 of 2 configs failed" in errors
        assert "must be a block of settings" in errors


@posix_only
def test_an_unwritable_folder_is_refused_before_the_fit(config, tmp_path):
    (tmp_path / "locked").mkdir(mode=0o555)
    result = run_unprivileged([*MMM, "run", config, "--out", tmp_path / "locked" / "out"])
    assert result.returncode == 2
    assert result.stderr.startswith("Error: Can't write to")
    assert "Permission denied" in result.stderr


@posix_only
def test_kernels_work_in_a_read_only_install_and_home(tmp_path):
    shutil.copytree(Path(mmm.__file__).parent, tmp_path / "mmm", ignore=shutil.ignore_patterns("__pycache__"))
    folders = [tmp_path, *(path for path in tmp_path.rglob("*") if path.is_dir())]
    for folder in folders:
        folder.chmod(0o555)
    script = """
import numpy as np
from mmm.transforms import layout, response

carried, media = layout.Layout("geometric", "none"), np.array([8.0, 0, 0])
print(response.__file__, *response.unit_response(carried, np.full((1, 1), 0.5), media, 3, slice(0, 3))[0])
"""
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    try:
        result = run_unprivileged(
            [sys.executable, "-c", script], cwd=tmp_path, env=environment | {"HOME": str(tmp_path)}
        )
    finally:
        for folder in folders:
            folder.chmod(0o755)
    assert (result.stdout, result.stderr) == (f"{tmp_path / 'mmm/transforms/response.py'} 8.0 4.0 2.0\n", "")
    assert not list(tmp_path.rglob("*.nbi"))


def test_every_file_of_a_run_is_known_before_the_fit(small_run, small_run_folder):
    assert "lift_tests.csv" in run_files(small_run.config, small_run.dataset)
    assert set(run_files(small_run.config, small_run.dataset)) == {
        path.name for path in small_run_folder.glob("[!.]*")
    }


def test_an_impossible_path_is_refused(quick_config):
    with pytest.raises(mmm.InputError, match="not a possible file name"):
        mmm.check(quick_config.changed(data={"path": "a\0b.csv"}))


def test_a_pareto_model_far_from_the_consensus_is_pointed_out(small_run, capsys):
    from mmm.cli.run_summary import print_run

    model = small_run.consensus.model
    shrunk = replace(model, coefficients=model.coefficients / 10)
    print_run(replace(small_run, consensus=replace(small_run.consensus, model=shrunk)))
    assert "outside the consensus's interval" in capsys.readouterr().out


@pytest.mark.parametrize(("verdict", "expected"), [("review", 0), ("fail", 3)])
def test_strict_makes_a_failed_check_the_exit_status(
    verdict, expected, config, quick_config, small_run, tmp_path, mmm_run, command, monkeypatch
):
    monkeypatch.setattr("mmm.results.Run.health", property(lambda _: (Finding(verdict, "Fit", "Poor."),)))
    monkeypatch.setattr("mmm.pipeline.fit", lambda *_, **__: small_run)
    monkeypatch.setattr("mmm.batch.fit", lambda *_, **__: small_run)
    assert mmm_run(config, "--out", tmp_path / "lenient")[0] == 0
    status, _, errors = mmm_run(config, "--out", tmp_path / "one", "--strict")
    assert (status, "Failed checks: Fit." in errors) == (expected, bool(expected))
    assert (tmp_path / "one" / "report.html").exists()
    twin = shutil.copy(config, tmp_path / "twin.yaml")
    for outcome in ("fitted", "skipped"):
        status, summary, _ = mmm_run(config, twin, "--out", tmp_path / "batch", "--strict")
        assert (status, outcome in summary) == (expected, True)
    table = pd.read_csv(quick_config.data.path)
    table.loc[table.index[-1], "revenue"] += 1000
    table.to_csv(tmp_path / "new.csv", index=False)
    status, _, errors = command("refresh", tmp_path / "one", "--data", tmp_path / "new.csv", "--strict")
    assert status == expected, errors


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_names_that_the_output_cannot_encode_are_escaped(encoding, quick_config, tmp_path, monkeypatch):
    config = quick_config.changed(media={"テレビ": {"spend": "tv"}}, lift_tests=None, consensus=False)
    output = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", output)
    arguments = ["mmm", "run", write_config(config, tmp_path / "c.yaml"), "--out", tmp_path / "out"]
    monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
    with pytest.raises(SystemExit, match="0"):
        main()
    assert rb"\u30c6\u30ec\u30d3" in output.buffer.getvalue()
    assert "テレビ" in (tmp_path / "out" / "channels.csv").read_text("utf-8")
