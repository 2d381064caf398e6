"""Rows of zeros from before a market opened, or after it closed."""

from dataclasses import replace

import numpy as np

from mmm.dataset import Dataset, Finding
from mmm.formatting import listed
from mmm.inputs.wording import spans

_SHORTEST_DAYS = 28


def without_idle_ends(dataset: Dataset) -> Dataset:
    """Treat them as absent. Fitted, the step from nothing to the usual level would be credited to media."""
    live = (np.nan_to_num(dataset.target) != 0) | dataset.spend.any(axis=1) | dataset.activity.any(axis=1)
    shortest = dataset.calendar.periods_in(_SHORTEST_DAYS)
    idle = np.zeros_like(live)
    for end in (live.cumsum(axis=1) == 0, live[:, ::-1].cumsum(axis=1)[:, ::-1] == 0):
        is_long = (end & (dataset.target == 0)).sum(axis=1) >= shortest
        idle |= end & dataset.present & (is_long & live.any(axis=1))[:, None]
    if not idle.any():
        return dataset
    markets = f" in {listed(np.array(dataset.markets)[idle.any(axis=1)], 3)}" if dataset.is_panel else ""
    message = (
        f"Nothing was sold or spent{markets} on {spans(dataset.calendar, idle)}. "
        "That is taken as before opening or after closing, and left out."
    )
    return replace(
        dataset,
        target=np.where(idle, np.nan, dataset.target),
        present=dataset.present & ~idle,
        # A control's lag would reach back into these rows.
        controls={
            name: np.where(idle, np.nan if values.dtype.kind == "f" else "", values)
            for name, values in dataset.controls.items()
        },
        findings=(*dataset.findings, Finding("note", "Not trading", message)),
    )
