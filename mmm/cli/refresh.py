"""`mmm refresh`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mmm.cli.options import ModelId, RunFolder, Scheduler, Strict, Workers, preload_optimizer
from mmm.errors import InputError

if TYPE_CHECKING:
    from mmm.planning.refresh.refreshing import Refresh

_PAGE = "refresh.html"


def command(
    context: typer.Context,
    folder: RunFolder,
    data: Annotated[Path, typer.Option(metavar="FILE", help="The whole table, or only its new rows.")],
    window: Annotated[
        str, typer.Option(metavar="HOW", help="growing keeps the window's start; rolling, its length.")
    ] = "growing",
    lift_tests: Annotated[Path | None, typer.Option(metavar="FILE", help="Lift tests to add.")] = None,
    model: ModelId = None,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the new model.", show_default="DIR-LAST_DATE")
    ] = None,
    strict: Strict = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Score the model on newer data, then refit it into a new folder. The old one stays as it is."""
    preload_optimizer(context, workers, scheduler)
    from mmm.cli.writing import folder_of
    from mmm.output import check_folder, csv_files
    from mmm.parallel import compute
    from mmm.planning.refresh.refreshing import refresh
    from mmm.reporting.pages.refresh import refresh_page
    from mmm.reporting.terminal import exit_if_failed, print_written, progress_bar
    from mmm.results import load
    from mmm.saving import run_files, save_run

    home = folder_of(folder).resolve()
    if out and out.resolve() == home:
        raise InputError(
            f"--out: {out} holds the old model, which a refresh never alters. Name another folder."
        )
    old = load(folder) if out else None
    check_folder(out or home.parent, "run", run_files(old.config, old.dataset) if old else ())
    with progress_bar() as progress, compute(workers, scheduler):
        result = refresh(folder, data, window=window, lift_tests=lift_tests, model=model, progress=progress)
        progress("Writing", 0)
        out = out or _next_folder(home, result)
        archive = save_run(result.run, out, csv_files(result.tables()) | {_PAGE: refresh_page(result).html()})
    _print_refresh(result)
    print_written(out, _PAGE, archive)
    if strict:
        exit_if_failed(result.findings + result.run.findings + result.run.health)


def _next_folder(home: Path, result: "Refresh") -> Path:
    """Beside the old folder, named by the new window's last date rather than by a growing list of them."""
    old, new = (run.dataset.calendar.dates[run.dataset.window][-1] for run in (result.old, result.run))
    stem = home.name if old == new else home.name.removesuffix(f"-{old}")
    return home.with_name(f"{stem}-{new}")


def _print_refresh(result: "Refresh") -> None:
    from mmm.cli.forecast import print_periods
    from mmm.formatting import amount, ratio
    from mmm.planning.display import change
    from mmm.reporting.terminal import print_findings, print_table, say
    from mmm.results.terms import Terms

    table, terms = result.restated, Terms.of(result.run.structure)
    say()
    if result.score:
        print_periods(result.score.periods, "The old model on the new periods")
    columns = {"Channel": list(table["channel"])}
    for age in ("old", "new"):
        columns[f"{age.title()} {terms.measure}"] = [
            ratio(value) for value in terms.shown(table[f"{age}_roi"])
        ]
    columns["New contribution"] = [amount(value) for value in table["new_contribution"]]
    columns["Change"] = [change(value) for value in table["change"]]
    if terms.margin:
        columns["New profit"] = [amount(value) for value in table["new_profit"]]
    print_table(columns, "The dates that both models cover")
    say(result.verdict)
    say()
    print_findings(result.findings + result.run.trust.findings() + result.run.trust.checks)
