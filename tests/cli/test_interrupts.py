"""Stopping the real command at each stage of its work."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

from tests.processes import MMM, posix_only, wait_until, write_config

psutil = pytest.importorskip("psutil")
pytestmark = posix_only

# Either would take many minutes, so a command that ends at all was stopped.
ENDLESS_SEARCH = {"search": {"iterations": 500_000}}
ENDLESS_SIDE_PROCESS = {"search": {"iterations": 500_000, "optimizer": "OnePlusOne"}}
ENDLESS_CHAINS = {"search": {"iterations": 30}, "consensus": {"sweeps": 1_000_000}}


@contextmanager
def running(arguments, stage):
    """The command as a terminal runs it, in a process group of its own, once it has reached a stage."""
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*MMM, "run", *map(str, arguments)], start_new_session=True, **pipes) as process:
        try:
            assert any(line.startswith(stage) for line in process.stderr)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def group_of(process):
    members = []
    for other in psutil.process_iter():
        with suppress(psutil.Error, ProcessLookupError):
            if os.getpgid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE:
                members.append(other)
    return members


def workers_of(process):
    return [
        child for child in psutil.Process(process.pid).children() if "LokyProcess" in str(child.cmdline())
    ]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("stage", "settings", "workers", "number"),
    [
        ("Searching", ENDLESS_SEARCH, 2, signal.SIGINT),
        ("Searching", ENDLESS_SEARCH, 2, signal.SIGKILL),
        ("Weighing", ENDLESS_CHAINS, 1, signal.SIGINT),
        ("Weighing", ENDLESS_CHAINS, 2, signal.SIGINT),
        ("Searching", ENDLESS_SIDE_PROCESS, 1, signal.SIGINT),
        ("Searching", ENDLESS_SIDE_PROCESS, 1, signal.SIGKILL),
    ],
    ids=[
        "ctrl-c among processes",
        "kill among processes",
        "ctrl-c in compiled code",
        "ctrl-c beside the chains",
        "ctrl-c with a side process",
        "kill with a side process",
    ],
)
def test_a_stopped_run_leaves_earlier_results_and_no_process(
    stage, settings, workers, number, quick_config, small_run_folder, tmp_path
):
    out = shutil.copytree(small_run_folder, tmp_path / "out")
    before = contents(out)
    config = write_config(quick_config.changed(**settings), tmp_path / "endless.yaml")
    with running([config, "--out", out, "--workers", workers], stage) as process:
        wait_until(lambda: len(workers_of(process)) == (2 if settings is ENDLESS_SEARCH else 0))
        time.sleep(0.5)  # into the workers' imports, or into the kernel
        # Ctrl-C goes to the whole group; a kill goes to one process.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        status = process.wait(20)
        wait_until(lambda: not group_of(process), 30)
        said = process.stderr.read()
    assert contents(out) == before
    if number == signal.SIGINT:
        assert (status, said.strip()) == (130, "")
