"""`mmm report`."""

from enum import StrEnum
from typing import Annotated

import typer

from mmm.cli.options import ModelId, Out, RunFolder

_ALL = "report_all.html"


class Format(StrEnum):
    PNG = "png"
    SVG = "svg"


def command(
    context: typer.Context,
    folder: RunFolder,
    model: ModelId = None,
    out: Out = None,
    format: Annotated[Format, typer.Option(case_sensitive=False, help="Of the one-pagers.")] = Format.PNG,
    one_file: Annotated[
        bool, typer.Option("--one-file", help=f"Also write {_ALL}: the report and the folder's other pages.")
    ] = False,
) -> None:
    """Write a model's report, its Excel workbook, and one-pagers as images.

    Without --model, each cluster's winner gets a one-pager too.
    """
    from mmm.cli.writing import folder_of
    from mmm.links import related
    from mmm.output import check_folder, current_pages, made_from, write_files
    from mmm.reporting.pages.about import about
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
    check_folder(out, "report", [f"{stem}.html", f"{stem}.xlsx", *images, *[_ALL] * one_file])
    with progress_bar() as progress:
        progress("Writing", 0)
        files: dict[str, str | bytes] = {f"{stem}.html": main.html(), f"{stem}.xlsx": main.workbook()}
        if one_file:
            pages = current_pages(folder_of(folder))
            others = {name: pages[name] for name in related(about(main.run).fit, pages)}
            for name in others:  # so that a newer plan takes this file away too
                context.with_resource(made_from(folder_of(folder) / name))
            files[_ALL] = main.with_pages(others)
        for name, one in images.items():
            progress("Writing", len(files) / (len(images) + 2))
            files[name] = one.one_pager(format.value)
        archive = write_files(out, "report", files)
    say(repr(main))
    say(f"\nFiles: {', '.join(files)}")
    print_written(out, _ALL if one_file else f"{stem}.html", archive)
