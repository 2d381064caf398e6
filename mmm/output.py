"""Writing a command's files: all of them or none, and never over anything."""

import json
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING

from mmm.errors import InputError, refuse

if TYPE_CHECKING:
    import pandas as pd

Files = Mapping[str, str | bytes]
"""Contents by file name."""

_OURS = ".mmm"
_EARLIER = "earlier"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_files(folder: str | Path, command: str, files: Files) -> Path | None:
    """Put a command's files in a folder. What it wrote there before moves to a subfolder, which is returned."""
    from filelock import FileLock

    folder = Path(folder)
    check_folder(folder, command, files)
    with _explaining(folder):
        (folder / _OURS).mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder / _OURS) as scratch:
            staged = Path(scratch)
            for name, content in files.items():
                (staged / name).write_bytes(content.encode() if isinstance(content, str) else content)
            (staged / _OURS).write_text(json.dumps(list(files)))
            with FileLock(folder / _OURS / "lock"), _uninterrupted():
                check_folder(folder, command, files)
                return _replace(folder, command, staged, list(files))


def check_folder(folder: str | Path, command: str, names: Iterable[str] = ()) -> None:
    """Refuse now, before the work, a folder that `write_files` would refuse after it."""
    folder = Path(folder)
    with _explaining(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        with TemporaryDirectory(dir=nearest):
            pass
        ours = _written_by(folder, command)
    refuse(
        f"{folder / name} exists, and `mmm {command}` didn't write it. Move it, or choose another folder."
        for name in names
        if (folder / name).exists() and name not in ours
    )


def csv_text(table: "pd.DataFrame") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[column] = safe[column].map(_as_text)
    return safe.to_csv(index=False, lineterminator="\n")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _replace(folder: Path, command: str, staged: Path, names: list[str]) -> Path | None:
    moves, archive = [], None
    if earlier := [name for name in _written_by(folder, command) if (folder / name).exists()]:
        (folder / _EARLIER).mkdir(exist_ok=True)
        archive = Path(mkdtemp(prefix=f"{datetime.now():%Y-%m-%d_%H%M%S}_{command}_", dir=folder / _EARLIER))
        archive.chmod((folder / _EARLIER).stat().st_mode)
        moves = [(folder / name, archive / name) for name in earlier]
    moves += [(staged / name, folder / name) for name in names]
    moves.append((staged / _OURS, _manifest(folder, command)))
    for done, (source, target) in enumerate(moves):
        try:
            source.replace(target)
        except OSError:
            # Typically a file that is open in Excel.
            for moved_from, moved_to in reversed(moves[:done]):
                moved_to.replace(moved_from)
            raise
    return archive


def _manifest(folder: Path, command: str) -> Path:
    return folder / _OURS / f"{command}.json"


def _written_by(folder: Path, command: str) -> list[str]:
    manifest = _manifest(folder, command)
    return [Path(name).name for name in json.loads(manifest.read_text())] if manifest.exists() else []


@contextmanager
def _explaining(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Can't write to {folder}: {error.strerror or error}. Close any file open there, or choose another folder."
        ) from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C and a polite kill for the moment that the renames take."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    handlers = {
        number: signal.signal(number, lambda caught, _: held.append(caught))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for caught in held:
            signal.raise_signal(caught)
