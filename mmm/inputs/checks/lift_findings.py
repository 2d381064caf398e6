"""What in the lift tests may have been stated wrongly."""

from collections.abc import Iterator

from mmm.dataset import Dataset, Finding


def lift_findings(dataset: Dataset) -> Iterator[Finding]:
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
