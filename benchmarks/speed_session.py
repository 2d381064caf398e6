"""Time the Python API on one input's folder, as in a notebook that has already fitted a small model."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mmm
from benchmarks.speed_measure import CHECKOUT, own_peak_mb
from mmm.config import load_config

CONSENSUS_STAGE = "Weighing models"


def time_features(folder: Path, features: list[str]) -> dict[str, dict[str, Any]]:
    """Those that follow a run start from the saved one in `folder`, loaded anew before the clock starts."""
    _warm_up()
    results: dict[str, dict[str, Any]] = {}
    for feature in features:
        # Loads the feature's modules, which a session pays for only once.
        function = getattr(mmm, feature.replace("-", "_"))
        call = _call(feature, function, folder)
        started = time.perf_counter()
        stages = call()
        results[feature] = {"seconds": round(time.perf_counter() - started, 3), "peak_mb": own_peak_mb()}
        if feature == "run":
            results[feature]["stages"] = stages
    return results


def _call(feature: str, function: Callable[..., Any], folder: Path) -> Callable[[], Any]:
    if feature == "run":
        return lambda: _run_by_stage(folder / "config.yaml")
    if feature in ("init", "check"):
        return lambda: function(folder / ("data.csv" if feature == "init" else "config.yaml"))
    run = mmm.load(folder / "run")
    if feature == "report":
        return lambda: function(run).html()
    if feature == "refresh":
        return lambda: function(run, folder / "newer.csv")
    return lambda: function(run)


def _run_by_stage(config: Path) -> dict[str, float]:
    """The seconds of each stage that the run reports, and of the tables after it."""
    starts = {"Reading": time.perf_counter()}

    def note(stage: str, _: float) -> None:
        starts.setdefault(stage, time.perf_counter())

    run = mmm.run(config, progress=note)
    note("Tables", 0)
    run.tables()
    ends = [*list(starts.values())[1:], time.perf_counter()]
    return {stage: round(end - start, 3) for (stage, start), end in zip(starts.items(), ends, strict=True)}


def _warm_up() -> None:
    demo = load_config(CHECKOUT / "configs" / "demo.yaml")
    mmm.run(demo.changed(search={"iterations": 60, "trials": 1}, consensus={"chains": 2, "sweeps": 100}))


if __name__ == "__main__":
    _, name, *wanted = sys.argv
    (Path(name) / "session.json").write_text(json.dumps(time_features(Path(name), wanted)))
