"""How each channel's efficiency has changed over the window: what the same spend brings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Ints
from mmm.dataset import Finding
from mmm.formatting import listed, percent
from mmm.model import Model
from mmm.results.estimate import ranged
from mmm.transforms.modifiers.drift import DRIFT

CLEAR_CHANCE = 0.8
ROSE, FELL, STEADY = "rose", "fell", "no clear change"
_MOST_DATES = 53


@dataclass(frozen=True, eq=False)
class _Path:
    channel: str
    rows: Ints
    draws: Floats
    """(draws, those rows), each with a mean of 1."""


def efficiency_table(model: Model) -> pd.DataFrame:
    """efficiency.csv: from a channel's first period on air to its last, with 1 for its average."""
    dates = pd.to_datetime(model.dataset.calendar.dates)
    tables = [
        pd.DataFrame(
            {
                "channel": path.channel,
                "date": dates[path.rows],
                **ranged("efficiency", path.draws.mean(axis=0), path.draws),
            }
        )
        for path in _paths(model)
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def change_table(model: Model) -> pd.DataFrame:
    """efficiency_changes.csv: the last efficiency over the first, less 1."""
    rows = []
    for path in _paths(model):
        changes = (path.draws[:, -1] / path.draws[:, 0] - 1).round(9)
        rise, fall = np.mean(changes > 0), np.mean(changes < 0)
        verdict = ROSE if rise >= CLEAR_CHANCE else FELL if fall >= CLEAR_CHANCE else STEADY
        chances = {"chance_of_rise": rise, "chance_of_fall": fall, "verdict": verdict}
        rows.append({"channel": path.channel, **ranged("change", np.median(changes), changes), **chances})
    return pd.DataFrame(rows)


def clear_changes(changes: pd.DataFrame) -> list[str]:
    """The channels in a `change_table` that changed by more than chance."""
    return list(changes["channel"][changes["verdict"] != STEADY]) if len(changes) else []


def change_finding(changes: pd.DataFrame) -> Finding | None:
    if not (names := clear_changes(changes)):
        return None
    clear = changes[changes["channel"].isin(names)]
    moves = clear["channel"] + " " + clear["verdict"] + " by about " + clear["change"].abs().map(percent)
    return Finding(
        "note",
        "Efficiency",
        f"Over the window, what the same spend brings from {listed(moves)}. That is more than chance. The "
        "ROIs are averages over the window, while plans and forecasts use the latest level.",
    )


def _paths(model: Model) -> list[_Path]:
    """A ridge model's effects are constant, and so it has none."""
    dataset, paths = model.dataset, []
    for channel, name in enumerate(dataset.channels if model.draws > 1 else ()):
        if dataset.active[:, channel].any() and DRIFT in model.structure.layouts[channel].modifiers:
            on_air = np.flatnonzero((dataset.media[:, channel] * dataset.in_window).any(axis=0))
            rows = np.unique(np.linspace(on_air[0], on_air[-1], _MOST_DATES).round().astype(np.int64))
            factors = model.factors(DRIFT, channel, model.structure.profiles[DRIFT.name][0, rows])
            paths.append(_Path(name, rows, factors))
    return paths
