"""Whole commands on 210 markets and 365 days, of which the last 28 are the test."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml

from benchmarks.geo.cases import DATA, Planted, as_table, day, options, recast_sales, report
from benchmarks.geo.versus_geox import PEER
from benchmarks.speed_measure import MMM, measure

_START = 337


def main() -> None:
    parser = options(__doc__, 3)
    parser.add_argument("--geox", metavar="PYTHON", help="of an environment with meridian-geox")
    arguments = parser.parse_args()
    case = Planted(recast_sales(np.random.default_rng(1000), 210, 365).round(2), range(42), _START, 0.05)
    with TemporaryDirectory() as name:
        folder, data = Path(name), {"data": DATA | {"path": "table.csv"}}
        as_table(case.sales).to_csv(folder / "table.csv", index=False)
        rows = {}
        for command, config in (("read-test", case.config | data), ("design-test", data)):
            (folder / "test.yaml").write_text(yaml.safe_dump(config))
            rows[command] = measure(
                [*MMM, command, folder / "test.yaml", "--out", folder / "out"], repeats=arguments.runs
            )
        if arguments.geox:
            rows["GeoX, one design and one reading"] = measure(
                [arguments.geox, "-I", PEER, folder / "table.csv", day(_START), 1]
            )
    report("speed", {command: each._asdict() for command, each in rows.items()}, arguments)


if __name__ == "__main__":
    main()
