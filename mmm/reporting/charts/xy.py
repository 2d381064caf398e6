"""Charts over dates or numbers: lines with bands, dots, and stacked areas."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mmm.arrays import Floats
from mmm.formatting import amount
from mmm.reporting.charts.chart import Chart, Plot, Rule, Series, colored, legend_of
from mmm.reporting.charts.labels import text_width
from mmm.reporting.charts.scales import DAY, Extent, as_numbers, date_axis, extent, number_axis, ticks_every
from mmm.reporting.charts.spec import DASHED, READINGS, Format, Spec, group, layer, numbers, reading
from mmm.reporting.palette import GREY, GRID, INK, MUTED, PAPER

_SMALL_HEIGHT = 180
_DENSE_POINTS = 120
_MOST_READ_DOTS = 300
"""A larger cloud is a backdrop."""
_MOST_READ_SERIES = 12
_NEAR = 0.1
"""Of an axis: labels of dots that lie closer go to different sides."""
_PLACED: Spec = {name: {"expr": f"datum.{name}"} for name in ("align", "dx", "dy")}


def lines(
    title: str,
    x: ArrayLike,
    series: Sequence[Series],
    *,
    format: Format = amount,
    x_format: Format = amount,
    x_label: str = "",
    y_label: str = "",
    x_name: str = "",
    y_name: str = "",
    note: str = "",
    x_rules: Sequence[Rule] = (),
    y_rules: Sequence[Rule] = (),
    zero: bool = True,
    log_x: bool = False,
    log_y: bool = False,
    y_range: tuple[float, float] | None = None,
    height: int = 260,
    tips: bool = True,
) -> Chart:
    """`zero` keeps 0 on the y axis; `y_range` fixes that axis, so that panels can share one.

    Tooltips call the axes by `x_name` and `y_name`, or else by their labels. Without `tips`, only dots
    have one.
    """
    series = colored(series)
    across = [as_numbers(x if one.x is None else one.x) for one in series]
    xs, ys, are_dates = [values for values, _ in across], _stacked(series), across[0][1]
    all_x = np.concatenate([*xs, *(as_numbers(rule.at)[0].ravel() for rule in x_rules)])
    all_y = np.concatenate([*(y.ravel() for y in ys), *(np.ravel(rule.at) for rule in y_rules)])
    margin = 0.04 if all(one.style in ("dots", "cloud") for one in series) else 0.0
    if are_dates and np.ptp(all_x) == 0:
        all_x = all_x[0] + np.array([-1, 1])
    frame = _Frame(
        extent(all_x, zero=False, log=log_x, margin=margin),
        extent(y_range or all_y, zero=zero, log=log_y, margin=0.04),
        are_dates,
        x_format,
        format,
        x_name or x_label,
        y_name or y_label,
    )
    dotted = [(one, x) for one, x in zip(series, xs, strict=True) if _is_read_by_dot(one)]
    joined = [(one, x) for one, x in zip(series, xs, strict=True) if not _is_read_by_dot(one)]
    layers = [
        frame.axes(x_label, y_label, 3 if height < _SMALL_HEIGHT else 5),
        *frame.marks(series, xs, ys),
        *frame.rules(x_rules, y_rules),
        *frame.labels(dotted),
        *frame.strips(joined if tips else []),
        *frame.spots(dotted),
    ]
    left = max(text_width(format(end)) for end in (frame.y.low, frame.y.high)) + 18 * bool(y_label)
    plot = Plot({"layer": layers}, height, (left + 6, 0, 26 + 18 * bool(x_label)))
    return Chart(title, note, legend_of(series), (plot,))


@dataclass(frozen=True)
class _Frame:
    x: Extent
    y: Extent
    are_dates: bool
    show_x: Format
    show_y: Format
    x_name: str
    y_name: str

    def axes(self, x_label: str, y_label: str, y_ticks: int) -> Spec:
        """A layer that draws nothing, and states the axes for all."""
        ticks = ticks_every(120 if self.are_dates else 70, 2.5, 6)
        below: Spec = {"title": x_label or None, "grid": False}
        x = (
            date_axis(self.x, ticks, **below)
            if self.are_dates
            else number_axis(self.x, self.show_x, ticks, **below)
        )
        grid = {"condition": {"test": "datum.value === 0", "value": GREY}, "value": GRID}
        y = number_axis(self.y, self.show_y, y_ticks, title=y_label or None, ticks=False, gridColor=grid)
        return group([], [layer("point", {"x": x | {"field": "x"}, "y": y | {"field": "y"}})])

    def marks(self, series: Sequence[Series], xs: list[Floats], ys: list[Floats]) -> Iterator[Spec]:
        """The series of one style share their layers."""
        for style in dict.fromkeys(one.style for one in series):
            own = [index for index, one in enumerate(series) if one.style == style]
            is_ranged = any(np.isfinite(ys[index][1:]).any() for index in own)
            rows = []
            for index in own:
                x, figures = xs[index], self.y.holding(ys[index])
                columns = dict(zip(("y", "low", "high"), figures[: 1 + 2 * is_ranged], strict=False))
                if style == "area":
                    del columns["y"]
                row = {name: numbers(values) for name, values in (columns | {"x": self.x.holding(x)}).items()}
                rows.append(row | {"series": index, "color": series[index].color_at()})
            yield self._group(rows, self._layers(style, is_ranged, max(len(xs[index]) for index in own)))

    def _layers(self, style: str, is_ranged: bool, points: int) -> list[Spec]:
        spot = {"x": self._across, "y": "y", "color": "color"}
        band = spot | {"y": "low", "y2": "high", "detail": "series"}
        if style == "area":
            return [layer("area", band, opacity=0.92)]
        if style == "cloud" or (points == 1 and style != "dots" and not is_ranged):
            return [layer("circle", spot, size=25, opacity=1)]
        if style == "dots" or points == 1:
            dots = layer("circle", spot, size=110, opacity=1, stroke=PAPER, strokeWidth=1.5)
            return [layer("rule", band, strokeWidth=3, opacity=0.45)] * is_ranged + [dots]
        stroke: Spec = {"strokeWidth": 1.4 if points > _DENSE_POINTS else 2, "strokeJoin": "round"}
        stroke |= {"strokeDash": DASHED} if style == "dashed" else {}
        line = layer("line", spot | {"detail": "series"}, **stroke)
        return [layer("area", band, opacity=0.16)] * is_ranged + [line]

    def rules(self, upright: Sequence[Rule], level: Sequence[Rule]) -> Iterator[Spec]:
        dashes: Spec = {"color": MUTED, "strokeDash": DASHED}
        words: Spec = {"fontSize": 11, "color": INK}
        if upright:
            places = [float(as_numbers(rule.at)[0]) for rule in upright]
            rows = [
                {"x": x, "label": rule.label, "dy": 6 + 14 * index} | _beside(self.x.fraction(x) > 0.6, 5)
                for index, (x, rule) in enumerate(zip(places, upright, strict=True))
            ]
            text = layer("text", {"x": self._across, "y": {"value": 0}, "text": "label"}, **words, **_PLACED)
            yield self._group(rows, [layer("rule", {"x": self._across}, **dashes), text])
        if level:
            rows = [{"y": numbers(rule.at)[0], "label": rule.label} for rule in level]
            place = {"x": {"value": "width"}, "y": "y", "text": "label"}
            text = layer("text", place, align="right", dy=-9, **words)
            yield group(rows, [layer("rule", {"y": "y"}, **dashes), text])

    def labels(self, dotted: Sequence[tuple[Series, Floats]]) -> Iterator[Spec]:
        """Above their dots, the highest first. One that would run into another takes the next corner."""
        spots = [
            (y, x, label)
            for one, xs in dotted
            for x, y, label in zip(xs.tolist(), one.numbers()[0].tolist(), one.labels or (), strict=False)
            if label and np.isfinite(x + y)
        ]
        rows, taken = [], np.empty((0, 2))
        for y, x, label in sorted(spots, reverse=True):
            place = self.x.fraction(x), self.y.fraction(y)
            crowd = int((np.abs(taken - place) < _NEAR).all(axis=1).sum())
            side = _beside((place[0] > 0.8) != (crowd % 4 > 1), 8)
            rows.append({"x": x, "y": y, "label": label, "dy": 12 if crowd % 2 else -10} | side)
            taken = np.vstack([taken, place])
        if rows:
            text = layer("text", {"x": self._across, "y": "y", "text": "label"}, color=INK, **_PLACED)
            yield self._group(rows, [text])

    def strips(self, joined: Sequence[tuple[Series, Floats]]) -> Iterator[Spec]:
        """For each x, a tooltip with the value of every series there."""
        if len(joined) > _MOST_READ_SERIES:
            joined = [(one, x) for one, x in joined if one.name]
        if not joined:
            return
        places = np.unique(np.concatenate([x[np.isfinite(x)] for _, x in joined]))
        row: Spec = {"x": numbers(places)}
        tip = "utcFormat(datum.x, '%-d %b %Y')" if self.are_dates else "datum.heading"
        if not self.are_dates:
            row["heading"] = [self._x_text(x) for x in places.tolist()]
        for index, (one, xs) in enumerate(joined):
            figures = zip(xs.tolist(), one.numbers().T.tolist(), strict=True)
            texts = {x: reading(self.show_y, *own) for x, own in figures if own[0] == own[0]}
            row[f"name{index}"] = _called(one.name or self.y_name)
            row[f"text{index}"] = [texts.get(x, "") for x in places.tolist()]
            tip += f" + (datum.text{index} ? '\\n' + datum.name{index} + datum.text{index} : '')"
        strip = layer("rule", {"x": self._across, "tooltip": "tip"}, strokeWidth=6, opacity=0)
        yield self._group([row], [strip | {"name": f"{READINGS}_columns"}], {"calculate": tip, "as": "tip"})

    def spots(self, dotted: Sequence[tuple[Series, Floats]]) -> Iterator[Spec]:
        """A tooltip for each dot."""
        found = []
        for one, xs in dotted:
            names = one.tips or one.labels or [one.name] * len(xs)
            if one.style == "dots" or len(xs) <= _MOST_READ_DOTS:
                for name, x, own in zip(names, xs.tolist(), one.numbers().T.tolist(), strict=True):
                    if np.isfinite(x + own[0]):
                        parts = name, self._x_text(x), _called(self.y_name) + reading(self.show_y, *own)
                        found.append((x, own[0], "\n".join(filter(None, parts))))
        if found:
            x, y, tips = zip(*found, strict=True)
            row = {"x": numbers(self.x.holding(x)), "y": numbers(self.y.holding(y)), "tip": list(tips)}
            spot = layer("circle", {"x": self._across, "y": "y", "tooltip": "tip"}, size=110, opacity=0)
            yield self._group([row], [spot | {"name": f"{READINGS}_dots"}])

    @property
    def _across(self) -> Spec:
        return {"field": "x", "type": "temporal" if self.are_dates else "quantitative"}

    def _group(self, rows: Sequence[Spec], layers: Sequence[Spec], *transforms: Spec) -> Spec:
        in_time = [{"calculate": f"datum.x * {DAY}", "as": "x"}] * self.are_dates
        return group(rows, layers, *in_time, *transforms)

    def _x_text(self, x: float) -> str:
        if self.are_dates:
            return f"{np.datetime64(int(x), 'D').item():%d %b %Y}".lstrip("0")
        return _called(self.x_name) + self.show_x(x)


def _is_read_by_dot(series: Series) -> bool:
    return series.style == "dots" or (series.style == "cloud" and series.x is not None)


def _called(name: str) -> str:
    return f"{name}: " if name else ""


def _beside(is_left: bool, gap: int) -> Spec:
    return {"align": "right", "dx": -gap} if is_left else {"align": "left", "dx": gap}


def _stacked(series: Sequence[Series]) -> list[Floats]:
    """Each series' numbers. An area's low and high are its floor and its top in the stack."""
    stacked: list[Floats] = []
    floor: Floats | float = 0.0
    for one in series:
        figures = one.numbers()
        if one.style == "area":
            top = floor + np.nan_to_num(figures[0])
            figures, floor = np.array(np.broadcast_arrays(top, floor, top)), top
        stacked.append(figures)
    return stacked
