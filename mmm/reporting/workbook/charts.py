"""Excel's own charts. They point at the tables' cells, names too, so no user's text enters a formula."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from mmm.reporting.palette import BLUE, CATEGORIES, GREY, GRID, INK, MUTED
from mmm.results.terms import Terms

_WIDTH, _HEIGHT, _GAP, _BAR_ROW = 620, 340, 16, 26
_GRID = {"major_gridlines": {"visible": True, "line": {"color": GRID}}, "line": {"none": True}}
_DATES = {"date_axis": True, "num_format": "mmm yy", "line": {"color": GREY}, "label_position": "low"}
_DATES |= {"major_unit": 3, "major_unit_type": "months"}
_AMOUNTS = '[>=1000000]0.0,,"M";[>=1000]0.0,"k";General'


def write_charts(book: Any, sheet: Any, tables: Mapping[str, pd.DataFrame], terms: Terms) -> None:
    def cells(name: str, column: str, first: int = 1, last: int | None = None) -> list[Any]:
        place = list(tables[name]).index(column)
        return [name, first, place, len(tables[name]) if last is None else last, place]

    def over_time(column: str) -> dict[str, Any]:
        name, dates = cells("Contributions", column, 0, 0)[:3], cells("Contributions", "date")
        return {"name": name, "categories": dates, "values": cells("Contributions", column)}

    channels, curves = tables["Channels"], tables["Response curves"]
    names, measure = cells("Channels", "channel"), terms.measure.lower()
    largest = channels.nlargest(len(CATEGORIES), "spend")["channel"]
    which = f": the {len(largest)} largest channels" * (len(largest) < len(channels))

    returns = bar_chart(
        book, f"{terms.measure} by channel", names, {terms.measure: cells("Channels", measure)}
    )
    shares = {"Share of spend": "spend_share", "Share of effect": "effect_share"}
    columns = {label: cells("Channels", column) for label, column in shares.items()}
    split = bar_chart(book, "Spend against effect", names, columns, "0%")

    fit = _chart(book, {"type": "line"}, "Actual and modelled", _DATES)
    for column, color in (("actual", GREY), ("predicted", BLUE)):
        fit.add_series(over_time(column) | {"line": {"color": color, "width": 1.5}})
    added = _chart(book, {"type": "area", "subtype": "stacked"}, f"What media added{which}", _DATES)
    response = _chart(
        book,
        {"type": "scatter", "subtype": "straight"},
        f"Response to spend{which}",
        {"min": 0, "num_format": _AMOUNTS},
    )
    for name, color in zip(largest, cycle(CATEGORIES), strict=False):
        added.add_series(over_time(name) | {"fill": {"color": color}})
        first, last = (np.flatnonzero(curves["channel"] == name)[[0, -1]] + 1).tolist()
        own = {key: cells("Response curves", key, first, last) for key in ("channel", "spend", "response")}
        series = {"name": own["channel"][:3], "categories": own["spend"], "values": own["response"]}
        response.add_series(series | {"line": {"color": color, "width": 2}})

    sheet.hide_gridlines(2)
    top = _GAP
    for row, height in (
        ((returns, split), bar_height(len(channels))),
        ((fit, added), _HEIGHT),
        ((response,), _HEIGHT),
    ):
        for place, chart in enumerate(row):
            chart.set_size({"width": _WIDTH, "height": height})
            sheet.insert_chart(0, 0, chart, {"x_offset": _GAP + place * (_WIDTH + _GAP), "y_offset": top})
        top += height + _GAP


def bar_chart(
    book: Any, title: str, names: list[Any], columns: Mapping[str, list[Any]], digits: str = _AMOUNTS
) -> Any:
    """A row for each name. The last of the `columns` is the one that matters, and the others are grey."""
    chart = _chart(book, {"type": "bar"}, title, {})
    for place, (label, values) in enumerate(columns.items(), start=1):
        fill = {"color": BLUE if place == len(columns) else GREY}
        chart.add_series({"name": label, "categories": names, "values": values, "fill": fill, "gap": 60})
    chart.set_y_axis({"reverse": True, "interval_unit": 1, "line": {"color": GREY}, "label_position": "low"})
    chart.set_x_axis(_GRID | {"num_font": {"color": MUTED}, "min": 0, "num_format": digits})
    chart.set_legend({"position": "bottom", "none": len(columns) < 2})
    return chart


def bar_height(rows: int) -> int:
    return max(_HEIGHT, 110 + _BAR_ROW * rows)


def _chart(book: Any, kind: Mapping[str, str], title: str, x_axis: Mapping[str, Any]) -> Any:
    chart = book.add_chart(kind)
    chart.set_title({"name": title, "name_font": {"size": 12, "color": INK}})
    chart.set_legend({"position": "bottom"})
    chart.set_chartarea({"border": {"color": GRID}})
    chart.set_x_axis({**x_axis, "num_font": {"color": MUTED}})
    chart.set_y_axis(_GRID | {"num_font": {"color": MUTED}, "num_format": _AMOUNTS})
    return chart
