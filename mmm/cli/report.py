"""`mmm report`."""

from enum import StrEnum
from typing import Annotated

import typer

from mmm.cli.options import ModelId, Out, RunFolder


class Format(StrEnum):
    PNG = "png"
    SVG = "svg"


def command(
    folder: RunFolder,
    model: ModelId = None,
    out: Out = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="Of the one-pagers.")] = Format.PNG,
) -> None:
    """Write a model's report, its Excel workbook, and one-pagers as images.

    Without --model, each cluster's winner gets a one-pager too.
    """
    from mmm.cli.writing import folder_of
    from mmm.output import check_folder, write_files
    from mmm.reporting.pages.run import report
    from mmm.reporting.terminal import print_written, progress_bar, say
    from mmm.results import MODEL_FILE

    main = report(folder, model)
    out = out or folder_of(folder)
    # Beside a run, report.html is the run's own.
    stem = f"report_{main.run.model.id}" if (out / MODEL_FILE).exists() else "report"
    winners = [] if model else main.run.search.winners
    reports = {winner: report(main.run, winner) for winner in winners} | {main.run.model.id: main}
    images = {f"one_pager_{name}.{format}": one for name, one in reports.items()}
    check_folder(out, "report", [f"{stem}.html", f"{stem}.xlsx", *images])
    with progress_bar() as progress:
        progress("Writing", 0)
        files: dict[str, str | bytes] = {f"{stem}.html": main.html(), f"{stem}.xlsx": main.workbook()}
        for name, one in images.items():
            progress("Writing", len(files) / (len(images) + 2))
            files[name] = one.one_pager(format.value)
        archive = write_files(out, "report", files)
    say(repr(main))
    say(f"\nFiles: {', '.join(files)}")
    print_written(out, f"{stem}.html", archive)
