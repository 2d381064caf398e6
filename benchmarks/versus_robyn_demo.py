"""Robyn's demo as configs of ours, and the measures that need no other process."""

import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pymoo.indicators.hv import HV
from threadpoolctl import threadpool_limits

import mmm
from mmm.config import load_config
from mmm.inputs import read_dataset
from mmm.model import Structure
from mmm.search.scoring import Scorer

ADSTOCKS = ("geometric", "weibull_cdf", "weibull_pdf")
_REFERENCE_POINT = np.array([0.1, 0.6])  # NRMSE, DECOMP.RSSD
_BATCH, _BATCH_REPEATS = 2000, 7
Settings = dict[str, Any]


def with_own_baseline(demo: Path) -> Settings:
    """The demo's table, channels and bounds, with our trend, season and holidays."""
    robyn = json.loads((demo / "settings.json").read_text())

    def transforms(column: str) -> Settings:
        theta, alpha, gamma = (robyn["bounds"][f"{column}_{name}"] for name in ("thetas", "alphas", "gammas"))
        return {"adstock": {"theta": theta}, "saturation": {"alpha": alpha, "gamma": gamma}}

    paid = zip(robyn["paid_media_spends"], robyn["paid_media_vars"], strict=True)
    return {
        "data": {
            "path": str(demo.resolve() / "data.csv"),
            "date": "DATE",
            "target": "revenue",
            "window": [robyn["window_start"], robyn["window_end"]],
        },
        "media": {
            spend: transforms(shown) | ({} if shown == spend else {"exposure": shown})
            for spend, shown in paid
        },
        "organic": {column: transforms(column) for column in robyn["organic_vars"]},
        "controls": {column: {} for column in robyn["context_vars"]},
        "baseline": {"holidays": robyn["prophet_country"]},
    }


def with_robyns_columns(demo: Path, scratch: Path) -> Settings:
    """The very problem that Robyn searched: Prophet's components are controls, and there is no baseline."""
    settings, components = with_own_baseline(demo), ["trend", "season", "holiday"]
    design = pd.read_csv(demo / "design.csv")[[*components, "events"]]
    pd.read_csv(demo / "data.csv").assign(**design).to_csv(scratch / "robyns_columns.csv", index=False)
    settings["data"]["path"] = str(scratch / "robyns_columns.csv")
    settings["controls"] |= {column: {"limits": [0, 1]} for column in components}
    return settings | {"baseline": "none"}


def hypervolume_ratio(settings: Settings, seed: int, demo: Path) -> float:
    """Of a default search's fronts, over that of everything that Robyn's own 2000 x 5 search tried."""
    front = mmm.run(settings | {"search": {"seed": seed}, "consensus": False}).search.front
    volume, robyns = HV(ref_point=_REFERENCE_POINT), pd.read_csv(demo / "candidates.csv")
    ours = volume(front[["nrmse", "decomp_rssd"]].to_numpy())
    return float(ours / volume(robyns[["nrmse", "decomp.rssd"]].to_numpy()))


def scoring_microseconds(settings: Settings, adstock: str) -> float:
    """For one candidate in a batch, on one core: transforms, ridge fit and errors. The median of repeats."""
    if adstock != "geometric":
        settings = settings | {
            group: {name: channel | {"adstock": adstock} for name, channel in settings[group].items()}
            for group in ("media", "organic")
        }
    config = load_config(settings)
    scorer = Scorer.build(Structure.build(config, read_dataset(config)))
    seconds = []
    with threadpool_limits(1):
        for points in np.random.default_rng(0).random((1 + _BATCH_REPEATS, _BATCH, scorer.space.dimensions)):
            started = time.perf_counter()
            scorer.errors(points)
            seconds.append(time.perf_counter() - started)
    return float(np.median(seconds[1:]) / _BATCH * 1e6)  # the first also loads the kernels
