"""The blocks and charts that pages are made of."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from mmm.dataset import Finding
from mmm.formatting import amount, percent
from mmm.reporting import (
    Bullets,
    Column,
    Details,
    Findings,
    KeyFigure,
    KeyFigures,
    Lead,
    Page,
    Picker,
    Row,
    Rule,
    Section,
    Series,
    Table,
    bars,
    intervals,
    lines,
    multiples,
    strong,
    waterfall,
)  # fmt: skip
from mmm.reporting.charts.scales import date_scale, number_scale
from mmm.reporting.charts.sheet import sheet_svg

HOSTILE = "</script><b>\"'&=1+1"


def every_chart(name):
    names, dates = [name, "tv", "radio"], pd.date_range("2024-01-01", periods=30, freq="W")
    wave = 5 + np.sin(np.arange(30) / 3)
    ranged = Series(name, [1, 2, np.nan], [0.5, 1, np.nan], [np.inf, 3, np.nan], hollow=[True, False, False])
    curve = lines(
        name, dates, [Series(name, wave, wave - 1, wave + 1)], x_rules=[Rule(dates[9], name)], height=150
    )
    spots = Series(name, [3, 4], x=[1, 10], style="dots", labels=[name, name])
    return [
        intervals(
            f"intervals {name}", names, [ranged, Series("b", [2, 1, 1])], note=name, rule=Rule(1, name)
        ),
        bars(f"bars {name}", names, [Series(name, [1, -2, 3]), Series("b", [2, 1, np.nan])]),
        waterfall(f"waterfall {name}", names, [5, -1, 2], total=name),
        lines(f"areas {name}", dates, [Series(name, wave, style="area"), Series("b", wave, style="area")]),
        lines(
            f"dots {name}",
            wave,
            [Series("c", wave, style="cloud"), spots],
            log_x=True,
            x_label=name,
            y_label=name,
        ),
        multiples(f"multiples {name}", [curve, curve, curve]),
    ]


def every_block(name):
    charts = every_chart(name)
    table = Table([Column(name, [name]), Column(name, [1234.0], amount, [1.0], [2.0], [0.5])], name, name)
    return Page(
        name,
        name,
        [
            Lead(name, strong(name)),
            KeyFigures([KeyFigure(name, name, name)]),
            Bullets({name: name}),
            Section(name, [name, Row(charts[:2]), *charts[2:], table]),
            Section("Checks", [Findings([Finding("review", name, name)]), Details(name, [name])]),
            Section("Views", [Picker(name, {name: ["first view"], "other": ["second view"]})]),
        ],
    )


def test_every_block_draws_on_a_phone_and_keeps_text_as_text(open_page):
    script = """
        const menu = document.querySelector("select");
        menu.selectedIndex = 1;
        menu.dispatchEvent(new Event("change"));
        return document.querySelectorAll("script, b:not(.figures b)").length;
    """
    seen = open_page(every_block(HOSTILE).html(), script, width=360)
    assert seen.result == 0
    assert len(seen.charts) == 6 and min(seen.charts.values()) >= 2
    assert seen.tables[HOSTILE] == [[HOSTILE, HOSTILE], [HOSTILE, "1.23k\n1.00 to 2.00"]]
    assert "second view" in seen.text and "first view" not in seen.text
    assert seen.overflow == 0


@pytest.mark.parametrize(
    "fault", ["<script>missing()</script>", '<img src="absent.png">', '<svg><line x1="nan%"/></svg>']
)
def test_the_browser_fixture_notices_a_broken_page(open_page, fault):
    with pytest.raises(AssertionError):
        open_page(f"<!doctype html><body>{fault}</body>")


def test_bars_are_drawn_to_scale(open_page):
    page = Page("", "", [bars("", "abc", [Series("", [1, 2, 4])])])
    script = """return [...document.querySelectorAll("rect:not([fill=transparent])")]
        .map(bar => bar.getBoundingClientRect().width)"""
    widths = np.array(open_page(page.html(), script).result)
    assert widths[0] > 100
    assert widths / widths[0] == pytest.approx([1, 2, 4], rel=0.01)


def test_a_sheet_is_well_formed_whatever_the_names():
    svg = sheet_svg(HOSTILE, HOSTILE, [f"{HOSTILE}\x0b"], [[chart] for chart in every_chart(HOSTILE)])
    texts = [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert f"bars {HOSTILE}" in texts
    assert "nan" not in svg.replace("dominant", "")


def test_axes_hold_their_values_and_have_distinct_ticks():
    rng = np.random.default_rng(1)
    for _ in range(300):
        values = (rng.normal(size=4) + rng.choice([0, 5, 5000])) * 10.0 ** rng.integers(-6, 12)
        zero, log = rng.random(2) < 0.5
        values = np.abs(values) if log else values
        scale = number_scale([*values, np.nan, np.inf], amount, zero=zero, log=log)
        assert scale.low <= values.min() and values.max() <= scale.high
        assert 2 <= len(set(scale.ticks.values())) == len(scale.ticks) <= 7


def test_ticks_are_round():
    assert list(number_scale([2.6e6], amount).ticks.values()) == ["0", "500k", "1M", "1.5M", "2M", "2.5M"]
    assert list(number_scale([0.16], percent).ticks.values()) == ["0%", "5%", "10%", "15%"]
    days = np.array(["2022-03-14", "2026-06-23"], "datetime64[D]").astype(float)
    assert list(date_scale(days).ticks.values()) == ["2023", "2024", "2025", "2026"]
