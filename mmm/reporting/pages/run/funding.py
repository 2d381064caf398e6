"""Which channels have too little or too much of the budget, by what their next unit of spend returns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.errors import MMMError
from mmm.planning.allocation.allocating import allocate
from mmm.results import Run
from mmm.results.estimate import Estimate
from mmm.results.health import LEAST_DATA_WEIGHT

UNDER, OVER, UNCLEAR = "under-funded", "over-funded", "unclear"
SURE, LIKELY = 0.9, 0.75
_LEAST_GAP = 0.1
"""Without draws, a marginal return within this share of the others' counts as the same."""


@dataclass(frozen=True, eq=False)
class BudgetMove:
    """What the allocator's default plan does."""

    change: Floats
    """(paid channels,): in spend, over all markets."""
    moved: float
    gain: Estimate
    chance: float
    """Of a gain. NaN without draws."""
    is_untried: bool
    """Whether it spends more or less in some period than the model has ever seen."""


def default_move(run: Run) -> BudgetMove | None:
    """None where there is nothing to move between, or no plan: that is no reason to lose the report."""
    if np.count_nonzero(run.dataset.window_spend) < 2:
        return None
    try:
        plan = allocate(run)
    except MMMError:
        return None
    channels, cells, gain = plan.channels, plan.markets, plan.summary.gain
    return BudgetMove(
        change=(channels["planned_spend"] - channels["spend"]).to_numpy(),
        moved=float((cells["planned_spend"] - cells["spend"]).abs().sum() / 2),
        gain=gain,
        chance=plan.summary.probability_of_gain,
        is_untried=bool(channels[["periods_above_seen", "periods_below_seen"]].any(axis=None)),
    )


def funding_table(run: Run, slopes: Floats, move: BudgetMove | None = None) -> pd.DataFrame:
    """For each paid channel: its `side`, the `chance` that its next unit beats the others', and a `verdict`.

    `slopes` are the consensus's `marginal_totals`. They, the headline model and the plan must agree.
    """
    spend = run.channels["spend"].to_numpy()
    own = run.channels["marginal_roi"].to_numpy()
    others = _others(np.nan_to_num(own) * spend, spend)
    lean = np.sign(np.nan_to_num(own - others))
    if run.consensus:
        slopes = slopes.sum(axis=1)[:, : len(spend)]
        gaps = slopes - _others(slopes, spend) * spend
        chance = np.where(np.isnan(own + others), np.nan, (gaps > 0).mean(axis=0))
        support = (gaps * lean > 0).mean(axis=0)
        # Draws are skewed, so a channel about which nothing is known loses to the others' average more often
        # than not. Hence the test on the mean, and a higher bar where the figure leans on the prior.
        is_informed = run.channels["data_weight"].to_numpy() >= LEAST_DATA_WEIGHT
        is_clear = (support >= np.where(is_informed, LIKELY, SURE)) & (gaps.mean(axis=0) * lean > 0)
        is_sure = is_informed & (support >= SURE) & (move is None or move.chance >= SURE)
        hedges = np.where(is_sure, "", "probably ")
    else:
        chance = np.full(len(spend), np.nan)
        is_clear = np.abs(own - others) > _LEAST_GAP * others
        hedges = np.full(len(spend), "possibly ")
    if move:
        is_clear &= move.change * lean >= 0
    sides = np.where(is_clear, np.where(lean > 0, UNDER, OVER), UNCLEAR)
    verdicts = np.where(is_clear, np.char.add(hedges, sides), "can't tell")
    verdicts = np.where(spend > 0, np.where(np.isnan(others), "only channel", verdicts), "no spend")
    return pd.DataFrame(
        {"channel": run.dataset.paid, "side": sides, "chance": chance, "verdict": verdicts},
    )


def _others(slopes: Floats, spend: Floats) -> Floats:
    """For each channel, the marginal ROI of all the other channels together."""
    rest = np.where((spend > 0).sum() > 1, spend.sum() - spend, np.nan)
    return (slopes.sum(axis=-1, keepdims=True) - slopes) / rest
