"""Writing a folder: all files or none, and never over anything."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from mmm.errors import InputError
from mmm.output import check_folder, csv_text, is_whole, write_files
from tests.processes import posix_only

OLD = {"a.csv": "old a", "b.csv": "old b"}
NEW = {"a.csv": "new a", "c.csv": "new c"}
RENAMES = len(OLD) + 1 + len(NEW)
SIGNAL_AT_A_RENAME = f"""
import itertools, os, pathlib, sys
from mmm.output import write_files

folder, number, moment = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
replace, calls = pathlib.Path.replace, itertools.count()

def signalling(source, target):
    if next(calls) == moment:
        os.kill(os.getpid(), number)
    return replace(source, target)

pathlib.Path.replace = signalling
write_files(folder, "run", {NEW})
"""


def texts(folder: Path) -> dict[str, str]:
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def test_a_second_run_moves_the_first_aside_and_leaves_the_users_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert write_files(tmp_path, "run", OLD) is None
    (tmp_path / "b.csv").write_text("edited")
    archive = write_files(tmp_path, "run", NEW)
    assert texts(tmp_path) == NEW | {"notes.txt": "mine"}
    assert texts(archive) == OLD | {"b.csv": "edited"}


def test_a_new_model_takes_away_what_was_made_from_the_old_one(tmp_path):
    write_files(tmp_path, "simulate", {"data.csv": "input"})
    write_files(tmp_path, "run", OLD)
    write_files(tmp_path, "allocate", {"allocation.csv": "old plan"})
    archive = write_files(tmp_path, "run", NEW)
    assert texts(tmp_path) == NEW | {"data.csv": "input"}
    assert texts(archive) == OLD | {"allocation.csv": "old plan"}


def test_a_users_file_of_the_same_name_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("mine")
    with pytest.raises(InputError, match=r"a\.csv exists"):
        write_files(tmp_path, "run", NEW)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]
    assert texts(tmp_path) == {"a.csv": "mine"}


def test_with_a_damaged_manifest_every_file_counts_as_the_users(tmp_path):
    write_files(tmp_path, "run", OLD)
    (tmp_path / ".mmm" / "run.json").write_text('{"a.cs')
    with pytest.raises(InputError, match=r"a\.csv exists"):
        write_files(tmp_path, "run", NEW)
    assert texts(tmp_path) == OLD


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "file").write_text("mine")
    for folder in (tmp_path / "file", tmp_path / "file" / "inside"):
        with pytest.raises(InputError, match="Can't write to"):
            check_folder(folder, "run")


def test_writers_at_the_same_time_never_mix_or_lose_files(tmp_path):
    def write(number):
        write_files(tmp_path, "run", dict.fromkeys("abc", str(number)))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(12)))
    sets = [texts(folder) for folder in (tmp_path, *(tmp_path / "earlier").iterdir())]
    assert sorted(sets, key=lambda files: int(files["a"])) == [
        dict.fromkeys("abc", str(n)) for n in range(12)
    ]


@pytest.mark.parametrize("moment", range(RENAMES))
def test_a_rename_that_fails_undoes_the_others(tmp_path, monkeypatch, moment):
    write_files(tmp_path, "run", OLD)
    replace, calls = Path.replace, iter(range(100))

    def failing(source, target):
        if next(calls) == moment:
            raise PermissionError(13, "The file is open in another program")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(InputError, match="open in another program"):
        write_files(tmp_path, "run", NEW)
    assert texts(tmp_path) == OLD
    assert is_whole(tmp_path, "run", OLD)


def signal_a_write(folder, number, moment):
    command = [sys.executable, "-c", SIGNAL_AT_A_RENAME, folder, str(int(number)), str(moment)]
    assert subprocess.run(command, capture_output=True).returncode == -number


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_waits_for_the_renames(tmp_path, number):
    write_files(tmp_path, "run", OLD)
    signal_a_write(tmp_path, number, 1)
    assert texts(tmp_path) == NEW
    assert is_whole(tmp_path, "run", NEW)


@posix_only
@pytest.mark.parametrize("moment", range(RENAMES))
def test_a_kill_loses_nothing_and_the_next_run_carries_on(tmp_path, moment):
    write_files(tmp_path, "run", OLD)
    signal_a_write(tmp_path, signal.SIGKILL, moment)
    assert len({text[:3] for text in texts(tmp_path).values()}) <= 1, "old and new files are mixed"
    assert is_whole(tmp_path, "run", ["a.csv"]) == (moment == 0)
    write_files(tmp_path, "run", NEW)
    assert texts(tmp_path) == NEW
    assert set(OLD.values()) <= {path.read_text() for path in tmp_path.glob("earlier/*/*")}


@pytest.mark.parametrize("damage", [os.remove, lambda path: shutil.copy(path.with_name("b.csv"), path)])
def test_a_missing_or_changed_file_is_not_whole(tmp_path, damage):
    write_files(tmp_path, "run", OLD)
    assert is_whole(tmp_path, "run", ["b.csv"])
    assert not is_whole(tmp_path, "run", ["never.csv"])
    damage(tmp_path / "a.csv")
    assert not is_whole(tmp_path, "run", ["b.csv"])


def test_text_that_looks_like_a_formula_stays_text():
    table = pd.DataFrame({"=name": ["=1+1", "tv"], "value": [-1.5, 2.0]})
    assert csv_text(table) == "'=name,value\n'=1+1,-1.5\ntv,2.0\n"


def test_a_folder_that_the_first_release_wrote_is_still_ours(tmp_path):
    write_files(tmp_path, "run", OLD)
    manifest = tmp_path / ".mmm" / "run.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text())["files"]))
    assert texts(write_files(tmp_path, "run", NEW)) == OLD


@posix_only
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
@pytest.mark.filterwarnings("ignore:.*flock")
def test_a_share_without_locks_or_chmod_takes_the_files(tmp_path, monkeypatch, code):
    def unsupported(*_, **__):
        raise OSError(code, os.strerror(code))

    for name in ("fcntl.flock", "os.chmod", "os.fchmod"):
        monkeypatch.setattr(name, unsupported)
    test_writers_at_the_same_time_never_mix_or_lose_files(tmp_path)


def test_a_full_disk_is_named_as_the_cause(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_files(tmp_path, "run", OLD)
    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(InputError, match="Free some space"):
        write_files(tmp_path, "run", NEW)
    assert texts(tmp_path) == OLD


def test_a_handler_that_a_host_set_from_c_is_left_alone(tmp_path, monkeypatch):
    changed = []
    monkeypatch.setattr(signal, "getsignal", lambda _: None)
    monkeypatch.setattr(signal, "signal", lambda *arguments: changed.append(arguments))
    write_files(tmp_path, "run", NEW)
    assert (texts(tmp_path), changed) == (NEW, [])
