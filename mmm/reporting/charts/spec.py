"""The pieces of a Vega-Lite spec.

Users' text goes into a spec only as data or as a title. Field names and expressions are ours alone.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mmm.formatting import MISSING, span
from mmm.reporting.palette import GREY, GRID, INK, MUTED

Spec = dict[str, Any]
Format = Callable[[float], str]

_TINY = 1e-100
FONT_SIZE = 12
DASHED = [4, 3]
READINGS = "readings"
"""Starts the name of a layer whose marks each hold a tooltip. A page walks them by pointer and keyboard."""
CONFIG: Spec = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    # Vega-Lite would build its descriptions by pasting titles into expressions.
    "aria": False,
    "view": {"stroke": None},
    "axis": {
        "domain": False,
        "gridColor": GRID,
        "labelColor": MUTED,
        "labelFontSize": FONT_SIZE,
        "labelPadding": 5,
        "labelSeparation": 10,
        "tickColor": GREY,
        "tickSize": 4,
        "titleColor": MUTED,
        "titleFontSize": FONT_SIZE,
        "titleFontWeight": "normal",
    },
    "legend": {"labelColor": MUTED, "labelFontSize": FONT_SIZE, "labelLimit": 280},
    "text": {"color": MUTED, "fontSize": FONT_SIZE},
    "title": {"anchor": "start", "color": INK, "subtitleColor": MUTED, "subtitleFontSize": FONT_SIZE},
}


def layer(mark: str, encoding: Spec, only: str = "", **style: Any) -> Spec:
    """An encoding that is a string names a field. `only` is an expression that picks the rows to draw."""
    channels = {name: _channel(name, one) if isinstance(one, str) else one for name, one in encoding.items()}
    return {"mark": {"type": mark, **style}, "encoding": channels} | (
        {"transform": [{"filter": only}]} if only else {}
    )


def group(rows: Sequence[Spec], layers: Sequence[Spec], *transforms: Spec) -> Spec:
    """Layers that share data. A row's lists are columns of equal length, which keeps a page small."""
    columns = [name for name, value in rows[0].items() if isinstance(value, list)] if rows else []
    steps = [{"flatten": columns}] * bool(columns) + list(transforms)
    return {"data": {"values": list(rows)}, "transform": steps, "layer": list(layers)}


def numbers(values: ArrayLike) -> list[float | None]:
    """As JSON takes them: six figures, and None for what isn't finite."""
    array = np.asarray(values, dtype=float).ravel()
    known = np.isfinite(array)
    array = np.where(known & (np.abs(array) > _TINY), array, 0.0)
    places = 5 - np.floor(np.log10(np.abs(array) + (array == 0)))
    up, down = 10 ** np.maximum(places, 0), 10 ** np.maximum(-places, 0)
    rounded = np.round(array * up / down) * down / up
    is_whole = (rounded == rounded.round()).all() and (np.abs(rounded) < 2**53).all()
    cells = (rounded.astype(int) if is_whole else rounded).astype(object)
    cells[~known] = None
    return cells.tolist()


def reading(show: Format, value: float, low: float, high: float) -> str:
    """Such as `1.2 (0.9 to 1.6)`."""
    if math.isnan(low) and math.isnan(high):
        return MISSING if math.isnan(value) else show(value)
    return f"{show(value)} ({span(show(low), show(high))})"


def _channel(name: str, field: str) -> Spec:
    if name in ("x", "y"):
        return {"field": field, "type": "quantitative"}
    if name in ("color", "fill", "stroke"):
        return {"field": field, "type": "nominal", "scale": None}
    return {"field": field} if name in ("x2", "y2") else {"field": field, "type": "nominal"}
