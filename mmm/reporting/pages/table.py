"""Tables on a page."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

from mmm.formatting import MISSING, span
from mmm.reporting.markup import caption, tag
from mmm.reporting.palette import BLUE, ORANGE, themed
from mmm.results.brief import Column

_DARKEST_SHADE = 0.4
_LONGEST_UNBROKEN = 12
_MOST_COLUMNS_ON_A_PHONE, _MOST_STACKED_ROWS = 3, 60


@dataclass(frozen=True)
class Table:
    """The first column heads the rows. On a phone each row becomes a block, or in a long table it scrolls."""

    columns: Sequence[Column]
    title: str = ""
    note: str = ""
    total: bool = False
    """Whether the last row is a total."""

    def __html__(self) -> str:
        headings = (
            tag("th", column.heading, scope="col", class_=None if column.format else "text")
            for column in self.columns
        )
        cells = [_cells(column, "td" if index else "th") for index, column in enumerate(self.columns)]
        is_stacked = len(cells) > _MOST_COLUMNS_ON_A_PHONE and len(cells[0]) <= _MOST_STACKED_ROWS
        if is_stacked:
            cells[1:] = map(_labelled, cells[1:], self.columns[1:])
        body = Markup("".join(f"<tr>{''.join(row)}</tr>" for row in zip(*cells, strict=True)))
        table = tag(
            "table",
            tag("thead", tag("tr", *headings)),
            tag("tbody", body),
            class_=" ".join(["totalled"] * self.total + ["stacked"] * is_stacked) or None,
        )
        return tag("figure", caption(self.title, self.note), tag("div", table, class_="scroll", tabindex=0))


def _cells(column: Column, element: str) -> list[str]:
    texts = [str(escape(text)) for text in column.texts()]
    is_short = max(map(len, texts), default=0) <= _LONGEST_UNBROKEN
    if intervals := column.intervals():
        texts = [
            text if ends in (MISSING, span(text, text)) else f"{text}<small>{escape(ends)}</small>"
            for text, ends in zip(texts, intervals, strict=True)
        ]
    if column.dots is not None:
        dots = (tag("i", style=f"background:{themed(color)}") for color in column.dots)
        texts = [f"{dot}{text}" for dot, text in zip(dots, texts, strict=True)]
    opening = element if column.format or element == "th" else f'td class="text{" unbroken" * is_short}"'
    tints = [""] * len(texts) if column.shade is None else map(_tint, column.shade)
    return [f"<{opening}{tint}>{text}</{element}>" for text, tint in zip(texts, tints, strict=True)]


def _labelled(cells: list[str], column: Column) -> list[str]:
    opening = f'<td data-label="{escape(column.heading)}"'
    return [opening + cell.removeprefix("<td") for cell in cells]


def _tint(strength: float) -> str:
    if math.isnan(strength):
        return ""
    opacity = round(255 * _DARKEST_SHADE * min(abs(strength), 1))
    return f' style="background:{BLUE if strength > 0 else ORANGE}{opacity:02x}"'
