"""What in the lift tests may have been stated wrongly."""

from collections.abc import Iterator

from mmm.dataset import Dataset, Finding
from mmm.inputs.lift_tests import tested_cells

_LIFT_SPEND_TOLERANCE = 0.1


def lift_findings(dataset: Dataset) -> list[Finding]:
    return [*_lift_spend(dataset), *_lift_dates(dataset)]


def _lift_spend(dataset: Dataset) -> Iterator[Finding]:
    for test in dataset.lift_tests:
        if test.spend is None or not set(test.channels) <= set(dataset.paid):
            continue
        spend = dataset.spend[tested_cells(test, dataset)].sum(axis=(0, 1)) * test.share * test.withheld
        coverage = dataset.calendar.coverage(test.start, test.end)
        # How spend fell within a period that the test covers in part is unknown.
        least, most = spend[coverage == 1].sum(), spend[coverage > 0].sum()
        if not (1 - _LIFT_SPEND_TOLERANCE) * least <= test.spend <= (1 + _LIFT_SPEND_TOLERANCE) * most:
            yield Finding(
                "review",
                "Lift test spend",
                f"The {'+'.join(test.channels)} test from {test.start} states a spend of "
                f"{test.spend:,.0f}, but the "
                f"data has {spend @ coverage:,.0f}. Check its dates or, if it covered part of the "
                "market or of "
                "the spend, set its share or withheld.",
            )


def _lift_dates(dataset: Dataset) -> Iterator[Finding]:
    """A test that is dated by its rows' labels loses all but one day of a period."""
    calendar = dataset.calendar
    labels = set() if calendar.frequency == "daily" else set(calendar.dates.tolist())
    for test in dataset.lift_tests:
        if {test.start, test.end} <= labels:
            rows = calendar.rows_between(test.start, test.end)
            yield Finding(
                "review",
                "Lift test dates",
                f"The {'+'.join(test.channels)} test is read as the days {test.start} to "
                f"{test.end}. If it ran "
                f"for whole {calendar.period_name}s, write {calendar.starts[rows][0]} to "
                f"{calendar.ends[rows][-1]}.",
            )
