"""Whether spend paid for itself, in words."""

import pandas as pd

from mmm.formatting import amount, listed
from mmm.results.estimate import Estimate
from mmm.results.terms import Terms


def payback_notes(channels: pd.DataFrame, total: pd.DataFrame, terms: Terms) -> list[str]:
    """From rows like channels.csv's, and the row for all media. Nothing without a margin."""
    if not terms.margin:
        return []
    profit = Estimate.from_columns(total, "profit").map(lambda values: float(values[0]))
    ends = profit.interval_text(amount)
    notes = [
        terms.break_even_note,
        f"After its cost, paid media's profit was about {amount(profit.value)}"
        + f" ({ends})" * bool(ends)
        + ".",
    ]
    funded = channels[channels["spend"] > 0]
    sides = {"paid back": funded["profit_low"] > 0, "did not pay back": funded["profit_high"] < 0}
    clear = [f"{listed(funded['channel'][rows])} {words}" for words, rows in sides.items() if rows.any()]
    if ends and len(funded) > 1:
        notes.append(
            f"Across the whole of their intervals, {'; '.join(clear)}."
            if clear
            else "Every channel's interval holds both a profit and a loss."
        )
    return notes
