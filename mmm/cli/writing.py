"""Where the commands that follow a run put their files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from mmm.output import csv_files, write_files
from mmm.reporting.terminal import print_brief, print_written
from mmm.results.brief import Brief, Column


def write_result(
    run_folder: Path,
    out: Path | None,
    command: str,
    tables: Mapping[str, pd.DataFrame],
    page: Mapping[str, str] | None = None,
    brief: Brief | None = None,
    more: Mapping[str, Sequence[Column]] | None = None,
) -> None:
    """Tables by their files' stems, and a page by its name. Without `out`, they go beside the run's.

    A `brief` and `more` tables are printed once they are written, so that a closed pipe can't cost the files.
    """
    out = out or folder_of(run_folder)
    files = {**csv_files(tables), **(page or {})}
    archive = write_files(out, command, files)
    if brief:
        print_brief(brief, more, passes=True)
    print_written(out, next(iter(page or files)), archive)


def folder_of(run: Path) -> Path:
    """A run may be named by its model file."""
    return run.parent if run.is_file() else run
