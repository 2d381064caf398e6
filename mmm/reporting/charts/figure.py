"""Charts away from a page: in a notebook, or as an image."""

import json
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mmm.errors import InputError, suggest
from mmm.output import write_new_file
from mmm.reporting.charts.chart import Chart, Key, Plot
from mmm.reporting.charts.labels import distinct_labels, text_width
from mmm.reporting.charts.spec import CONFIG, FONT_SIZE, Spec
from mmm.reporting.markup import printable
from mmm.reporting.palette import INK, PAPER

_GAP, _PANEL_GAP = 44, 22
_NARROWEST_PLOT = 40
_PNG_SCALE = 1.5
_SHAPES = {"line": "stroke", "dashed": "stroke", "area": "square", "bar": "square"}
_PAINTS = ("color", "fill", "stroke", "range")


@dataclass(frozen=True, eq=False, repr=False)
class Figure:
    """Rows of charts, which a notebook shows. Those in a row share its width."""

    rows: Sequence[Sequence[Chart]]
    title: str = ""
    paragraphs: Sequence[str] = ()
    width: int = 760
    colors: Mapping[str, str] = field(default_factory=dict)
    config: Mapping[str, Any] = field(default_factory=dict)

    def styled(
        self,
        *,
        title: str | None = None,
        note: str | None = None,
        width: int | None = None,
        height: int | None = None,
        colors: Mapping[str, str] | None = None,
        config: Mapping[str, Any] | None = None,
    ) -> "Figure":
        """A copy with another look.

        Args:
            title: In place of the first chart's.
            note: In place of the text under that title.
            width: Of the whole, in pixels.
            height: Of each plot.
            colors: New colours, by a name in the legend or by the colour that they replace.
            config: Vega-Lite's, such as `{"font": "Georgia", "axis": {"labelFontSize": 14}}`.
        """
        rows = [[_resized(chart, height) for chart in row] for row in self.rows]
        first = rows[0][0]
        rows[0][0] = replace(
            first, title=first.title if title is None else title, note=first.note if note is None else note
        )
        named = {key.name: key.color for row in rows for chart in row for key in chart.legend}
        for name in colors or {}:
            if name not in named and not name.startswith("#"):
                raise InputError(
                    f'colors: "{name}" is not in the legend. '
                    + (suggest(name, list(named)) if named else "Name a colour of mmm.reporting.palette.")
                )
        repainted = {named.get(name, name): color for name, color in (colors or {}).items()}
        return replace(
            self,
            rows=rows,
            width=width or self.width,
            colors={**self.colors, **repainted},
            config=_merged(self.config, config or {}),
        )

    def spec(self) -> Spec:
        """The Vega-Lite spec, with its data. `altair.Chart.from_dict` takes it."""
        rows = [
            {"hconcat": [_chart(chart, _share(self.width, len(row), _GAP)) for chart in row], "spacing": _GAP}
            for row in self.rows
            if row
        ]
        spec: Spec = {"vconcat": rows, "spacing": 30, "background": PAPER, "padding": 32 if self.title else 8}
        if self.title:
            heading = _title(self.title, self.paragraphs, self.width, 26, 14)
            spec["title"] = heading | {
                "frame": "bounds",
                "subtitleColor": INK,
                "subtitlePadding": 10,
                "offset": 26,
            }
        spec["config"] = _merged(CONFIG, self.config)

        def finished(key: str, text: str) -> str:
            return self.colors.get(text, text) if key in _PAINTS else printable(text)

        return {"$schema": "https://vega.github.io/schema/vega-lite/v5.json", **_rewritten(spec, finished)}

    def svg(self) -> str:
        from vl_convert import vegalite_to_svg

        return vegalite_to_svg(self.spec())

    def png(self, scale: float = _PNG_SCALE) -> bytes:
        # It brings its own font, so images have text even on a server that has none.
        from vl_convert import vegalite_to_png

        return vegalite_to_png(self.spec(), scale=scale)

    def save(self, path: str | Path) -> None:
        """As a new .png, .svg or .json file."""
        makers: dict[str, Callable[[], bytes]] = {
            ".png": self.png,
            ".svg": lambda: self.svg().encode(),
            ".json": lambda: json.dumps(self.spec()).encode(),
        }
        path = Path(path)
        if path.suffix.lower() not in makers:
            raise InputError(f"{path}: a chart can't be saved as that. End the name in {', '.join(makers)}.")
        write_new_file(path, makers[path.suffix.lower()]())

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, Any]:
        """Live where the notebook draws Vega-Lite, and an image elsewhere."""
        return {"application/vnd.vegalite.v5+json": self.spec(), "image/svg+xml": self.svg()}

    def __repr__(self) -> str:
        return f"Figure: {self.title or '; '.join(chart.title for row in self.rows for chart in row)}"


def _chart(chart: Chart, width: float) -> Spec:
    if chart.across:
        each = _share(width, chart.across, _PANEL_GAP)
        panels = [
            _plot(plot, each) | {"title": _title(plot.title, [plot.note], each - plot.margins[0], 13)}
            for plot in chart.plots
        ]
        drawing = {"concat": panels, "columns": chart.across, "spacing": _PANEL_GAP}
    else:
        drawing = _plot(chart.plots[0], width)
    width -= max((plot.margins[0] for plot in chart.plots), default=0)
    parts = [*([_legend(chart.legend, width)] if chart.legend else []), drawing]
    own = dict.fromkeys(("fill", "stroke", "shape"), "independent")
    title = _title(chart.title, [chart.note], width, 16)
    return {"title": title, "vconcat": parts, "spacing": 4, "resolve": {"scale": own}}


def _plot(plot: Plot, width: float) -> Spec:
    left, right, down = plot.margins
    inner = round(max(width - left - right, _NARROWEST_PLOT))

    # Among other plots, `width` in an expression would be that of the whole.
    def fixed(key: str, text: str) -> str:
        return text.replace("width", str(inner)) if key == "expr" else text

    return _rewritten(plot.spec, fixed) | {"width": inner, "height": plot.height - down}


def _legend(keys: Sequence[Key], width: float) -> Spec:
    """A view of no size that has only a legend, since the plots take their colours from their data."""
    names = distinct_labels([key.name for key in keys], width / 2)
    lengths = [text_width(name) + 26 for name in names]
    columns = len(names) if sum(lengths) <= width else max(int(width // max(lengths)), 1)
    legend = {"title": None, "orient": "top", "offset": 0, "columns": columns, "symbolStrokeWidth": 2}
    ranges = {
        "stroke": [key.color for key in keys],
        "fill": [PAPER if key.style == "hollow" else key.color for key in keys],
        "shape": [_SHAPES.get(key.style, "circle") for key in keys],
    }
    encoding = {
        channel: {
            "field": "name",
            "type": "nominal",
            "scale": {"domain": names, "range": to},
            "legend": legend,
        }
        for channel, to in ranges.items()
    }
    mark = {"type": "point", "opacity": 1}
    return {"data": {"values": []}, "mark": mark, "encoding": encoding, "width": 1, "height": 1}


def _title(text: str, notes: Sequence[str], width: float, size: int, note_size: int = FONT_SIZE) -> Spec:
    below = [line for note in notes for line in _wrapped(note, width, note_size)]
    title = {
        "text": _wrapped(text, 0.92 * width, size) or "",
        "fontSize": size,
        "frame": "group",
        "offset": 8,
    }
    sizes = {"subtitleFontSize": note_size, "subtitleLineHeight": 1.4 * note_size, "subtitlePadding": 5}
    return title | ({"subtitle": below, **sizes} if below else {})


def _wrapped(text: str, width: float, size: int) -> list[str]:
    fitting = len(text) * min(1.0, width / max(text_width(text, size), 1.0))
    return textwrap.wrap(text, max(int(fitting), 1))


def _resized(chart: Chart, height: int | None) -> Chart:
    return replace(chart, plots=tuple(replace(plot, height=height or plot.height) for plot in chart.plots))


def _rewritten(part: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    """A copy with each string changed, given its key. Layers lose their names, which must not recur."""
    if isinstance(part, dict):
        kept = {name: value for name, value in part.items() if not (name == "name" and "mark" in part)}
        return {name: _rewritten(value, change, name) for name, value in kept.items()}
    if isinstance(part, list):
        return [_rewritten(value, change, key) for value in part]
    return change(key, part) if isinstance(part, str) else part


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Spec:
    both = {
        name: _merged(base[name], value)
        for name, value in changes.items()
        if isinstance(value, Mapping) and isinstance(base.get(name), Mapping)
    }
    return {**base, **changes, **both}


def _share(width: float, count: int, gap: float) -> float:
    return (width - gap * (count - 1)) / count
