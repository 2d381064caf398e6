"""Charts as Vega-Lite specs: one definition for a page, an image and a notebook."""

from mmm.reporting.charts.chart import Chart, Rule, Series, multiples
from mmm.reporting.charts.rows import bars, intervals, waterfall
from mmm.reporting.charts.xy import lines

__all__ = ["Chart", "Rule", "Series", "bars", "intervals", "lines", "multiples", "waterfall"]
