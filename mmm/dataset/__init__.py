"""The validated data that every later stage works on."""

from mmm.dataset.calendar import DAYS_PER_YEAR, Calendar, Frequency
from mmm.dataset.dataset import NATIONAL, Dataset, Finding, LiftTest, Status

__all__ = ["DAYS_PER_YEAR", "NATIONAL", "Calendar", "Dataset", "Finding", "Frequency", "LiftTest", "Status"]
