"""`mmm read-test`."""

from pathlib import Path
from typing import Annotated

import typer

_PAGE = "test_result.html"


def command(
    config: Annotated[
        Path, typer.Argument(metavar="TEST.yaml", help="The data, and the test's markets and dates.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")] = Path("geo_test"),
) -> None:
    """Measure what a geo test did, and write a lift test for the model."""
    from mmm.experiments.read.reading import read_test
    from mmm.output import check_folder, csv_files, write_files
    from mmm.reporting.pages.geo_result import reading_page
    from mmm.reporting.terminal import print_brief, print_written, say

    check_folder(out, "read-test", [_PAGE])
    reading = read_test(config)
    archive = write_files(
        out, "read-test", csv_files(reading.tables()) | {_PAGE: reading_page(reading).html()}
    )
    print_brief(reading.brief, passes=True)
    print_written(out, _PAGE, archive)
    if reading.lift_test() is not None:
        say(
            f"To calibrate: mmm refresh DIR --data NEW --lift-tests {out / 'lift_test_national.csv'} "
            "(for a panel, lift_test_panel.csv)"
        )
