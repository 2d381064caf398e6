"""`mmm report`."""

import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest
from typer.testing import CliRunner

from mmm.cli.app import build_app
from mmm.errors import InputError


def report(*arguments):
    return CliRunner().invoke(build_app(), ["report", *map(str, arguments)], catch_exceptions=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_beside_a_run_it_leaves_the_runs_files_alone(small_run, small_run_folder, tmp_path):
    folder = shutil.copytree(small_run_folder, tmp_path / "run")
    before = contents(folder)
    assert report(folder, "--format", "svg").exit_code == 0
    after = contents(folder)
    images = {f"one_pager_{name}.svg" for name in ["consensus", *small_run.search.winners]}
    assert set(after) - set(before) == {"report_consensus.html", "report_consensus.xlsx", *images}
    assert all(after[name] == content for name, content in before.items())
    assert all(ElementTree.fromstring(after[name]).findall(".//{*}path") for name in images)


def test_another_model_gets_its_own_figures(small_run, small_run_folder, tmp_path):
    winner = small_run.search.winners[-1]
    report(small_run_folder, "--model", winner, "--out", tmp_path)
    files = contents(tmp_path)
    assert set(files) == {"report.html", "report.xlsx", f"one_pager_{winner}.png"}
    assert files[f"one_pager_{winner}.png"].startswith(b"\x89PNG")
    assert f"ridge model {winner}".encode() in files["report.html"]
    expected = small_run.using(winner).channels
    sheet = pd.read_excel(tmp_path / "report.xlsx", "Channels", engine="openpyxl")[expected.columns]
    pd.testing.assert_frame_equal(sheet, expected, check_dtype=False, rtol=1e-12)


def test_it_refuses_to_replace_a_file_that_it_did_not_write(small_run_folder, tmp_path):
    (tmp_path / "report.xlsx").write_text("mine")
    with pytest.raises(InputError, match=r"report\.xlsx exists"):
        report(small_run_folder, "--out", tmp_path)
    assert contents(tmp_path) == {"report.xlsx": b"mine"}


def test_an_unknown_model_is_refused_before_anything_is_written(small_run_folder, tmp_path):
    with pytest.raises(InputError, match='Did you mean "consensus"'):
        report(small_run_folder, "--model", "concensus", "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()
