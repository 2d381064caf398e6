"""What results show in a notebook. Lower layers import this module alone, inside their `_repr_html_`."""

from mmm.reporting.run_report import Report
from mmm.results import Run


def run_html(run: Run) -> str:
    return Report(run).brief().fragment()
