"""`mmm diagnose`, `mmm validate` and `mmm suggest-test`: their files, their pages and the notebook view."""

import pandas as pd
import pytest
from typer.testing import CliRunner

import mmm
from mmm.cli.app import build_app
from mmm.errors import InputError
from mmm.formatting import amount, percent, ratio
from mmm.links import with_links
from tests.small_markets import fit, market

HOSTILE = ["</script><b>", "=1+1", "[bold]x"]
COMMANDS = {
    "diagnose": ([], "diagnosis.html"),
    "validate": (["--folds", 1, "--plantings", 4, "--workers", 1], "validation.html"),
    "suggest-test": (
        ["--length", 4, "--length", 8, "--share", 0.5, "--bounds", 0.2, 3],
        "suggested_tests.html",
    ),
}


def invoke(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def unlinked(path):
    return with_links(path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """A run with hostile names and a channel that never ran, and all three commands' output beside it."""
    table = (
        market().rename(columns=dict(zip(["tv", "search", "radio"], HOSTILE, strict=True))).assign(idle=0.0)
    )
    folder = tmp_path_factory.mktemp("run")
    fit(table, media=[*HOSTILE, "idle"], data={"target_type": "conversions"}).save(folder)
    before = {path: unlinked(path) for path in folder.glob("*.*") if path.is_file()}
    printed = {name: invoke(name, folder, *options).output for name, (options, _) in COMMANDS.items()}
    assert all(unlinked(path) == content for path, content in before.items())
    return folder, printed


@pytest.mark.parametrize("command", COMMANDS)
def test_names_stay_text_and_the_page_fits_a_phone(written, open_page, command):
    folder, printed = written
    page = (folder / COMMANDS[command][1]).read_text(encoding="utf-8")
    seen = open_page(page, width=390)
    assert all(name in seen.text and name in printed[command] for name in HOSTILE)
    assert HOSTILE[0] not in page
    assert "nan" not in (seen.text + printed[command]).split()
    assert seen.overflow == 0
    assert len(seen.charts) >= 2
    assert all(marks > 0 for marks in seen.charts.values())

    title, column, file, expected = {
        "diagnose": (
            "CPA under each estimator",
            "Ridge",
            "diagnosis_estimators",
            lambda row: ratio(1 / row.ridge),
        ),
        "validate": (
            "Channel by channel",
            "Error on planted effects",
            "validation_channels",
            lambda row: percent(row.recovery_error),
        ),
        "suggest-test": (
            "Each channel's most useful test",
            "Gain a year",
            "suggested_tests",
            lambda row: amount(row.gain),
        ),
    }[command]
    table = pd.read_csv(folder / f"{file}.csv").drop_duplicates("channel")
    headings, *rows = seen.tables[title]
    assert [row[headings.index(column)] for row in rows] == [expected(row) for row in table.itertuples()]
    assert "'=1+1" in set(table["channel"])


def test_a_users_file_is_refused_before_any_refit(small_run_folder, tmp_path, monkeypatch):
    (tmp_path / "validation_folds.csv").write_text("mine")
    monkeypatch.delattr("mmm.diagnostics.validation.refits.fit")
    with pytest.raises(InputError, match=r"validation_folds\.csv exists"):
        invoke("validate", small_run_folder, "--out", tmp_path)


def test_another_model_and_another_folder(small_run, small_run_folder, tmp_path):
    winner = small_run.search.winners[-1]
    assert winner in invoke("diagnose", small_run_folder, "--model", winner, "--out", tmp_path).output
    ridge = pd.read_csv(tmp_path / "diagnosis_estimators.csv")["ridge"]
    assert list(ridge) == pytest.approx(list(small_run.using(winner).channels["roi"]), abs=1e-7)


def test_results_show_their_verdict_in_a_notebook(written):
    folder, _ = written
    for result in (mmm.diagnose(folder), mmm.validate(folder, checks=["seed"]), mmm.suggest_test(folder)):
        assert repr(result).startswith(result.verdict)
        assert "&lt;/script&gt;" in result._repr_html_()
        assert HOSTILE[0] not in result._repr_html_()
