"""What goes into a chart, and how a finished one sits on a page."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Literal

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from mmm.arrays import Floats
from mmm.reporting.charts.spec import Spec
from mmm.reporting.markup import caption, data_script, tag
from mmm.reporting.palette import CATEGORIES, themed

Style = Literal["line", "dashed", "dots", "cloud", "area", "bar", "hollow"]


@dataclass(frozen=True)
class Series:
    """NaN leaves a gap. A series without a name stays out of the legend."""

    name: str
    values: ArrayLike
    low: ArrayLike | None = None
    """With `high`: a range, drawn as a band or a whisker."""
    high: ArrayLike | None = None
    color: str | Sequence[str] | None = None
    """In `intervals` and `bars` it may be one for each row."""
    style: Style = "line"
    """In `lines`: `line`, `dashed`, `dots`, `cloud` (many small dots), or `area`, which stacks."""
    x: ArrayLike | None = None
    """In `lines`: its own x values, in place of the chart's."""
    hollow: ArrayLike | None = None
    """In `intervals`: the rows to draw as open dots."""
    labels: Sequence[str] | None = None
    """In `lines`: text beside each dot."""
    tips: Sequence[str] | None = None
    """In `lines`: what each dot's tooltip calls it, if not its label or the series' name."""

    def numbers(self) -> Floats:
        """(3, points): the values, lows and highs."""
        values = np.asarray(self.values, dtype=float)
        ends = (np.full_like(values, np.nan) if end is None else end for end in (self.low, self.high))
        return np.array([values, *ends], dtype=float)

    def color_at(self, row: int = 0) -> str:
        return self.color if isinstance(self.color, str) else (self.color or CATEGORIES)[row]


@dataclass(frozen=True)
class Rule:
    """A dashed line across a chart, at a number or a date."""

    at: ArrayLike
    label: str = ""


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    name: str
    color: str
    style: Style


@dataclass(frozen=True)
class Plot:
    """One set of axes."""

    spec: Spec
    """Its layers, without a size."""
    height: int
    """In pixels, with its axes."""
    margins: tuple[float, float, float]
    """About how much the labels take at the left, at the right, and of the height."""
    title: str = ""
    note: str = ""

    def on_page(self, label: str) -> Markup:
        """charts.js draws it, at the width that it finds."""
        label = f"Chart: {label}. The arrow keys read its values."
        style = f"--height:{self.height}px"
        return tag(
            "div",
            data_script(self.spec),
            class_="plot",
            style=style,
            tabindex=0,
            role="group",
            aria_label=label,
        )


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    legend: tuple[Key, ...]
    plots: tuple[Plot, ...]
    across: int = 0
    """For small multiples: how many share a row."""

    def keyed(self, *keys: Key) -> "Chart":
        """With another legend, for colours that vary by row."""
        return replace(self, legend=keys)

    def __html__(self) -> str:
        keys = (
            tag("span", tag("i", class_=key.style, style=f"color:{themed(key.color)}"), key.name)
            for key in self.legend
        )
        legend = tag("div", *keys, class_="legend") if self.legend else None
        drawing = self._panels() if self.across else self.plots[0].on_page(self.title)
        return tag("figure", tag("div", caption(self.title, self.note), legend), drawing, class_="chart")

    def _panels(self) -> Markup:
        panels = (
            tag("div", tag("h4", plot.title), tag("p", plot.note), plot.on_page(plot.title))
            for plot in self.plots
        )
        return tag("div", *panels, class_="panels", style=f"--across:{self.across}")


def multiples(title: str, charts: Sequence[Chart], *, note: str = "", across: int | None = None) -> Chart:
    """Charts as small panels, each under its own title. Give them a `height` of about 150."""
    count = len(charts)
    across = across or (max(count, 1) if count <= 2 else 3 if count in (3, 5, 6, 9) else 4)
    plots = tuple(replace(chart.plots[0], title=chart.title, note=chart.note) for chart in charts)
    legend = tuple(dict.fromkeys(key for chart in charts for key in chart.legend))
    return Chart(title, note, legend, plots, across)


def colored(series: Sequence[Series]) -> list[Series]:
    """Each series with a colour: its own, or the next of the palette."""
    spare = cycle(CATEGORIES)
    return [replace(one, color=next(spare)) if one.color is None else one for one in series]


def legend_of(series: Sequence[Series], style: Style | None = None) -> tuple[Key, ...]:
    """A lone series needs none: the title names it."""
    named = [one for one in series if one.name and isinstance(one.color, str)] if len(series) > 1 else []
    return tuple(Key(one.name, one.color_at(), style or one.style) for one in named)
