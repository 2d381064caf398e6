"""The planning commands' files and pages."""

import runpy
import shutil

import pandas as pd
import pytest
from conftest import PROJECT
from planning_cases import QUICK, fitted
from typer.testing import CliRunner

import mmm
from mmm import InputError
from mmm.cli.app import build_app
from mmm.reporting.pages.allocation import allocation_page, comparison_page
from mmm.reporting.pages.forecast import forecast_page
from mmm.reporting.pages.refresh import refresh_page

SCENARIOS = PROJECT / "configs" / "scenarios.yaml"


def command(*arguments):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def test_allocate_then_forecast_its_folder(small_run, small_run_folder, tmp_path):
    options = ["--dates", "next 13", "--budget", "-10%", "--channel", "tv=:1.2x", "--lock", "radio"]
    printed = command("allocate", small_run_folder, "--out", tmp_path, "--bounds", "0.6:1.8", *options)
    limits = {"tv": {"max": "1.2x"}, "radio": "locked"}
    plan = mmm.allocate(small_run, dates="next 13", budget="0.9x", channels=limits, bounds=(0.6, 1.8))
    written = pd.read_csv(tmp_path / "allocation.csv")
    assert written["planned_spend"].tolist() == pytest.approx(
        plan.channels["planned_spend"].tolist(), rel=1e-4
    )
    assert plan.verdict in printed
    command("forecast", small_run_folder, "--plan", tmp_path, "--out", tmp_path)
    forecast = pd.read_csv(tmp_path / "forecast.csv")
    assert forecast[written["channel"]].sum().tolist() == pytest.approx(written["planned_response"].tolist())
    assert {"allocation.html", "forecast.html"} <= {path.name for path in tmp_path.iterdir()}


def test_timing_options_reach_the_plan(small_run_folder, tmp_path):
    timing = ["--min-flight", "tv=3", "--per-period", "search=3k:8k", "--blackout", "2025-07-02"]
    command(
        "allocate",
        small_run_folder,
        "--out",
        tmp_path,
        "--dates",
        "next 9",
        "--pattern",
        "best",
        "--bold",
        *timing,
    )
    plan = pd.read_csv(tmp_path / "allocation_plan.csv", index_col="date")
    assert plan.iloc[0].sum() == 0
    assert plan["search"][1:].between(3000, 8000).all()
    assert min(map(len, "".join("x" if each else " " for each in plan["tv"]).split())) >= 3
    page = (tmp_path / "allocation.html").read_text()
    assert "Planned spend by week" in page
    assert "between 0.5 and 2 times" in page


def test_scenarios_are_compared_or_picked(small_run_folder, tmp_path):
    command("allocate", small_run_folder, "--scenarios", SCENARIOS, "--out", tmp_path)
    summary = pd.read_csv(tmp_path / "allocation_summary.csv", index_col="scenario")
    assert summary["planned_spend"]["ten percent less"] == pytest.approx(
        0.9 * summary["spend"]["same budget"]
    )
    assert summary["gain"]["commitments"] < summary["gain"]["same budget"]
    with pytest.raises(InputError, match="--only NAME"):
        command("forecast", small_run_folder, "--plan", tmp_path, "--out", tmp_path)
    command(
        "allocate",
        small_run_folder,
        "--scenarios",
        SCENARIOS,
        "--only",
        "commitments",
        "--lock",
        "video",
        "--out",
        tmp_path,
    )
    table = pd.read_csv(tmp_path / "allocation.csv", index_col="channel")
    assert table["binds"][["radio", "video"]].tolist() == ["fixed", "fixed"]


def test_a_mistake_in_scenarios_names_its_place_and_writes_nothing(small_run_folder, tmp_path):
    path, out = tmp_path / "plans.yaml", tmp_path / "out"
    path.write_text("scenarios:\n  a: {}\n  b:\n    buget: 1x\n")
    with pytest.raises(InputError, match=r"line 4.*budget"):
        command("allocate", small_run_folder, "--scenarios", path, "--out", out)
    path.write_text("scenarios:\n  a: {}\n  b: {budget: 9x}\n")
    with pytest.raises(InputError, match='Scenario "b", budget'):
        command("allocate", small_run_folder, "--scenarios", path, "--out", out)
    assert not out.exists()


def test_roi_and_curves_write_beside_the_run(small_run, small_run_folder, tmp_path):
    folder = shutil.copytree(small_run_folder, tmp_path / "run")
    command("roi", folder, "--by", "year", "--model", "pareto")
    summed = pd.read_csv(folder / "roi.csv").query("level == 'channel'")["contribution"].sum()
    assert summed == pytest.approx(small_run.using("pareto").channels["contribution"].sum())
    command("curves", folder, "--at", "1")
    curves = pd.read_csv(folder / "curves.csv")
    assert curves["marginal_roi"].tolist() == pytest.approx(small_run.channels["marginal_roi"].tolist())


def test_refresh_makes_a_new_folder_and_leaves_the_old_one_alone(tmp_path):
    market, run = fitted()
    old, data = tmp_path / "model", tmp_path / "new.csv"
    run.save(old)
    before = {path: path.read_bytes() for path in old.rglob("*") if path.is_file()}
    market.future[:2].to_csv(data, index=False)
    with pytest.raises(InputError, match="never alters"):
        command("refresh", old, "--data", data, "--out", old / ".." / "model")
    command("refresh", old, "--data", data)
    new = tmp_path / f"model-{market.future['date'][1]:%Y-%m-%d}"
    assert len(mmm.load(new).history) == 1
    assert {"refresh.html", "refresh.csv", "refresh_score.csv", "report.html"} <= {
        each.name for each in new.iterdir()
    }
    assert before == {path: path.read_bytes() for path in old.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def awkward():
    """A panel of conversions, with a channel whose name is markup and a formula."""
    market, name = fitted(markets=3)[0], "=<img src=x>"
    renamed = {market.channels[0]: name}
    config = market.config | QUICK | {"media": [name, *market.channels[1:]]}
    config["data"] |= {"target_type": "conversions"}
    return mmm.run(config, market.data.rename(columns=renamed)), market.future.rename(columns=renamed), name


def test_a_name_like_a_formula_survives_the_trip_from_allocate_to_forecast(awkward, tmp_path):
    run, _, _ = awkward
    run.save(tmp_path)
    command("allocate", tmp_path, "--dates", "next 8")
    planned = pd.read_csv(tmp_path / "allocation.csv")["planned_spend"]
    assert mmm.forecast(run, tmp_path).channels["spend"].tolist() == pytest.approx(planned.tolist())
    assert len(pd.read_csv(tmp_path / "allocation_markets.csv")) == 9


@pytest.mark.parametrize(
    ("make", "page_of"),
    [
        (lambda run, _: mmm.allocate(run), allocation_page),
        (lambda run, _: mmm.compare(run, {"<b>a": {}, "b": {"budget": "+5%"}}), comparison_page),
        (lambda run, rows: mmm.forecast(run, rows), forecast_page),
        (lambda run, rows: mmm.refresh(run, rows), refresh_page),
    ],
)
def test_pages_draw_on_a_phone_and_keep_names_as_text(awkward, open_page, make, page_of):
    run, future, name = awkward
    result = make(run, future)
    seen = open_page(page_of(result).html(), width=390)
    assert result.verdict in seen.text
    assert name in seen.text
    assert "CPA" in seen.text
    assert min(seen.charts.values()) > 0
    assert seen.overflow <= 0
    assert "<table" in result._repr_html_()
    assert "<img" not in result._repr_html_()
    assert result.verdict in repr(result)


def test_the_example_plans_from_a_saved_run(small_run_folder, capsys):
    runpy.run_path(str(PROJECT / "examples" / "plan_next_quarter.py"))["plan"](mmm.load(small_run_folder))
    assert "should total" in capsys.readouterr().out
