"""Time and memory to read a long ad export: `python -m benchmarks.big_export [ROWS]`.

The export has a row for each day and ad, with twelve columns. `init` and `check` each read it afresh.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

_DAYS = 1_000
_CONFIG = """\
data:
  path: sales.csv
  date: Day
  target: Net sales
  spend_file:
    path: ads.csv
    campaigns: {brand: "* Brand *", generic: "* Generic *", video: "*"}
media: {brand: {}, generic: {}, video: {exposure: Impressions}}
"""


def write_inputs(folder: Path, rows: int) -> None:
    rng, ads = np.random.default_rng(0), rows // _DAYS
    days = pd.date_range("2022-01-03", periods=_DAYS).strftime("%Y-%m-%d")
    ad, rows = np.tile(np.arange(ads), _DAYS), ads * _DAYS
    kinds = ("Brand", "Generic", "Video")
    cost = rng.lognormal(3, 1, rows).round(2)
    names = {
        "Campaign name": [f"DE | {kinds[each // 20 % 3]} | Always on {each // 20}" for each in range(ads)],
        "Ad set name": [f"Lookalike, 25-54, set {each // 5}" for each in range(ads)],
        "Ad name": [f"Spring carousel v{each}" for each in range(ads)],
        "Ad ID": [str(23_850_000_000_000_000 + each) for each in range(ads)],
    }
    export = {
        "Day": np.repeat(days, ads),
        **{header: np.array(labels, object)[ad] for header, labels in names.items()},
        "Currency": "EUR",
        "Amount spent (EUR)": cost,
        "Impressions": rng.poisson(150 * cost) + 1,
        "Reach": rng.poisson(110 * cost),
        "Link clicks": rng.poisson(cost),
        "CPM": rng.lognormal(2, 0.3, rows).round(6),
        "CTR": rng.uniform(0, 3, rows).round(6),
    }
    pd.DataFrame(export).to_csv(folder / "ads.csv", index=False)
    sales = {"Day": days, "Net sales": rng.normal(300 * ads, 20 * ads, _DAYS).round(2)}
    pd.DataFrame(sales).to_csv(folder / "sales.csv", index=False)
    (folder / "config.yaml").write_text(_CONFIG)
    print(f"{rows:,} rows, {(folder / 'ads.csv').stat().st_size / 1e6:.0f} MB, {cost.sum():,.2f} spent")


def main(rows: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        # A child starts with its parent's peak memory, so the table is made elsewhere.
        writer = multiprocessing.Process(target=write_inputs, args=(Path(name), rows))
        writer.start()
        writer.join()
        measure("init", f"{name}/sales.csv", f"{name}/ads.csv")
        measure("check", f"{name}/config.yaml")


def measure(command: str, *files: str) -> None:
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "mmm", command, *files], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    if status:
        sys.exit(f"mmm {command} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{command}: {seconds:.1f} s, {cpu:.1f} s of CPU, {peak / 1e6:.0f} MB at most")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
