"""Opening a model.json of an earlier format version."""

import math
from typing import Any

import numpy as np

from mmm.config.media import ControlConfig
from mmm.results.arrays import decoded, encoded

# Every channel had four places, whatever its transforms.
_PLACES = {"theta": 0, "shape": 0, "scale": 1, "alpha": 2, "half_saturation": 3}
_ESTIMATED_BLOCKS = ("prophet", "demand")


def migrated(run: dict[str, Any], version: int) -> dict[str, Any]:
    """The same run in today's format."""
    for migrate in (_from_version_1, _from_version_2)[version - 1 :]:
        run = migrate(run)
    return run


def _from_version_2(run: dict[str, Any]) -> dict[str, Any]:
    """Version 3 adds the funnel, frequencies, and controls' reference levels, which were all 0."""
    readings = (term.get("reading") for term in run["baseline"]["terms"])
    numeric = {each["control"] for each in readings if each and each["levels"] is None}
    controls = {
        name: {"reference": 0} | own if name in numeric else own
        for name, own in run["config"]["controls"].items()
    }
    return run | {
        "config": run["config"] | {"controls": controls},
        "funnel": {},
        "dataset": run["dataset"] | {"gauges": {}},
    }


def _from_version_1(run: dict[str, Any]) -> dict[str, Any]:
    """The same run in version 2, which names its parameters and lets each term describe itself."""
    channels = run["dataset"]["paid"] + run["dataset"]["organic"]
    terms, by_time = run["baseline"]["terms"], decoded(run["baseline"]["time_columns"])
    by_time = np.pad(by_time, ((0, 0), (0, len(terms) - by_time.shape[1]), (0, 0)), constant_values=1.0)
    consensus = run["consensus"]
    return run | {
        "baseline": {
            "terms": [_term(term, run["config"]["controls"]) for term in terms],
            "time_columns": encoded(by_time),
        },
        "dataset": run["dataset"] | {"events": []},
        "profiles": {},
        "search": run["search"] | {"models": _model(run["search"]["models"], channels)},
        "consensus": consensus
        and consensus | {"draws": _model(consensus["draws"], channels), "conflicts": []},
    }


def _term(old: dict[str, Any], controls: dict[str, Any]) -> dict[str, Any]:
    block = old["role"]
    term = {key: old[key] for key in ("name", "component", "in_ridge")}
    term |= {"block": block, "penalised": block in ("control", "prophet")}
    if block != "control":
        return term | {"limits": (0.0, 1.0) if block in _ESTIMATED_BLOCKS else (None, None)}
    bounds = ControlConfig.model_validate(controls[old["component"]]).bounds
    limits = [bound if math.isfinite(bound) else None for bound in bounds]
    return term | {"limits": limits, "reading": {"control": old["component"], "levels": old["levels"]}}


def _model(old: dict[str, Any], channels: list[str]) -> dict[str, Any]:
    shapes, coefficients, sd = (decoded(old[key]) for key in ("shapes", "coefficients", "noise_sd"))
    return {
        "channels": {
            name: {key: encoded(shapes[:, :, channel, place]) for key, place in _PLACES.items()}
            | {"coefficient": encoded(coefficients[:, :, channel])}
            for channel, name in enumerate(channels)
        },
        "baseline_coefficients": old["baseline_coefficients"],
        "noise": {
            "sd": old["noise_sd"],
            "persistence": old["noise_persistence"],
            "persistent_share": encoded(np.ones_like(sd)),
            "unevenness": encoded(np.zeros_like(sd)),
        },
    }
