"""Open a user's file, with plain errors."""

import os
from pathlib import Path

from mmm.errors import InputError, suggest

MEGABYTE = 1_000_000
# Mostly-numeric text gives a detector too little to tell the single-byte code pages apart.
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def user_path(path: Path | str) -> Path:
    """With `~` expanded. Unlike pathlib's way, this leaves a name such as `~old.csv` alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: Path, limit: int) -> bytes:
    """A file's content, which must not be empty or longer than the limit."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except FileNotFoundError:
        alike = sorted(other.name for other in path.parent.glob("*") if other.suffix == path.suffix)
        hint = suggest(path.name, alike) if alike else "Check the path."
        raise InputError(f"{path}: there is no such file. {hint}") from None
    except OSError as error:
        raise InputError(
            f"{path} can't be opened: {error.strerror}. Name a file that you can read."
        ) from None
    except ValueError:
        raise InputError(f"{str(path)!r} is not a possible file name. Type the path again.") from None
    if len(content) > limit:
        raise InputError(f"{path.name} is over the limit of {limit / MEGABYTE:g} MB. Remove what isn't used.")
    if not content or content.isspace():
        raise InputError(f"{path.name} is empty. Save or export it again.")
    return content


def read_text(path: Path, limit: int, encoding: str | None = None) -> str:
    """A file's text."""
    content = read_bytes(path, limit)
    if encoding:
        try:
            return content.decode(encoding).removeprefix("\ufeff")
        except UnicodeError:
            raise _not_text(path, encoding) from None
    from charset_normalizer import from_bytes

    # The threshold is off: emoji or control codes in one cell are no reason to reject an encoding.
    matches = from_bytes(
        content,
        cp_isolation=_USUAL_ENCODINGS,
        threshold=float("inf"),
        preemptive_behaviour=False,
        enable_fallback=False,
    )
    if not matches:
        raise _not_text(path, "UTF-8, UTF-16 or Windows-1252")
    # Windows-1252 can decode almost anything, whereas text is never valid UTF-8 by accident.
    return str(min(matches, key=lambda match: match.encoding != "utf_8"))


def _not_text(path: Path, tried: str) -> InputError:
    return InputError(
        f"{path.name} is not text in {tried}. Save it as UTF-8 or, for data, set data.encoding to "
        "its encoding, such as cp1251 or shift_jis."
    )
