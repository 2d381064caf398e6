"""Funnel columns and frequencies. They are read as numeric controls are, but have other parts to play."""

from dataclasses import replace

import numpy as np

from mmm.arrays import Floats
from mmm.config import Config
from mmm.dataset import Calendar, Dataset
from mmm.inputs.assembly.columns import exposure_role
from mmm.inputs.assembly.feeds import Feed
from mmm.inputs.files.table import InputTable
from mmm.inputs.wording import spans

_LEAST_KNOWN = 0.5  # of the fitted rows
_MOST_FREQUENCY = 200.0


def as_impressions(
    feed: Feed, gauges: dict[str, Floats], config: Config, calendar: Calendar, tables: dict[str, InputTable]
) -> Feed:
    """A feed of reach, times its frequency. Any other feed stays as it is."""
    column = config.media[feed.channel].frequency if feed.role == exposure_role(feed.channel) else None
    if not column:
        return feed
    frequency, reached = gauges[column], feed.values > 0
    # An export's rounding can take a frequency just under 1.
    impossible = reached & ~((frequency >= 0.95) & (frequency <= _MOST_FREQUENCY))
    if impossible.any() and tables[column].is_sound(column):
        tables[column].reject(
            column,
            f"{feed.channel} has reach on {spans(calendar, impossible)}, but this is blank or not from 1 to "
            f"{_MOST_FREQUENCY:g}. Give the impressions for each person reached, and check that reach and "
            "frequency aren't swapped.",
        )
    return replace(feed, values=feed.values * np.where(reached & ~impossible, frequency, 1.0))


def refuse_unusable_funnel(dataset: Dataset, config: Config, tables: dict[str, InputTable]) -> None:
    for name in config.funnel_columns:
        values = dataset.gauges[name][dataset.fitted]
        known = values[np.isfinite(values)]
        if not tables[name].is_sound(name) or not len(values):
            continue
        if len(known) < _LEAST_KNOWN * len(values) or not np.ptp(known):
            tables[name].reject(
                name, "it is mostly blank or never changes. Fill it in, or take it out of the funnel."
            )
        elif known.min() < 0:
            tables[name].reject(
                name, f"a funnel column counts something, but this has {known.min():g}. Give the counts."
            )
