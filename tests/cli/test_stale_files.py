"""Nothing in a run's folder describes another model or plan than the one it stands beside."""

import shutil

import pytest

import mmm
from mmm.reporting import terminal

FOLLOWERS = [
    ["roi"],
    ["curves", "--at", "1"],
    ["allocate"],
    ["forecast"],
    ["diagnose"],
    ["validate", "--check", "seed"],
    ["suggest-test", "--length", "4"],
    ["report", "--model", "consensus", "--format", "svg"],
]


@pytest.fixture
def folder(small_run, tmp_path):
    small_run.save(tmp_path / "run")
    return tmp_path / "run"


def names(folder):
    return {path.name for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("plan", [".", "allocation_plan.csv"])
def test_a_new_plan_takes_away_the_old_plans_forecast(folder, command, plan):
    command("roi", folder)
    command("allocate", folder, "--dates", "next 4")
    without_forecast = names(folder)
    assert command("forecast", folder, "--plan", folder / plan)[0] == 0
    assert command("allocate", folder, "--dates", "next 4", "--budget", "1.5x")[0] == 0
    assert names(folder) == without_forecast
    assert len(list(folder.glob("earlier/*/forecast.csv"))) == 1


def test_a_new_plan_leaves_the_forecast_of_the_users_own(folder, command):
    command("allocate", folder, "--dates", "next 4")
    shutil.copy(folder / "allocation_plan.csv", folder / "mine.csv")
    command("forecast", folder, "--plan", folder / "mine.csv")
    command("allocate", folder, "--dates", "next 4", "--budget", "1.5x")
    assert {"forecast.csv", "mine.csv"} <= names(folder)


@pytest.mark.parametrize("arguments", FOLLOWERS, ids=lambda arguments: arguments[0])
def test_a_command_that_a_new_run_overtakes_writes_nothing(
    arguments, folder, small_run, command, monkeypatch
):
    of_the_new_run, decode = set(), mmm.results.storage._read

    def read_then_run_again(path):
        stored = decode(path)
        small_run.using("pareto").save(folder)
        of_the_new_run.update(names(folder))
        return stored

    monkeypatch.setattr(mmm.results.storage, "_read", read_then_run_again)
    status, _, errors = command(arguments[0], folder, *arguments[1:])
    assert status == 2
    assert "changed while this command ran" in errors
    assert names(folder) == of_the_new_run


def test_a_forecast_that_a_new_plan_overtakes_writes_nothing(folder, command, monkeypatch):
    command("allocate", folder, "--dates", "next 4")
    monkeypatch.setattr(terminal, "say", lambda *_: (folder / "allocation_plan.csv").write_text("newer"))
    status, _, errors = command("forecast", folder, "--plan", folder)
    assert (status, "allocation_plan.csv changed" in errors) == (2, True)
    assert "forecast.csv" not in names(folder)


def test_results_go_beside_a_copy_of_their_model_but_not_beside_another(folder, small_run, command, tmp_path):
    small_run.save(tmp_path / "same")
    small_run.using("pareto").save(tmp_path / "other")
    assert command("roi", folder, "--out", tmp_path / "same")[0] == 0
    status, _, errors = command("roi", folder, "--out", tmp_path / "other")
    assert (status, "holds another model" in errors) == (2, True)
    shutil.copy(tmp_path / "other" / "model.json", folder / "kept.json")
    assert command("roi", folder / "kept.json")[0] == 2
    assert not list(tmp_path.glob("[ro]*/roi.csv"))
