"""`mmm import-robyn`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from mmm.onboarding.robyn import RobynImport

_COMMAND = "import-robyn"
_CONFIG_FILE, _DATA_FILE = "config.yaml", "robyn_data.csv"


def command(
    export: Annotated[Path, typer.Argument(metavar="MODEL.json", help="The file that robyn_write() wrote.")],
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The table that Robyn was fitted to.", show_default="the export's"),
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("imported"),
) -> None:
    """Turn a Robyn export into a config and a run folder, without refitting it."""
    import pandas as pd

    from mmm.onboarding.robyn import import_robyn
    from mmm.output import check_folder, csv_text, write_files
    from mmm.reporting.terminal import print_findings, print_written, say
    from mmm.saving import run_files, save_run

    imported = import_robyn(export, data)
    files: dict[str, str | bytes] = {_CONFIG_FILE: imported.config_text(data or out / _DATA_FILE, out)}
    if isinstance(imported.data, pd.DataFrame):
        files[_DATA_FILE] = csv_text(imported.data)
    elif data and data.resolve() == (out / _DATA_FILE).resolve():
        files[_DATA_FILE] = data.read_bytes()  # or it would move away with the earlier import's files
    # Apart from the run's files, so that a later run into this folder leaves its config in place.
    check_folder(out, _COMMAND, files)
    check_folder(out, "run", run_files(imported.run.config, imported.run.dataset))
    archives = [save_run(imported.run, out), write_files(out, _COMMAND, files)]
    _print_channels(imported)
    print_findings(imported.run.findings + imported.run.health)
    print_written(out, "report.html", next((archive.parent for archive in archives if archive), None))
    say(f"To fit it afresh: mmm run {out / _CONFIG_FILE}")


def _print_channels(imported: "RobynImport") -> None:
    from mmm.reporting.terminal import print_columns, say
    from mmm.results.run_brief import channel_columns
    from mmm.results.terms import Terms

    run, terms = imported.run, Terms.of(imported.run.structure)
    names = ["spend", "contribution", "spend_share", "effect_share", "roi"]
    print_columns(channel_columns(run.channels, terms, *names), f"Robyn model {run.model.id}")
    difference = imported.agreement["difference"].max()
    say(f"Every contribution matches the export's, to a relative difference of {difference:.0e} or less.")
    say(f"{terms.measure} here uses the window's spend; the export's uses all rows' spend.\n")
