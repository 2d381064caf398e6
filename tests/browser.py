"""Pages, as headless Chromium shows them with no network."""

import html
import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from typing import Any

import pytest

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
_FLAGS = (
    "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND", "--enable-logging=stderr", "--dump-dom",
)  # fmt: skip
# The page sits in a frame, because a headless window can't be as narrow as a phone.
# It inherits the policy, which turns any attempt to fetch something into a console error.
_HOST = """<!doctype html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'unsafe-inline' 'unsafe-eval' data:">
<script>
function inspect(frame) {
  const seen = frame.contentWindow.eval(%s);
  document.body.textContent = JSON.stringify(seen);
}</script>
<body><iframe style="width:%dpx;height:800px;border:0" onload="inspect(this)" srcdoc="%s"></iframe>"""
_PROBE = """(() => {
  const result = (() => { %s })();
  const shown = (selector, root = document) =>
    [...root.querySelectorAll(selector)].filter(e => e.checkVisibility());
  const titleOf = element => element.closest("figure").querySelector("h3")?.textContent ?? "";
  const drawn = figure => shown("rect:not([fill=transparent]), circle, path", figure.lastChild)
    .filter(mark => { const box = mark.getBoundingClientRect(); return box.width + box.height > 0; }).length;
  const root = document.documentElement;
  return {
    result: result ?? null,
    text: document.body.innerText,
    charts: Object.fromEntries(shown(".chart").map(chart => [titleOf(chart), drawn(chart)])),
    tables: Object.fromEntries(shown("table").map(table =>
      [titleOf(table), [...table.rows].map(row => [...row.cells].map(cell => cell.innerText))])),
    overflow: root.scrollWidth - root.clientWidth,
  };
})()"""


@dataclass(frozen=True)
class Seen:
    """What is visible once the test's script has run."""

    result: Any
    """What the script returned."""
    text: str
    charts: dict[str, int]
    """By title: how many marks were drawn."""
    tables: dict[str, list[list[str]]]
    """By title: the cells' text, headings first. A range follows its value after a newline."""
    overflow: int
    """The pixels by which the page is wider than its window."""


@pytest.fixture(scope="session")
def open_page(tmp_path_factory):
    """`open_page(html, script="return document.title", width=390)`. Any console message fails it."""
    browser = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if browser is None:
        pytest.skip("Chromium is not installed")

    def opened(page: str, script: str = "", width: int = 1200) -> Seen:
        folder = tmp_path_factory.mktemp("browser")
        probe = json.dumps(_PROBE % script).replace("<", "\\u003c")
        host = folder / "host.html"
        host.write_text(_HOST % (probe, width, html.escape(page)), encoding="utf-8")
        command = [browser, *_FLAGS, f"--user-data-dir={folder / 'profile'}", host.as_uri()]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
        console = [line for line in done.stderr.splitlines() if ":CONSOLE" in line]
        assert not console, console
        body = re.search(r"<body>(.*)</body>", done.stdout, re.DOTALL)[1]
        return Seen(**json.loads(html.unescape(body)))

    return opened
