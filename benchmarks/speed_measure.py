"""A command's time and memory, and the files and tables that the speed benchmarks report them in.

As a script this is the small process that starts the command, because a child's peak memory counts that
of its parent. It needs Linux or macOS.
"""

import json
import os
import platform
import resource
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

CHECKOUT = Path(__file__).resolve().parents[1]
RESULTS = CHECKOUT / "benchmarks" / "results"
MMM = (sys.executable, "-m", "mmm")
_RSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e6 / 1024


class Measure(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    """Of the largest single process."""


class CommandFailed(Exception):
    """With the last lines of what the command said."""


def measure(command: Sequence[object], *, repeats: int = 1, **environment: str) -> Measure:
    """The whole command, from start to exit. Of several repeats, the one with the median time."""
    # An installed package has bytecode, so a warm run must be allowed to write it.
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    measures = []
    for _ in range(repeats):
        launched = [sys.executable, "-I", "-S", __file__, *map(str, command)]
        done = subprocess.run(
            launched, cwd=CHECKOUT, env=inherited | environment, capture_output=True, text=True
        )
        if done.returncode:
            raise CommandFailed(f"exit status {done.returncode}: {done.stderr.strip()[-400:]}")
        measures.append(Measure(*json.loads(done.stdout)))
    return sorted(measures)[len(measures) // 2]


def own_peak_mb() -> float:
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_PER_MB, 1)


def markdown(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join([f"### {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), ""])


def against(value: float, target: float, form: str, *, at_most: bool = False) -> list[str]:
    """The cells for a figure, its target and the verdict."""
    met = value <= target if at_most else value >= target
    bound = f"{'at most' if at_most else 'at least'} {form.format(target)}"
    return [form.format(value), bound, "met" if met else "**missed**"]


def store(path: Path, results: Mapping[str, Any]) -> None:
    machine = {
        "platform": f"{platform.system()} {platform.machine()}",
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        **{package: version(package) for package in ("mmm", "numpy", "numba", "nevergrad")},
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"machine": machine, **results}, indent=1) + "\n")


def _launch(command: list[str]) -> None:
    started = time.perf_counter()
    status = subprocess.call(command, stdout=subprocess.DEVNULL)
    seconds, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    figures = seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _RSS_PER_MB
    print(json.dumps([round(figure, 3) for figure in figures]))
    sys.exit(status)


if __name__ == "__main__":
    _launch(sys.argv[1:])
