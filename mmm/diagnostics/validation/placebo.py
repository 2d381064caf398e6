"""A channel that can't have done anything: a real one's spend, shuffled in time."""

from dataclasses import replace
from functools import partial

import numpy as np

from mmm.config import Config
from mmm.config.schema import MOST_CHANNELS
from mmm.dataset import Dataset
from mmm.diagnostics.validation.refits import Refit, Tables, overall_roi, refit, returns
from mmm.results import Run
from mmm.streams import stream

_PLACEBOS = 3


def placebo_refits(run: Run) -> list[Refit]:
    """One placebo at a time, copied from each of the largest channels."""
    spend = run.dataset.window_spend.sum(axis=0)
    if len(spend) == MOST_CHANNELS:
        return []
    largest = np.argsort(-spend, kind="stable")[: np.count_nonzero(spend)]
    return [
        Refit("placebo", f"shuffle {copy + 1}", partial(_with_placebo, run, int(source), copy))
        for copy, source in enumerate(np.resize(largest, _PLACEBOS))
    ]


def add_placebo(
    config: Config, dataset: Dataset, source: int, rng: np.random.Generator
) -> tuple[Config, Dataset]:
    """The placebo is the last paid channel. It has the source's settings, but not its prior."""
    name, paid = "placebo", len(dataset.paid)
    while name in (*dataset.channels, *dataset.controls):
        name += "_"
    spend, activity = dataset.spend[:, source].copy(), dataset.activity[:, source].copy()
    # One order for all markets, so that a national campaign stays national.
    keys = rng.random(len(dataset.calendar))
    for market, inside in enumerate(dataset.in_window):
        rows = np.flatnonzero(inside)
        for series in (spend, activity):
            series[market, rows] = series[market, rows[keys[rows].argsort()]]
    settings = config.media[dataset.paid[source]].model_copy(
        update=dict.fromkeys(("roi_prior", "follows", "reach", "frequency"))
    )
    return config.model_copy(update={"media": config.media | {name: settings}}), replace(
        dataset,
        paid=(*dataset.paid, name),
        spend=np.insert(dataset.spend, paid, spend, axis=1),
        activity=np.insert(dataset.activity, paid, activity, axis=1),
    )


def _with_placebo(run: Run, source: int, copy: int) -> Tables:
    config, dataset = add_placebo(
        run.config, run.dataset, source, stream(run.config.search.seed, "placebo", copy)
    )
    table = returns(refit(run, config, dataset).model)
    placebo = table.tail(1).assign(channel=dataset.paid[source], real_roi=overall_roi(table.iloc[:-1]))
    return {"placebos": placebo.rename(columns={"channel": "copied_from"})}
