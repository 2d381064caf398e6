"""explanation_channels.csv as a table to read."""

import pandas as pd

from mmm.formatting import amount, ratio
from mmm.planning.display import signed
from mmm.results.brief import Column
from mmm.results.estimate import Estimate
from mmm.results.terms import Terms


def efficiency_columns(table: pd.DataFrame, terms: Terms) -> list[Column]:
    """The change and its parts, and then what lies behind them."""
    table = table[table[["spend_before", "spend_after", "change"]].any(axis=1)]
    parts = {
        "change": f"Change in {terms.target}",
        "from_spend": "From spend",
        "from_efficiency": "From efficiency",
        "from_carryover": "From carryover",
        "profit_change": "Change in profit",
    }
    sides = ("before", "after")
    return [
        Column("Channel", table["channel"]),
        *(
            Column.of(heading, Estimate.from_columns(table, name), signed)
            for name, heading in parts.items()
            if name in table
        ),
        *(Column(f"Spend {side}", table[f"spend_{side}"], amount) for side in sides),
        *(Column(f"{terms.measure} {side}", terms.shown(table[f"roi_{side}"]), ratio) for side in sides),
    ]
