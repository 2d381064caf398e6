"""Charts as SVG. Across, positions are percentages: a chart fills any width and its text keeps its size."""

from mmm.reporting.charts.chart import Chart, Rule, Series, multiples
from mmm.reporting.charts.rows import bars, intervals, waterfall
from mmm.reporting.charts.xy import lines

__all__ = ["Chart", "Rule", "Series", "bars", "intervals", "lines", "multiples", "waterfall"]
