"""A run as an Excel workbook: its tables, native charts of them, and a sheet for trying budgets."""

from collections.abc import Mapping, Sequence
from io import BytesIO

import pandas as pd
from xlsxwriter import Workbook

from mmm.planning.what_if import Outlook
from mmm.reporting.workbook.charts import write_charts
from mmm.reporting.workbook.planning import write_planner
from mmm.reporting.workbook.tables import write_table
from mmm.results.terms import Terms


def workbook(
    tables: Mapping[str, pd.DataFrame], terms: Terms, outlooks: Sequence[Outlook], opening: int
) -> bytes:
    """A sheet for each table. The planner, at its `opening` outlook, and the charts follow the first."""
    file = BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        first, *others = tables
        names = [first, *["Planner"] * bool(outlooks), "Charts", *others]
        sheets = {name: book.add_worksheet(name) for name in names}
        for name, table in tables.items():
            write_table(book, sheets[name], table)
        write_charts(book, sheets["Charts"], tables, terms)
        if outlooks:
            write_planner(book, sheets["Planner"], outlooks, opening, terms)
    return file.getvalue()
