"""What tested markets would have sold, judged from the others. Arrays in, arrays out."""

from mmm.experiments.comparison.comparison import Comparison, compare
from mmm.experiments.comparison.series import Series

__all__ = ["Comparison", "Series", "compare"]
