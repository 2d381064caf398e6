"""What a refresh's new lift tests did to their channels."""

from collections.abc import Iterator

import pandas as pd

from mmm.formatting import counted, ratio
from mmm.results import Run
from mmm.results.estimate import Estimate


def what_new_tests_changed(old: Run, new: Run, restated: pd.DataFrame) -> Iterator[str]:
    """A sentence for each tested paid channel, over the dates that both models cover."""
    added = [test for test in new.dataset.lift_tests if test not in old.dataset.lift_tests]
    measure = "cpa" if "old_cpa" in restated else "roi"
    for _, row in restated.iterrows():
        if count := sum(row["channel"] in test.channels for test in added):
            before, after = (_shown(row, f"{age}_{measure}") for age in ("old", "new"))
            tests = counted(count, "new lift test")
            yield f"With {tests}, the {measure.upper()} of {row['channel']} went from {before} to {after}."


def _shown(row: pd.Series, name: str) -> str:
    estimate = Estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])
    interval = estimate.interval_text(ratio)
    return ratio(estimate.value) + (f" ({interval})" if interval else "")
