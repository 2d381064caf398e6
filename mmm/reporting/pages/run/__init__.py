"""A run's report: the page, the one-pagers and the workbook. A module for each section of the page."""

from mmm.reporting.pages.run.document import ImageFormat, Report, report

__all__ = ["ImageFormat", "Report", "report"]
