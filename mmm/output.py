"""Writing a command's files: all of them or none, never over anything, and never beside stale ones."""

import errno
import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict, astuple, dataclass, field
from datetime import datetime
from itertools import count
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from mmm.errors import InputError, refuse
from mmm.links import linked, with_links
from mmm.signals import uninterrupted

if TYPE_CHECKING:
    import pandas as pd

Files = Mapping[str, str | bytes]
"""Contents by file name."""

MODEL_FILE = "model.json"
_OURS = ".mmm"
_EARLIER = "earlier"
_PAGE, _ANY_BYTES = ".html", "surrogateescape"
_NEED_NO_MODEL = ("simulate", "import-robyn", "design-test", "read-test")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LONGEST_WAIT_SECONDS = 120
_REMEDIES = {errno.ENOSPC: "Free some space", errno.EROFS: "Make it writable"}


@dataclass(frozen=True)
class _Source:
    path: Path
    digest: str | None
    is_model: bool


_sources: ContextVar[tuple[_Source, ...]] = ContextVar("sources", default=())


@dataclass(frozen=True)
class Manifest:
    """What one command last wrote in a folder."""

    files: dict[str, str] = field(default_factory=dict)
    """Each file's digest."""
    made_from: Sequence[str] = ()
    """The names of the model and the plan that those files describe."""
    inputs: Sequence[str] = ()
    """Where the user's files are, relative to the folder."""

    @classmethod
    def read(cls, folder: Path, command: str) -> "Manifest":
        """Without a sound manifest every file counts as the user's."""
        try:
            stored = json.loads(_manifest_path(folder, command).read_bytes())
            manifest = cls(**stored) if "files" in stored else cls(stored)  # 0.1.0 kept only the digests
            files = {Path(name).name: digest for name, digest in manifest.files.items()}
        except (FileNotFoundError, ValueError, TypeError, AttributeError):
            return cls()
        return cls(files, manifest.made_from, manifest.inputs)


def write_files(folder: str | Path, command: str, files: Files, inputs: Sequence[str] = ()) -> Path | None:
    """Put a command's files in a folder.

    Its earlier files there, and all that was made from them, move to a subfolder, which is returned.
    The folder's pages then link to each other.
    """
    folder = Path(folder)
    check_folder(folder, command, files)
    contents = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    manifest = Manifest(digests, [source.path.name for source in _sources.get()], inputs)
    staged = folder / _OURS / "staged"
    with _explaining(folder):
        staged.parent.mkdir(parents=True, exist_ok=True)
        with _locked(staged.parent), _scratch(staged):
            check_folder(folder, command, files)
            for name, content in contents.items():
                (staged / name).write_bytes(content)
            (staged / _OURS).write_bytes(json.dumps(asdict(manifest)).encode())
            with uninterrupted():
                archive = _replace(folder, command, staged, list(files))
                _link_pages(folder, archive, staged)
                return archive


def write_new_file(path: Path, content: bytes) -> None:
    """One file, which must not exist yet."""
    if lexists(path):
        raise InputError(f"{path} already exists. Choose a new file name.")
    with _explaining(path.parent), ExitStack() as undo:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            undo.callback(path.unlink)  # What a full disk leaves would block the next try.
            file.write(content)
        undo.pop_all()


def revise_files(folder: Path, command: str, files: Files) -> None:
    """Bring some of a command's files up to date, and leave the rest. One that was edited is left too."""
    with _explaining(folder), _locked(folder / _OURS), _scratch(staged := folder / _OURS / "staged"):
        refuse(_mismatches(folder))
        manifest = Manifest.read(folder, command)
        names = [name for name in files if _digest(folder / name) == manifest.files.get(name, "")]
        for name, text in files.items():
            (staged / name).write_bytes(text.encode() if isinstance(text, str) else text)
        with uninterrupted():
            for name in names:
                manifest.files[name] = str(_digest(staged / name))
                (staged / name).replace(folder / name)
                (staged / _OURS).write_bytes(json.dumps(asdict(manifest)).encode())
                (staged / _OURS).replace(_manifest_path(folder, command))
            _link_pages(folder, None, staged)


def check_folder(folder: str | Path, command: str, names: Iterable[str] = ()) -> None:
    """Refuse now, before the work, a folder that `write_files` would refuse after it."""
    folder, names = Path(folder), list(names)
    with _explaining(folder):
        # Not by tempfile, which on Windows takes a refusal for a clash of names and keeps trying.
        nearest = next(path for path in (folder, *folder.absolute().parents) if lexists(path))
        probe = nearest / f"{_OURS}-{uuid4().hex}"
        probe.touch(exist_ok=False)
        probe.unlink()
        taken = [name for name in names if lexists(folder / name)]
        ours = _files_of(folder, _outdated(folder, command, names))
    refuse(
        f"{folder / name} exists, and `mmm {command}` didn't write it. Move it, or choose another folder."
        for name in taken
        if name not in ours
    )
    if command != "run":
        refuse(_mismatches(folder))


@contextmanager
def made_from(path: Path, *, is_model: bool = False) -> Iterator[None]:
    """What is written within this block describes that model or plan, as it is now."""
    token = _sources.set((*_sources.get(), _Source(path, _digest(path), is_model)))
    try:
        yield
    finally:
        _sources.reset(token)


def is_whole(folder: Path, command: str, needed: Iterable[str]) -> bool:
    """Whether a command wrote the needed files here, and all that it wrote is as it left it."""
    try:
        written = Manifest.read(folder, command).files
    except OSError:
        return False
    return set(needed) <= set(written) and all(_digest(folder / name) == written[name] for name in written)


def current_pages(folder: Path) -> dict[str, str]:
    """By name, the pages that are as their commands left them."""
    manifests = (Manifest.read(folder, path.stem) for path in (folder / _OURS).glob("*.json"))
    return {
        name: _page_text(folder / name)
        for manifest in manifests
        for name, digest in manifest.files.items()
        if name.endswith(_PAGE) and _digest(folder / name) == digest
    }


def csv_files(tables: Mapping[str, "pd.DataFrame"]) -> dict[str, str]:
    """From tables by their files' stems."""
    return {f"{name}.csv": csv_text(table) for name, table in tables.items()}


def csv_text(table: "pd.DataFrame") -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.rename(columns=as_text)
    for column in safe.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[column] = safe[column].map(as_text)
    # Python's own floats are written with the same digits, in half the time.
    safe = safe.astype(dict.fromkeys(safe.select_dtypes("float"), object))
    return safe.to_csv(index=False, lineterminator="\n")


def as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def _mismatches(folder: Path) -> Iterator[str]:
    for source, digest, is_model in map(astuple, _sources.get()):
        if source.parent.resolve() == folder.resolve() and _digest(source) != digest:
            yield f"{source} changed while this command ran, so its results are out of date. Run it again."
        elif is_model and _digest(folder / MODEL_FILE) not in (None, digest):
            yield f"{folder} holds another model than {source}. Choose another folder with --out."


def _replace(folder: Path, command: str, staged: Path, names: list[str]) -> Path | None:
    """The manifest changes between the old files and the new, so that a kill leaves none unaccounted for."""
    manifest, outdated = _manifest_path(folder, command), _outdated(folder, command, names)
    old_manifest = manifest.read_bytes() if manifest.exists() else None
    moves, archive = [], None
    if earlier := [name for name in _files_of(folder, outdated) if lexists(folder / name)]:
        stem = f"{datetime.now():%Y-%m-%d_%H%M%S}_{command}"
        archive = next(path for n in count(1) if not lexists(path := folder / _EARLIER / f"{stem}_{n}"))
        archive.mkdir(parents=True)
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
    for follower in set(outdated) - {command}:
        _manifest_path(folder, follower).unlink(missing_ok=True)
    return archive


def _link_pages(folder: Path, archive: Path | None, staged: Path) -> None:
    """Pages that were set aside lose their links. A page that can't be rewritten is no reason to fail."""
    pages: dict[Path, str] = {}
    with suppress(OSError):
        pages |= {folder / name: page for name, page in linked(current_pages(folder), folder.resolve().name)}
        if archive:
            pages |= {path: with_links(_page_text(path)) for path in archive.glob(f"*{_PAGE}")}
    for path, page in pages.items():
        with suppress(OSError):
            if page != _page_text(path):
                (staged / path.name).write_bytes(page.encode(errors=_ANY_BYTES))
                (staged / path.name).replace(path)


def _page_text(path: Path) -> str:
    return path.read_bytes().decode(errors=_ANY_BYTES)


def _outdated(folder: Path, command: str, names: list[str]) -> list[str]:
    """The commands whose files must go: any that describe a model or plan being replaced, then this one."""
    replaced = {*names, *Manifest.read(folder, command).files}
    others = sorted({path.stem for path in (folder / _OURS).glob("*.json")} - {command, "run"})
    followers = [
        other
        for other in others
        if other not in _NEED_NO_MODEL
        and (command == "run" or not replaced.isdisjoint(Manifest.read(folder, other).made_from))
    ]
    return [*followers, command]


def _files_of(folder: Path, commands: list[str]) -> list[str]:
    return list(dict.fromkeys(name for one in commands for name in Manifest.read(folder, one).files))


def _manifest_path(folder: Path, command: str) -> Path:
    return folder / _OURS / f"{command}.json"


def _digest(path: Path) -> str | None:
    """None for what isn't a readable file. A pipe is left unread, for the command."""
    try:
        if not path.is_file():
            return None
        if path.suffix == _PAGE:  # its links come and go
            return hashlib.sha256(with_links(_page_text(path)).encode(errors=_ANY_BYTES)).hexdigest()
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    from filelock import FileLock, SoftFileLock, Timeout

    with ExitStack() as stack:
        try:
            try:
                stack.enter_context(FileLock(folder / "lock", timeout=_LONGEST_WAIT_SECONDS))
            except Timeout:
                raise
            except (OSError, NotImplementedError):
                # Some shares have no locks. There a file that exists stands for one.
                stack.enter_context(SoftFileLock(folder / "busy", timeout=_LONGEST_WAIT_SECONDS))
        except Timeout as error:
            raise InputError(
                f"Another command is writing to {folder.parent}. If none is, delete {error.lock_file}."
            ) from None
        yield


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
        usual = "Check its permissions and close any file that is open there"
        raise InputError(
            f"Can't write to {folder}: {error.strerror or error}. "
            f"{_REMEDIES.get(error.errno or 0, usual)}, or choose another folder."
        ) from None
