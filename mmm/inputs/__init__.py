"""The edge: from users' files and DataFrames to a validated `Dataset`."""

from mmm.inputs.checks.findings import review
from mmm.inputs.files.sources import TableSource
from mmm.inputs.files.table import Table, read_table
from mmm.inputs.reading import read_dataset, read_inputs

__all__ = ["Table", "TableSource", "read_dataset", "read_inputs", "read_table", "review"]
