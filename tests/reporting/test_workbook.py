"""The workbook's charts and planning sheet, recalculated by LibreOffice."""

import shutil
import subprocess
from io import BytesIO

import numpy as np
import pytest
from openpyxl import load_workbook

import mmm


@pytest.fixture(scope="module")
def content(small_run):
    return mmm.report(small_run).workbook()


def figures(sheet):
    """By row heading: today, budget, change, today's response, response, gain, ROI, profit and note."""
    return {row[0]: row[1:10] for row in sheet.iter_rows(min_row=8, values_only=True)}


def test_the_charts_point_at_the_tables_figures(content, small_run):
    book = load_workbook(BytesIO(content))

    def values(series):
        name, cells = (series.val if hasattr(series, "val") and series.val else series.yVal).numRef.f.split(
            "!"
        )
        return [cell.value for (cell,) in book[name.strip("'")][cells.replace("$", "")]]

    returns, shares, fit, added, curves = book["Charts"]._charts
    channels = small_run.channels
    largest = channels.loc[channels["spend"].idxmax()]
    assert values(returns.series[0]) == pytest.approx(list(channels["roi"]))
    assert values(shares.series[1]) == pytest.approx(list(channels["effect_share"]))
    assert values(fit.series[0]) == pytest.approx(list(small_run.contributions["actual"]))
    assert sum(values(added.series[0])) == pytest.approx(largest["contribution"])
    assert pytest.approx(largest["contribution"]) in values(curves.series[0])


@pytest.mark.filterwarnings("ignore:Unable to read chart")
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_typed_budgets_give_the_plans_figures(content, small_run, tmp_path):
    paid = small_run.dataset.paid
    multiples = dict(zip(paid, [1.37, 0.0, 0.62, 2.9, 0.013, 1.0], strict=True))
    limits = {name: [f"{each}x", f"{each}x"] for name, each in multiples.items()}
    plan = mmm.allocate(small_run, dates="next 26", channels=limits, margin=0.4)
    book = load_workbook(BytesIO(content))
    sheet = book["Planner"]
    book.save(tmp_path / "untouched.xlsx")
    sheet["B4"], sheet["B5"] = book["Grid"].cell(2 + 2 * len(paid), 1).value, 0.4
    for row, budget in enumerate(plan.channels["planned_spend"], start=9):
        sheet.cell(row, 3, budget)
    book.save(tmp_path / "typed.xlsx")
    sheet["C9"] = 1e12
    book.save(tmp_path / "vast.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    options = ["--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "out"]
    subprocess.run(["soffice", profile, *options, *tmp_path.glob("*.xlsx")], check=True, capture_output=True)
    untouched, typed, vast = (
        figures(load_workbook(tmp_path / "out" / f"{name}.xlsx", data_only=True)["Planner"])
        for name in ("untouched", "typed", "vast")
    )

    stored = figures(load_workbook(BytesIO(content), data_only=True)["Planner"])
    for name, row in stored.items():
        assert [cell or 0 for cell in untouched[name]] == pytest.approx([cell or 0 for cell in row], abs=1e-6)
    summary, rows = plan.summary, np.array([typed[name][:5] for name in paid], dtype=float)
    assert rows[:, 0] == pytest.approx(plan.channels["spend"].to_numpy())
    expected = plan.channels["planned_own_response"].to_numpy()
    assert rows[:, 4] == pytest.approx(expected, rel=0.01, abs=1e-3 * expected.max())
    exact = [summary.gain.value, summary.planned_roi, summary.profit_gain.value]
    assert typed["Total"][5:8] == pytest.approx(exact, rel=0.01)
    outside = plan.channels[["periods_above_seen", "periods_below_seen"]].any(axis=1)
    assert [typed[name][8] == "Untried spend" for name in paid] == list(outside)
    assert (vast["Total"][5], vast[paid[0]][8]) == ("#N/A", "Beyond what the model can say")
