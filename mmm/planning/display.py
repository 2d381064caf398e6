"""A result in a few words, for the terminal, pages and notebooks alike."""

import math
from collections.abc import Iterable
from html import escape

import pandas as pd

from mmm.dataset import Finding
from mmm.formatting import MISSING, amount, percent
from mmm.planning.estimates import Estimate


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
    notes = "".join(f"<li><b>{escape(each.topic)}:</b> {escape(each.message)}</li>" for each in findings)
    shown = table.to_html(index=False, max_rows=40, float_format=amount, na_rep=MISSING, border=0)
    return f"<p><b>{escape(text)}</b></p>{shown}<ul>{notes}</ul>"


def brief_text(text: str, table: pd.DataFrame) -> str:
    return f"{text}\n{table.to_string(index=False, max_rows=40, float_format=amount, na_rep=MISSING)}"
