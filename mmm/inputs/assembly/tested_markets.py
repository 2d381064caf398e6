"""A test of a share of the market, given to a panel whose rows hold it: it must count only once."""

from dataclasses import replace

import numpy as np

from mmm.dataset import Dataset, Finding, LiftTest
from mmm.inputs.assembly.tested_spend import SPEND_TOLERANCE, rows_around


def markets_that_show(test: LiftTest, dataset: Dataset) -> tuple[str, ...]:
    """Those whose spend moved as the test says, if together they make up its share."""
    if not _is_unplaced(test, dataset) or not set(test.channels) <= set(dataset.paid):
        return ()
    coverage = dataset.calendar.coverage(test.start, test.end)
    spend = dataset.spend[dataset.cells_of(test)].sum(axis=1)
    around, during = spend[:, rows_around(coverage, dataset)].sum(axis=1), spend[:, coverage == 1].sum(axis=1)
    if not during[around > 0].any():
        return ()
    paces = np.divide(during, around, out=np.full(len(around), np.nan), where=around > 0)
    # Most markets weren't tested, unless the share says otherwise. Those show what was planned.
    untouched = (1 - test.share) / 2
    usual = np.nanquantile(paces, 1 - untouched if test.cut > 0 else untouched)
    moved = np.abs(paces - usual * (1 - test.cut)) < SPEND_TOLERANCE * usual * abs(test.cut)
    is_its_share = abs(around[moved].sum() / around.sum() / test.share - 1) <= SPEND_TOLERANCE
    return tuple(np.array(dataset.markets)[moved].tolist()) if is_its_share else ()


def without_unplaced_tests_rows(dataset: Dataset) -> Dataset:
    """Where nothing shows which markets hold a test, any of them may."""
    for test in dataset.lift_tests:
        if test.books == "actual" and _is_unplaced(test, dataset):
            message = (
                f"The {test} doesn't say in which markets it ran, so every market's rows from then to "
                f"{test.last_measured} are left out of the fit, or it could count twice. Name its `markets` "
                "to keep the others' rows."
            )
            dataset = replace(
                dataset,
                excluded=dataset.excluded | (dataset.calendar.coverage(test.start, test.last_measured) > 0),
                findings=(*dataset.findings, Finding("review", "Lift test markets", message)),
            )
    return dataset


def _is_unplaced(test: LiftTest, dataset: Dataset) -> bool:
    return len(dataset.markets) > 1 and not test.markets and test.share < 1
