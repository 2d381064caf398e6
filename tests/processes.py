"""Starting the real command, and watching its processes."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import pytest
import yaml

from mmm.config import Config

MMM = [sys.executable, "-m", "mmm"]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and permissions")


def write_config(config: Config, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(config.model_dump(mode="json", exclude_defaults=True), sort_keys=False))
    return path


def wait_until(condition: Callable[[], object], seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)


def run_unprivileged(command: list[str], **options) -> subprocess.CompletedProcess:
    """Root writes anywhere, unless it gives up that right."""
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("running as root, without setpriv to make permissions apply")
        command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override", *command]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
