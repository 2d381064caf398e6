"""A figure with its interval."""

from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Finding
from mmm.model import Model, interval
from mmm.results import Run


@dataclass(frozen=True)
class Estimate:
    """A headline figure and its 90% interval, which is NaN where the run has no consensus to give one."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, point: Floats | float, draws: Floats) -> "Estimate":
        return cls(*map(float, ranged("", np.asarray(point), draws).values()))

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def ranged(name: str, point: Floats, draws: Floats) -> dict[str, Floats]:
    """Columns for a figure and the interval of its draws (draws, ...), stretched to hold it."""
    low, high = interval(draws)
    return {name: point, f"{name}_low": np.minimum(low, point), f"{name}_high": np.maximum(high, point)}


def interval_model_of(run: Run) -> Model:
    """The model whose draws give intervals. A ridge candidate has one draw, so it borrows the consensus's."""
    return run.consensus.model if run.consensus else run.model


def model_findings(run: Run) -> list[Finding]:
    """What the reader of any plan should know about the model behind it."""
    if run.consensus is None:
        message = "This run has no consensus, so the doubt about media's effects is unknown and left out."
        return [Finding("review", "Intervals", message)]
    if run.model.draws == 1:
        message = f"They are the consensus's, stretched to hold the figures of {run.model.id}."
        return [Finding("note", "Intervals", message)]
    return []
