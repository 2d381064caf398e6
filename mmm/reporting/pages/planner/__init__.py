"""The report's planner. Python works out the responses, and its scripts only look them up and add them."""

from mmm.reporting.pages.planner.controls import Planner

__all__ = ["Planner"]
