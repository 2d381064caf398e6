"""The example notebook, and the `plot` methods that it shows."""

import ast
import json
import pickle
from pathlib import Path

import pytest
from IPython.core.formatters import DisplayFormatter

import mmm
from mmm.config import load_config

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
VEGA_LITE = "application/vnd.vegalite.v5+json"


def test_the_notebook_runs_and_shows_its_results(small_run, monkeypatch, visit):
    # The suite's fit of the same config, with a smaller budget.
    monkeypatch.setattr(mmm, "run", lambda path: load_config(path) and small_run)
    monkeypatch.chdir(EXAMPLES)
    names, outputs = {}, []
    for cell in json.loads((EXAMPLES / "tour.ipynb").read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            *steps, last = ast.parse("".join(cell["source"])).body
            exec(ast.unparse(steps), names)
            outputs.append(DisplayFormatter().format(eval(ast.unparse(last), names))[0])
    figures = [output for output in outputs if VEGA_LITE in output]
    assert len(figures) == 5 and all("<path" in figure["image/svg+xml"] for figure in figures)
    assert "Sales and the model" in figures[1]["image/svg+xml"] and "crimson" in figures[1]["image/svg+xml"]
    with visit(f"<!doctype html><meta charset=utf-8>{outputs[-1]['text/html']}") as tab:
        page = tab.frame_locator("iframe")
        page.get_by_role("link", name="Planner").click()
        page.locator(".total [name=slider]").fill("150")
        assert page.locator("[data-show=gain]").inner_text().startswith("+")


def test_a_plot_holds_the_results_figures(small_run):
    plan = pickle.loads(pickle.dumps(mmm.allocate(small_run, dates="next 4")))
    drawing = plan.plot("SPEND").spec()["vconcat"][0]["hconcat"][0]["vconcat"][-1]
    _, planned = drawing["layer"][0]["data"]["values"]
    exact = dict(zip(plan.channels["channel"], plan.channels["planned_spend"], strict=True))
    assert dict(zip(planned["label"], planned["value"], strict=True)) == pytest.approx(exact, rel=1e-5)
    with pytest.raises(mmm.InputError, match=r'no title holds "pie"\. Choose from: Spend'):
        plan.plot("pie")
