"""Writing a command's files: all of them or none, and never over anything."""

import hashlib
import json
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from os.path import lexists
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import TYPE_CHECKING

from mmm.errors import InputError, refuse

if TYPE_CHECKING:
    import pandas as pd

Files = Mapping[str, str | bytes]
"""Contents by file name."""

_OURS = ".mmm"
_EARLIER = "earlier"
_MAKERS_OF_INPUTS = ("simulate", "import-robyn")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_files(folder: str | Path, command: str, files: Files) -> Path | None:
    """Put a command's files in a folder. Its earlier files there move to a subfolder, which is returned."""
    from filelock import FileLock

    folder = Path(folder)
    check_folder(folder, command, files)
    contents = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    staged = folder / _OURS / "staged"
    with _explaining(folder):
        staged.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / _OURS / "lock"), _scratch(staged):
            check_folder(folder, command, files)
            for name, content in contents.items():
                (staged / name).write_bytes(content)
            (staged / _OURS).write_text(json.dumps({name: _digest(data) for name, data in contents.items()}))
            with _uninterrupted():
                return _replace(folder, command, staged, list(files))


def check_folder(folder: str | Path, command: str, names: Iterable[str] = ()) -> None:
    """Refuse now, before the work, a folder that `write_files` would refuse after it."""
    folder = Path(folder)
    with _explaining(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if lexists(path))
        with TemporaryFile(dir=nearest):
            pass
        taken = [name for name in names if lexists(folder / name)]
        ours = _superseded(folder, command)
    refuse(
        f"{folder / name} exists, and `mmm {command}` didn't write it. Move it, or choose another folder."
        for name in taken
        if name not in ours
    )


def is_whole(folder: Path, command: str, needed: Iterable[str]) -> bool:
    """Whether a command wrote the needed files here, and all that it wrote is as it left it."""
    try:
        written = _written_by(folder, command)
        unchanged = all(_digest((folder / name).read_bytes()) == digest for name, digest in written.items())
    except OSError:
        return False
    return unchanged and set(needed) <= set(written)


def csv_text(table: "pd.DataFrame") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[column] = safe[column].map(_as_text)
    # Python's own floats are written with the same digits, in half the time.
    safe = safe.astype(dict.fromkeys(safe.select_dtypes("float"), object))
    return safe.to_csv(index=False, lineterminator="\n")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _replace(folder: Path, command: str, staged: Path, names: list[str]) -> Path | None:
    """The manifest changes between the old files and the new, so that a kill leaves none unaccounted for."""
    manifest = _manifest(folder, command)
    old_manifest = manifest.read_bytes() if manifest.exists() else None
    moves, archive = [], None
    if earlier := [name for name in _superseded(folder, command) if lexists(folder / name)]:
        (folder / _EARLIER).mkdir(exist_ok=True)
        archive = Path(mkdtemp(prefix=f"{datetime.now():%Y-%m-%d_%H%M%S}_{command}_", dir=folder / _EARLIER))
        archive.chmod((folder / _EARLIER).stat().st_mode)
        moves = [(folder / name, archive / name) for name in earlier]
    moves += [(staged / _OURS, manifest), *((staged / name, folder / name) for name in names)]
    for done, (source, target) in enumerate(moves):
        try:
            source.replace(target)
        except OSError:
            # Typically a file that is open in Excel.
            for moved_from, moved_to in reversed(moves[:done]):
                moved_to.replace(moved_from)
            if old_manifest is not None:
                manifest.write_bytes(old_manifest)
            raise
    for follower in _followers(folder, command):
        _manifest(folder, follower).unlink(missing_ok=True)
    return archive


def _superseded(folder: Path, command: str) -> list[str]:
    writers = (command, *_followers(folder, command))
    return list(dict.fromkeys(name for writer in writers for name in _written_by(folder, writer)))


def _followers(folder: Path, command: str) -> list[str]:
    """The commands whose files describe the folder's model, and so would mislead beside a new one."""
    writers = [path.stem for path in (folder / _OURS).glob("*.json")] if command == "run" else []
    return [writer for writer in writers if writer not in (command, *_MAKERS_OF_INPUTS)]


def _manifest(folder: Path, command: str) -> Path:
    return folder / _OURS / f"{command}.json"


def _written_by(folder: Path, command: str) -> dict[str, str]:
    """Each file's digest. Without a sound manifest every file counts as the user's."""
    try:
        digests = json.loads(_manifest(folder, command).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return {Path(name).name: digest for name, digest in digests.items()} if isinstance(digests, dict) else {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def _scratch(folder: Path) -> Iterator[None]:
    shutil.rmtree(folder, ignore_errors=True)  # left by a command that was killed
    folder.mkdir()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _explaining(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Can't write to {folder}: {error.strerror or error}. "
            "Close any file that is open there, or choose another folder."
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
