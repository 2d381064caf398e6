"""What analysts do with a model: allocate a budget, forecast a plan, and refresh it with new data."""

from mmm.planning.allocation import Allocation, allocate
from mmm.planning.comparison import Comparison, compare
from mmm.planning.estimates import Estimate
from mmm.planning.forecasting import Forecast, forecast
from mmm.planning.refreshing import Refresh, refresh
from mmm.planning.returns import curves, roi
from mmm.planning.scenario import Scenario

__all__ = [
    "Allocation", "Comparison", "Estimate", "Forecast", "Refresh", "Scenario", "allocate", "compare",
    "curves", "forecast", "refresh", "roi",
]  # fmt: skip
