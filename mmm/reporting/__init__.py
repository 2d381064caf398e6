"""How results are shown: in the `terminal`, on `pages` with their `charts`, and in a `workbook`.

A page is one offline HTML file, which carries Vega-Lite to draw its charts. Its parts can be imported from
here:

    page = Page(
        "Where the budget should go",
        "revenue, 2022 to 2025",
        [
            Lead("Moving ", strong("1.2M"), " should add 3%."),
            KeyFigures([KeyFigure("Gain", "+3.0%", "90% interval: 1% to 5%")]),
            Section(
                "The plan",
                [
                    "A plain string is a paragraph.",
                    Row([bars("Spend", names, [Series("Today", old, color=GREY), Series("Plan", new)]), ...]),
                    Table([Column("Channel", names), Column("Spend", new, amount)]),
                ],
            ),
        ],
    )
    page.html()      # a whole file
    page.fragment()  # for a result's `_repr_html_`

Every string is escaped. Numbers go in raw, with a function from `mmm.formatting` to show them.

Blocks: `Section`, `Lead`, `Text`, `Note`, `Bullets`, `KeyFigures`, `Table`, `Findings`, `Row` (side by side),
`Details` (folded), `Picker` (one of several views), and charts.

Charts take a title, labels or x values, and a list of `Series`:

- `intervals`: a row for each label, with a dot and its range for each series
- `bars`: a row for each label, with a bar for each series
- `waterfall`: parts that add up to a total
- `lines`: over dates or numbers; a series is a line with a band, a dashed line, dots or a stacked area
- `multiples`: several charts as small panels under one title and legend

`Figure([[chart, chart], [chart]])` lays them out for a notebook or an image. Colours are in `palette`.
In tests, the fixture `open_page` opens a page in Chromium without a network.
"""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    """On first use, so that a command which only prints doesn't load them."""
    return getattr(import_module(f"{__name__}.pages"), name)
