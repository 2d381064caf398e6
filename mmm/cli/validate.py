"""`mmm validate`."""

from typing import Annotated

import typer

from mmm.cli.options import ModelId, Out, RunFolder, Scheduler, Workers

_PAGE = "validation.html"


def command(
    folder: RunFolder,
    out: Out = None,
    model: ModelId = None,
    check: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Run only this check: backtest, recovery, placebo, noise, baseline, rssd or seed. "
            "May be repeated.",
            show_default="all",
        ),
    ] = None,
    folds: Annotated[int, typer.Option(help="How many backtests.")] = 4,
    horizon: Annotated[
        int | None, typer.Option(help="The periods that each backtest holds out.", show_default="a quarter")
    ] = None,
    plantings: Annotated[int, typer.Option(help="How many sets of known effects to recover.")] = 12,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Should I trust this model? Refit it on less data, disturbed data and planted effects."""
    from mmm.cli.writing import folder_of, write_result
    from mmm.diagnostics.validation.validation import CHECKS, TABLES, validate
    from mmm.output import check_folder
    from mmm.parallel import compute
    from mmm.reporting.pages.validation import validation_page
    from mmm.reporting.terminal import progress_bar, say
    from mmm.results import load
    from mmm.results.validated import VALIDATION_FILE, validation_text
    from mmm.saving import restate_trust

    saved = load(folder)
    run = saved.using(model)
    home = folder_of(folder)
    check_folder(out or home, "validate", [_PAGE, VALIDATION_FILE, *(f"{name}.csv" for name in TABLES)])
    with progress_bar() as progress, compute(workers, scheduler):
        result = validate(
            run, checks=check or CHECKS, folds=folds, horizon=horizon, plantings=plantings, progress=progress
        )
    files = {_PAGE: validation_page(result).html(), VALIDATION_FILE: validation_text(result.run.validations)}
    write_result(folder, out, "validate", result.tables(), files, result.brief)
    if out and out.resolve() != home.resolve():
        say(f"Plans and reports heed only a validation that is in {home}. For that, leave out --out.", "dim")
        return
    judged = result.run.using(saved.headline)
    if judged.trust.level != saved.trust.level or (judged.trust.is_low != saved.trust.is_low).any():
        restate_trust(judged, home)
        say("The run's report now gives this verdict. Make any plan or forecast again, to heed it.")
