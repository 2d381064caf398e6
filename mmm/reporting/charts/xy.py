"""Charts over dates or numbers: lines with bands, dots, and stacked areas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mmm.arrays import Floats
from mmm.formatting import amount
from mmm.reporting.charts import marks
from mmm.reporting.charts.chart import Chart, Format, Plot, Rule, Series, colored, legend_of
from mmm.reporting.charts.scales import AxisScale, as_numbers, date_scale, number_scale
from mmm.reporting.palette import GREY, GRID, INK, MUTED

_SMALL_HEIGHT = 180
_DENSE_POINTS = 120
_HALO = 'stroke="#fff" stroke-width="3" paint-order="stroke" stroke-linejoin="round"'


def lines(
    title: str,
    x: ArrayLike,
    series: Sequence[Series],
    *,
    format: Format = amount,
    x_format: Format = amount,
    x_label: str = "",
    y_label: str = "",
    note: str = "",
    x_rules: Sequence[Rule] = (),
    y_rules: Sequence[Rule] = (),
    zero: bool = True,
    log_x: bool = False,
    log_y: bool = False,
    y_range: tuple[float, float] | None = None,
    height: int = 260,
    tips: bool = False,
) -> Chart:
    """`zero` keeps 0 on the y axis; `y_range` fixes that axis, so that panels can share one.

    `tips` gives each x a tooltip with every series' value, at some 200 bytes apiece.
    """
    series = colored(series)
    across = [as_numbers(x if one.x is None else one.x) for one in series]
    xs, ys = [values for values, _ in across], _stacked(series)
    all_x = np.concatenate([*xs, *(as_numbers(rule.at)[0].ravel() for rule in x_rules)])
    all_y = np.concatenate([*(y.ravel() for y in ys), *(np.ravel(rule.at) for rule in y_rules)])
    steps = 3 if height < _SMALL_HEIGHT else 5
    margin = 0.04 if all(one.style in ("dots", "cloud") for one in series) else 0.0
    frame = _Frame(
        date_scale(all_x)
        if across[0][1]
        else number_scale(all_x, x_format, zero=False, log=log_x, steps=steps, margin=margin),
        number_scale(y_range or all_y, format, zero=zero, log=log_y, steps=steps, margin=0.04),
        top=24 if y_label else 8,
        bottom=height - (40 if x_label else 22),
    )
    left = max(map(marks.text_width, frame.y.ticks.values()), default=0) + 10

    def draw(width: float) -> str:
        layers = list(zip(series, xs, ys, strict=True))
        paths = (path for one, x, y in layers for path in frame.paths(one, width * frame.x.at(x), y))
        dots = (mark for one, x, y in layers for mark in frame.dots(one, x, y, format))
        titles = (
            marks.text(0.5, height - 8, x_label, "middle") if x_label else "",
            marks.text(0, 7, y_label, dx=-left) if y_label else "",
        )
        curves = marks.stretched(width, height, *paths)
        strips = frame.tips(x, [one for one in series if one.x is None], format, x_format) if tips else ()
        return "".join([*frame.axes(), *titles, curves, *frame.rules(x_rules, y_rules), *strips, *dots])

    return Chart(title, note, legend_of(series), (Plot(draw, height, left, 14),))


@dataclass(frozen=True)
class _Frame:
    x: AxisScale
    y: AxisScale
    top: float
    bottom: float

    def height_of(self, values: ArrayLike) -> Floats:
        return self.bottom - (self.bottom - self.top) * self.y.at(values)

    def axes(self) -> Iterable[str]:
        for value, label in self.y.ticks.items():
            y = float(self.height_of(value))
            yield marks.line(0, 1, y, y, GRID if value else GREY)
            yield marks.text(0, y, label, "end", -7)
        crowded = sum(map(len, self.x.ticks.values())) > 18
        for index, (x, label) in enumerate(self.x.placed_ticks()):
            anchor = "end" if x > 0.97 and len(label) > 4 else "middle"
            minor = 'class="minor"' if crowded and index % 2 else ""
            yield marks.line(x, x, self.bottom, self.bottom + 4, GREY)
            yield marks.text(x, self.bottom + 13, label, anchor, extra=minor)

    def rules(self, upright: Sequence[Rule], level: Sequence[Rule]) -> Iterable[str]:
        style = f'font-size="11" fill="{INK}" {_HALO}'
        for index, rule in enumerate(upright):
            x = float(self.x.at(as_numbers(rule.at)[0]))
            anchor, dx = ("end", -5) if x > 0.6 else ("start", 5)
            yield marks.line(x, x, self.top, self.bottom, MUTED, marks.DASHED)
            yield marks.text(x, self.top + 6 + 14 * index, rule.label, anchor, dx, style)
        for rule in level:
            y = float(self.height_of(rule.at))
            yield marks.line(0, 1, y, y, MUTED, marks.DASHED)
            yield marks.text(1, y - 9, rule.label, "end", extra=style)

    def tips(self, x: ArrayLike, series: Sequence[Series], show: Format, show_x: Format) -> Iterable[str]:
        positions, are_dates = as_numbers(x)
        headings = np.asarray(x, "datetime64[D]").astype(str) if are_dates else map(show_x, positions)
        places = self.x.at(positions)
        edges = np.r_[0, (places[1:] + places[:-1]) / 2, 1].tolist()
        texts = [
            [f"{one.name} {show(value)}".strip() for value in one.numbers()[0].tolist()] for one in series
        ]
        for index, tip in enumerate(zip(headings, *texts, strict=True)):
            strip = marks.box(edges[index], edges[index + 1], self.top, self.bottom - self.top, "transparent")
            yield marks.hover("\n".join(tip), strip)

    def paths(self, series: Series, x: Floats, numbers: Floats) -> Iterable[str]:
        (y, low, high), color = self.height_of(numbers), series.color_at()
        if series.style == "area":
            yield marks.band(x, low, high, color, 0.92)
        elif series.style == "cloud":
            yield marks.cloud(x, y, color, 5)
        elif series.style != "dots":
            if series.low is not None:
                yield marks.band(x, low, high, color, 0.16)
            thickness = 1.4 if len(x) > _DENSE_POINTS else 2
            yield marks.curve(x, y, color, thickness, marks.DASHED if series.style == "dashed" else "")

    def dots(self, series: Series, xs: Floats, numbers: Floats, show: Format) -> Iterable[str]:
        if series.style != "dots":
            return
        across, color = self.x.at(xs), series.color_at()
        for index in np.flatnonzero(np.isfinite(across + numbers[0])).tolist():
            x, (y, low, high) = across[index], self.height_of(numbers[:, index])
            label = series.labels[index] if series.labels else ""
            if not np.isnan(low + high):
                yield marks.line(x, x, low, high, color, 'stroke-width="3" stroke-opacity=".45"')
            tip = f"{label or series.name} {show(numbers[0, index])}".strip()
            yield marks.hover(tip, marks.dot(x, y, "#fff", radius=6), marks.dot(x, y, color))
            if label:
                anchor, dx = ("end", -8) if x > 0.8 else ("start", 8)
                yield marks.text(x, y - 7, label, anchor, dx, f'fill="{INK}" {_HALO}')


def _stacked(series: Sequence[Series]) -> list[Floats]:
    """Each series' numbers. An area's low and high are its floor and its top in the stack."""
    stacked: list[Floats] = []
    floor: Floats | float = 0.0
    for one in series:
        numbers = one.numbers()
        if one.style == "area":
            top = floor + np.nan_to_num(numbers[0])
            numbers, floor = np.array(np.broadcast_arrays(top, floor, top)), top
        stacked.append(numbers)
    return stacked
