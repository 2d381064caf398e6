"""A fitted model's data, with a newer table's rows added to it or put in place of its own."""

from dataclasses import replace

from mmm.config import Config
from mmm.dataset import Dataset
from mmm.inputs import TableSource, read_inputs
from mmm.inputs.assembly.grid import Earlier
from mmm.inputs.checks.blanks import BLANK_SPEND
from mmm.planning.today import known_rows
from mmm.results import Run


def merged_dataset(run: Run, config: Config, data: TableSource, lift_tests: TableSource | None) -> Dataset:
    """It starts on the old data's first row, so rows keep their numbers. `config` holds the new window."""
    old = run.dataset
    config = config.changed(data={"date_marks": old.calendar.marks}, lift_tests=None)
    dataset = read_inputs(config, data, lift_tests, Earlier(old, known_rows(old))).dataset
    if all(finding.topic != BLANK_SPEND for finding in dataset.findings):
        # The old rows' blanks are zeros by now, and the next refresh must know that blanks are the habit.
        notes = [finding for finding in old.findings if finding.topic == BLANK_SPEND]
        dataset = replace(dataset, findings=(*dataset.findings, *notes))
    # A test that is given again replaces the earlier result.
    tests = {(each.channels, each.start, each.end, each.markets): each for each in dataset.lift_tests}
    kept = [
        each for each in old.lift_tests if (each.channels, each.start, each.end, each.markets) not in tests
    ]
    return replace(dataset, lift_tests=(*kept, *dataset.lift_tests))
