"""Pages, as a headless browser shows them with no network.

Chromium by default. MMM_TEST_BROWSER=firefox runs the same tests in Firefox.
"""

import os
import shutil
from collections.abc import Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

IS_FIREFOX = os.environ.get("MMM_TEST_BROWSER") == "firefox"
_PROGRAMS = ("firefox", "firefox-esr") if IS_FIREFOX else ("chromium", "chromium-browser", "google-chrome")
_CHROMIUM_FLAGS = ["--disable-gpu", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
_PROBE = """async titles => {
  const result = await (async () => { %s })();
  const shown = (selector, root = document) =>
    [...root.querySelectorAll(selector)].filter(e => e.checkVisibility());
  const titleOf = element => element.closest("figure").querySelector("h3")?.textContent ?? "";
  const charts = shown(".chart").filter(chart => titles.some(start => titleOf(chart).startsWith(start)));
  await Promise.all(charts.flatMap(chart => shown(".plot", chart)).map(plot => mmmCharts.draw(plot)));
  const drawn = figure => shown(".role-mark > :is(path, line):not([opacity='0'])", figure)
    .filter(mark => { const box = mark.getBoundingClientRect(); return box.width + box.height > 0; }).length;
  const tips = figure => shown(".plot", figure).flatMap(mmmCharts.readings).map(one => one.text);
  const root = document.documentElement;
  return {
    result: result ?? null,
    text: document.body.innerText,
    charts: Object.fromEntries(charts.map(chart => [titleOf(chart), drawn(chart)])),
    tips: charts.reduce((all, chart) => ((all[titleOf(chart)] ??= tips(chart)), all), {}),
    tables: Object.fromEntries(shown("table").map(table =>
      [titleOf(table), [...table.rows].map(row => [...row.cells].map(cell => cell.innerText))])),
    overflow: root.scrollWidth - root.clientWidth,
  };
}"""


@dataclass(frozen=True)
class Seen:
    """What is visible once the test's script has run."""

    result: Any
    """What the script returned."""
    text: str
    charts: dict[str, int]
    """By title: how many marks were drawn."""
    tips: dict[str, list[str]]
    """By title: every tooltip of the first chart that has it."""
    tables: dict[str, list[list[str]]]
    """By title: the cells' text, headings first. A range follows its value after a newline."""
    overflow: int
    """The pixels by which the page is wider than its window."""


def look(tab, script: str = "", charts: Sequence[str] = ("",)) -> Seen:
    """Drawing is slow, so name the starts of the titles of the `charts` that matter."""
    return Seen(**tab.evaluate(_PROBE % script, list(charts)))


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    """`with visit(html or path, width=390) as tab`: a Playwright page. Console messages and requests fail.

    One browser serves a module. It can't last longer: its event loop would get in the way of Dask's.
    """
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        pytest.skip(f"{_PROGRAMS[0]} is not installed")

    @contextmanager
    def visiting(page: str | Path, width: int = 1200, **options):
        if isinstance(page, str):
            html, page = page, tmp_path_factory.mktemp("browser") / "page.html"
            page.write_text(html, encoding="utf-8")
        faults = []
        with browser.new_context(viewport={"width": width, "height": 800}, **options) as context:
            tab = context.new_page()
            tab.on("console", lambda message: faults.append(message.text))
            tab.on("pageerror", lambda error: faults.append(error))
            tab.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
            tab.goto(page.as_uri())
            yield tab
        assert not [fault for fault in faults if not str(fault).startswith("data:")]

    with sync_playwright() as playwright:
        if IS_FIREFOX:
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=program)
        else:
            browser = playwright.chromium.launch(executable_path=program, args=_CHROMIUM_FLAGS)
        yield visiting
        browser.close()


@pytest.fixture(scope="module")
def open_page(visit):
    """`open_page(html, script="return document.title", width=390)` gives what is then `Seen`."""

    def opened(page: str | Path, script: str = "", width: int = 1200, **options) -> Seen:
        with visit(page, width) as tab:
            return look(tab, script, **options)

    return opened
