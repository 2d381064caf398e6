"""The cells of a text file, a workbook, a Parquet file or a DataFrame."""

import csv
import io
import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from mmm.config.files import MEGABYTE, read_bytes, read_text, user_path
from mmm.config.reading import ReadingConfig
from mmm.errors import InputError
from mmm.inputs.files.layout import HEADER_DEPTH, MOST_COLUMNS, Rows, Sheet, check_size, header_score, lay_out
from mmm.inputs.files.workbook import open_workbook
from mmm.inputs.parsing.cells import Cells, as_text

TableSource = pd.DataFrame | Path | str
MOST_BYTES = 300 * MEGABYTE
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
# The likeliest to be the separator, when a header has several, comes first.
_SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "pipe": "|"}
_ANY_SEPARATOR = re.compile(r"[\t;,|]")
_LONGEST_HEADER = 100_000
_ROWS_SHARING_TEXT = 4_000


@dataclass
class _SplitFile:
    rows: Rows
    separator: str
    sheets: dict[tuple[str, ...], Sheet] = field(default_factory=dict)
    """By their headers. A sheet remembers the columns that were read from it."""


_split_files: ContextVar[dict[tuple[Path, str | None, str | None], _SplitFile]] = ContextVar("split_files")


@contextmanager
def reading_files_once() -> Iterator[None]:
    """Within it, a text file that is opened again isn't split into cells again."""
    token = _split_files.set({})
    try:
        yield
    finally:
        _split_files.reset(token)


def open_sheet(source: TableSource, name: str, expect: frozenset[str], options: ReadingConfig) -> Sheet:
    """Open any source. `name` is what messages call a DataFrame."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, name)
    if not isinstance(source, Path | str):
        raise InputError(
            f"Give {name} as a pandas DataFrame or a file's path, not a {type(source).__name__}."
        )
    path = user_path(source)
    if path.suffix.lower() in WORKBOOKS:
        return open_workbook(path, read_bytes(path, MOST_BYTES), expect, options.sheet)
    if path.suffix.lower() in PARQUET:
        return _from_parquet(path)
    return _from_text(path, expect, options)


def _from_text(path: Path, expect: frozenset[str], options: ReadingConfig) -> Sheet:
    known, key = _split_files.get({}), (path.absolute(), options.encoding, options.separator)
    if key not in known:
        known[key] = _split(path, expect, options)
    file = known[key]
    sheet = lay_out(path.name, file.rows, expect, "line", is_comma_separated=file.separator == ",")
    return file.sheets.setdefault(sheet.headers, sheet)


def _split(path: Path, expect: frozenset[str], options: ReadingConfig) -> _SplitFile:
    # A StringIO would take four bytes for each character.
    text = io.TextIOWrapper(io.BytesIO(read_text(path, MOST_BYTES, options.encoding).encode()), "utf-8")
    separator = _SEPARATORS[options.separator] if options.separator else _sniff(text, path.name, expect)
    text.seek(0)
    # Unless it is strict, the reader lets an unclosed quote swallow the rest of the file.
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    cells: list[str] = []
    lengths: list[int] = []
    lines = array("q", [1])
    # An export repeats its dates and names on every row, so equal cells share one string.
    shared: dict[str, str] = {}
    try:
        for row in reader:
            cells += map(shared.setdefault, row, row)
            lengths.append(len(row))
            lines.append(reader.line_num + 1)
            if len(row) > MOST_COLUMNS or not len(lengths) % _ROWS_SHARING_TEXT:
                check_size(path.name, len(lengths), len(row))
                shared.clear()
    except csv.Error as error:
        raise InputError(
            f"{path.name}, line {lines[-1]}: this isn't valid CSV ({error}). Check its quotes, or "
            "export it again."
        ) from None
    text.close()
    return _SplitFile(Rows.of(path.name, cells, lengths, lines[:-1]), separator)


def _sniff(text: TextIO, name: str, expect: frozenset[str]) -> str:
    """The header's separator. Titles and decimal commas in other lines would only mislead the sniffer."""
    lines = [line[:_LONGEST_HEADER] for line in islice(text, HEADER_DEPTH)]
    header = max(lines, key=lambda line: header_score(_ANY_SEPARATOR.split(line), expect), default="")
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS.values())
    try:
        return sniffer.sniff(re.sub(r'"[^"]*"|\'', "", header), "".join(_SEPARATORS.values())).delimiter
    except csv.Error:
        raise InputError(
            f"{name} has no header with commas, semicolons or tabs between its names. "
            "Save the table as CSV, Excel or Parquet."
        ) from None


def _from_parquet(path: Path) -> Sheet:
    if not find_spec("pyarrow"):
        raise InputError(f"{path.name}: Parquet needs one more package. Run: pip install pyarrow")
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(read_bytes(path, MOST_BYTES)))
        check_size(path.name, file.metadata.num_rows, file.metadata.num_columns)
        return _from_frame(file.read().to_pandas(), path.name)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{path.name} can't be read as Parquet ({error}). Export it again.") from None


def _from_frame(frame: pd.DataFrame, name: str) -> Sheet:
    check_size(name, *frame.shape)
    filled = frame.notna().any(axis=1).to_numpy()
    named = [(as_text(header), column) for header, column in frame.items()]
    for level, header in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        is_dated = isinstance(values, pd.DatetimeIndex | pd.PeriodIndex)
        if (header is not None or is_dated) and str(header or "date") not in frame.columns:
            named.insert(level, (as_text(header or "date"), pd.Series(values)))
    return Sheet(
        name=name,
        headers=tuple(header for header, _ in named),
        columns=tuple(_cells(column)[filled] for _, column in named),
        lines=np.flatnonzero(filled),
    )


def _cells(column: "pd.Series[Any]") -> Cells:
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.start_time
    if column.dtype.kind in "iuf":
        return column.to_numpy(dtype=float, na_value=np.nan)
    if column.dtype.kind == "O":
        # Parquet's lists and records are no values of ours, but they mustn't stop the other columns.
        column = column.map(lambda cell: cell if pd.api.types.is_scalar(cell) else str(cell))
    return np.where(column.isna(), None, column.astype(object).to_numpy())  # type: ignore[call-overload]
