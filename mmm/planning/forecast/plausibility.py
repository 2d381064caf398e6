"""Whether a forecast's inputs are near what the model saw, and whether its result could happen.

An input a little outside gets a finding. One far outside is refused: it is usually in other units, and the
model could say nothing about it even if it were meant.
"""

from collections.abc import Iterator

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import Dataset, Finding
from mmm.errors import refuse
from mmm.formatting import amount, counted, listed
from mmm.model import interval
from mmm.planning.forecast.prediction import Prediction
from mmm.planning.schedule import Schedule
from mmm.results import Run

# How far a control lies outside the range that was seen, in widths of that range.
_CONTROL_UNTRIED, _CONTROL_DOUBTFUL, _CONTROL_FAR = 0.5, 2.0, 10.0
_DECISIVE = 0.5  # of the usual target: a doubtful control that moves it this much is refused too
# Media as a multiple of the most that was seen, and of the usual amount when the channel runs.
_MEDIA_UNTRIED, _MEDIA_FAR, _MEDIA_TINY = 1.5, 25.0, 0.01
_TARGET_FAR = 10.0  # times the most that was seen


def check_inputs(run: Run, schedule: Schedule, rows: slice, stated: list[str]) -> list[Finding]:
    """Findings on the media and controls of `rows`, or a refusal. `stated` are the plan's own channels."""
    dataset = run.dataset
    found = [*_high_media(dataset, schedule, rows), *_tiny_media(dataset, schedule, rows, stated)]
    for name, values in dataset.controls.items():
        if values.dtype.kind == "f":
            found += _outlying_control(run, schedule, rows, name)
    return _unless_failed(found)


def check_result(run: Run, schedule: Schedule, rows: slice, prediction: Prediction) -> list[Finding]:
    """Findings on a prediction, or a refusal if the target could not take such values."""
    dataset, point, target = run.dataset, prediction.point, run.config.data.target
    seen = np.where(dataset.fitted, dataset.target, 0.0)
    remedy = "Check the plan's values and units, choose nearer dates, or test the model with `mmm validate`."
    found = []
    if (huge := ~(np.abs(point) <= _TARGET_FAR * np.abs(seen).max(axis=1, keepdims=True))).any():
        market, row, place = _first(dataset, schedule, rows, huge)
        message = (
            f"{target} {place} comes to {amount(point[market, row])}, and the most that the model saw is "
            f"{amount(seen[market].max())}. {remedy}"
        )
        found.append(Finding("fail", "Impossible forecast", message))
    elif (negative := (point < 0) & (seen.min(axis=1, keepdims=True) >= 0)).any():
        # Where the target is often near 0, a sum of effects may dip just below it.
        surely = negative & (interval(prediction.paths)[1] < 0)
        is_impossible = surely.any() or point.sum() < 0 <= seen.min()
        market, row, place = _first(dataset, schedule, rows, surely if surely.any() else negative)
        periods = counted(int(negative.any(axis=0).sum()), dataset.calendar.period_name)
        message = (
            f"{target} was never negative, but its forecast is negative in {periods}, such as "
            f"{amount(point[market, row])} {place}. {remedy}"
        )
        found.append(Finding("fail" if is_impossible else "review", "Negative forecast", message))
    return _unless_failed(found)


def _unless_failed(findings: list[Finding]) -> list[Finding]:
    refuse(each.message for each in findings if each.status == "fail")
    return findings


def _outlying_control(run: Run, schedule: Schedule, rows: slice, name: str) -> Iterator[Finding]:
    dataset = run.dataset
    values = np.where(schedule.present[:, rows], schedule.controls[name][:, rows], np.nan)
    seen, inside = dataset.controls[name].astype(float), dataset.in_window
    low = seen.min(axis=1, keepdims=True, where=inside, initial=np.inf)
    high = seen.max(axis=1, keepdims=True, where=inside, initial=-np.inf)
    beyond, width = np.maximum(low - values, values - high), high - low
    if not (untried := beyond > _CONTROL_UNTRIED * width).any():
        return
    is_term = [term.reading is not None and term.component == name for term in run.structure.baseline.terms]
    effect = beyond * np.abs(run.model.headline_baseline[:, is_term])
    usual = np.abs(dataset.target).mean(axis=1, keepdims=True, where=dataset.fitted)
    far = (beyond > _CONTROL_FAR * width) | (beyond > _CONTROL_DOUBTFUL * width) & (
        effect > _DECISIVE * usual
    )
    # A control that never varied has no effect to go wrong, and a value that another market had is no slip.
    far &= (width > 0) & ((values < low.min()) | (values > high.max()))
    market, row, place = _first(dataset, schedule, rows, far if far.any() else untried)
    stated = f'"{name}" is {values[market, row]:,.6g} {place}, and the model saw only {low[market, 0]:,.6g}'
    if not width[market, 0]:
        yield Finding("review", "Untried controls", f"{stated}. Its effect is unknown, and left out.")
        return
    stated += f" to {high[market, 0]:,.6g}."
    if far.any():
        remedy = "It can't forecast so far outside that. Check the value and its units."
        yield Finding("fail", "Untried controls", f"{stated} {remedy}")
    else:
        yield Finding("review", "Untried controls", f"{stated} Its effect is carried on in a straight line.")


def _high_media(dataset: Dataset, schedule: Schedule, rows: slice) -> Iterator[Finding]:
    names, media = np.array(dataset.channels), schedule.media[..., rows]
    planned, seen = media.max(axis=2), dataset.media[..., dataset.window].max(axis=2)
    if (unknown := ((planned > 0) & (seen == 0)).any(axis=0)).any():
        where = " in some of these markets" if dataset.is_panel else ""
        message = f"{listed(names[unknown])} never ran{where} in the model's window"
        yield Finding("review", "Never ran", f"{message}, so it is given no effect there.")
    # An amount that another market had is no slip.
    most = np.where(seen > 0, np.maximum(_MEDIA_FAR * seen, seen.max(axis=0)), np.inf)
    for channel in np.flatnonzero((planned > most).any(axis=0)):
        market, row, place = _first(dataset, schedule, rows, media[:, channel] > most[:, [channel]])
        message = (
            f'"{names[channel]}" {place} is {media[market, channel, row] / seen[market, channel]:,.0f} times '
            "the most that the model saw. It can't forecast so far outside that. "
            "Check the amount and its units."
        )
        yield Finding("fail", "Untried spend", message)
    if (beyond := ((planned > _MEDIA_UNTRIED * seen) & (seen > 0)).any(axis=0)).any():
        message = (
            f"The plan takes {listed(names[beyond])} over {_MEDIA_UNTRIED:g} times as high as the model has "
            "ever seen. There the response is extrapolated: check the plan's units."
        )
        yield Finding("review", "Untried spend", message)


def _tiny_media(dataset: Dataset, schedule: Schedule, rows: slice, stated: list[str]) -> Iterator[Finding]:
    """A plan in thousands, or in shares of a budget, would pass for one that switches media off."""
    funded, tiny = [], []
    for name in stated:
        channel = dataset.channels.index(name)
        planned, seen = (
            _amounts(each, channel)[:, part] for each, part in ((schedule, rows), (dataset, dataset.window))
        )
        if (markets := planned.any(axis=1) & seen.any(axis=1)).any():
            planned, seen = planned[markets], seen[markets]
            funded.append(name)
            tiny += [name] * bool(planned.max() < _MEDIA_TINY * np.median(seen[seen > 0]))
    if tiny:
        message = (
            f"The plan gives {listed(tiny)} under {_MEDIA_TINY:.0%} of the usual amount in every "
            f"{dataset.calendar.period_name}. Use the data's units, not thousands or shares, and 0 for none."
        )
        is_all_spend = set(funded) & set(dataset.paid) <= set(tiny)
        yield Finding("fail" if is_all_spend else "review", "Tiny spend", message)


def _amounts(source: Schedule | Dataset, channel: int) -> Floats:
    """(markets, rows): what a plan states, which is spend or an organic channel's volume."""
    return source.spend[:, channel] if channel < source.spend.shape[1] else source.media[:, channel]


def _first(dataset: Dataset, schedule: Schedule, rows: slice, where: Mask) -> tuple[int, int, str]:
    """The market and row of the earliest cell of `where` (markets, `rows`), and its place in words."""
    row, market = map(int, np.argwhere(where.T)[0])
    in_market = f" in {dataset.markets[market]}" * dataset.is_panel
    return market, row, f"on {schedule.calendar.dates[rows][row]}{in_market}"
