"""A validation, in the terminal."""

from mmm.cli.terminal import print_findings, print_table, say
from mmm.diagnostics import Validation
from mmm.formatting import MISSING, percent, ratio, span
from mmm.reporting.terms import Terms


def print_validation(validation: Validation) -> None:
    table, terms = validation.channels, Terms.of(validation.run.structure)
    values, lows, highs = terms.columns(table)
    columns = {"Channel": list(table["channel"]), terms.measure: [ratio(value) for value in values]}
    if validation.run.model.draws > 1:
        columns["90% interval"] = [
            span(ratio(low), ratio(high)) for low, high in zip(lows, highs, strict=True)
        ]
    if "moved_by" in table:
        columns["Moved by"] = list(table["moved_by"].replace("", MISSING))
    if "measurable" in table:
        columns["Error on\nplanted effects"] = [percent(error) for error in table["recovery_error"]]
        columns["Measured"] = list(table["measurable"].fillna(MISSING))
        columns["Trust"] = list(table["trust"].fillna(MISSING))
    say()
    print_table(columns, f"The {validation.run.headline} model")
    print_findings(validation.findings, passes=True)
    say(f"\n{validation.verdict}", "bold")
