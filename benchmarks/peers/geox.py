"""Meridian GeoX, in its own environment: design a test on a table's past, then read its best groups.

    python geox.py TABLE.csv FIRST_DAY GROUPS

It prints JSON. Settings are GeoX's defaults, apart from the test's length.
"""

import json
import sys
import time

import meridian_geox as geox
import pandas as pd


def main(path: str, first_day: str, groups: str) -> None:
    table = pd.read_csv(path, parse_dates=["date"]).rename(
        columns={"market": "location", "sales": "conversions"}
    )
    start, end = pd.Timestamp(first_day), table["date"].max()
    config = geox.DesignConfig(experiment_duration=(end - start + pd.Timedelta(days=1)).to_pytimedelta())
    began = time.process_time()
    found = geox.run_design(table[table["date"] < start], config, geox.Constraints())
    designing, readings = time.process_time() - began, []
    for design in list(found.designs.values())[: int(groups)]:
        began = time.process_time()
        analysis = geox.AnalysisConfig(design=design, analysis_start_date=start, analysis_end_date=end)
        lift = geox.analyze(table, analysis).results["cell_1"].lift
        readings.append(
            {
                "markets": sorted(design.designs["cell_1"].treatment_geos),
                "interval": [
                    float(each) for each in (lift.point_estimate, lift.lower_bound, lift.upper_bound)
                ],
                "cpu_seconds": time.process_time() - began,
            }
        )
    print(json.dumps({"design_cpu_seconds": designing, "readings": readings}))


if __name__ == "__main__":
    main(*sys.argv[1:])
