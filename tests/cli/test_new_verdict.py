"""What gave an old verdict on trust doesn't stay beside a new one."""

import shutil
from dataclasses import replace

import mmm
from mmm.dataset import Finding
from mmm.diagnostics.validation import validation


def test_a_failed_validation_sets_plans_and_forecasts_aside(command, small_run_folder, tmp_path, monkeypatch):
    folder = shutil.copytree(small_run_folder, tmp_path / "run")
    command("allocate", folder, "--dates", "next 2")
    command("forecast", folder, "--dates", "next 2")
    assert 'href="allocation.html"' in (folder / "report.html").read_text("utf-8")
    result = mmm.validate(folder, checks=["backtest"], folds=1)
    failed = replace(result.run, findings=(Finding("fail", "Units", "They are wrong."),))
    monkeypatch.setattr(validation, "validate", lambda *_, **__: replace(result, run=failed))
    _, printed, _ = command("validate", folder)
    assert "allocate, forecast" in " ".join(printed.split())
    for name in ("allocation.html", "allocation_plan.csv", "forecast.html"):
        assert not (folder / name).exists()
        assert len(list(folder.glob(f"earlier/*/{name}"))) == 1
        assert f'href="{name}"' not in (folder / "report.html").read_text("utf-8")
