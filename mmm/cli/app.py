"""The list of commands, and how errors reach the user."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from mmm.errors import MMMError
from mmm.side_process import OBJECTS_BETWEEN_COLLECTIONS
from mmm.version import __version__

# In the order of a project's life. Each is the function `command` in the module of that name.
_COMMANDS = (
    "init",
    "check",
    "run",
    "report",
    "roi",
    "explain",
    "curves",
    "allocate",
    "forecast",
    "refresh",
    "diagnose",
    "validate",
    "compare-models",
    "suggest-test",
    "design-test",
    "read-test",
    "simulate",
    "import-robyn",
)
BAD_INPUT = 2


def main() -> None:
    # Read when numpy loads. Its matrices are small here, and idle BLAS threads spin on cores we need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # a redirected one may lack the letters of a user's names
            stream.reconfigure(errors="backslashreplace")
    try:
        # typer takes a while over each command's options, so it gets only the one that was asked for.
        build_app([name for name in sys.argv[1:2] if name in _COMMANDS] or _COMMANDS)(prog_name="mmm")
    except MMMError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # the collector need not scan on the way out


def build_app(commands: Sequence[str] = _COMMANDS) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    for name in commands:
        app.command(name)(import_module(f"mmm.cli.{name.replace('-', '_')}").command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"mmm {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Marketing mix modelling: each channel's return, how sure that is, and where budget should go."""
