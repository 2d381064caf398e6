"""`mmm simulate`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = Path("simulated"),
    kind: Annotated[
        str, typer.Option(help="What is hard about the market; a wrong name lists them.")
    ] = "mixed",
    seed: Annotated[int, typer.Option(help="The same seed gives the same market.")] = 0,
    periods: Annotated[int | None, typer.Option(help="Rows in each market.")] = None,
    channels: Annotated[int | None, typer.Option(help="Paid channels.")] = None,
    frequency: Annotated[str | None, typer.Option(help="daily, weekly or monthly.")] = None,
    markets: Annotated[int, typer.Option(help="Above 1 makes a regional panel.")] = 1,
    lift_tests: Annotated[int, typer.Option(help="Lift tests, each with 10% noise.")] = 2,
) -> None:
    """Write a market whose true media effects are known, with its config."""
    from mmm.output import write_files
    from mmm.reporting.terminal import print_written, say
    from mmm.simulation import simulate

    market = simulate(
        kind,
        seed,
        periods=periods,
        channels=channels,
        frequency=frequency,
        markets=markets,
        lift_tests=lift_tests,
    )
    print_written(out, archive=write_files(out, "simulate", market.files()))
    say(f"Next: mmm run {out / 'config.yaml'}")
