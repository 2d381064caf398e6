"""Where a stated prior or a lift test contradicts the sales data, and which of them gives way."""

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import Dataset, Finding, LiftTest
from mmm.formatting import amount, ratio
from mmm.model import Model, interval

# Spend that follows demand can make sales data overstate a channel several times, and that is what a test is
# for. Beyond these factors a slip in the test's units is likelier.
_FAR_ABOVE, _FAR_BELOW = 3.0, 20.0
# An error below this share of the tested target is finer than experiments achieve: a sign of a slip.
_TOO_FINE, _FAR_BELOW_IF_TOO_FINE = 0.001, 4.0
_MOST_CHANCE_OF_MISTAKE = 0.25


def judge_tests(dataset: Dataset, lifts: Floats, applies: Mask) -> tuple[Mask, list[Finding]]:
    """Which tests to set aside, given the `lifts` (draws, tests) that sales data alone allows."""
    set_aside, findings = np.zeros(len(applies), bool), []
    for index in np.flatnonzero(applies):
        test = dataset.lift_tests[index]
        lowest, low, middle, high, highest = np.quantile(lifts[:, index], [0.01, 0.05, 0.5, 0.95, 0.99])
        least, most = test.lift - 2 * test.error, max(test.lift, 0) + 2 * test.error
        is_too_fine = test.error < _TOO_FINE * dataset.tested_target(test)
        far_below = _FAR_BELOW_IF_TOO_FINE if is_too_fine else _FAR_BELOW
        # A channel that sales data shows nothing of may still work: no bar is below a fiftieth of the target.
        ceiling = max(_FAR_ABOVE * highest, 0.02 * dataset.tested_target(test))
        # An error that we assumed says nothing of the test's units.
        stated = most if test.standard_error else abs(test.lift)
        set_aside[index] = least > ceiling or stated * far_below < low
        conflict = (
            f"{_opening(test)} but sales data alone gives {amount(middle)} ({amount(low)} to {amount(high)})."
        )
        if set_aside[index]:
            remedy = "That is too far apart, so the test is set aside. Check its units, dates and share."
            findings.append(Finding("fail", "Lift test conflict", f"{conflict} {remedy}"))
        elif least > highest or most < lowest:
            remedy = (
                "The test counts in full, since sales data can mistake demand for an effect. "
                "Check its units, dates and share."
            )
            findings.append(Finding("review", "Lift test conflict", f"{conflict} {remedy}"))
    return set_aside, findings


def tests_set_aside(dataset: Dataset, findings: tuple[Finding, ...]) -> tuple[LiftTest, ...]:
    """From `judge_tests`' findings, which are all that a saved model keeps of its judgement."""
    failures = [each.message for each in findings if each.status == "fail"]
    return tuple(
        test for test in dataset.lift_tests if any(each.startswith(_opening(test)) for each in failures)
    )


def _opening(test: LiftTest) -> str:
    return f"The {test} measured {amount(test.lift)},"


def prior_conflicts(model: Model) -> list[Finding]:
    """For each stated ROI or CPA that the data has overruled, or left in doubt."""
    config, dataset, findings = model.structure.config, model.dataset, []
    is_cost = config.data.target_type == "conversions"
    for channel, name in enumerate(dataset.paid):
        stated, spend = config.media[name].roi_prior, dataset.window_spend[:, channel].sum()
        if not stated or not spend:
            continue
        draws = (model.window_totals[:, :, channel].sum(axis=1) / spend) ** (-1 if is_cost else 1)
        margin = (stated[1] / stated[0]) ** 0.15
        if np.mean((draws < stated[0] / margin) | (draws > stated[1] * margin)) > _MOST_CHANCE_OF_MISTAKE:
            low, high = interval(draws)
            message = (
                f"The data contradicts the roi_prior of {name}, {ratio(stated[0])} to {ratio(stated[1])}. "
                f"With both weighed, its {'CPA' if is_cost else 'ROI'} is {ratio(np.median(draws))} "
                f"({ratio(low)} to {ratio(high)}). Check the prior's units and source; if it comes from an "
                "experiment, state that as a lift test."
            )
            findings.append(Finding("review", "Prior conflict", message))
    return findings
