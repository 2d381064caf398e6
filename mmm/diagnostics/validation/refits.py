"""Fitting a run's model again from nothing, and comparing the answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mmm.arrays import Mask
from mmm.config import Config
from mmm.consensus import Consensus, sample_consensus
from mmm.dataset import Dataset
from mmm.model import CONSENSUS, Model, Structure
from mmm.pipeline import fit
from mmm.results import PARETO, Run
from mmm.results.estimate import Estimate

Tables = dict[str, pd.DataFrame]

MATERIAL_CHANGE = 0.25
# Near zero a ratio exaggerates, so a change is measured against at least this share of the overall ROI.
_SMALLEST_BASE = 0.5
# At this effective size a median is off by a fifth of its SD, which adds 2% to its typical error.
_EFFECTIVE_DRAWS = 40
_CHAINS, _FEWEST_SWEEPS, _MOST_DRAWS = 2, 1000, 400


@dataclass(frozen=True)
class Refit:
    """One job: a fit, and the rows that it adds to the validation's tables."""

    check: str
    variant: str
    work: Callable[[], Tables]


def refit(run: Run, config: Config, dataset: Dataset, *, is_fold: bool = False) -> Run:
    """The run's headline model, fitted from nothing: the consensus, or else the search's selected model.

    The consensus needs no search, so only the result's `model` describes the new data.
    """
    # The run's verdict on its tests rests on rows that a fold must not see.
    set_aside = run.consensus.set_aside if run.consensus and not is_fold else ()
    if run.consensus is None or run.headline != CONSENSUS:
        config = config.changed(consensus={"enabled": False}, select=PARETO)
        return fit(config, dataset, findings=(), set_aside=set_aside)
    if config.search.seed == run.config.search.seed:  # another seed is a test of the run's own sampling
        config = config.changed(consensus=_shorter_sampling(run.consensus, config.consensus.chains))
    with threadpool_limits(1):
        structure = Structure.build(config, dataset)
        trusts_tests = not is_fold and not set_aside
        return replace(
            run, structure=structure, consensus=sample_consensus(structure, trusts_tests=trusts_tests)
        )


def _shorter_sampling(consensus: Consensus, chains: int) -> dict[str, int]:
    """Enough for the channel that mixed worst in the run. The checks look for far larger differences."""
    needed = consensus.sweeps * chains / _CHAINS * _EFFECTIVE_DRAWS / np.nanmin(consensus.ess)
    sweeps = int(np.fmin(np.maximum(needed, _FEWEST_SWEEPS), consensus.sweeps))
    return {"chains": _CHAINS, "sweeps": sweeps, "draws": min(consensus.model.draws, _MOST_DRAWS)}


def returns(model: Model, rows: slice | None = None, markets: Mask | slice = slice(None)) -> pd.DataFrame:
    """Each paid channel's spend and ROI over some rows and markets."""
    dataset = model.dataset
    totals = model.window_totals if rows is None else model.totals(rows)
    spend = dataset.spend[markets, :, dataset.window if rows is None else rows].sum(axis=(0, 2))
    driven = Estimate.of(model.headline(totals)[markets].sum(axis=0), totals[:, markets].sum(axis=1))
    roi = driven.map(lambda values: values[: len(spend)]).per(spend)
    return pd.DataFrame({"channel": dataset.paid, "spend": spend, **roi.columns("roi")})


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
