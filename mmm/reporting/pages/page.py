"""A page: a heading, then blocks and sections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from mmm.links import place_for_links
from mmm.reporting.markup import joined, tag
from mmm.reporting.pages.about import About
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
    about: About = field(default_factory=About)

    def html(self) -> str:
        """A whole file that needs no network."""
        links = Markup(place_for_links(self.about.fit))
        return whole_file(self.title, tag("article", links, self._menu(), self._content()))

    def fragment(self) -> str:
        """For a notebook. Its styles and scripts reach nothing outside it."""
        return fragment(self.title, self._menu(), self._content())

    def _repr_html_(self) -> str:
        return self.fragment()

    def __repr__(self) -> str:
        return f"Page: {self.title}"

    def _content(self) -> Markup:
        about = tag("p", self.about.text, class_="note") if self.about.text else None
        header = tag("header", tag("h1", self.title), tag("p", self.subtitle), about)
        return tag("main", joined(header, render(self.blocks)))

    def _menu(self) -> Markup | None:
        sections = [block for block in self.blocks if isinstance(block, Section)]
        if len(sections) < _FEWEST_SECTIONS_FOR_A_MENU:
            return None
        links = (tag("a", part.short or part.title, href=f"#{part.anchor}") for part in sections)
        return tag("nav", tag("div", tag("a", "Summary", href="#"), *links), aria_label="On this page")
