"""For channels that are bought by reach and frequency: the frequency at which an impression does most."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.model import Model
from mmm.model.baseline.frequencies import recent_rows
from mmm.results.estimate import ranged
from mmm.transforms.modifiers.frequency import FREQUENCY

LOWER, RAISE, UNCLEAR = "lower it", "raise it", "can't tell"
# As the interval shows it. The prior alone favours a lower frequency nearly as much, where that is high.
_CLEAR_CHANCE = 0.95
_POINTS = 60
_ALIKE = 0.015  # in logs
_SEEN = (0.02, 0.98)  # of the impressions


@dataclass(frozen=True, eq=False)
class _Curve:
    channel: str
    recent: float
    frequencies: Floats
    """Those that the window shows: the data says nothing of others."""
    worth: Floats
    """(draws, frequencies): of an impression, over one at the recent frequency."""


def frequency_table(model: Model) -> pd.DataFrame:
    """frequencies.csv. `gain` is in effective impressions for the same money, at the same price."""
    rows = []
    for curve in _curves(model):
        best, own_best = (
            np.log(curve.worth).mean(axis=0).argmax(),
            curve.frequencies[curve.worth.argmax(axis=1)],
        )
        gains = curve.worth[:, best] - 1
        direction = LOWER if curve.frequencies[best] < curve.recent else RAISE
        rows.append(
            {
                "channel": curve.channel,
                "recent_frequency": curve.recent,
                **ranged("best_frequency", curve.frequencies[best], own_best),
                **ranged("gain", np.median(gains), gains),
                "lowest_seen": curve.frequencies[0],
                "highest_seen": curve.frequencies[-1],
                "verdict": direction if np.mean(gains > 0.01) >= _CLEAR_CHANCE else UNCLEAR,
            }
        )
    return pd.DataFrame(rows)


def frequency_curves(model: Model) -> pd.DataFrame:
    """frequency_curves.csv."""
    tables = [
        pd.DataFrame(
            {
                "channel": each.channel,
                "frequency": each.frequencies,
                **ranged("worth", np.median(each.worth, axis=0), each.worth),
            }
        )
        for each in _curves(model)
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def steadied_profiles(model: Model) -> dict[str, Floats]:
    """The frequency profiles, with a frequency off air at which an impression is worth what recent ones were.

    Where frequency swings round the best one, holding it at its average would promise more than they gave.
    """
    dataset, profiles = model.dataset, {}
    for channel, name in enumerate(dataset.paid):
        if (key := FREQUENCY.profile_name(name)) not in model.structure.profiles:
            continue
        logs = profiles[key] = model.structure.profiles[key].copy()
        for market in np.flatnonzero(dataset.active[:, channel]).tolist():
            own, rows, impressions = (
                logs[market],
                recent_rows(dataset, market, channel),
                dataset.activity[market, channel],
            )
            options = np.linspace(own[rows].min(), own[rows].max(), _POINTS)
            worth = model.factors(FREQUENCY, channel, np.r_[options, own[rows]])
            worth = np.median(worth / worth.mean(axis=1, keepdims=True), axis=0)
            misses = np.abs(np.log(worth[:_POINTS] / np.average(worth[_POINTS:], weights=impressions[rows])))
            alike = options[misses <= misses.min() + _ALIKE]
            off_air = np.r_[impressions == 0, np.ones(len(own) - len(impressions), bool)]
            own[off_air] = alike[np.abs(alike - own[-1]).argmin()]
    return profiles


def _curves(model: Model) -> list[_Curve]:
    """A ridge model counts all impressions alike, and so has none."""
    dataset, curves = model.dataset, []
    for channel, name in enumerate(dataset.paid if model.draws > 1 else ()):
        column = model.structure.config.media[name].frequency
        if not column or not dataset.active[:, channel].any():
            continue
        impressions = dataset.activity[:, channel] * dataset.in_window
        seen, weights = dataset.gauges[column][impressions > 0], impressions[impressions > 0]
        lowest, highest = np.quantile(seen, _SEEN, weights=weights, method="inverted_cdf")
        frequencies = np.geomspace(lowest, highest, _POINTS)
        recent = float(
            np.average(
                np.exp(model.structure.profiles[FREQUENCY.profile_name(name)][:, -1]),
                weights=impressions.sum(axis=1),
            )
        )
        worth = model.factors(FREQUENCY, channel, np.log(np.r_[recent, frequencies]))
        curves.append(_Curve(name, recent, frequencies, worth[:, 1:] / worth[:, :1]))
    return curves
