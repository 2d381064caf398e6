"""The exceptions that users see, and the means to report many problems at once."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_PROBLEMS_SHOWN = 30


class MMMError(Exception):
    """The root of every error that this package raises on purpose."""


class InputError(MMMError, ValueError):
    """Something the user gave us can't be used. Each problem names the place, the value and the remedy."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return self.problems[0]
        lines = [f"- {problem}" for problem in self.problems[:_MOST_PROBLEMS_SHOWN]]
        if hidden := len(self.problems) - len(lines):
            lines.append(f"...and {hidden} more.")
        return "\n".join([f"{len(self.problems)} problems:", *lines])


def refuse(problems: Iterable[str]) -> None:
    """Raise one error for all the problems, if there are any."""
    if distinct := list(dict.fromkeys(problems)):
        raise InputError(*distinct)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known names, or lists them."""
    by_folded = {option.casefold(): option for option in known}
    if near := get_close_matches(name.casefold(), by_folded, n=1):
        return f'Did you mean "{by_folded[near[0]]}"?'
    options = list(by_folded.values())
    return f"Choose from: {', '.join(options[:15])}{', ...' if len(options) > 15 else '.'}"
