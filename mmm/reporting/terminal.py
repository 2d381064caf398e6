"""What commands print: progress, tables, findings, and where files went."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console, JustifyMethod
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as ProgressBar
from rich.table import Table
from rich.text import Text

from mmm.progress import Progress

if TYPE_CHECKING:
    from mmm.dataset import Finding
    from mmm.results.brief import Brief, Column

_STATUS_STYLES = {"pass": "green", "note": "dim", "review": "yellow", "fail": "bold red"}
_FAILED_CHECK = 3
_STATUS_WIDTH, _HEADING_WIDTH = 7, 8
_PADDINGS = ((0, 1, 0, 1), (0, 0, 0, 1), (0, 0, 0, 0))


def console() -> Console:
    """Markup is off, so that users' names print as they are."""
    return Console(markup=False, highlight=False, emoji=False)


def say(message: str = "", style: str | None = None) -> None:
    console().print(message, style=style, soft_wrap=not console().is_terminal)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On a terminal, a bar that clears itself; in a log, a line for each stage."""
    errors = Console(stderr=True, markup=False, highlight=False)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with ProgressBar(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task, stages = bar.add_task("Starting", total=1), set()

        def report(stage: str, done: float) -> None:
            bar.update(task, description=stage, completed=min(done, 0.999))
            if stage not in stages and not errors.is_terminal:
                errors.print(f"{stage}...")
            stages.add(stage)

        yield report


def print_brief(
    brief: "Brief", more: "Mapping[str, Sequence[Column]] | None" = None, *, passes: bool = False
) -> None:
    """With any `more` tables, by title, after its own."""
    say()
    for title, columns in {brief.title: brief.columns, **(more or {})}.items():
        print_columns(columns, title)
    say(brief.verdict, "bold")
    for note in brief.notes:
        say(note)
    say()
    print_findings(brief.findings, passes=passes)


def print_columns(columns: "Sequence[Column]", title: str | None = None) -> None:
    from mmm.results.brief import as_cells

    labels = next((index for index, column in enumerate(columns) if column.format), 1)
    print_table(as_cells(columns), title, labels=labels)


def print_table(columns: Mapping[str, Sequence[str]], title: str | None = None, *, labels: int = 1) -> None:
    """Columns of formatted cells by heading: the first `labels` to the left, the others to the right."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, heading in enumerate(columns):
        width = max([_HEADING_WIDTH, *map(len, columns[heading])])
        lines = (fill(line, width, break_long_words=False) for line in heading.split("\n"))
        justify: JustifyMethod = "left" if index < labels else "right"
        table.add_column(Text("\n".join(lines)), justify=justify, overflow="fold")
    for row in zip(*columns.values(), strict=True):
        table.add_row(*map(Text, row))
    out = console()
    if not out.is_terminal:
        out.width = 200  # a log has no edge to fold at
    # Closer columns read better than a figure that is broken over two lines.
    for padding in _PADDINGS:
        table.padding = padding
        if out.measure(table, options=out.options.update_width(2 * out.width)).maximum <= out.width:
            break
    if title:
        say(title, "bold")
    out.print(table)


def print_findings(findings: Iterable["Finding"], *, passes: bool = False) -> None:
    out = console()
    for finding in findings:
        if passes or finding.status != "pass":
            status = Text(f"{finding.status:<{_STATUS_WIDTH}}", _STATUS_STYLES[finding.status])
            words = Text.assemble((f"{finding.topic}: ", "bold"), finding.message)
            lines = words.wrap(out, out.width - _STATUS_WIDTH) if out.is_terminal else [words]
            out.print(Text.assemble(status, Text("\n" + " " * _STATUS_WIDTH).join(lines)), soft_wrap=True)


def exit_if_failed(findings: Iterable["Finding"]) -> None:
    """For --strict."""
    if topics := dict.fromkeys(finding.topic for finding in findings if finding.status == "fail"):
        print(f"Failed checks: {', '.join(topics)}.", file=sys.stderr)
        sys.exit(_FAILED_CHECK)


def print_written(folder: Path, page: str | None = None, archive: Path | None = None) -> None:
    say(f"\nWrote {folder}" + (f"; open {folder / page}" if page else ""), "bold")
    if archive:
        say(f"The earlier files are now in {archive}", "dim")
