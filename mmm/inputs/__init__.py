"""The edge: from users' files and DataFrames to a validated `Dataset`."""

from mmm.inputs.findings import review
from mmm.inputs.reading import read_dataset
from mmm.inputs.sources import TableSource
from mmm.inputs.table import Table, read_table

__all__ = ["Table", "TableSource", "read_dataset", "read_table", "review"]
