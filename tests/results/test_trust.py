"""One verdict on trust: what decides it, and that it reaches every output."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planning_cases import QUICK
from typer.testing import CliRunner

import mmm
from mmm.cli.app import build_app
from mmm.dataset import Finding
from mmm.diagnostics.validation import validation
from mmm.results.trust import tally
from mmm.results.validated import ValidationRecord, fingerprint

FAILED = Finding("fail", "Backtest", "A rule of thumb does better.")


def validated(run, *findings, model="consensus", **grades):
    return run.validated(ValidationRecord(model, fingerprint(run.interval_model), findings, grades))


def shop(*, follows, tested=False):
    """Sales have a known driver and a hidden one. Search's spend may follow both; tv's never does."""
    rng, weeks = np.random.default_rng(0), 120
    known, hidden, own, tv = rng.normal(0, 1, (4, weeks))
    search, tv = 1000 + 60 * own + 120 * (known + hidden) * follows, 1000 + 250 * tv
    sales = 20_000 + 2000 * known + 1000 * rng.normal(0, 1, weeks) + 300 * hidden + 2 * (search + tv)
    dates = pd.date_range("2022-01-03", periods=weeks, freq="7D")
    table = pd.DataFrame({"date": dates, "sales": sales, "search": search, "tv": tv, "known": known})
    config = {"data": {"date": "date", "target": "sales"}, "media": ["search", "tv"], "controls": ["known"]}
    test = {"channel": "search", "start": dates[50], "end": dates[57], "lift": 2 * search[50:58].sum()}
    return mmm.run(config | QUICK, table, pd.DataFrame([test | {"standard_error": 800}]) if tested else None)


def test_spend_that_follows_demand_is_doubted_until_it_is_tested():
    free, following, tested = (
        shop(follows=follows, tested=tested).trust.channels["search"]
        for follows, tested in ((False, False), (True, False), (True, True))
    )
    assert following.reason.startswith("swings in demand") and not free.reason.startswith("swings")
    assert following.credence < free.credence
    # The test pins its total, but the slope is still demand's: the returns seem to rise.
    assert tested.credence < 0.5
    assert following.grade != "high" == tested.grade


def test_a_channel_that_validation_warns_of_is_not_moved(small_run):
    name = mmm.allocate(small_run).channels.set_index("channel")["spend_change"].idxmax()
    run = validated(small_run, **{name: "low"})
    plan = mmm.allocate(run)
    assert plan.channels.set_index("channel").loc[name, ["spend_change", "trust"]].tolist() == [0, "low"]
    assert plan.summary.gain.value > 0
    assert run.channels.set_index("channel")["trust"][name] == "low"
    assert any(f"act on {name}" in finding.message for finding in plan.findings)
    assert f"act on {name}" in mmm.report(run).answer().html()


def test_running_fewer_checks_or_picking_another_model_clears_no_failure(small_run):
    failed = validated(small_run, FAILED)
    assert validated(failed, Finding("pass", "Seed", "")).trust.failed
    assert failed.using("pareto").trust.failed
    assert FAILED not in validated(failed, Finding("pass", "Backtest", "")).trust.checks
    assert FAILED not in validated(small_run, FAILED, model="pareto").trust.checks


def test_a_failed_validation_reaches_the_folders_report_and_every_later_command(
    small_run, small_run_folder, tmp_path, monkeypatch
):
    def command(*arguments):
        return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False).output

    folder = shutil.copytree(small_run_folder, tmp_path / "run")
    monkeypatch.setattr(validation, "rssd_refits", lambda _: [])
    monkeypatch.setattr(validation, "validation_findings", lambda *_: [FAILED])
    command("validate", folder, "--check", "rssd")
    for name in ("allocate", "forecast", "roi"):
        assert "Don't rely on this model yet" in command(name, folder)
    for page in ("report", "validation", "allocation", "forecast"):
        assert "rely on this model yet" in (folder / f"{page}.html").read_text()
    for table in ("channels", "allocation", "forecast_channels", "validation_channels"):
        assert set(pd.read_csv(folder / f"{table}.csv")["trust"]) == {"low"}
    assert pd.read_csv(folder / "allocation_summary.csv")[["gain", "trust"]].iloc[0].tolist() == [0, "failed"]
    mmm.load(folder).save(tmp_path / "copy")
    assert FAILED in mmm.load(tmp_path / "copy").warnings
    small_run.save(folder)
    assert not mmm.load(folder).validations


def test_another_runs_validation_is_ignored_and_a_damaged_one_refused(small_run, tmp_path):
    replace(small_run, validations=(ValidationRecord("consensus", "another", (FAILED,), {}),)).save(tmp_path)
    assert FAILED not in mmm.load(tmp_path).trust.checks
    (tmp_path / "validation.json").write_text("[{")
    with pytest.raises(mmm.InputError, match="validate again"):
        mmm.load(tmp_path)


def test_the_tally_counts_every_check_that_is_listed():
    checks = [Finding(status, "", "") for status in ["pass"] * 5 + ["note"] * 2 + ["review"]]
    assert tally(checks) == "8 checks: 1 to review, 5 passed, 2 for information"
