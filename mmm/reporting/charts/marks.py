"""SVG shapes. `x` is a fraction of the plot's width, `y` is pixels from its top, and text is escaped."""

import unicodedata

import numpy as np
from markupsafe import escape

from mmm.arrays import Floats

FONT_SIZE = 12
DASHED = 'stroke-dasharray="4 3"'
# Widths in ems, on the generous side for the usual sans-serif fonts.
_NARROW, _BROAD = frozenset("ijlft.,:;'|!() -/"), frozenset("mwMW%@")


def text(x: float, y: float, words: str, anchor: str = "start", dx: float = 0, extra: str = "") -> str:
    """`y` is the middle of the line."""
    place = f'x="{x:.1%}" y="{y + 4:.0f}"' + (f' dx="{dx:.0f}"' if dx else "")
    aligned = "" if anchor == "start" else f' text-anchor="{anchor}"'
    return f"<text {place}{aligned}{extra and ' '}{extra}>{escape(words)}</text>"


def line(x1: float, x2: float, y1: float, y2: float, color: str, extra: str = "") -> str:
    ends = f'x1="{x1:.1%}" x2="{x2:.1%}" y1="{y1:.1f}" y2="{y2:.1f}"'
    return f'<line {ends} stroke="{color}"{extra and " "}{extra}/>'


def box(x1: float, x2: float, top: float, height: float, color: str) -> str:
    size = f'width="{abs(x2 - x1):.2%}" height="{height:.0f}"'
    return f'<rect x="{min(x1, x2):.2%}" y="{top:.0f}" {size} fill="{color}"/>'


def dot(x: float, y: float, color: str, *, hollow: bool = False, radius: float = 4.5) -> str:
    paint = f'fill="#fff" stroke="{color}" stroke-width="2"' if hollow else f'fill="{color}"'
    return f'<circle cx="{x:.1%}" cy="{y:.0f}" r="{radius - 0.5 * hollow:g}" {paint}/>'


def arrowhead(x: float, y: float, color: str, *, leftward: bool = False) -> str:
    outline = f"M0-4l{-7 if leftward else 7} 4L0 4z"
    return f'<svg x="{x:.1%}" y="{y:.0f}" overflow="visible"><path d="{outline}" fill="{color}"/></svg>'


def hover(tip: str, *marks: str) -> str:
    """Marks with a tooltip."""
    return f'<g class="hover"><title>{escape(tip)}</title>{"".join(marks)}</g>'


def stretched(width: float, height: float, *paths: str) -> str:
    """Paths drawn for one width, shown at any: they can't take percentages."""
    frame = f'viewBox="0 0 {width:.0f} {height:.0f}" width="100%" height="{height:.0f}"'
    return f'<svg {frame} preserveAspectRatio="none" overflow="visible">{"".join(paths)}</svg>'


def curve(x: Floats, y: Floats, color: str, thickness: float, extra: str = "") -> str:
    """Here and in `band` and `cloud`, `x` is in pixels."""
    outline = "".join(f"M{_points(x[run], y[run])}h0" for run in _unbroken(x + y))
    return _stroke(outline, color, thickness, extra)


def band(x: Floats, low: Floats, high: Floats, color: str, opacity: float) -> str:
    outline = "".join(
        f"M{_points(x[run], high[run])} {_points(x[run][::-1], low[run][::-1])}z"
        for run in _unbroken(x + low + high)
    )
    return f'<path d="{outline}" fill="{color}" fill-opacity="{opacity}"/>'


def cloud(x: Floats, y: Floats, color: str, size: float) -> str:
    """Dots as strokes of no length, which stay round when stretched."""
    known = np.isfinite(x + y)
    spots = dict.fromkeys(f"M{a:.0f} {b:.0f}h.01" for a, b in zip(x[known], y[known], strict=True))
    return _stroke("".join(spots), color, size, 'stroke-linecap="round"')


def swatch(style: str, color: str) -> str:
    """A legend's symbol, 14 by 12 pixels."""
    if style in ("line", "dashed"):
        dashes = DASHED if style == "dashed" else ""
        return f'<path d="M0 6h14" stroke="{color}" stroke-width="2" {dashes}/>'
    if style in ("area", "bar"):
        return f'<rect x="1" y="1" width="12" height="10" rx="2" fill="{color}"/>'
    fill = "#fff" if style == "hollow" else color
    return f'<circle cx="7" cy="6" r="3.5" fill="{fill}" stroke="{color}" stroke-width="2"/>'


def text_width(words: str, size: float = FONT_SIZE) -> float:
    """An estimate in pixels: the reader's font isn't known."""
    return size * sum(map(_ems, words))


def shortened(words: str, width: float, size: float = FONT_SIZE) -> str:
    """Cut in the middle, since names that share a long start differ at the end."""
    keep, short = len(words), words
    while keep > 2 and text_width(short, size) > width:
        keep = min(keep - 1, int(keep * width / text_width(short, size)) + 1)
        short = f"{words[: keep // 2]}…{words[-(keep - keep // 2) :]}"
    return short


def _ems(character: str) -> float:
    if character in _NARROW:
        return 0.32
    if character in _BROAD or unicodedata.east_asian_width(character) in "WF" or character == "…":
        return 0.95
    return 0.7 if character.isupper() else 0.57


def _stroke(outline: str, color: str, thickness: float, extra: str) -> str:
    paint = f'fill="none" stroke="{color}" stroke-width="{thickness}" stroke-linejoin="round"'
    return f'<path d="{outline}" {paint} vector-effect="non-scaling-stroke" {extra}/>'


def _points(x: Floats, y: Floats) -> str:
    return " ".join(["%.4g %.4g"] * len(x)) % tuple(np.column_stack([x, y]).round(1).ravel().tolist())


def _unbroken(values: Floats) -> list[slice]:
    edges = np.flatnonzero(np.diff(np.r_[False, np.isfinite(values), False]))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2)]
