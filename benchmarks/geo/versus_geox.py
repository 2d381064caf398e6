"""Meridian GeoX and mmm read the same groups: those that GeoX designs for each table's last two weeks.

Nothing is planted, since an effect moves both estimates by exactly itself.
"""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.geo.cases import TARGETS, Planted, as_table, day, options, real_sales, report, rms
from benchmarks.geo.planted import read_by_mmm, scored

PEER = Path(__file__).parents[1] / "peers" / "geox.py"
_LENGTH = 14


def by_geox(python: str, sales: np.ndarray, start: int, groups: int) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        as_table(sales).to_csv(table := Path(folder) / "table.csv", index=False)
        done = subprocess.run(
            [python, "-I", PEER, table, day(start), str(groups)], capture_output=True, text=True
        )
    if done.returncode:
        raise RuntimeError(done.stderr[-400:])
    return json.loads(done.stdout.splitlines()[-1])


def main() -> None:
    parser = options(__doc__, 10)
    parser.add_argument("python", help="of an environment with meridian-geox")
    arguments, rows = parser.parse_args(), {}
    for name in TARGETS:
        sales = real_sales(name, arguments.regions)
        start = sales.shape[1] - _LENGTH
        try:
            readings = by_geox(arguments.python, sales, start, arguments.runs)["readings"]
        except RuntimeError as error:
            print(f"GeoX failed on {name}: {error}")
            continue
        cases = [
            Planted(sales, [int(market[1:]) for market in each["markets"]], start, 0) for each in readings
        ]
        theirs = (scored(case, *each["interval"]) for case, each in zip(cases, readings, strict=True))
        for tool, scores in (("GeoX", pd.DataFrame(theirs)), ("mmm", pd.DataFrame(map(read_by_mmm, cases)))):
            rows[f"{name}, {tool}"] = {
                "runs": len(cases),
                "error": rms(scores["error"]),
                **scores[["held", "width"]].mean(),
            }
    report("versus_geox", rows, arguments)


if __name__ == "__main__":
    main()
