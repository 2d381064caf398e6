"""A page: a heading, then blocks and sections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from mmm.reporting.markup import joined, tag
from mmm.reporting.pages.blocks import Block, render
from mmm.reporting.pages.shell import fragment, whole_file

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
        return whole_file(self.title, tag("article", self._menu(), self._content()))

    def fragment(self) -> str:
        """For a notebook. Its styles and scripts reach nothing outside it."""
        return fragment(self.title, self._menu(), self._content())

    def _repr_html_(self) -> str:
        return self.fragment()

    def __repr__(self) -> str:
        return f"Page: {self.title}"

    def _content(self) -> Markup:
        header = tag("header", tag("h1", self.title), tag("p", self.subtitle))
        return tag("main", joined(header, render(self.blocks)))

    def _menu(self) -> Markup | None:
        sections = [block for block in self.blocks if isinstance(block, Section)]
        if len(sections) < _FEWEST_SECTIONS_FOR_A_MENU:
            return None
        links = (tag("a", part.short or part.title, href=f"#{part.anchor}") for part in sections)
        return tag("nav", tag("div", tag("a", "Summary", href="#"), *links), aria_label="On this page")
