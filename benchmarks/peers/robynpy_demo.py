"""Time robynpy, Meta's Python port of Robyn, on Robyn's demo data, and print JSON."""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from robyn.data.entities.enums import AdstockType, DependentVarType
from robyn.data.entities.holidays_data import HolidaysData
from robyn.data.entities.hyperparameters import ChannelHyperparameters, Hyperparameters
from robyn.data.entities.mmmdata import MMMData
from robyn.modeling.entities.modelrun_trials_config import TrialsConfig
from robyn.robyn import Robyn

DEMO = Path(__file__).resolve().parents[3] / "shared" / "reference" / "robyn" / "demo"
WARM_UP_ITERATIONS = 10
NO_PLOTS = {"display_plots": False, "export_plots": False}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=200, help="candidates in the one timed trial")
    parser.add_argument("--demo", type=Path, default=DEMO, help="a folder with data.csv and settings.json")
    options = parser.parse_args()
    if not (options.demo / "settings.json").exists():
        parser.error(f"{options.demo} has no settings.json; name the demo's folder with --demo")
    settings = json.loads((options.demo / "settings.json").read_text())

    seconds: dict[str, float] = {}
    # robynpy prints as it goes, and standard output is for the result.
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        with _timed(seconds, "setup"):
            robyn = Robyn(folder, console_log_level="ERROR", file_log_level="ERROR")
            data = _data(pd.read_csv(options.demo / "data.csv"), settings)
            robyn.initialize(data, _holidays(settings), _hyperparameters(settings))
            robyn.feature_engineering(**NO_PLOTS)
        # The first call also starts R and loads glmnet, which a long search would hardly notice.
        with _timed(seconds, "warm_up"):
            robyn.train_models(TrialsConfig(trials=1, iterations=WARM_UP_ITERATIONS), cores=1, **NO_PLOTS)
        with _timed(seconds, "training"):
            robyn.train_models(TrialsConfig(trials=1, iterations=options.iterations), cores=1, **NO_PLOTS)
    for clock in ("cpu", "wall"):
        seconds[f"candidate_{clock}_seconds"] = seconds[f"training_{clock}_seconds"] / options.iterations
    rounded = {name: round(value, 4) for name, value in seconds.items()}
    print(json.dumps({"version": version("robynpy"), "iterations": options.iterations, **rounded}, indent=1))


@contextmanager
def _timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    cpu_start, wall_start = time.process_time(), time.perf_counter()
    yield
    seconds[f"{stage}_cpu_seconds"] = time.process_time() - cpu_start
    seconds[f"{stage}_wall_seconds"] = time.perf_counter() - wall_start


def _data(table: pd.DataFrame, settings: dict[str, Any]) -> MMMData:
    media = ("paid_media_spends", "paid_media_vars", "organic_vars")
    context = ("context_vars", "factor_vars", "window_start", "window_end")
    spec = MMMData.MMMDataSpec(
        dep_var="revenue",
        dep_var_type=DependentVarType.REVENUE,
        date_var="DATE",
        **{name: settings[name] for name in (*media, *context)},
    )
    return MMMData(table, spec)


def _holidays(settings: dict[str, Any]) -> HolidaysData:
    calendar = pd.read_csv(str(files("robyn") / "tutorials" / "resources" / "dt_prophet_holidays.csv"))
    components = settings["prophet_vars"]
    return HolidaysData(calendar, components, ["default"] * len(components), settings["prophet_country"])


def _hyperparameters(settings: dict[str, Any]) -> Hyperparameters:
    """R Robyn keys a channel's bounds by its exposure column, and robynpy by its spend column."""
    exposures = dict(zip(settings["paid_media_spends"], settings["paid_media_vars"], strict=True))
    exposures |= {name: name for name in settings["organic_vars"]}
    bounds = {
        spend: ChannelHyperparameters(
            **{name: settings["bounds"][f"{exposure}_{name}"] for name in ("alphas", "gammas", "thetas")}
        )
        for spend, exposure in exposures.items()
    }
    return Hyperparameters(bounds, AdstockType.GEOMETRIC, lambda_=settings["bounds"]["lambda"])


if __name__ == "__main__":
    main()
