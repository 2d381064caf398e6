"""A design in plain words."""

from collections.abc import Iterator

import numpy as np

from mmm.dataset import Finding
from mmm.experiments.comparison.comparison import POWER
from mmm.experiments.design.options import Menu, Option
from mmm.experiments.wording import chance_in_words, change_in_words, markets_in_words
from mmm.formatting import amount, counted, percent, ratio
from mmm.model import interval

_UNLIKE = 2.0
_LIKELY = 0.5


def design_verdict(menu: Menu, option: Option) -> str:
    config, layout, span = menu.config, menu.layout, option.span
    target, where = config.data.target, markets_in_words(layout.regions.names(option.group))
    lead = "Try"
    if menu.has_belief and option.power < _LIKELY:
        lead = "No test within the limits is likely to see the effect. The best is"
    return (
        f"{lead} {change_in_words(option.change, config.test.channel)} in {where} "
        f"({percent(layout.shares[option.group].sum())} of {target}), from {span.start} to {span.end}. "
        f"That can detect a change of {percent(option.detectable / option.target)} there, or "
        f"{amount(option.detectable)}. It has {chance_in_words(option.power)} of showing "
        f"{belief_in_words(menu, option)}.{_cost(option, target)}"
    )


def belief_in_words(menu: Menu, option: Option) -> str:
    if menu.outlook:
        # The power is a mean over this range, and can be far from that at its middle.
        low, high = map(percent, interval(option.lifts / option.target))
        return f"the effect, which the model puts at {percent(option.lift / option.target)} ({low} to {high})"
    if roi := menu.config.design.roi:
        return f"a return of {ratio(roi)} for each unit of spend"
    return f"an effect of {percent(option.lift / option.target)}"


def design_findings(menu: Menu, option: Option) -> Iterator[Finding]:
    layout, period = menu.layout, menu.calendar.period_name
    if option.power < POWER:
        message = (
            f"No test within the limits has {chance_in_words(POWER)} of a clear result. Allow a larger "
            "design.share, a longer test, or a design.budget for adding spend."
        )
        yield Finding("review", "Power", message)
    if not menu.has_belief:
        message = "Nothing says what effect to expect. Give a run, design.roi or test.effect."
        yield Finding("note", "Expected effect", message)
    if layout.past.sum() < 2 * option.span.measured_periods:
        message = (
            f"The data has {counted(int(layout.past.sum()), period)}, too few to rehearse a test of "
            f"{option.span.measured_periods} in full. The detectable effect is rough: add earlier rows."
        )
        yield Finding("review", "Short past", message)
    if menu.peaks[option.span.measured].any():
        message = (
            "These dates held a sales peak last year. The test will be noisier, and its result untypical."
        )
        yield Finding("review", "Dates", message)
    if (spend := layout.regions.spend) is not None and (recent := spend[:, layout.recent].sum(axis=1)).any():
        weight = recent[option.group].sum() / recent.sum() / layout.shares[option.group].sum()
        if not 1 / _UNLIKE < weight < _UNLIKE:
            message = (
                f"For their size, the tested markets spend {weight:.1f} times as much on the channel as the "
                "average, so their return may be untypical."
            )
            yield Finding("review", "Markets", message)
    message = (
        "Keep everything else the same in both groups, and don't move withheld money into the controls. "
        "Leave out markets that share media or customers with a tested one."
    )
    yield Finding("note", "Running it", message)


def _cost(option: Option, target: str) -> str:
    if np.isnan(option.spend):
        return ""
    if option.change > 0:
        return f" It costs {amount(option.spend)}, which would bring {amount(option.whole)} of {target}."
    return f" It saves {amount(option.spend)} of spend, and would give up {amount(option.whole)} of {target}."
