"""The line in a chart of returns at which spend pays for itself."""

from mmm.formatting import ratio
from mmm.reporting.charts import Rule
from mmm.results.terms import Terms


def break_even_rule(terms: Terms) -> Rule | None:
    """Without a margin, break-even is unknown. For revenue it is at least 1."""
    if terms.break_even is not None:
        return Rule(terms.break_even, f"break-even, {ratio(terms.break_even)}")
    return None if terms.is_cost else Rule(1.0, "1 back for 1 spent")
