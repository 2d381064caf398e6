"""How long the planning commands take, from start to exit."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import mmm

_REPEATS = 3


def command_times() -> dict[str, dict[str, float]]:
    """The least of three runs, on three years of weeks with default settings."""
    times = {}
    for channels in (6, 40):
        market = mmm.simulate("mixed", 1000, channels=channels, periods=156, future_periods=4)
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for name, text in market.files().items():
                (folder / name).write_text(text)
            market.future.to_csv(folder / "new.csv", index=False)
            commands = ["run config.yaml --out run", "allocate run", "forecast run"]
            commands += ["refresh run --data new.csv --out new"] * (channels == 6)
            for command in commands:
                repeats = 1 if command.startswith("run") and channels > 6 else _REPEATS
                runs = [_timed(command, folder) for _ in range(repeats)]
                times[f"{command.split()[0]}, {channels} channels"] = {
                    "cpu_seconds": round(min(cpu for cpu, _ in runs), 2),
                    "wall_seconds": round(min(wall for _, wall in runs), 2),
                }
    return times


def _timed(command: str, folder: Path) -> tuple[float, float]:
    before, started = os.times(), time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "mmm", *command.split()], cwd=folder, check=True, capture_output=True
    )
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return cpu, time.perf_counter() - started
