"""The validated data that every later stage works on."""

from mmm.dataset.calendar import DAYS_PER_YEAR, Calendar, Frequency
from mmm.dataset.dataset import ALWAYS_ON, NATIONAL, Dataset, Event, Finding, Status
from mmm.dataset.lift_test import LiftTest

__all__ = [
    "ALWAYS_ON",
    "DAYS_PER_YEAR",
    "NATIONAL",
    "Calendar",
    "Dataset",
    "Event",
    "Finding",
    "Frequency",
    "LiftTest",
    "Status",
]
