"""What goes with every plan and forecast: the verdict on its model, and where its intervals come from."""

from mmm.dataset import Finding
from mmm.results import Run


def model_findings(run: Run) -> list[Finding]:
    """What the reader of any plan should know about the model behind it."""
    findings = [*run.trust.findings(), *run.warnings]
    if run.consensus is None:
        message = "This run has no consensus, so the doubt about media's effects is unknown and left out."
        findings.append(Finding("review", "Intervals", message))
    elif run.model.draws == 1:
        message = f"They are the consensus's, stretched to hold the figures of {run.model.id}."
        findings.append(Finding("note", "Intervals", message))
    return findings
