"""Where a plan's intervals come from."""

from mmm.dataset import Finding
from mmm.results import Run


def model_findings(run: Run) -> list[Finding]:
    """What the reader of any plan should know about the model behind it."""
    if run.consensus is None:
        message = "This run has no consensus, so the doubt about media's effects is unknown and left out."
        return [Finding("review", "Intervals", message)]
    if run.model.draws == 1:
        message = f"They are the consensus's, stretched to hold the figures of {run.model.id}."
        return [Finding("note", "Intervals", message)]
    return []
