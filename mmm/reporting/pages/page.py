"""A page: a heading, then blocks and sections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from mmm.reporting.markup import joined, printable, tag
from mmm.reporting.pages.blocks import Block, render
from mmm.version import __version__

_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<link rel="icon" href="data:,">'
)
_FEWEST_SECTIONS_FOR_A_MENU = 3


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    short: str = ""
    """Its name in the page's menu, if the title is too long for that."""

    @property
    def anchor(self) -> str:
        return re.sub(r"\W+", "-", (self.short or self.title).lower()).strip("-")

    def __html__(self) -> str:
        return tag("section", tag("h2", self.title), render(self.blocks), id=self.anchor)


@dataclass(frozen=True, repr=False)
class Page:
    title: str
    subtitle: str
    blocks: Sequence[Block]
    """The answer first, then sections."""

    def html(self) -> str:
        """A whole file that needs no network."""
        head = tag("head", _HEAD, tag("title", self.title), _style())
        content = tag("main", self._content(), tag("footer", f"Made with mmm {__version__}"))
        body = tag("body", self._menu(), content, class_="mmm")
        return printable(f"<!doctype html>{tag('html', head, body, lang='en')}\n")

    def fragment(self) -> str:
        """For a notebook. Its styles reach nothing outside it."""
        return printable(f"{tag('div', _style(), tag('main', self._content()), class_='mmm embedded')}")

    def _repr_html_(self) -> str:
        return self.fragment()

    def __repr__(self) -> str:
        return f"Page: {self.title}"

    def _content(self) -> Markup:
        return joined(tag("header", tag("h1", self.title), tag("p", self.subtitle)), render(self.blocks))

    def _menu(self) -> Markup | None:
        sections = [block for block in self.blocks if isinstance(block, Section)]
        if len(sections) < _FEWEST_SECTIONS_FOR_A_MENU:
            return None
        links = (tag("a", part.short or part.title, href=f"#{part.anchor}") for part in sections)
        return tag("nav", tag("div", tag("a", "Summary", href="#"), *links))


def _style() -> Markup:
    return tag("style", Markup(Path(__file__).with_name("style.css").read_text(encoding="utf-8")))
