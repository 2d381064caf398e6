"""A result in a few words, for the terminal, pages and notebooks alike."""

import math
from collections.abc import Iterable

import pandas as pd

from mmm.dataset import Finding
from mmm.formatting import MISSING, amount, percent
from mmm.results.brief import Brief
from mmm.results.estimate import Estimate


def with_range(estimate: Estimate) -> str:
    doubt = (
        "" if math.isnan(estimate.low) else f" (90% range: {signed(estimate.low)} to {signed(estimate.high)})"
    )
    return signed(estimate.value) + doubt


def signed(value: float) -> str:
    return f"+{amount(value)}" if value > 0 else amount(value)


def chance(probability: float) -> str:
    """No model is certain, whatever its draws say."""
    if math.isnan(probability):
        return MISSING
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def change(value: float) -> str:
    return "0%" if abs(value) < 5e-4 else percent(value, signed=True)


def brief_html(text: str, table: pd.DataFrame, findings: Iterable[Finding] = ()) -> str:
    return Brief.of_table(text, table, findings).html()


def brief_text(text: str, table: pd.DataFrame) -> str:
    return Brief.of_table(text, table).text()
