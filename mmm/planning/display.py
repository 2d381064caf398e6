"""A result in a few words, for the terminal, pages and notebooks alike."""

import math

from mmm.formatting import MISSING, amount, percent
from mmm.results.estimate import Estimate

SURE, LIKELY = 0.9, 0.75


def with_range(estimate: Estimate) -> str:
    ends = estimate.interval_text(signed)
    return signed(estimate.value) + f" ({ends})" * bool(ends)


def signed(value: float) -> str:
    return f"+{amount(value)}" if value > 0 else amount(value)


def chance(probability: float) -> str:
    """No model is certain, whatever its draws say."""
    if math.isnan(probability):
        return MISSING
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def hedge(probability: float) -> str:
    """A verb that is no surer than the chance. Without one it is only a model's word."""
    if math.isnan(probability):
        return "would by this model"
    return "should" if probability >= SURE else "would probably" if probability >= LIKELY else "might"


def change(value: float) -> str:
    return "0%" if abs(value) < 5e-4 else percent(value, signed=True)
