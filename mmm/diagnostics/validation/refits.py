"""Fitting a run's model again from nothing, and comparing the answers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.arrays import Mask
from mmm.config import Config
from mmm.dataset import Dataset
from mmm.model import CONSENSUS, Model, interval
from mmm.pipeline import fit
from mmm.results import PARETO, Run
from mmm.results.tables import per

Tables = dict[str, pd.DataFrame]

MATERIAL_CHANGE = 0.25
# Near zero a ratio exaggerates, so a change is measured against at least this share of the overall ROI.
_SMALLEST_BASE = 0.5
# The consensus takes only its chains' starting points from the search.
_SEARCH_FOR_STARTS = {"iterations": 120, "trials": 1, "polish": False, "train_size": 1.0}
_ROUGH_SWEEPS = 1500


@dataclass(frozen=True)
class Refit:
    """One job: a fit, and the rows that it adds to the validation's tables."""

    check: str
    variant: str
    work: Callable[[], Tables]


def refit(config: Config, dataset: Dataset, headline: str, *, rough: bool = False) -> Run:
    """Of the consensus, or else of the search's selected model. Nothing is carried over from the run.

    A `rough` fit samples less. It suits checks whose own errors dwarf the sampler's few percent.
    """
    if headline != CONSENSUS:
        return fit(config.changed(consensus={"enabled": False}, select=PARETO), dataset)
    sweeps = config.consensus.sweeps or (_ROUGH_SWEEPS if rough else None)
    quick = config.changed(search=_SEARCH_FOR_STARTS, consensus={"sweeps": sweeps}, select=CONSENSUS)
    return fit(quick, dataset)


def returns(model: Model, rows: slice | None = None, markets: Mask | slice = slice(None)) -> pd.DataFrame:
    """Each paid channel's spend and ROI over some rows and markets."""
    dataset = model.dataset
    totals = model.window_totals if rows is None else model.totals(rows)
    spend = dataset.spend[markets, :, dataset.window if rows is None else rows].sum(axis=(0, 2))
    point = model.headline(totals)[markets].sum(axis=0)
    low, high = interval(totals[:, markets].sum(axis=1))
    roi = per(np.array([point, np.minimum(low, point), np.maximum(high, point)])[:, : len(spend)], spend)
    return pd.DataFrame(
        {"channel": dataset.paid, "spend": spend, "roi": roi[0], "roi_low": roi[1], "roi_high": roi[2]}
    )


def overall_roi(table: pd.DataFrame) -> float:
    """Of a `returns` table."""
    return float((table["roi"] * table["spend"]).sum() / table["spend"].sum())


def yardstick(table: pd.DataFrame) -> pd.Series:
    """What a difference in each ROI of a `returns` table is measured against."""
    return table["roi"].clip(lower=_SMALLEST_BASE * overall_roi(table))


def compared(refitted: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """A refit's `returns` beside the run's. `unstable` means a large move, past both intervals."""
    change = (refitted["roi"] - reference["roi"]) / yardstick(reference)
    foreseen = refitted["roi"].between(reference["roi_low"], reference["roi_high"])
    foreseen |= reference["roi"].between(refitted["roi_low"], refitted["roi_high"])
    return refitted.drop(columns="spend").assign(
        reference_roi=reference["roi"], change=change, unstable=(change.abs() > MATERIAL_CHANGE) & ~foreseen
    )
