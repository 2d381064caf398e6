"""The edge: from users' files and DataFrames to a validated `Dataset`."""

from mmm.inputs.checks.findings import review
from mmm.inputs.files.sources import TableSource
from mmm.inputs.files.table import InputTable, read_table
from mmm.inputs.reading import read_dataset, read_inputs

__all__ = ["InputTable", "TableSource", "read_dataset", "read_inputs", "read_table", "review"]
