"""The profile of each channel that is bought by reach and frequency."""

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.config import Config
from mmm.dataset import Dataset
from mmm.model.baseline.blocks import BaselineSetting
from mmm.transforms.modifiers.frequency import FREQUENCY

_RECENT_DAYS = 91


def frequency_profiles(setting: BaselineSetting) -> dict[str, Floats]:
    """The log of each row's frequency. A row without impressions, past or future, gets the recent one."""
    dataset, profiles = setting.dataset, {}
    for channel, name in enumerate(dataset.paid):
        if column := setting.config.media[name].frequency:
            known = np.where(dataset.activity[:, channel] > 0, dataset.gauges[column], np.nan)
            known = np.pad(known, ((0, 0), (0, len(setting.years) - known.shape[1])), constant_values=np.nan)
            recent = _recent_frequency(dataset, channel, column)[:, None]
            profiles[FREQUENCY.profile_name(name)] = np.log(np.where(known > 0, known, recent))
    return profiles


def later_frequencies(
    profiles: dict[str, Floats], config: Config, later: Dataset, first: int
) -> dict[str, Floats]:
    """A fitted model's frequency profiles, with those that `later` data shows from the row `first` on."""
    updated = {}
    for channel, name in enumerate(later.paid):
        if column := config.media[name].frequency:
            key = FREQUENCY.profile_name(name)
            logs = updated[key] = profiles[key].copy()
            rows = slice(first, min(len(later.calendar), logs.shape[1]))
            on_air = later.activity[:, channel, rows] > 0
            np.log(later.gauges[column][:, rows], out=logs[:, rows], where=on_air)
    return updated


def recent_rows(dataset: Dataset, market: int, channel: int) -> Ints:
    """The window's last quarter of rows on air."""
    on_air = np.flatnonzero(dataset.activity[market, channel, : dataset.window.stop] > 0)
    return on_air[-dataset.calendar.periods_in(_RECENT_DAYS) :]


def _recent_frequency(dataset: Dataset, channel: int, column: str) -> Floats:
    """(markets,): impressions over reach."""
    recent = np.ones(len(dataset.markets))
    for market, impressions in enumerate(dataset.activity[:, channel]):
        if len(rows := recent_rows(dataset, market, channel)):
            recent[market] = (
                impressions[rows].sum() / (impressions[rows] / dataset.gauges[column][market, rows]).sum()
            )
    return recent
