"""`mmm design-test`."""

from pathlib import Path
from typing import Annotated

import typer

_PAGE, _NEXT = "test_design.html", "test_to_read.yaml"


def command(
    config: Annotated[Path, typer.Argument(metavar="TEST.yaml", help="The data, and the test's limits.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")] = Path("geo_test"),
    run: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A run, whose belief about the channel sets the power.")
    ] = None,
) -> None:
    """Choose a geo test's markets, dates and change of spend, and say what it can detect."""
    from mmm.experiments.design.designing import design_test
    from mmm.experiments.handover import geo_test_yaml
    from mmm.output import check_folder, csv_files, write_files
    from mmm.reporting.pages.geo_design import design_page
    from mmm.reporting.terminal import print_brief, print_written, say

    check_folder(out, "design-test", [_PAGE, _NEXT])
    design = design_test(config, run=run)
    comment = "After the test, make data.path name a table that includes its dates, and run mmm read-test."
    files = {_PAGE: design_page(design).html(), _NEXT: geo_test_yaml(design.config, out, comment)}
    archive = write_files(out, "design-test", csv_files(design.tables()) | files)
    print_brief(design.brief)
    print_written(out, _PAGE, archive)
    say(f"After the test, add its rows to the data and run: mmm read-test {out / _NEXT}")
