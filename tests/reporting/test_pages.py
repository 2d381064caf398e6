"""The blocks and charts that pages are made of."""

import gzip
import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from mmm.dataset import Finding
from mmm.errors import InputError
from mmm.formatting import amount
from mmm.reporting import (
    Bullets,
    Column,
    Details,
    Figure,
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
from mmm.reporting.charts import library
from mmm.reporting.charts.labels import distinct_labels, text_width
from mmm.reporting.charts.scales import extent
from mmm.reporting.charts.spec import numbers
from tests.browser import IS_FIREFOX, look

HOSTILE = "</script><b>\"'&=1+1 a.b[0]\\"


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
            Section("Checks", [Findings([Finding("review", name, name)]), Details(name, ["folded words"])]),
            Section(
                "Views",
                [
                    Picker(
                        name,
                        {
                            name: ["first view"],
                            "other": ["second view", bars("Unchosen", "ab", [Series("", [1, 2])])],
                        },
                    )
                ],
            ),
        ],
    )


def test_every_block_draws_on_a_phone_and_keeps_text_as_text(open_page):
    script = """
        const menu = document.querySelector("select");
        menu.selectedIndex = 1;
        menu.dispatchEvent(new Event("change"));
        return document.querySelectorAll("main script:not([type]), b:not(.figures b)").length;
    """
    seen = open_page(every_block(HOSTILE).html(), script, width=360)
    assert seen.result == 0
    assert len(seen.charts) == 7 and min(seen.charts.values()) >= 2
    assert seen.tables[HOSTILE] == [[HOSTILE, HOSTILE], [HOSTILE, "1.23k\n1.00 to 2.00"]]
    assert "second view" in seen.text and "first view" not in seen.text
    assert seen.overflow == 0
    assert seen.tips[f"bars {HOSTILE}"][0] == f"{HOSTILE}\n{HOSTILE}: 1.00\nb: 2.00"
    assert seen.tips[f"areas {HOSTILE}"][0] == f"7 Jan 2024\n{HOSTILE}: 5.00\nb: 5.00"
    assert f"{HOSTILE}\n{HOSTILE}: 10.0\n{HOSTILE}: 4.00" in seen.tips[f"dots {HOSTILE}"]


@pytest.mark.parametrize("fault", ["<script>missing()</script>", '<img src="absent.png">'])
def test_the_browser_fixture_notices_a_broken_page(open_page, fault):
    with pytest.raises(AssertionError):
        open_page(f"<!doctype html><body>{fault}</body>")


def test_bars_are_drawn_to_scale(open_page):
    page = Page("", "", [bars("", "abc", [Series("", [1, 2, 4])])])
    script = """return [...(await mmmCharts.drawAll(), document).querySelectorAll(".mark-rect path")]
        .map(bar => bar.getBoundingClientRect().width)"""
    widths = np.array(open_page(page.html(), script).result)
    assert widths[0] > 100
    assert widths / widths[0] == pytest.approx([1, 2, 4], rel=0.01)


def test_values_are_read_by_mouse_touch_and_keyboard(visit):
    curve = [Series("", [1, 4, 9]), Series("Today", [4.5], x=[20], style="dots")]
    charts = [
        intervals("Rows", ["tv", "radio"], [Series("", [1, 2], [0.5, 1], [2, np.inf])]),
        lines("Curve", [10, 20, 30], curve, x_name="Spend", y_name="Sales"),
    ]
    with visit(Page("", "", charts).html(), width=390, has_touch=not IS_FIREFOX) as tab:
        look(tab)
        rows, line = tab.locator(".plot").all()
        tip = tab.locator(".tip")
        rows.hover(position={"x": 200, "y": 55})
        assert tip.inner_text() == "radio\n2.00 (1.00 to no limit)"
        (line.click if IS_FIREFOX else line.tap)(position={"x": 350, "y": 200})
        assert tip.inner_text() == "Spend: 30.0\nSales: 9.00"
        box = tip.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 390
        line.press("End")
        assert tip.inner_text() == "Today\nSpend: 20.0\nSales: 4.50"
        rows.press("ArrowDown")
        assert tip.inner_text() == "tv\n1.00 (0.50 to 2.00)"
        rows.press("Escape")
        assert tip.count() == 0


@pytest.mark.skipif(IS_FIREFOX, reason="Playwright can't set Firefox's media or scripts")
def test_dark_screens_print_and_blocked_scripts_lose_no_words(visit):
    page = every_block("name").html()
    paints = """() => [document.body, document.querySelector(".role-axis-label text")]
        .map(getComputedStyle).map((style, text) => (text ? style.fill : style.backgroundColor))"""
    with visit(page, color_scheme="dark") as tab:
        assert "second view" not in look(tab).text
        assert tab.evaluate(paints) == ["rgb(20, 24, 30)", "rgb(163, 173, 186)"]
        tab.evaluate("dispatchEvent(new Event('beforeprint'))")
        tab.emulate_media(media="print")
        assert tab.evaluate(paints) == ["rgb(255, 255, 255)", "rgb(92, 103, 117)"]
        assert tab.locator(".plot:not(:has(svg))").count() == 0
        assert all(
            words in tab.inner_text("body") for words in ("folded words", "name: other\n\nsecond view")
        )
    with visit(page, java_script_enabled=False) as tab:
        assert all(words in tab.inner_text("body") for words in ("1.23k", "second view", "need JavaScript"))


def test_no_two_labels_overprint(open_page):
    days = pd.date_range("2020-01-06", periods=261, freq="W")
    twins = [Series("", [5], x=[2], style="dots", labels=[label]) for label in ("Today", "This plan")]
    years = lines("", days, [Series("", np.arange(261))], height=130)
    page = Page("", "", [years, multiples("", [years] * 4), lines("", [1, 3], [Series("", [1, 9]), *twins])])
    script = """await mmmCharts.drawAll();
        const boxes = [...document.querySelectorAll(".plot text")]
            .filter(text => text.textContent && text.getAttribute("opacity") != "0")
            .map(text => text.getBoundingClientRect());
        const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        return [boxes.length, boxes.filter(a => boxes.some(b => a != b && meet(a, b))).length];"""
    count, overprinted = open_page(page.html(), script, width=360).result
    assert count > 30 and overprinted == 0


def test_a_figure_is_well_formed_whatever_the_names():
    svg = Figure([[chart] for chart in every_chart(HOSTILE)], HOSTILE, [f"{HOSTILE}\x0b"]).svg()
    texts = ["".join(element.itertext()) for element in ElementTree.fromstring(svg).findall(".//{*}text")]
    assert f"bars {HOSTILE}" in texts and texts.count(HOSTILE) > 10
    assert "NaN" not in svg and "undefined" not in svg


def test_a_figure_is_restyled_and_saved_but_never_over_a_file(tmp_path):
    figure = Figure([[bars("Old", "ab", [Series("Plan", [1, 2]), Series("Today", [2, 1])])]])
    styled = figure.styled(title="New", colors={"Plan": "crimson"}, config={"axis": {"labelFontSize": 17}})
    for name, start in {"a.svg": b"<svg", "a.PNG": b"\x89PNG", "a.json": b"{"}.items():
        styled.save(tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
    svg = (tmp_path / "a.svg").read_text()
    assert ">New<" in svg and 'font-size="17px"' in svg
    assert svg.count('fill="crimson"') == 3 and "crimson" not in json.dumps(figure.spec())
    with pytest.raises(InputError, match="already exists"):
        figure.save(tmp_path / "a.svg")
    with pytest.raises(InputError, match=r"End the name in \.png"):
        figure.save(tmp_path / "a.jpg")
    with pytest.raises(InputError, match='Did you mean "Plan"'):
        figure.styled(colors={"plans": "red"})
    assert (tmp_path / "a.svg").read_text() == svg


def test_the_library_is_bundled_once_and_a_bad_cache_does_no_harm(tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(library, "_bundled", lambda: made.append(1) or "script" * 100)
    assert (
        library.cached_bundle(tmp_path / "new") == library.cached_bundle(tmp_path / "new") == "script" * 100
    )
    assert len(made) == 1
    (kept,) = (tmp_path / "new").iterdir()
    whole = kept.read_bytes()
    for damaged in (b"", whole[:-9], whole[:12] + b"\xff" * 6 + whole[18:], b"text"):
        kept.write_bytes(damaged)
        assert (
            library.cached_bundle(kept.parent)
            == gzip.decompress(kept.read_bytes()).decode()
            == "script" * 100
        )
    assert library.cached_bundle(kept / "below a file") == "script" * 100


def test_the_library_cannot_end_its_own_element():
    assert not any(text in library.library_script().lower() for text in ("</script", "<!--"))


def test_long_names_keep_the_part_that_differs():
    regions = ["North", "South", "East", "West"]
    names = [f"Paid social prospecting {one} video campaigns EMEA 2024" for one in regions] + ["tv", "tv"]
    labels = distinct_labels(names, 150)
    assert all(region in label for region, label in zip(regions, labels, strict=False))
    assert labels[0] == "…prospecting North…"
    unspaced = distinct_labels([name.replace(" ", "") for name in names[:4]], 150)
    assert all(region in label for region, label in zip(regions, unspaced, strict=True))
    assert labels[4:] == ["tv", "tv (2)"] and max(map(text_width, labels)) <= 150


def test_axes_hold_their_values_and_specs_keep_six_figures():
    rng = np.random.default_rng(1)
    for _ in range(300):
        values = (rng.normal(size=4) + rng.choice([0, 5, 5000])) * 10.0 ** rng.integers(-6, 12)
        zero, log = rng.random(2) < 0.5
        values = np.abs(values) if log else values
        ends = extent([*values, np.nan, np.inf], zero=zero, log=log)
        assert ends.low <= values.min() and values.max() <= ends.high
        assert numbers([*values, 0, np.inf]) == [*(float(f"{value:.6g}") for value in values), 0, None]
