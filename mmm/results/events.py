"""The peaks, episodes and steps that a model found or was given, with their dates and effects."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Mask
from mmm.model import Model, interval
from mmm.model.baseline.episodes import EPISODE, STEP
from mmm.model.baseline.events import EVENT
from mmm.model.baseline.peaks import PEAK, RETAIL_DAY

FOUND_KINDS = _YEARLY, _YEARLY_DIP, _ONE_OFF, _LASTING = "yearly peak", "yearly dip", "episode", "step"
_LEAST_LEAD = 0.5  # of the draws with one sign over those with the other
_SLIGHT = 0.1
_COLUMNS = ["market", "event", "start", "end", "effect", "effect_low", "effect_high", "chance"]


def event_table(model: Model) -> pd.DataFrame:
    """baseline_events.csv. `effect` is on the target in an average period between the dates.

    `chance` is that of an effect in that direction.
    """
    rows = [row for market in range(len(model.dataset.markets)) for row in _events_in(model, market)]
    table = pd.DataFrame(rows, columns=_COLUMNS).astype({"start": "datetime64[s]", "end": "datetime64[s]"})
    table = table.sort_values(["market", "start"], kind="stable", ignore_index=True)
    return table if model.dataset.is_panel else table.drop(columns="market")


def _events_in(model: Model, market: int) -> Iterator[tuple[Any, ...]]:
    dataset, terms = model.dataset, model.structure.baseline.terms
    calendar, first_row = dataset.calendar, dataset.window.start
    columns = model.structure.inputs(market).columns * dataset.present[market, dataset.window]
    coefficients, blocks = model.baseline_coefficients[:, market], np.array([term.block for term in terms])
    # Terms that overlap describe one peak or episode between them, so these are added up first.
    groups = [(_YEARLY, np.flatnonzero(np.isin(blocks, [PEAK.name, RETAIL_DAY.name])))]
    groups.append((_ONE_OFF, np.flatnonzero(blocks == EPISODE.name)))
    groups += [(_LASTING, np.array([term])) for term in np.flatnonzero(blocks == STEP.name)]
    groups += [(terms[term].name, np.array([term])) for term in np.flatnonzero(blocks == EVENT.name)]
    for name, own in groups:
        effects: Floats = coefficients[:, own] @ columns[own]
        # An event that the user named is listed however small its effect.
        is_clear = np.abs(np.sign(effects).mean(axis=0)) >= _LEAST_LEAD
        signs = np.sign(effects.mean(axis=0)) * (is_clear | (blocks[own] == EVENT.name).any())
        is_slight = _is_slight(effects.mean(axis=0), signs) & (name in (_YEARLY, _ONE_OFF))
        for first, stop in _stretches(signs * (1 + is_slight)):
            if signs[first]:
                sizes = effects[:, first:stop].mean(axis=1)
                dates = calendar.starts[first_row + first], calendar.ends[first_row + stop - 1]
                yield (
                    dataset.markets[market],
                    _YEARLY_DIP if name == _YEARLY and signs[first] < 0 else name,
                    *dates,
                    sizes.mean(),
                    *interval(sizes),
                    (np.sign(sizes) == signs[first]).mean(),
                )


def _is_slight(effects: Floats, signs: Floats) -> Mask:
    """Rows with far less effect than the largest that they adjoin. They would blur its dates and size."""
    sizes, largest = np.abs(effects), np.zeros(len(effects))
    for first, stop in _stretches(signs):
        largest[first:stop] = sizes[first:stop].max()
    return sizes < _SLIGHT * largest


def _stretches(labels: Floats) -> Iterator[tuple[int, int]]:
    return pairwise(np.flatnonzero(np.diff(labels, prepend=0, append=0)).tolist())
