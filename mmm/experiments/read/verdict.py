"""A geo test's result in plain words."""

import numpy as np

from mmm.experiments.read.measurement import Measurement, cpa_of
from mmm.experiments.wording import change_in_words, markets_in_words
from mmm.formatting import amount, percent, ratio, span


def reading_verdict(reading: Measurement) -> str:
    target, (effect, low, high) = reading.config.data.target, reading.interval
    where = markets_in_words(reading.regions.names(reading.tested))
    found = f"{amount(effect)}, with a 90% interval of {span(amount(low), amount(high))}"
    if reading.outcome == "too noisy" and reading.detectable <= reading.matters:
        return (
            f"This test can't tell no effect from {_what_matters(reading)}: its result lies between them. "
            f"The change in the {target} of {where} was {found}."
        )
    if reading.outcome == "too noisy":
        least = f"{amount(reading.detectable)} ({percent(reading.as_share(reading.detectable))})"
        return (
            f"This test couldn't have seen {_what_matters(reading)}. It was likely to show only a change of "
            f"{least} or more in the {target} of {where}. It found {found}."
        )
    if reading.outcome == "no effect":
        return (
            f"The test found no effect, and rules out {_what_matters(reading)}. The change in the "
            f"{target} of {where} was {found}.{_returns(reading)}"
        )
    money = reading.money
    cause = (
        "The test"
        if money.is_assumed or not money.change
        else change_in_words(money.change, reading.config.test.channel)
    )
    near, far = sorted(np.abs([low, high]))
    return (
        f"{cause[0].upper()}{cause[1:]} {'raised' if effect > 0 else 'lowered'} {target} in {where} by "
        f"{amount(abs(effect))}, or {percent(abs(reading.relative.value))} (90% interval: "
        f"{span(amount(near), amount(far))}).{_returns(reading)}"
    )


def _what_matters(reading: Measurement) -> str:
    if reading.is_judged_on_payback:
        return "an effect that just repays the spend"
    return f"an effect of {percent(reading.as_share(reading.matters))}"


def _returns(reading: Measurement) -> str:
    if (roi := reading.roi) is None or not reading.money.amount:
        return ""
    money = f"the {amount(reading.money.amount)} {'added' if (reading.money.change or 0) > 0 else 'withheld'}"
    if reading.config.data.target_type == "revenue":
        return f" On {money}, that is an ROI of {ratio(roi.value)} ({span(ratio(roi.low), ratio(roi.high))})."
    if roi.high <= 0:
        return ""
    cpa, least, most = cpa_of(roi)
    if roi.low <= 0:
        return f" On {money}, that is a CPA of at least {ratio(least)}."
    return f" On {money}, that is a CPA of {ratio(cpa)} ({span(ratio(least), ratio(most))})."
