"""The peaks, episodes and steps that a model found or was given, with their dates and effects."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.model import Model, interval
from mmm.model.baseline.episodes import EPISODE, STEP
from mmm.model.baseline.events import EVENT
from mmm.model.baseline.peaks import PEAK, RETAIL_DAY

YEARLY, ONE_OFF, LASTING = "yearly peak", "episode", "step"
_LEAST_CHANCE = 0.5
_COLUMNS = ["market", "event", "start", "end", "effect", "effect_low", "effect_high", "chance"]


def event_table(model: Model) -> pd.DataFrame:
    """baseline_events.csv. `effect` is on the target in an average period between the dates."""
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
    groups = [(YEARLY, np.flatnonzero(np.isin(blocks, [PEAK.name, RETAIL_DAY.name])))]
    groups.append((ONE_OFF, np.flatnonzero(blocks == EPISODE.name)))
    groups += [(LASTING, np.array([term])) for term in np.flatnonzero(blocks == STEP.name)]
    groups += [(terms[term].name, np.array([term])) for term in np.flatnonzero(blocks == EVENT.name)]
    for name, own in groups:
        effects: Floats = coefficients[:, own] @ columns[own]
        signs = np.sign(effects.mean(axis=0)) * ((effects != 0).mean(axis=0) >= _LEAST_CHANCE)
        edges = np.flatnonzero(np.diff(signs, prepend=0, append=0))
        for first, stop in pairwise(edges):
            if signs[first]:
                sizes = effects[:, first:stop].mean(axis=1)
                dates = calendar.starts[first_row + first], calendar.ends[first_row + stop - 1]
                yield (
                    dataset.markets[market],
                    name,
                    *dates,
                    sizes.mean(),
                    *interval(sizes),
                    (sizes != 0).mean(),
                )
