"""How much money a lift test moved, and whether the data's spend shows the move."""

from dataclasses import replace

import numpy as np

from mmm.arrays import Floats
from mmm.dataset import Dataset, LiftTest
from mmm.errors import InputError
from mmm.formatting import amount, listed

SPEND_TOLERANCE = 0.25
_MOST_ADDED = 1e6  # stands for a channel that ran only in the test
_USUAL_DAYS = 182


def with_its_spend(test: LiftTest, dataset: Dataset, books: str | None) -> LiftTest:
    """The test with `books` settled, and with a share and a cut that agree with its stated spend."""
    if not set(test.channels) <= set(dataset.paid):
        test = replace(test, spend=None)
    booked = tested_activity(test, dataset)
    coverage = dataset.calendar.coverage(test.start, test.end)
    # How spend fell within a period that the test covers in part is unknown.
    least, most = booked[coverage == 1].sum(), booked[coverage > 0].sum()
    stopped_all = test.share * test.cut == 1
    was_off = stopped_all and (least if (coverage == 1).any() else most) == 0
    if was_off and not test.spend and test.scope == "immediate":
        test = replace(test, spend=_usual_spend(test, dataset, coverage))
    is_booked = not test.spend or (1 - SPEND_TOLERANCE) * least <= test.spend <= (1 + SPEND_TOLERANCE) * most
    # Spend that was all stopped and is in the data all the same was withheld from a sample of users.
    if books == "planned" or (stopped_all and is_booked and not (was_off and test.spend)):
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
    rows, reach = np.flatnonzero(coverage), dataset.calendar.periods_in(_USUAL_DAYS)
    around = np.r_[max(rows[0] - reach, 0) : rows[0], rows[-1] + 1 : min(rows[-1] + 1 + reach, len(tested))]
    usual = others[around].sum()
    return float(tested[around].sum() / usual * (others @ coverage)) if usual > 0 else None


def _idle(test: LiftTest) -> str:
    where = f" in {listed(test.markets)}" if test.markets else ""
    return (
        f"the data shows no {listed(test.channels)}{where} from {test.start} to {test.end}. If the test "
        "switched it off, give the money withheld as `spend`, or drop the test: the model already learns "
        "from those rows. Otherwise check the channel and dates."
    )
