"""Charts with a row for each label. They grow downward, so they hold for 1 channel and for 40."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mmm.arrays import Floats
from mmm.formatting import amount, percent, ratio
from mmm.reporting.charts.chart import Chart, Plot, Rule, Series, colored, legend_of
from mmm.reporting.charts.labels import distinct_labels, text_width
from mmm.reporting.charts.scales import Extent, extent, number_axis, ticks_every
from mmm.reporting.charts.spec import DASHED, READINGS, Format, Spec, group, layer, numbers, reading
from mmm.reporting.palette import BLUE, GREY, INK, MUTED, PAPER, RED

_WIDEST_LABEL = 150
_AXIS_HEIGHT = 24
_MANY_ROWS = 14
_FARTHEST_WHISKER = 2.5
"""Times the largest value. One vast range would squash every other row; it ends in an arrow instead."""
_ROW = {"field": "label", "type": "nominal"}
_SHIFT = {"expr": "datum.shift"}
_RIGHT_EDGE = {"value": "width"}


def intervals(
    title: str,
    labels: Iterable[str],
    series: Sequence[Series],
    *,
    format: Format = ratio,
    note: str = "",
    rule: Rule | None = None,
    log: bool = False,
) -> Chart:
    """A dot and a range for each label and series, with the value printed at the right."""
    frame = _Frame(labels, len(series))
    series, figures = colored(series), np.array([one.numbers() for one in series])
    ends = _interval_extent(figures, rule, log)
    rows = frame.rows(series, figures, ends, format, 13)
    for row, one, (value, low, high) in zip(rows, series, figures, strict=True):
        hollow = np.broadcast_to(False if one.hollow is None else one.hollow, len(value))
        row["fill"] = np.where(hollow, PAPER, row["color"]).tolist()
        row["value"] = numbers(np.where(ends.holding(value) == value, value, np.nan))
        row["under"] = numbers(np.where(np.fmin(low, value) < ends.low, ends.low, np.nan))
        row["over"] = numbers(np.where(np.fmax(high, value) > ends.high, ends.high, np.nan))
        row["ink"] = INK if row is rows[0] else MUTED
    right = _widest(text for row in rows for text in row["text"]) + 12
    dot = {"size": 64, "strokeWidth": 2, "opacity": 1}
    layers = [
        _mark("rule", {"x": "low", "x2": "high", "color": "color"}, strokeWidth=3, opacity=0.45),
        *(
            _mark(
                "point", {"x": end, "fill": "color"}, shape=f"triangle-{way}", size=80, opacity=1, stroke=None
            )
            for end, way in (("under", "left"), ("over", "right"))
            if any(one is not None for row in rows for one in row[end])
        ),
        _mark("point", {"x": "value", "stroke": "color", "fill": "fill"}, **dot),
        _mark("text", {"x": _RIGHT_EDGE, "text": "text", "color": "ink"}, align="right", dx=right),
    ]
    tips = _tips(series, figures, format)
    plot = frame.plot(group(rows, layers), tips, ends, format, right, rule, lined=len(series) == 1)
    return Chart(title, note, legend_of(series, "dots"), (plot,))


def bars(
    title: str,
    labels: Iterable[str],
    series: Sequence[Series],
    *,
    format: Format = amount,
    note: str = "",
    rule: Rule | None = None,
    reach: float = 0.0,
) -> Chart:
    """A bar for each label and series, with its value at its end. The axis goes at least to `reach`."""
    frame = _Frame(labels, len(series))
    series, figures = colored(series), np.array([one.numbers() for one in series])
    ends = extent(np.append(figures, [reach, rule.at if rule else 0]))
    rows = frame.rows(series, figures, ends, format, 12)
    for row, (value, _, high) in zip(rows, ends.holding(figures), strict=True):
        row |= {"start": 0, "end": numbers(np.fmax(np.fmax(value, high), 0))}
    layers = [
        _mark("bar", {"x": "value", "x2": "start", "color": "color"}, height=14 if len(series) == 1 else 10),
        *[_mark("rule", {"x": "low", "x2": "high"}, color=INK)] * bool(np.isfinite(figures[:, 1:]).any()),
        _mark("text", {"x": "end", "text": "text"}, align="left", dx=5, fontSize=11),
    ]
    right = _widest(text for row in rows for text in row["text"]) + 6
    plot = frame.plot(group(rows, layers), _tips(series, figures, format), ends, format, right, rule)
    return Chart(title, note, legend_of(series, "bar"), (plot,))


def waterfall(
    title: str,
    labels: Iterable[str],
    values: ArrayLike,
    *,
    total: str = "Total",
    colors: Sequence[str] | None = None,
    format: Format = amount,
    note: str = "",
    shares: bool = False,
) -> Chart:
    """Each part starts where the last ended, and a final bar is their sum. `shares` prints those of it."""
    frame, parts = _Frame([*labels, total], 1), np.asarray(values, dtype=float)
    stops, sizes = np.append(parts.cumsum(), parts.sum()), np.append(parts, parts.sum())
    row: Spec = {
        "label": frame.labels,
        "shift": 0,
        "start": numbers(np.r_[0, stops[:-2], 0]),
        "stop": numbers(stops),
        "next": [*frame.labels[1:], frame.labels[-1]],
        "color": [*(colors or [BLUE if part >= 0 else RED for part in parts]), INK],
        "text": [format(size) for size in sizes.tolist()],
    }
    tips, right = row["text"], _widest(row["text"]) + 12
    layers = [
        _mark("rule", {"x": "stop", "y2": "next"}, color=GREY),
        _mark("bar", {"x": "stop", "x2": "start", "color": "color"}, height=14),
        _mark("text", {"x": _RIGHT_EDGE, "text": "text"}, align="right", dx=right, color=INK),
    ]
    if shares and sizes[-1] > 0:
        row["share"], right = [percent(size) for size in (sizes / sizes[-1]).tolist()], right + 44
        layers.append(_mark("text", {"x": _RIGHT_EDGE, "text": "share"}, align="right", dx=right))
        tips = [f"{text}, {share} of the total" for text, share in zip(tips, row["share"], strict=True)]
    return Chart(title, note, (), (frame.plot(group([row], layers), tips, extent(stops), format, right),))


class _Frame:
    """What the charts share: labels, grid and axis. `depth` is the number of series in a row."""

    def __init__(self, names: Iterable[str], depth: int) -> None:
        self.names = [str(name) for name in names]
        self.labels = distinct_labels(self.names, _WIDEST_LABEL)
        self.is_long = len(self.names) > _MANY_ROWS
        roomy = max(36 if len(self.names) <= 8 else 28, 13 * depth + 10)
        self.step = 13 * depth + 8 if self.is_long else roomy

    def rows(
        self, series: Sequence[Series], figures: Floats, ends: Extent, show: Format, gap: int
    ) -> list[Spec]:
        """A row of data for each series. Those of one label lie `gap` pixels apart."""
        return [
            {
                "label": self.labels,
                "shift": gap * (index - (len(series) - 1) / 2),
                "color": [one.color_at(row) for row in range(len(self.labels))],
                "text": [show(value) for value in own[0].tolist()],
                **dict(zip(("value", "low", "high"), map(numbers, ends.holding(own)), strict=True)),
            }
            for index, (one, own) in enumerate(zip(series, figures, strict=True))
        ]

    def plot(
        self,
        marks: Spec,
        tips: Sequence[str],
        ends: Extent,
        show: Format,
        right: float,
        rule: Rule | None = None,
        *,
        lined: bool = False,
    ) -> Plot:
        ticks = ticks_every(70, 2, 6)
        x = number_axis(ends, show, ticks, grid=True, ticks=False, labelFlush=False)
        axis = {
            "title": None,
            "grid": lined,
            "ticks": False,
            "labelColor": INK,
            "labelLimit": 0,
            "labelPadding": 10,
        }
        y = _ROW | {"scale": {"type": "point", "domain": self.labels, "padding": 0.5}, "axis": axis}
        texts = [f"{name}\n{tip}" for name, tip in zip(self.names, tips, strict=True)]
        row = {"label": self.labels, "tip": texts, "low": ends.low, "high": ends.high}
        strips = layer(
            "rule",
            {"x": x | {"field": "low"}, "x2": "high", "y": y, "tooltip": "tip"},
            strokeWidth=self.step,
            opacity=0,
        )
        layers = [
            *([_rule(rule)] if rule else []),
            marks,
            group([row], [strips | {"name": f"{READINGS}_rows"}]),
        ]
        spare = _AXIS_HEIGHT + 16 * bool(rule and rule.label)
        margins = _widest(self.labels) + 10, right, spare
        return Plot({"layer": layers}, self.step * len(self.labels) + spare, margins)


def _mark(mark: str, encoding: Spec, **style: Any) -> Spec:
    return layer(mark, encoding | {"y": _ROW}, yOffset=_SHIFT, **style)


def _rule(rule: Rule) -> Spec:
    layers = [layer("rule", {"x": "at"}, color=MUTED, strokeDash=DASHED)]
    if rule.label:
        layers.append(layer("text", {"x": "at", "y": {"value": -8}, "text": "label"}, fontSize=11))
    return group([{"at": numbers(rule.at)[0], "label": rule.label}], layers)


def _interval_extent(figures: Floats, rule: Rule | None, log: bool) -> Extent:
    points = np.append(figures[:, 0], rule.at if rule else np.nan)
    sizes = np.abs(points[np.isfinite(points) & (points != 0)])
    reach = _FARTHEST_WHISKER * sizes.max() if sizes.size else np.inf
    ends = figures[:, 1:][np.isfinite(figures[:, 1:])].clip(-reach, reach)
    return extent(np.append(points, ends), log=log, margin=0.03)


def _tips(series: Sequence[Series], figures: Floats, show: Format) -> list[str]:
    return [
        "\n".join(
            f"{one.name}: " * bool(one.name) + reading(show, *own)
            for one, own in zip(series, row, strict=True)
        )
        for row in figures.transpose(2, 0, 1).tolist()
    ]


def _widest(texts: Iterable[str]) -> int:
    return round(max(map(text_width, texts), default=0.0))
