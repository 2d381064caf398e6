"""The suggested tests in plain words."""

from collections.abc import Iterator, Sequence

import pandas as pd

from mmm.dataset import Finding
from mmm.experiments.comparison.comparison import POWER
from mmm.experiments.wording import chance_in_words, markets_in_words
from mmm.formatting import amount, counted, listed, percent
from mmm.results import Run

# A cheaper test is worth naming if it keeps this share of the best one's gain.
_GAIN_KEPT = 0.5
_TOO_NOISY = 0.1
PAYBACK_YEARS = 2


def suggestion_verdict(run: Run, tests: pd.DataFrame, share: float, markets: Sequence[str]) -> str:
    best, target = tests.iloc[0], run.config.data.target
    where = "" if share == 1 else f" in {percent(share)} of the market"
    if markets:
        where = f" in {markets_in_words(markets)}" + (
            "" if share == 1 else f" ({percent(share)} of the market)"
        )
    design = f"{_described(run, best)}{where}, from {best['start']:%Y-%m-%d}"
    cost = (
        f"It gives up about {amount(best['given_up'])} of {target}, "
        f"and saves {amount(best['spend'])} of spend."
    )
    if run.trust.failed:
        return f"{run.trust.verdict} By its account, the test to run is: {design}. {cost}"
    if best["gain"] > 0:
        gain = f"A better split of the budget should then add {amount(best['gain'])} of {target} a year."
        lead = "The most useful test that pays"
        if not best["pays"]:
            lead = f"No test repays its cost within {PAYBACK_YEARS} years. The one that loses least"
        return f"{lead}: {design}. {gain} {cost}"
    return (
        f"No test would change the split of the budget. To learn the most about a channel, {design}. {cost}"
    )


def suggestion_findings(
    run: Run, tests: pd.DataFrame, error: float | None, is_regional: bool
) -> Iterator[Finding]:
    best = tests.iloc[0]
    if best["gain"] > 0 and not run.trust.failed:
        yield _payback(best)
        yield from _cheaper(run, tests)
    yield _precision(best, error, is_regional)
    if best["in_peak"]:
        message = "The channel is only on air near a sales peak, so this test will be noisier than it looks."
        yield Finding("review", "Dates", message)
    if idle := [name for name in run.dataset.paid if name not in set(tests["channel"])]:
        reason = "no spend in the last year to withhold, or none within the limits"
        yield Finding("note", "Not ranked", f"{listed(idle)}: {reason}.")


def _described(run: Run, test: pd.Series) -> str:
    action = "switch off" if test["withheld"] == 1 else f"withhold {percent(test['withheld'])} of"
    return f"{action} {test['channel']} for {counted(test['periods'], run.dataset.calendar.period_name)}"


def _payback(best: pd.Series) -> Finding:
    if best["net_cost"] <= 0:
        return Finding("pass", "Cost", "The test pays for itself: the spend it frees earns more elsewhere.")
    years = best["net_cost"] / best["gain"]
    message = f"With the freed spend used elsewhere, the test costs {amount(best['net_cost'])}"
    if years <= 1:
        return Finding("pass", "Cost", f"{message}, which is {percent(years)} of a year's gain.")
    remedy = "A test in a few regions may cost less: give regional data, with a smaller design.share."
    return Finding(
        "review" if years > PAYBACK_YEARS else "note",
        "Cost",
        f"{message}, and takes {years:,.1f} years to pay back. {remedy}",
    )


def _cheaper(run: Run, tests: pd.DataFrame) -> Iterator[Finding]:
    best = tests.iloc[0]
    useful = tests[tests["gain"] >= _GAIN_KEPT * best["gain"]]
    other = useful.iloc[int((useful["gain"] - useful["net_cost"]).argmax())]
    if other["rank"] != best["rank"]:
        yield Finding(
            "note",
            "A cheaper test",
            f"Net of its cost, this does better in the first year: {_described(run, other)}. It brings "
            f"{percent(other['gain'] / best['gain'])} of the gain, and gives up {amount(other['given_up'])}.",
        )


def _precision(best: pd.Series, error: float | None, is_regional: bool) -> Finding:
    source = "the model's own noise over that time, read against a control with no error of its own"
    if is_regional:
        source = "what rehearsals on the regional data show"
    elif error is not None:
        source = f"the stated {percent(error)} of the held-out target"
    message = (
        f"Expect a lift of {amount(best['expected_lift'])} with a standard error of "
        f"{amount(best['standard_error'])}, which is {source}. Over the model's range of effects, it has "
        f"{chance_in_words(best['power'])} of a clear result, and should cut the doubt about "
        f"{best['channel']}'s effect by {percent(best['narrowing'])}."
    )
    if best["narrowing"] < _TOO_NOISY:
        remedy = "That is little: consider a longer test, or a geo experiment with a smaller error."
        return Finding("review", "Precision", f"{message} {remedy}")
    return Finding("note" if best["power"] >= POWER else "review", "Precision", message)
