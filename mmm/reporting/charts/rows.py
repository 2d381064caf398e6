"""Charts with a row for each label. They grow downward, so they hold for 1 channel and for 40."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mmm.arrays import Floats
from mmm.formatting import MISSING, amount, percent, ratio, span
from mmm.reporting.charts import marks
from mmm.reporting.charts.chart import Chart, Format, Plot, Rule, Series, colored, legend_of
from mmm.reporting.charts.scales import AxisScale, number_scale
from mmm.reporting.palette import BLUE, GREY, GRID, INK, MUTED, RED

_WIDEST_LABEL = 140
_AXIS_HEIGHT = 22
_MANY_ROWS = 14
_FARTHEST_WHISKER = 2.5
"""Times the largest value. One vast range would squash every other row; it ends in an arrow instead."""
_WHISKER = 'stroke-width="3" stroke-opacity=".45"'
_INKED = f'fill="{INK}"'

DrawRow = Callable[[int, float], Iterable[str]]
"""From a row's index and the height of its middle, to its marks."""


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
    series, names = colored(series), list(labels)
    numbers = np.array([one.numbers() for one in series])
    scale = _interval_scale(numbers, format, rule, log)
    places, offsets = scale.at(numbers), _offsets(len(series), 13)
    hollow = [np.broadcast_to(False if one.hollow is None else one.hollow, len(names)) for one in series]

    def draw_row(row: int, middle: float) -> Iterable[str]:
        if len(series) == 1:
            yield marks.line(0, 1, middle, middle, GRID)
        for index, one in enumerate(series):
            (value, low, high), (x, start, end) = numbers[index, :, row], places[index, :, row]
            y, color = middle + offsets[index], one.color_at(row)
            if not np.isnan(start + end):
                yield marks.line(start, end, y, y, color, _WHISKER)
            if high > scale.high or value > scale.high:
                yield marks.arrowhead(1, y, color)
            if low < scale.low or value < scale.low:
                yield marks.arrowhead(0, y, color, leftward=True)
            if scale.low <= value <= scale.high:
                yield marks.dot(x, y, color, hollow=bool(hollow[index][row]))
            yield marks.text(1, y, format(value), "end", right - 1, "" if index else _INKED)

    right = _widest(map(format, numbers[:, 0].ravel())) + 14
    plot = _plot(names, _tips(series, numbers, format), scale, draw_row, len(series), right, rule)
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
    series, names = colored(series), list(labels)
    numbers = np.array([one.numbers() for one in series])
    scale = number_scale(np.append(numbers, [reach, rule.at if rule else 0]), format)
    places, origin, offsets = scale.at(numbers), float(scale.at(0)), _offsets(len(series), 12)
    thickness = 14 if len(series) == 1 else 10

    def draw_row(row: int, middle: float) -> Iterable[str]:
        for index, one in enumerate(series):
            (x, start, end), y = places[index, :, row], middle + offsets[index]
            if not np.isnan(x):
                yield marks.box(origin, x, y - thickness / 2, thickness, one.color_at(row))
            if not np.isnan(start + end):
                yield marks.line(start, end, y, y, INK)
            tip = np.nanmax([origin, x, end])
            yield marks.text(tip, y, format(numbers[index, 0, row]), dx=5, extra='font-size="11"')

    right = _widest(map(format, numbers[:, 0].ravel())) + 6
    plot = _plot(names, _tips(series, numbers, format), scale, draw_row, len(series), right, rule)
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
    parts = np.asarray(values, dtype=float)
    ends = np.append(parts.cumsum(), parts.sum())
    starts, sizes = np.r_[0, ends[:-2], 0], np.append(parts, parts.sum())
    paints = [*(colors or [BLUE if part >= 0 else RED for part in parts]), INK]
    scale = number_scale(ends, format)
    first, last, texts = scale.at(starts), scale.at(ends), [format(size) for size in sizes]

    def draw_row(row: int, middle: float) -> Iterable[str]:
        yield marks.box(first[row], last[row], middle - 7, 14, paints[row])
        if row < len(parts):
            yield marks.line(last[row], last[row], middle - 7, middle + _row_height(len(sizes), 1) - 7, GREY)
        yield marks.text(1, middle, texts[row], "end", right - share_width - 1, _INKED)
        if share_width:
            yield marks.text(1, middle, percent(sizes[row] / sizes[-1]), "end", right - 1)

    share_width = 42 if shares and sizes[-1] > 0 else 0
    right = _widest(texts) + 12 + share_width
    return Chart(title, note, (), (_plot([*labels, total], texts, scale, draw_row, 1, right, None),))


def _plot(
    names: list[str],
    tips: list[str],
    scale: AxisScale,
    draw: DrawRow,
    depth: int,
    right: float,
    rule: Rule | None,
) -> Plot:
    """The frame that the charts share: labels, grid and axis. `depth` is the number of series in a row."""
    step, is_long = _row_height(len(names), depth), len(names) > _MANY_ROWS
    top = 2 + 16 * bool(rule and rule.label) + 18 * is_long
    bottom = top + step * len(names)
    shown = [marks.shortened(name, _WIDEST_LABEL) for name in names]
    parts = []
    for index, (x, label) in enumerate(scale.placed_ticks()):
        minor = 'class="minor"' if index % 2 and len(scale.ticks) > 4 else ""
        parts.append(marks.line(x, x, top, bottom, GRID))
        parts += [
            marks.text(x, y, label, "middle", extra=minor) for y in (bottom + 11, top - 10)[: 1 + is_long]
        ]
    if rule:
        x = float(scale.at(rule.at))
        parts.append(marks.line(x, x, top, bottom, MUTED, marks.DASHED))
        parts.append(marks.text(x, 7, rule.label, "middle", extra='font-size="11"'))
    for row, name in enumerate(names):
        middle = top + step * (row + 0.5)
        target = marks.box(0, 1, middle - step / 2, step, "transparent")
        label = marks.text(0, middle, shown[row], "end", -10, _INKED)
        parts.append(marks.hover(f"{name}: {tips[row]}", target, label, *draw(row, middle)))
    return Plot(lambda _: "".join(parts), bottom + _AXIS_HEIGHT, _widest(shown) + 12, right)


def _interval_scale(numbers: Floats, show: Format, rule: Rule | None, log: bool) -> AxisScale:
    points = np.append(numbers[:, 0], rule.at if rule else np.nan)
    sizes = np.abs(points[np.isfinite(points) & (points != 0)])
    reach = _FARTHEST_WHISKER * sizes.max() if sizes.size else np.inf
    ends = numbers[:, 1:][np.isfinite(numbers[:, 1:])].clip(-reach, reach)
    return number_scale(np.append(points, ends), show, log=log, margin=0.03)


def _tips(series: Sequence[Series], numbers: Floats, show: Format) -> list[str]:
    def described(name: str, value: float, low: float, high: float) -> str:
        ends = span(show(low), show(high))
        return f"{name} {show(value)}".strip() + ("" if ends == MISSING else f" ({ends})")

    return [
        "; ".join(described(one.name, *figures) for one, figures in zip(series, row, strict=True))
        for row in numbers.transpose(2, 0, 1).tolist()
    ]


def _row_height(rows: int, depth: int) -> int:
    if rows > _MANY_ROWS:
        return 13 * depth + 8
    return max(36 if rows <= 8 else 28, 13 * depth + 10)


def _offsets(count: int, gap: float) -> Floats:
    return gap * (np.arange(count) - (count - 1) / 2)


def _widest(texts: Iterable[str]) -> float:
    return max(map(marks.text_width, texts), default=0.0)
