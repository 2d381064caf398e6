"""The docs, configs and examples stay true."""

import re
import runpy
from pathlib import Path

import pytest

import mmm
from mmm.cli.app import build_app
from mmm.config import load_config
from mmm.config.reference import reference

PROJECT = Path(__file__).resolve().parents[1]
PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
RUN_CONFIGS = sorted(path for path in (PROJECT / "configs").glob("*.yaml") if path.stem != "scenarios")


def name_of(path):
    return path.name


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_config_reference_is_the_schemas():
    assert (PROJECT / "docs" / "config.md").read_text(encoding="utf-8") == reference()


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = target.partition("#")
        linked = page.parent / file if file else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), target


def test_every_page_command_and_function_is_listed():
    readme, commands, python = (
        (PROJECT / name).read_text(encoding="utf-8")
        for name in ("README.md", "docs/commands.md", "docs/python.md")
    )
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert [
        each.name for each in build_app().registered_commands if f"`mmm {each.name}" not in commands
    ] == []
    assert [name for name in mmm.__all__ if name.islower() and f"`{name}" not in python] == []


@pytest.mark.parametrize("path", RUN_CONFIGS, ids=name_of)
def test_each_config_runs(path):
    config = load_config(path)
    if config.baseline.method == "prophet":
        pytest.importorskip("prophet")
    run = mmm.run(
        config.changed(search={"iterations": 60, "trials": 1}, consensus={"sweeps": 200, "draws": 100})
    )
    assert list(run.channels["channel"]) == list(config.media)
    assert run.channels["effect_share"].sum() == pytest.approx(1)


@pytest.mark.parametrize("path", sorted((PROJECT / "examples").glob("*.py")), ids=name_of)
def test_each_example_runs(path, capsys):
    runpy.run_path(str(path), run_name="__main__")
    assert "search" in capsys.readouterr().out


def test_the_python_pages_code_runs(tmp_path, monkeypatch, capsys):
    for folder in ("data", "configs"):
        (tmp_path / folder).symlink_to(PROJECT / folder)
    monkeypatch.chdir(tmp_path)
    for block in re.findall(r"```python\n(.*?)```", (PROJECT / "docs" / "python.md").read_text(), re.DOTALL):
        exec(block, {})
    assert (tmp_path / "results" / "report.html").exists()
    assert 0.9 < float(capsys.readouterr().out) <= 1
