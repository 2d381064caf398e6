"""The `mmm` command. Each command imports what it needs when it runs, so that `--help` is instant."""

from mmm.cli.app import main

__all__ = ["main"]
