"""A bridge: steps that lead from one total to another, each with its interval."""

from collections.abc import Iterable, Sequence

import numpy as np

from mmm.reporting.charts.chart import Chart, Rule
from mmm.reporting.charts.rows import _RIGHT_EDGE, _Frame, _mark, _widest
from mmm.reporting.charts.scales import extent
from mmm.reporting.charts.spec import Format, Spec, group, numbers, reading
from mmm.reporting.palette import GREY, INK
from mmm.results.estimate import Estimate


def bridge(
    title: str,
    labels: Iterable[str],
    steps: Estimate,
    colors: Sequence[str],
    *,
    total: str,
    format: Format,
    note: str = "",
) -> Chart:
    """Each step starts where the last ended, and a final bar is their sum.

    The axis counts from the earlier total. From zero, two large totals would leave the steps as slivers.
    """
    frame = _Frame([*labels, total], 1)
    sizes = np.append(steps.value, steps.value.sum())
    lows, highs = (np.append(end, np.nan) for end in steps[1:])
    starts = np.r_[0, steps.value.cumsum()[:-1], 0]
    ends = extent(np.r_[starts + sizes, starts + lows, starts + highs], margin=0.02)
    row: Spec = {
        "label": frame.labels,
        "shift": 0,
        "next": [*frame.labels[1:], frame.labels[-1]],
        "color": [*colors, INK],
        "text": [format(size) for size in sizes.tolist()],
        "start": numbers(starts),
        **{name: numbers(starts + own) for name, own in (("stop", sizes), ("low", lows), ("high", highs))},
    }
    right = _widest(row["text"]) + 12
    layers = [
        _mark("rule", {"x": "stop", "y2": "next"}, color=GREY),
        _mark("bar", {"x": "stop", "x2": "start", "color": "color"}, height=14),
        *[_mark("rule", {"x": "low", "x2": "high"}, color=INK)] * bool(np.isfinite(lows).any()),
        _mark("text", {"x": _RIGHT_EDGE, "text": "text"}, align="right", dx=right, color=INK),
    ]
    tips = [reading(format, *each) for each in np.column_stack([sizes, lows, highs]).tolist()]
    return Chart(title, note, (), (frame.plot(group([row], layers), tips, ends, format, right, Rule(0.0)),))
