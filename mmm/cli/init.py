"""`mmm init`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from mmm.errors import InputError


def command(
    data: Annotated[Path, typer.Argument(help="A CSV, TSV, Excel or Parquet file.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file to write it to.", show_default="print it")
    ] = None,
    date: Annotated[str | None, typer.Option(help="The date column.")] = None,
    target: Annotated[str | None, typer.Option(help="The column to explain.")] = None,
    market: Annotated[str | None, typer.Option(help="For a panel: the market column.")] = None,
    sheet: Annotated[str | None, typer.Option(help="The workbook's sheet.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1251 or shift_jis.")] = None,
    spend_file: Annotated[Path | None, typer.Option(help="Spend in long form: date, channel, spend.")] = None,
) -> None:
    """Propose a config for a table of sales and media."""
    from mmm.cli.terminal import say
    from mmm.onboarding import init

    proposal = init(
        data,
        date=date,
        target=target,
        market=market,
        sheet=sheet,
        encoding=encoding,
        spend_file=spend_file,
        folder=out.parent if out else Path(),
    )
    if out:
        _write_new(out, proposal.text)
        say(f'Wrote {out}. Check the lines marked "guessed", then run: mmm check {out}')
    else:
        # As bytes, so that `> config.yaml` is UTF-8 whatever the console's encoding.
        typer.echo(proposal.text.encode(), nl=False)
    if proposal.problems:
        print(f"\nTo mend before a run: {InputError(*proposal.problems)}", file=sys.stderr)


def _write_new(path: Path, text: str) -> None:
    if path.exists():
        raise InputError(f"{path} already exists. Give --out a new file name, such as config.yaml.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as undo:
            with path.open("x", encoding="utf-8") as file:
                undo.callback(path.unlink)  # What a full disk leaves would block the next try.
                file.write(text)
            undo.pop_all()
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another place.") from None
