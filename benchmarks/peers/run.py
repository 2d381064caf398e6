"""Run a peer on known markets, one fresh process at a time, and store its answers. Linux only."""

import argparse
import json
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from benchmarks.cases import Case, fingerprint, simulated_cases, third_party_cases
from benchmarks.peers.stored import PEERS, answers_path
from benchmarks.seed_sets import peer_businesses, peer_markets
from benchmarks.yardstick import CHECKOUT, read_rows, store_row

MEMORY_LIMIT_GB = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument(
        "--python", required=True, type=Path, help="the interpreter of the peer's environment"
    )
    parser.add_argument("--markets", nargs="+", help="such as plain-1000; by default one of each kind")
    parser.add_argument("--businesses", action="store_true", help="two of each kind of business instead")
    parser.add_argument("--lift-tests", action="store_true", help="calibrate with each market's two tests")
    parser.add_argument("--timeout", type=float, default=600, help="seconds allowed for one fit")
    options = parser.parse_args()
    if options.lift_tests and options.peer != "pymc_marketing":
        parser.error("only pymc_marketing takes lift tests")
    cases = simulated_cases(peer_businesses() if options.businesses else peer_markets())
    if options.markets:
        known = {case.name: case for case in [*cases, *third_party_cases(), *third_party_cases(panels=True)]}
        if unknown := set(options.markets) - set(known):
            parser.error(f"unknown markets {sorted(unknown)}; choose from {', '.join(known)}")
        cases = [known[name] for name in options.markets]

    path = answers_path(options.peer, with_lift_tests=options.lift_tests)
    for case in cases:
        lift_tests = case.lift_tests if options.lift_tests else None
        shown = fingerprint(case.data, lift_tests)
        stored = read_rows(path).get(case.name, {})
        if stored.get("fingerprint") == shown and "failure" not in stored:
            continue
        command = [str(options.python.absolute()), "-m", f"benchmarks.peers.fit_{options.peer}"]
        answer = _fit(command, case, lift_tests, options.timeout)
        store_row(path, case.name, {"fingerprint": shown, **answer})
        print(case.name, answer.get("failure") or f"{answer['wall_seconds']} s", flush=True)


def write_job(folder: Path, case: Case, lift_tests: pd.DataFrame | None = None) -> None:
    case.data.to_csv(folder / "data.csv", index=False)
    (folder / "config.json").write_text(json.dumps(case.config))
    if lift_tests is not None:
        lift_tests.to_csv(folder / "lift.csv", index=False)


def _fit(command: list[str], case: Case, lift_tests: pd.DataFrame | None, timeout: float) -> dict[str, Any]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_job(folder, case, lift_tests)
        with subprocess.Popen([*command, name], cwd=CHECKOUT) as process:
            outcome = _supervise(process, timeout)
        return outcome if "failure" in outcome else outcome | json.loads((folder / "answer.json").read_text())


def _supervise(process: subprocess.Popen[bytes], timeout: float) -> dict[str, Any]:
    """Watch resident memory, since a limit on address space would count what JAX reserves and never uses."""
    deadline = time.monotonic() + timeout
    peak_gb = 0.0
    while process.poll() is None:
        peak_gb = max(peak_gb, _resident_gb(process.pid))
        if peak_gb > MEMORY_LIMIT_GB:
            process.kill()
            return {"failure": f"used over {MEMORY_LIMIT_GB} GB"}
        if time.monotonic() > deadline:
            process.kill()
            return {"failure": f"took over {timeout:g} s"}
        time.sleep(0.2)
    if process.returncode:
        return {"failure": f"exit status {process.returncode}"}
    return {"peak_gb": round(peak_gb, 1)}


def _resident_gb(pid: int) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("VmRSS:"):
            return int(line.split()[1]) / 2**20
    return 0.0  # the process has just ended


if __name__ == "__main__":
    main()
