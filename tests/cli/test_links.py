"""A folder's pages lead to each other, and never to one that is gone or describes something else."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest

from mmm.output import is_whole, write_files
from mmm.reporting import Page
from mmm.reporting.pages.about import About
from tests.browser import look
from tests.reporting.checks import ROUNDED, figures_in


def links(path):
    return re.findall(r'<a href="([^#"]+)"', path.read_text(encoding="utf-8"))


def write(folder, command, name, fit="A1"):
    return write_files(folder, command, {name: Page(name, "", [], About(fit)).html()})


def test_links_follow_the_pages_that_come_and_go(tmp_path):
    write(tmp_path, "run", "report.html")
    assert links(tmp_path / "report.html") == []
    write(tmp_path, "forecast", "forecast.html")
    write(tmp_path, "allocate", "allocation.html")
    write(tmp_path, "read-test", "test_result.html", fit="")
    every = ["report.html", "allocation.html", "forecast.html", "test_result.html"]
    assert all(links(tmp_path / name) == every for name in every)
    assert is_whole(tmp_path, "run", ["report.html"])
    (tmp_path / "forecast.html").unlink()
    write(tmp_path, "allocate", "allocation.html")
    assert "forecast.html" not in links(tmp_path / "report.html")
    write(tmp_path, "run", "report.html", fit="B2")
    assert links(tmp_path / "test_result.html") == ["report.html", "test_result.html"]
    assert [links(path) for path in tmp_path.glob("earlier/*/*.html")] == [[], [], []]


def test_another_models_page_and_an_edited_one_are_left_alone(tmp_path):
    write(tmp_path, "allocate", "allocation.html")
    write(tmp_path, "validate", "validation.html", fit="B2")
    assert links(tmp_path / "allocation.html") == links(tmp_path / "validation.html") == []
    edited = (tmp_path / "allocation.html").read_bytes() + b"my note \xe9"
    (tmp_path / "allocation.html").write_bytes(edited)
    write(tmp_path, "forecast", "forecast.html")
    assert (tmp_path / "allocation.html").read_bytes() == edited
    assert links(tmp_path / "forecast.html") == []


def assert_charts_show_the_files(tips, page, folder):
    def lines(title):
        return [tip.split("\n")[1:] for tip in tips[title]]

    if page == "Plan":
        table = pd.read_csv(folder / "allocation.csv")
        shown = [[figures_in(line)[0] for line in both] for both in lines("Spend")]
        shown = np.hstack([shown, [figures_in(line) for (line,) in lines("Change in revenue")]])
        exact = table[["spend", "planned_spend", "gain", "gain_low", "gain_high"]]
    else:
        exact = pd.read_csv(folder / "forecast.csv")[["predicted", "predicted_low", "predicted_high"]]
        shown = np.array(
            [figures_in(line) for line, *_ in lines("Each week's revenue") if "Predicted" in line]
        )
    assert shown == pytest.approx(exact.to_numpy(), **ROUNDED)


@pytest.fixture
def folder(small_run_folder, tmp_path, command):
    folder = shutil.copytree(small_run_folder, tmp_path / "Q3 r\u00e9sultats 100%")
    command("allocate", folder, "--dates", "next 4")
    command("forecast", folder, "--plan", folder)
    assert command("report", folder, "--model", "consensus", "--format", "svg", "--one-file")[0] == 0
    return folder


def test_every_link_leads_to_a_page_about_the_same_model_and_plan(folder, visit, command, tmp_path):
    alone = shutil.copy(folder / "report_all.html", tmp_path / "sent.html")
    for start in (folder / "report.html", alone):
        with visit(start) as tab:
            stamps = {}
            for name in ("Plan", "Forecast", "Report"):
                tab.locator("nav.pages a:visible", has_text=name).click()
                tab.locator("nav.pages [aria-current]:visible", has_text=name).wait_for()
                stamps[name] = tab.locator("header .note:visible").inner_text()
                assert "was moved" not in tab.inner_text("body")
                lost = """[...document.querySelectorAll("a[href^='#']")].filter(link =>
                    link.hash && document.querySelectorAll(link.hash).length != 1).length"""
                assert tab.evaluate(lost) == 0
                if name != "Report" and start == alone:
                    assert_charts_show_the_files(
                        look(tab, charts=["Spend", "Change in revenue", "Each"]).tips, name, folder
                    )
            assert stamps["Plan"] == stamps["Forecast"]
            assert re.fullmatch(re.escape(stamps["Report"]) + r" · Plan \w{6}: .*", stamps["Plan"])
    with visit(shutil.copy(folder / "forecast.html", tmp_path / "forecast.html")) as tab:
        assert "was moved" in tab.inner_text("nav.pages")

    command("allocate", folder, "--dates", "next 4", "--budget", "1.2x")
    assert links(folder / "report.html") == ["report.html", "allocation.html"]
    assert not (folder / "report_all.html").exists()
