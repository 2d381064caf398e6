"""What pages are built from, and a module for each result's page. `mmm.reporting` has an example."""

from mmm.reporting.charts import Chart, Rule, Series, bars, intervals, lines, multiples, waterfall
from mmm.reporting.charts.figure import Figure
from mmm.reporting.pages.blocks import (
    Block,
    Bullets,
    Details,
    Findings,
    KeyFigure,
    KeyFigures,
    Lead,
    Note,
    Picker,
    Row,
    Text,
    strong,
)
from mmm.reporting.pages.page import Page, Section
from mmm.reporting.pages.table import Table
from mmm.results.brief import Column

__all__ = [
    "Block", "Bullets", "Chart", "Column", "Details", "Figure", "Findings", "KeyFigure", "KeyFigures",
    "Lead", "Note", "Page", "Picker", "Row", "Rule", "Section", "Series", "Table", "Text",
    "bars", "intervals", "lines", "multiples", "strong", "waterfall",
]  # fmt: skip
