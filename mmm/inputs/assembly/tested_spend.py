"""How much money a lift test moved, and whether the data's spend shows the move."""

from dataclasses import replace

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.dataset import Dataset, LiftTest
from mmm.errors import InputError
from mmm.formatting import amount, listed

SPEND_TOLERANCE = 0.25
_MOST_ADDED = 1e6  # stands for a channel that ran only in the test
_USUAL_DAYS = 182
_STRAY_SPEND = 0.1  # of the usual: what a channel may still cost while it is off


def with_its_spend(test: LiftTest, dataset: Dataset, books: str | None) -> LiftTest:
    """The test with `books` settled, and with a share and a cut that agree with its stated spend."""
    if not set(test.channels) <= set(dataset.paid):
        test = replace(test, spend=None)
    booked = tested_activity(test, dataset)
    coverage = dataset.calendar.coverage(test.start, test.end)
    # How spend fell within a period that the test covers in part is unknown.
    least, most = booked[coverage == 1].sum(), booked[coverage > 0].sum()
    # A test of all the spend stopped it or, if the data has it all the same, kept it from a sample of users.
    stopped_all = test.share * test.cut == 1
    is_booked = books != "actual" and _is_booked(test.spend, booked, coverage)
    if stopped_all and books != "planned" and not (test.spend and is_booked):
        was_off = _was_off(booked, coverage, dataset)
        if (was_off or books == "actual") and not test.spend and test.scope == "immediate":
            if not (usual := _usual_spend(test, dataset, coverage)) or usual <= least:
                raise InputError(_idle(test, most > 0))
            test, is_booked = replace(test, spend=usual - float(least)), False
        # What little was spent all the same says nothing of when the rest would have been.
        if was_off and test.spend:
            return replace(test, books="actual")
    if books == "planned" or (stopped_all and (is_booked or not test.spend)):
        if not (booked[: np.flatnonzero(coverage)[-1] + 1].any() if test.scope == "total" else most):
            raise InputError(_idle(test))
        return test
    test = replace(test, books="actual")
    if not most and not (test.spend and test.added is None):
        raise InputError(_idle(test))
    if not test.spend:
        return test
    if test.added is not None and test.spend > (1 + SPEND_TOLERANCE) * most:
        raise InputError(
            f"it added {amount(test.spend)}, but the data has only {amount(most)} in all over its dates. "
            "Put the added spend into the data, or correct the test's."
        )
    cut = _cut_that_moves(test.spend, booked, coverage, -_MOST_ADDED if test.added else 1.0)
    if test.added is not None:
        return replace(test, added=-cut / test.share)
    share = cut if test.withheld == 1 else max(test.share, cut)
    return replace(test, share=share, withheld=cut / share)


def tested_activity(test: LiftTest, dataset: Dataset) -> Floats:
    """(rows,): the spend of the test's channels in its markets or, with organic channels, their volume."""
    is_paid = set(test.channels) <= set(dataset.paid)
    return (dataset.spend if is_paid else dataset.activity)[dataset.cells_of(test)].sum(axis=(0, 1))


def _is_booked(spend: float | None, booked: Floats, coverage: Floats) -> bool:
    """Whether the data shows about that much over the test's dates."""
    if not spend:
        return True
    least, most = booked[coverage == 1].sum(), booked[coverage > 0].sum()
    if not (coverage == 1).any():
        least = most = booked @ coverage
    return bool((1 - SPEND_TOLERANCE) * least <= spend <= (1 + SPEND_TOLERANCE) * most)


def _was_off(booked: Floats, coverage: Floats, dataset: Dataset) -> bool:
    during = booked[coverage == 1] if (coverage == 1).any() else booked[coverage > 0]
    around = booked[rows_around(coverage, dataset)]
    return bool(during.mean() <= _STRAY_SPEND * around.sum() / max(len(around), 1))


def rows_around(coverage: Floats, dataset: Dataset) -> Ints:
    rows, reach = np.flatnonzero(coverage), dataset.calendar.periods_in(_USUAL_DAYS)
    near = np.arange(max(rows[0] - reach, 0), min(rows[-1] + 1 + reach, len(coverage)))
    return np.setdiff1d(near, rows)


def _cut_that_moves(money: float, booked: Floats, coverage: Floats, furthest: float) -> float:
    """The share of all planned spend, from 0 to `furthest`, whose loss (or gain) is so much money."""
    near, far = 0.0, furthest
    for _ in range(50):
        cut = (near + far) / 2
        moved = booked @ np.abs(cut * coverage / (1 - cut * coverage))
        near, far = (cut, far) if moved < money else (near, cut)
    return far


def _usual_spend(test: LiftTest, dataset: Dataset, coverage: Floats) -> float | None:
    """What the tested markets would have spent, had they kept in step with a panel's other markets."""
    if not test.markets or not set(test.channels) <= set(dataset.paid):
        return None
    tested = tested_activity(test, dataset)
    others = tested_activity(replace(test, markets=()), dataset) - tested
    around = rows_around(coverage, dataset)
    usual = others[around].sum()
    return float(tested[around].sum() / usual * (others @ coverage)) if usual > 0 else None


def _idle(test: LiftTest, shows_some: bool = False) -> str:
    where = f" in {listed(test.markets)}" if test.markets else ""
    return (
        f"the data shows {'less than the planned' if shows_some else 'no'} {listed(test.channels)}{where} "
        f"from {test.start} to {test.end}. If the test switched it off, give the money withheld as `spend`, "
        "or drop the test: the model already learns from those rows. Otherwise check the channel and dates"
        + (", and for a platform's study set books: planned." if shows_some else ".")
    )
