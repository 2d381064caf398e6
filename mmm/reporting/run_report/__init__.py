"""A run's report: the page, the one-pagers and the workbook. A module for each section of the page."""

from mmm.reporting.run_report.document import ImageFormat, Report, report

__all__ = ["ImageFormat", "Report", "report"]
