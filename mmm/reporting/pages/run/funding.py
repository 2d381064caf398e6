"""Which channels have too little or too much of the budget, by what their next unit of spend returns."""

import numpy as np
import pandas as pd

from mmm.arrays import Floats
from mmm.errors import MMMError
from mmm.planning.allocation.allocating import Allocation, allocate
from mmm.planning.dates import PERIODS_A_YEAR
from mmm.planning.display import LIKELY, SURE
from mmm.planning.today import known_rows
from mmm.results import Run
from mmm.results.health import LEAST_DATA_WEIGHT

UNDER, OVER, UNCLEAR = "under-funded", "over-funded", "unclear"
_LEAST_GAP = 0.1
"""Without draws, a marginal return within this share of the others' counts as the same."""


def coming_plan(run: Run) -> Allocation | None:
    """The default plan for the next year or, with under a year of data, the next quarter.

    None where there is no plan: that is no reason to lose the report.
    """
    year = PERIODS_A_YEAR[run.dataset.calendar.frequency]
    try:
        return allocate(run, dates=f"next {year if known_rows(run.dataset) >= year else year // 4}")
    except MMMError:
        return None


def funding_table(run: Run, slopes: Floats, plan: Allocation | None = None) -> pd.DataFrame:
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
        is_sure = is_informed & (support >= SURE) & (plan is None or plan.summary.probability_of_gain >= SURE)
        hedges = np.where(is_sure, "", "probably ")
    else:
        chance = np.full(len(spend), np.nan)
        is_clear = np.abs(own - others) > _LEAST_GAP * others
        hedges = np.full(len(spend), "possibly ")
    is_running = spend > 0
    if plan:
        is_clear &= (plan.channels["planned_spend"] - plan.channels["spend"]).to_numpy() * lean > 0
        is_clear &= not run.trust.failed
        is_running = plan.channels["spend"].to_numpy() > 0
    sides = np.where(is_clear, np.where(lean > 0, UNDER, OVER), UNCLEAR)
    verdicts = np.where(is_clear, np.char.add(hedges, sides), "can't tell")
    verdicts = np.select(
        [spend <= 0, np.isnan(others), ~is_running], ["no spend", "only channel", "not running"], verdicts
    )
    return pd.DataFrame(
        {"channel": run.dataset.paid, "side": sides, "chance": chance, "verdict": verdicts},
    )


def _others(slopes: Floats, spend: Floats) -> Floats:
    """For each channel, the marginal ROI of all the other channels together."""
    rest = np.where((spend > 0).sum() > 1, spend.sum() - spend, np.nan)
    return (slopes.sum(axis=-1, keepdims=True) - slopes) / rest
