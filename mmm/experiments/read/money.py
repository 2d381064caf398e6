"""How much spend a test withheld or added."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Mask
from mmm.config.geo_test import ExperimentConfig
from mmm.dataset import Finding
from mmm.experiments.regions import Regions
from mmm.experiments.span import Span
from mmm.formatting import amount, percent
from mmm.inputs.assembly.tested_spend import SPEND_TOLERANCE

# Of planned spend. Less than this is how budgets wander anyway.
_SMALLEST_CHANGE = 0.1
_MOST_ADDED = 1000.0  # stands for a channel that ran only in the test


@dataclass(frozen=True)
class Money:
    change: float | None
    """As a share of planned spend: negative for a holdout. None if spend didn't change."""
    amount: float | None
    share: float
    """The tested markets' share of all planned spend or, where that is unknown, of the target."""
    is_assumed: bool = False
    """Whether nothing says which way spend changed."""
    findings: tuple[Finding, ...] = ()


def money_of(
    regions: Regions, test: ExperimentConfig, span: Span, tested: Mask, controls: Mask, past: Mask
) -> Money:
    shares = regions.shares(past)
    share = float(shares[tested].sum())
    if regions.spend is None:
        stated = test.spend if isinstance(test.spend, float) else None
        return Money(test.change or -1.0, stated, share, is_assumed=test.change is None)
    own, others = regions.spend[tested].sum(axis=0), regions.spend[controls].sum(axis=0)
    if others[past].any():
        usual = others[span.changed] * own[past].sum() / others[past].sum()
    elif own[past].any():
        usual = np.full(span.periods, own[past].mean())
    else:  # a new channel
        usual = others[span.changed] * share / shares[controls].sum()
    coverage = regions.calendar.coverage(span.start, span.end)[span.changed]
    planned, moved = float(usual @ coverage), float((own[span.changed] - usual).sum())
    if planned:
        share = float(usual.sum() / (usual.sum() + regions.spend[~tested, span.changed].sum()))
    found = float(np.clip(moved / planned, -1, _MOST_ADDED)) if planned else _MOST_ADDED * (moved > 0)
    if planned and (coverage == 1).any() and not own[span.changed][coverage == 1].any():
        found, moved = -1.0, -planned
    if test.change and abs(found / test.change - 1) <= SPEND_TOLERANCE:
        # The books and the stated share give the money more exactly than the other markets do.
        if test.change > -1 and (coverage == 1).all() and found > -1:
            moved = own[span.changed].sum() * test.change / (1 + test.change)
        return Money(test.change, abs(float(moved)), share)
    seen = f"The tested markets spent {amount(own[span.changed].sum())}, where the controls suggest"
    seen += f" {amount(usual.sum())}"
    if abs(found) < _SMALLEST_CHANGE:
        message = (
            f"{seen}: no real change, so there is no return to work out. Check the markets and dates. If the "
            "column holds planned spend, give the money moved as test.spend."
        )
        return Money(None, None, share, findings=(Finding("review", "Spend", message),))
    findings = []
    if test.change:
        message = (
            f"{seen}. That is {percent(found, signed=True)}, not the stated "
            f"{percent(test.change, signed=True)}. The data is taken as right: check it, and the dates."
        )
        findings.append(Finding("review", "Spend", message))
    return Money(found, abs(moved), share, findings=tuple(findings))
