"""What tested markets would have sold, judged from the others. Arrays in, arrays out."""

from mmm.experiments.comparison.comparison import GeoComparison, compare
from mmm.experiments.comparison.series import GeoSeries

__all__ = ["GeoComparison", "GeoSeries", "compare"]
