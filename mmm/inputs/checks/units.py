"""Figures in the wrong units: a column that changes them part-way, or one that is in thousands throughout."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.config import Config
from mmm.config.fields import as_tuple
from mmm.dataset import Calendar, Dataset, Finding
from mmm.formatting import amount, listed
from mmm.inputs.assembly.feeds import Feed
from mmm.inputs.wording import in_markets

TARGET_FACTOR, OTHER_FACTOR = 30, 50
_NOTABLE_TARGET_FACTOR = 5
_USUAL_FACTORS = np.array([1e2, 1e3, 1e6])
_LEEWAY = 2.5
_TRICKLE = 0.1
_CLEAR_GAP = 3
_NEAR_DAYS = 182
_CHANNELS_APART = 150
_LEAST_SPEND_SHARE = 0.002


@dataclass(frozen=True)
class Step:
    """A lasting change of level."""

    row: int
    before: float
    after: float

    @property
    def factor(self) -> float:
        return max(self.after / self.before, self.before / self.after)

    def described(self, calendar: Calendar) -> str:
        return (
            f"goes from about {amount(self.before)} to about {amount(self.after)} on "
            f"{calendar.dates[self.row]}, a factor of {amount(self.factor)}"
        )


def steps_in(values: Floats, factor: float, calendar: Calendar) -> list[Step]:
    """Where the positive values jump by the factor, and stay clear of their old level for a month or so."""
    rows = np.flatnonzero(values > 0)
    logs, span = np.log(values[rows]), 14 if calendar.frequency == "daily" else 4
    steps = []
    for at in np.flatnonzero(np.abs(np.diff(logs)) >= np.log(max(factor / 10, _CLEAR_GAP))) + 1:
        before, after = logs[max(at - span, 0) : at], logs[at : at + span]
        gap = max(after.min() - before.max(), before.min() - after.max())
        if min(len(before), len(after)) >= 3 and gap >= np.log(_CLEAR_GAP):
            step = Step(int(rows[at]), float(np.exp(np.median(before))), float(np.exp(np.median(after))))
            steps += [step] * (step.factor >= factor)
    return steps


def changed_units(
    feeds: list[Feed],
    dataset: Dataset,
    wanted: Mask,
    config: Config,
    places: dict[str, str],
    problems: list[str],
) -> list[Finding]:
    """Refuse jumps that only a change of units explains, and point out doubtful ones.

    `places` names the columns of the target and the controls.
    """
    target = config.data.target
    series = [(target, places[target], dataset.target)]
    series += [(feed.channel, feed.place, feed.values) for feed in feeds if not _is_borne_out(feed, dataset)]
    series += [(name, places[name], values) for name, values in steady_controls(dataset, wanted).items()]
    findings = []
    for name, place, values in (each for each in series if not is_declared_real(config, each[0])):
        least = _NOTABLE_TARGET_FACTOR if name == target else OTHER_FACTOR
        found: dict[int, tuple[list[Step], bool]] = {}
        for market, row in enumerate(np.where(wanted, values, np.nan)):
            # A level that comes and goes is a season or a flight.
            if 0 < len(steps := steps_in(row, least, dataset.calendar)) <= 2 and (row < 0).mean() < 0.05:
                verdict = _verdict(row, steps, name in dataset.channels, dataset.calendar)
                found |= {} if verdict is None else {market: (steps, verdict)}
        sure = [market for market, (_, is_units) in found.items() if is_units]
        if markets := sure or list(found):
            where = in_markets(dataset, np.isin(np.arange(len(values)), markets))
            message = (
                f"{place}: it {found[markets[0]][0][0].described(dataset.calendar)}{where}. That looks like "
                "a change of units or currency: convert it to one. If the change is real, set "
                f"data.real_jumps: [{name}]."
            )
            if sure:
                problems.append(message)
            else:
                findings.append(Finding("review", "Jump", message))
    return findings


def is_declared_real(config: Config, name: str) -> bool:
    return name in as_tuple(config.data.real_jumps)


def steady_controls(dataset: Dataset, wanted: Mask) -> dict[str, Floats]:
    """Those that are always above 0, such as a price. Others have no level to compare."""
    numeric = {
        name: values.astype(float) for name, values in dataset.controls.items() if values.dtype.kind == "f"
    }
    return {name: values for name, values in numeric.items() if not (values[wanted] <= 0).any()}


def odd_scales(dataset: Dataset, config: Config) -> Iterator[Finding]:
    """Spend that is out of all proportion to the target, or to other channels."""
    name, spend = config.data.target, dataset.spend * dataset.fitted[:, None]
    ratio = spend.sum() / np.abs(dataset.target[dataset.fitted]).sum()
    if config.data.target_type == "revenue" and ratio > 1 and not dataset.is_net.any():
        message = (
            f"Spend is {ratio:,.1f} times {name}. Check that both are in the same currency and scale or, "
            "if the target is a count, set data.target_type: conversions."
        )
        yield Finding("review", "Units", message)
    elif config.data.target_type == "revenue" and 0 < ratio < _LEAST_SPEND_SHARE:
        message = (
            f"Spend is only 1 in {1 / ratio:,.0f} of {name}. It is probably in thousands or other units, "
            "which would make every ROI too high by that factor. Give spend and the target in the same "
            "units."
        )
        yield Finding("review", "Units", message)
    if small := out_of_scale(dataset):
        message = (
            f"{listed(small)}: when running, over {_CHANNELS_APART} times smaller than every other channel. "
            "The likely cause is other units, such as thousands, which would make the ROI too high by that "
            "factor. Give all spend in the same units."
        )
        yield Finding("review", "Units", message)


def out_of_scale(dataset: Dataset) -> list[str]:
    """The channels below a wide gap in the usual spend of an active period."""
    spend = dataset.spend[:, :, dataset.window].sum(axis=0)
    usual = {
        name: np.median(row[row > 0]) for name, row in zip(dataset.paid, spend, strict=True) if row.any()
    }
    names = sorted(usual, key=usual.__getitem__)
    gaps = np.diff(np.log([usual[name] for name in names]))
    return names[: gaps.argmax() + 1] if len(gaps) and gaps.max() > np.log(_CHANNELS_APART) else []


def _is_borne_out(feed: Feed, dataset: Dataset) -> bool:
    """Whether spend and exposure keep their ratio, so that a jump in both is real."""
    if feed.channel not in dataset.paid:
        return False
    index = dataset.paid.index(feed.channel)
    spend, exposure = dataset.spend[:, index].sum(axis=0), dataset.activity[:, index].sum(axis=0)
    price = np.divide(spend, exposure, out=np.zeros_like(spend), where=exposure > 0)
    return bool((spend != exposure).any()) and not steps_in(price, OTHER_FACTOR / 5, dataset.calendar)


def _verdict(values: Floats, steps: list[Step], is_media: bool, calendar: Calendar) -> bool | None:
    """True if only units explain the first step, False if it is doubtful, None if it is ordinary."""
    before, after = (part[part > 0] for part in np.split(values, [step.row for step in steps])[:2])
    near = max(calendar.periods_in(_NEAR_DAYS), 6)
    levels = float(np.median(before[-near:])), float(np.median(after[:near]))
    factors = np.array([max(levels) / min(levels), steps[0].factor])
    if not is_media:
        # A lockdown can take nearly all sales for a while.
        recovers = len(steps) > 1 and levels[1] < levels[0]
        return bool(factors.min() >= TARGET_FACTOR * (2 if recovers else 1))
    # A campaign starts with a few days' trial, and a paused one keeps a trickle of spend.
    low, month = before if levels[0] < levels[1] else after, max(calendar.periods_in(28), 3)
    if min(levels) < _TRICKLE or len(low) < month:
        return None
    is_usual = (np.abs(np.log(factors[:, None] / _USUAL_FACTORS)) <= np.log(_LEEWAY)).any()
    return bool(is_usual and (factors.max() > _USUAL_FACTORS[0] * _LEEWAY or len(low) >= 2 * month))
