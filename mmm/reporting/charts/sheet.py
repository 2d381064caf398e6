"""Charts laid out as one image."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from mmm.reporting.charts import marks
from mmm.reporting.charts.chart import Chart, Key, Plot
from mmm.reporting.markup import printable
from mmm.reporting.palette import INK, MUTED

_WIDTH, _MARGIN, _GAP, _PANEL_GAP = 1200, 40, 44, 22
_INNER = _WIDTH - 2 * _MARGIN
_FONTS = "Helvetica, Arial, Liberation Sans, sans-serif"
_PNG_SCALE = 1.5
_NARROW = 380  # as in style.css


@dataclass(frozen=True)
class _Piece:
    marks: str
    height: float


def sheet_svg(title: str, subtitle: str, paragraphs: Sequence[str], rows: Sequence[Sequence[Chart]]) -> str:
    """A heading, some text, then rows of charts. Those in a row share its width."""
    heading = [_words(title, _INNER, 26, bold=True), _words(subtitle, _INNER)]
    heading += [_words(text, _INNER, 15) for text in paragraphs]
    content = _stacked([_stacked(heading, 6), *(_row(row) for row in rows if row)], 30)
    height = math.ceil(content.height + 2 * _MARGIN)
    return printable(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
        f'viewBox="0 0 {_WIDTH} {height}" font-family="{_FONTS}" font-size="{marks.FONT_SIZE}" '
        f'fill="{MUTED}"><style>.narrow .minor{{display:none}}</style>'
        f'<rect width="100%" height="100%" fill="#fff"/>{_moved(content.marks, _MARGIN, _MARGIN)}</svg>\n'
    )


def as_png(svg: str) -> bytes:
    # It brings its own font, so images have text even on a server that has none.
    from vl_convert import svg_to_png

    return svg_to_png(svg, scale=_PNG_SCALE)


def _row(charts: Sequence[Chart]) -> _Piece:
    width = _share(_INNER, len(charts), _GAP)
    captions = [
        _stacked([_words(c.title, width, 16, bold=True), _words(c.note, width), _legend(c.legend, width)], 3)
        for c in charts
    ]
    drawings = [_panels(chart, width) if chart.across else _plot(chart.plots[0], width) for chart in charts]
    return _stacked([_beside(captions, width + _GAP), _beside(drawings, width + _GAP)], 8)


def _panels(chart: Chart, full_width: float) -> _Piece:
    width = _share(full_width, chart.across, _PANEL_GAP)
    panels = [
        _stacked(
            [
                _words(marks.shortened(plot.title, 0.9 * width, 13), math.inf, 13, bold=True),
                _words(plot.note, width),
                _plot(plot, width),
            ],
            1,
        )
        for plot in chart.plots
    ]
    starts = range(0, len(panels), chart.across)
    return _stacked(
        [_beside(panels[start : start + chart.across], width + _PANEL_GAP) for start in starts], 14
    )


def _plot(plot: Plot, width: float) -> _Piece:
    inner = round(width - plot.left - plot.right)
    frame = f'x="{plot.left:.0f}" width="{inner}" height="{plot.height:.0f}" overflow="visible"'
    frame += ' class="narrow"' * (width < _NARROW)
    return _Piece(f"<svg {frame}>{plot.draw(inner)}</svg>", plot.height)


def _legend(keys: Sequence[Key], width: float) -> _Piece:
    x, y, parts = 0.0, 3, []
    for key in keys:
        name = marks.shortened(key.name, width / 2)
        length = 34 + marks.text_width(name)
        if x + length > width:
            x, y = 0.0, y + 18
        parts.append(_moved(marks.swatch(key.style, key.color) + marks.text(0, 6, name, dx=19), x, y))
        x += length
    return _Piece("".join(parts), y + 14 if keys else 0)


def _words(text: str, width: float, size: int = marks.FONT_SIZE, *, bold: bool = False) -> _Piece:
    fitting = len(text) * min(1.0, width / max(marks.text_width(text, size), 1.0))
    lines, leading = textwrap.wrap(text, max(int(fitting), 1)), 1.4 * size
    style = f'font-size="{size}"' + ' font-weight="bold"' * bold
    style += f' fill="{INK}"' * (size > marks.FONT_SIZE)
    drawn = (marks.text(0, leading * index + size - 4, line, extra=style) for index, line in enumerate(lines))
    return _Piece("".join(drawn), leading * len(lines))


def _stacked(pieces: Sequence[_Piece], gap: float) -> _Piece:
    y, parts = 0.0, []
    for piece in pieces:
        if piece.height:
            parts.append(_moved(piece.marks, 0, y))
            y += piece.height + gap
    return _Piece("".join(parts), max(y - gap, 0))


def _beside(pieces: Sequence[_Piece], step: float) -> _Piece:
    parts = (_moved(piece.marks, step * index, 0) for index, piece in enumerate(pieces))
    return _Piece("".join(parts), max(piece.height for piece in pieces))


def _share(width: float, count: int, gap: float) -> float:
    return (width - gap * (count - 1)) / count


def _moved(content: str, x: float, y: float) -> str:
    return f'<g transform="translate({x:.0f} {y:.0f})">{content}</g>'
