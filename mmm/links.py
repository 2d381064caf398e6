"""The links between a folder's pages. Each has a place for them, which alone is rewritten."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from urllib.parse import quote

_PLACE = re.compile(r'(<nav class="pages" data-fit="(\w*)" aria-label="Pages">).*?(</nav>)')
# In the order of a project's life. Any other page goes by its file's stem.
_NAMES = {
    "report": "Report",
    "explanation": "What changed",
    "allocation": "Plan",
    "forecast": "Forecast",
    "refresh": "Refresh",
    "validation": "Validation",
    "diagnosis": "Ridge diagnosis",
    "models": "Models compared",
    "suggested_tests": "Tests to run",
    "test_design": "Test design",
    "test_result": "Test result",
}
_COPIES = "report_"
"""Starts the name of what `mmm report` writes beside a run's own report. No page links to those."""


def place_for_links(fit: str) -> str:
    """`fit` is the code of the fitted run that the page describes, or nothing if it needs none."""
    return f'<nav class="pages" data-fit="{fit}" aria-label="Pages"></nav>'


def with_links(page: str, links: str = "") -> str:
    return _PLACE.sub(lambda place: place[1] + links + place[3], page, count=1)


def fit_of(page: str) -> str | None:
    """None for a file without a place for links."""
    place = _PLACE.search(page)
    return place[2] if place else None


def related(fit: str | None, pages: Mapping[str, str]) -> list[str]:
    """The names of the pages that may stand beside one about that fit, in order."""
    order = {stem: place for place, stem in enumerate(_NAMES)}
    fits = {name: fit_of(page) for name, page in pages.items() if not name.startswith(_COPIES)}
    names = [name for name, own in fits.items() if own is not None and (own == fit or not (own and fit))]
    return sorted(names, key=lambda name: (order.get(Path(name).stem, len(order)), name))


def links_to(targets: Mapping[str, str], current: str, folder: str | None = None) -> str:
    """`targets` has each page's address by its name. A lone page needs no links."""
    if not set(targets) - {current}:
        return ""
    links = "".join(
        f'<a href="{address}"{" aria-current=page" * (name == current)}>{escape(_name(name))}</a>'
        for name, address in targets.items()
    )
    home = "" if folder is None else f' data-folder="{quote(folder, errors="replace")}"'
    return f"<div{home}>{links}</div>"


def linked(pages: Mapping[str, str], folder: str) -> Iterable[tuple[str, str]]:
    """Each of a folder's pages by name, with links to the others."""
    for name, page in pages.items():
        targets = {other: quote(other) for other in related(fit_of(page), pages)}
        yield name, with_links(page, links_to(targets, name, folder))


def _name(file: str) -> str:
    stem = Path(file).stem
    return _NAMES.get(stem, stem.replace("_", " ").capitalize())
