"""`mmm init`."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from mmm.errors import InputError
from mmm.formatting import listed
from mmm.output import write_new_file

T = TypeVar("T")


def _option(help: str, metavar: str = "TEXT", **more: Any) -> Any:
    return typer.Option(help=help, metavar=metavar, **{"show_default": False, **more})


def command(
    data: Annotated[
        list[Path],
        typer.Argument(help="CSV, TSV, Excel or Parquet files: sales, and any of spend or controls."),
    ],
    out: Annotated[
        list[Path] | None, _option("A new file to write it to.", "FILE", show_default="print it")
    ] = None,
    date: Annotated[list[str] | None, _option("The date column.")] = None,
    target: Annotated[list[str] | None, _option("The column to explain.")] = None,
    market: Annotated[list[str] | None, _option("For a panel: the market column.")] = None,
    spend: Annotated[list[str] | None, _option("A column that is spend. Repeat it for more.")] = None,
    unit_cost: Annotated[
        list[str] | None, _option("The price of one unit of an exposure that has no spend.", "COLUMN=PRICE")
    ] = None,
    sheet: Annotated[list[str] | None, _option("The workbook's sheet.")] = None,
    encoding: Annotated[list[str] | None, _option("Such as cp1251 or shift_jis.")] = None,
    spend_file: Annotated[list[Path] | None, _option("A file of spend. Repeat it for more.", "FILE")] = None,
    controls_file: Annotated[
        list[Path] | None, _option("A file of controls. Repeat it for more.", "FILE")
    ] = None,
) -> None:
    """Propose a config for your tables of sales and media."""
    from mmm.onboarding import init
    from mmm.reporting.terminal import say

    path = _once("out", out)
    proposal = init(
        data,
        date=_once("date", date),
        target=_once("target", target),
        market=_once("market", market),
        spend=spend or (),
        unit_cost=_prices(unit_cost or []),
        sheet=_once("sheet", sheet),
        encoding=_once("encoding", encoding),
        spend_file=spend_file,
        controls_file=controls_file,
        folder=path.parent if path else Path(),
    )
    if path:
        _write_new(path, proposal.text)
        for note in proposal.notes:
            say(note, "dim")
        say(f'Wrote {path}. Check the lines marked "guessed", then run: mmm check {path}')
    else:
        # As bytes, so that `> config.yaml` is UTF-8 whatever the console's encoding.
        typer.echo(proposal.text.encode(), nl=False)
    if proposal.problems:
        print(f"\nTo mend before a run: {InputError(*proposal.problems)}", file=sys.stderr)


def _once(option: str, values: list[T] | None) -> T | None:
    """Left to itself, the parser would keep the last of several in silence."""
    if values and len(values) > 1:
        raise InputError(f"--{option} is given {len(values)} times: {listed(values)}. Keep one.")
    return values[0] if values else None


def _prices(options: list[str]) -> dict[str, float]:
    prices: dict[str, float] = {}
    for option in options:
        column, _, price = option.rpartition("=")
        if not (column and re.fullmatch(r"\d*\.?\d+", price)) or column in prices:
            raise InputError(f"--unit-cost {option}: give each column one price, as in tv_grps=900.")
        prices[column] = float(price)
    return prices


def _write_new(path: Path, text: str) -> None:
    if path.exists():
        raise InputError(f"{path} already exists. Give --out a new file name, such as config.yaml.")
    write_new_file(path, text.encode())
