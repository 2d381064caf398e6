"""What a page is made of, apart from tables and charts."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from markupsafe import Markup, escape

from mmm.dataset import Finding
from mmm.reporting.charts.figure import Figure
from mmm.reporting.markup import joined, tag
from mmm.results.estimate import Estimate

_LONGEST_NUMBER = 8
_WORST_FIRST = ("fail", "review", "note", "pass")
_COMMAND = re.compile(r"`(mmm [^`]+|[a-z_]+)`")  # or a setting
_SHOW_CHOSEN = (
    "[...this.closest('.picker').lastChild.children]"
    ".forEach((v,i)=>v.classList.toggle('unchosen',i!=this.selectedIndex))"
)


class Drawable(Protocol):
    def __html__(self) -> str: ...


Block: TypeAlias = Drawable | str | None
"""A string is a paragraph. None is left out, which suits parts that don't always apply."""


def render(blocks: Sequence[Block]) -> Markup:
    return joined(*(Text(block) if isinstance(block, str) else block for block in blocks if block))


def strong(text: str) -> Markup:
    """For use among the parts of a `Text`, `Lead` or `Note`."""
    return tag("strong", text)


class Text:
    """A paragraph. A command in backticks, such as `mmm allocate`, is set as code."""

    _style: str | None = None

    def __init__(self, *parts: str) -> None:
        self.parts = parts

    @property
    def plain(self) -> str:
        """Its words, for an image or a spreadsheet."""
        return joined(*self.parts).striptags()

    def __html__(self) -> str:
        return tag("p", *map(_with_commands, self.parts), class_=self._style)


class Lead(Text):
    """The answer, in large type."""

    _style = "lead"


class Note(Text):
    """Small print."""

    _style = "note"


@dataclass(frozen=True)
class Bullets:
    """Short statements, each under a label."""

    items: Mapping[str, Block]

    def __html__(self) -> str:
        rows = (
            tag("div", tag("dt", label), tag("dd", render([text])))
            for label, text in self.items.items()
            if text
        )
        return tag("dl", *rows, class_="bullets")


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    note: str = ""

    @classmethod
    def of(cls, label: str, estimate: Estimate, show: Callable[[float], str]) -> "KeyFigure":
        return cls(label, show(estimate.value), estimate.interval_text(show))

    def __html__(self) -> str:
        value = tag("b", self.value, class_="words" if len(self.value) > _LONGEST_NUMBER else None)
        note = tag("span", self.note.replace("interval: ", "interval:\n"))
        return tag("div", tag("dt", self.label), tag("dd", value, note))


@dataclass(frozen=True)
class KeyFigures:
    """A strip of large numbers; two to five read best."""

    figures: Sequence[KeyFigure]

    def __html__(self) -> str:
        return tag("dl", *self.figures, class_="figures")


@dataclass(frozen=True)
class Findings:
    """Checks with their status, the worst first."""

    findings: Sequence[Finding]

    def __html__(self) -> str:
        rows = (
            tag(
                "li",
                tag("span", finding.status.title(), class_=f"status {finding.status}"),
                strong(finding.topic),
                Text(finding.message),
            )
            for finding in sorted(self.findings, key=lambda finding: _WORST_FIRST.index(finding.status))
        )
        return tag("ul", *rows, class_="findings")


@dataclass(frozen=True)
class Row:
    """Blocks side by side; on a phone, one below another."""

    blocks: Sequence[Block]

    def __html__(self) -> str:
        return tag("div", *(tag("div", render([block])) for block in self.blocks if block), class_="row")


@dataclass(frozen=True)
class Picture:
    """Charts drawn beforehand, for where no script runs."""

    figure: Figure

    def __html__(self) -> str:
        return tag("figure", Markup(self.figure.svg()), class_="picture")


@dataclass(frozen=True)
class Details:
    """Blocks that stay folded until asked for."""

    summary: str
    blocks: Sequence[Block]

    def __html__(self) -> str:
        return tag("details", tag("summary", self.summary), render(self.blocks))


@dataclass(frozen=True)
class Picker:
    """A menu that shows one of several views, at first the first. Print has them all, each under its name."""

    label: str
    views: Mapping[str, Sequence[Block]]

    def __html__(self) -> str:
        options = (tag("option", name) for name in self.views)
        menu = tag("select", *options, onchange=_SHOW_CHOSEN, autocomplete="off")
        views = (
            tag(
                "div",
                tag("h3", f"{self.label}: {name}".removeprefix("Show: "), class_="view-name"),
                render(blocks),
                class_="view unchosen" if index else "view",
            )
            for index, (name, blocks) in enumerate(self.views.items())
        )
        return tag("div", tag("label", tag("span", self.label), menu), tag("div", *views), class_="picker")


def _with_commands(text: str) -> Markup:
    return Markup(_COMMAND.sub(r"<code>\1</code>", str(escape(text))))
