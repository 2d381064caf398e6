"""How long work tells its caller where it stands."""

from collections.abc import Callable

Progress = Callable[[str, float], None]
"""Takes a stage's name and the share of it that is done."""


def silent(stage: str, done: float) -> None:
    """The default: report nothing."""
