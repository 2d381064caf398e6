"""The `mmm` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import logging

from mmm.cli.app import main

# Prophet logs advice about its own arguments, which our users can't follow; our findings cover the causes.
logging.getLogger("prophet").addHandler(logging.NullHandler())

__all__ = ["main"]
