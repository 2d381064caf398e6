"""`mmm validate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mmm.cli.options import ModelId, Out, RunFolder, Scheduler, Workers

if TYPE_CHECKING:
    from mmm.results.trust import Trust

_PAGE = "validation.html"
_HEED_TRUST = ("allocate", "forecast", "explain", "suggest-test", "report")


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
    if _differs(judged.trust, saved.trust):
        restate_trust(judged, home)
        say("The run's report now gives this verdict.")
    has_changed = _differs(judged.trust, saved.trust) or _differs(result.run.trust, run.trust)
    if has_changed and (outdated := _set_aside(home)):
        say(f"What gave the old verdict is now in {home / 'earlier'}. Run again: {', '.join(outdated)}.")


def _differs(new: "Trust", old: "Trust") -> bool:
    return new.level != old.level or bool((new.is_low != old.is_low).any())


def _set_aside(home: Path) -> list[str]:
    """Move away the files that give a verdict on trust or obey it. Returns the commands that wrote them."""
    from mmm.output import Manifest, write_files

    outdated = [name for name in _HEED_TRUST if Manifest.read(home, name).files]
    for name in outdated:
        write_files(home, name, {})
    return outdated
