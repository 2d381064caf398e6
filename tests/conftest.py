"""Fixtures that many test files share."""

import os
import signal
from pathlib import Path

import pytest

# Read when numpy loads. The matrices are small, so BLAS threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import mmm
from mmm.config import load_config
from tests.browser import open_page as open_page
from tests.browser import visit as visit

# A shell's background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

PROJECT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="session")
def shared() -> Path:
    """Third-party reference material, which is not distributed with the project."""
    folder = PROJECT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the reference folder ../shared is absent")
    return folder


@pytest.fixture(scope="session")
def quick_config():
    """The demo with tiny budgets. Vary it with `quick_config.changed(search={"seed": 7})`."""
    return load_config(PROJECT / "configs" / "demo.yaml").changed(
        search={"iterations": 120, "trials": 2, "polish": False},
        consensus={"chains": 2, "sweeps": 2400, "draws": 100},
    )


@pytest.fixture(scope="session")
def small_run(quick_config):
    """`quick_config`, fitted. Every test gets the same object, so don't change its tables."""
    return mmm.run(quick_config)


@pytest.fixture(scope="session")
def small_run_folder(small_run, tmp_path_factory) -> Path:
    """`small_run`, saved. Send a command's output elsewhere with `--out`."""
    folder = tmp_path_factory.mktemp("small_run")
    small_run.save(folder)
    return folder
