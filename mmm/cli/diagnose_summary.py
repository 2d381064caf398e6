"""A diagnosis, in the terminal."""

from textwrap import fill

from mmm.cli.terminal import print_findings, print_table, say
from mmm.diagnostics import Diagnosis
from mmm.diagnostics.penalty.estimators import ESTIMATORS
from mmm.diagnostics.penalty.findings import bounded
from mmm.formatting import ratio
from mmm.reporting.terms import Terms

_HEADING_WIDTH = 8


def print_diagnosis(diagnosis: Diagnosis) -> None:
    table, terms = diagnosis.estimators, Terms.of(diagnosis.run.structure)
    floor = 0.0 if terms.is_cost else None
    columns = {"Channel": list(table["channel"])}
    for name, heading in ESTIMATORS.items():
        columns[fill(heading, _HEADING_WIDTH)] = [
            ratio(value) for value in terms.shown(table[name].clip(lower=floor))
        ]
    columns["Changes\nrank"] = ["yes" if changes else "" for changes in table["rank_changes"]]
    columns["VIF"] = [bounded(vif) for vif in diagnosis.collinearity.channels["vif"][: len(table)]]
    say()
    print_table(columns, f"{terms.measure} at the transforms of ridge model {diagnosis.run.model.id}")
    print_findings(diagnosis.findings, passes=True)
    say(f"\n{diagnosis.verdict}", "bold")
    if diagnosis.run.consensus:
        say("This is about the ridge model. `mmm validate` tests the consensus, which has no such penalty.")
