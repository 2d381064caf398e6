"""Figures in the wrong units: a column that changes them part-way, or one that is in thousands throughout."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from mmm.arrays import Floats, Mask
from mmm.config import Config
from mmm.config.fields import as_tuple
from mmm.dataset import DAYS_PER_YEAR, Calendar, Dataset, Finding
from mmm.formatting import listed
from mmm.inputs.assembly.feeds import Feed
from mmm.inputs.checks.levels import Step, odd_stretch, steps_in
from mmm.inputs.wording import in_markets

TARGET_FACTOR, OTHER_FACTOR = 30, 50
_NOTABLE_TARGET_FACTOR = 5
_NOTABLE_MEDIA_FACTOR = 30
_SUDDEN = 10
_BEYOND_ANY_BUDGET = 250
_FEW_STRAYS, _SOME_STRAYS = 0.1, 0.4
_TRICKLE = 0.1
_SLUMP = 0.6  # of the year round it
_LOWER_SALES, _LOWER_BUDGETS = 0.75, 0.5
_LEVEL_DAYS = 35
_NEAR_DAYS = 182
_CHANNELS_APART = 150
_LEAST_SPEND_SHARE = 0.002
Jump = tuple[Step, bool] | None
"""A step, and whether only a change of units explains it."""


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
    steady = steady_columns(dataset, wanted, config)
    series += [(name, places[name], values) for name, values in steady.items()]
    findings = []
    for name, place, values in (each for each in series if not is_declared_real(config, each[0])):
        calendar, rows = dataset.calendar, np.where(wanted, values, np.nan)
        if name in dataset.channels:
            jumps = list(_jumps_while_trading(rows, dataset, name))
        else:
            jumps = [_jump(row, name == target, calendar) for row in rows]
        found = {market: jump for market, jump in enumerate(jumps) if jump}
        sure = [market for market, (_, is_units) in found.items() if is_units]
        if markets := sure or list(found):
            where = in_markets(dataset, np.isin(np.arange(len(values)), markets))
            message = (
                f"{place}: it {found[markets[0]][0].described(calendar)}{where}. That looks like "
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


def steady_columns(dataset: Dataset, wanted: Mask, config: Config) -> dict[str, Floats]:
    """Controls and funnel columns that are always above 0, such as a price. Others have no level."""
    numeric = {
        name: values.astype(float) for name, values in dataset.controls.items() if values.dtype.kind == "f"
    }
    numeric |= {name: dataset.gauges[name] for name in config.funnel_columns}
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


def _jumps_while_trading(rows: Floats, dataset: Dataset, channel: str) -> Iterator[Jump]:
    """For each market. A business that closes for a while cuts its budgets to a trickle."""
    calendar = dataset.calendar
    for values, target, spend in zip(rows, dataset.target, dataset.spend, strict=True):
        if jump := _jump_in_media(values, calendar):
            closed = target < _SLUMP * _medians(target, calendar.periods_in(DAYS_PER_YEAR))
            jump = _jump_in_media(np.where(closed, np.nan, values), calendar)
            cut = _general_cuts(target, spend[np.array(dataset.paid) != channel].sum(axis=0), calendar)
            if jump and cut[jump[0].row :][: calendar.periods_in(_LEVEL_DAYS)].any():
                jump = _jump_in_media(np.where(closed | cut, np.nan, values), calendar) or (jump[0], False)
        yield jump


def _general_cuts(target: Floats, other_spend: Floats, calendar: Calendar) -> Mask:
    """A long or mild closure hardly shows against the year's median, but all budgets fall with sales."""
    falls = _has_fallen(target, _LOWER_SALES, calendar) & _has_fallen(other_spend, _LOWER_BUDGETS, calendar)
    # Budgets come back, unlike spend that has all gone over to thousands.
    return falls & _has_fallen(other_spend[::-1], _LOWER_BUDGETS, calendar)[::-1]


def _has_fallen(values: Floats, share: float, calendar: Calendar) -> Mask:
    """Where the level is under this share of its best in the half year before."""
    level = pd.Series(_medians(values, calendar.periods_in(_LEVEL_DAYS)))
    return np.asarray(level < share * level.rolling(calendar.periods_in(_NEAR_DAYS), min_periods=1).max())


def _medians(values: Floats, rows: int) -> Floats:
    return pd.Series(values).rolling(rows, min_periods=1, center=True).median().to_numpy()


def _is_borne_out(feed: Feed, dataset: Dataset) -> bool:
    """Whether spend and exposure keep their ratio, so that a jump in both is real."""
    if feed.channel not in dataset.paid:
        return False
    index = dataset.paid.index(feed.channel)
    spend, exposure = dataset.spend[:, index].sum(axis=0), dataset.activity[:, index].sum(axis=0)
    price = np.divide(spend, exposure, out=np.zeros_like(spend), where=exposure > 0)
    return bool(spend.any() and (spend != exposure).any()) and not steps_in(
        price, OTHER_FACTOR / 5, dataset.calendar
    )


def _jump(values: Floats, is_target: bool, calendar: Calendar) -> Jump:
    """In the target or a control."""
    steps = steps_in(values, _NOTABLE_TARGET_FACTOR if is_target else OTHER_FACTOR, calendar)
    # A level that comes and goes is a season.
    if not 0 < len(steps) <= 2 or (values < 0).mean() >= 0.05:
        return None
    before, after = (part[part > 0] for part in np.split(values, [step.row for step in steps])[:2])
    near = max(calendar.periods_in(_NEAR_DAYS), 6)
    lasting = Step(steps[0].row, float(np.median(before[-near:])), float(np.median(after[:near])))
    # A lockdown can take nearly all sales for a while.
    recovers = len(steps) > 1 and lasting.after < lasting.before
    return steps[0], min(lasting.factor, steps[0].factor) >= TARGET_FACTOR * (2 if recovers else 1)


def _jump_in_media(values: Floats, calendar: Calendar) -> Jump:
    return _apart_throughout(values, calendar) or _lone_step(values, calendar)


def _lone_step(values: Floats, calendar: Calendar) -> Jump:
    """Growth can hide a change of units from the whole history, but not from the rows on either side."""
    steps = steps_in(values, _SUDDEN, calendar)
    for step in steps:
        is_undone = any(other.rises != step.rises and other.factor**2 > 4 * step.factor for other in steps)
        last = np.flatnonzero(values[: step.row] > 0)[-1]
        # After a pause, a flight may start at any level.
        least = _NOTABLE_MEDIA_FACTOR if last == step.row - 1 else OTHER_FACTOR
        is_sudden = Step(step.row, values[last], values[step.row]).factor >= _SUDDEN
        if step.factor >= least and is_sudden and not is_undone and min(step.before, step.after) >= _TRICKLE:
            return step, False
    return None


def _apart_throughout(values: Floats, calendar: Calendar) -> Jump:
    """Flights differ by as much as units do, but their levels come and go."""
    found, month = odd_stretch(values, _NOTABLE_MEDIA_FACTOR, calendar), max(calendar.periods_in(28), 3)
    # A campaign starts with a few days' trial, and a paused one keeps a trickle of a few cents.
    if found is None or found.strays > _SOME_STRAYS or found.jump < _SUDDEN:
        return None
    if len(found.low) < month * (1 if found.step.factor > _BEYOND_ANY_BUDGET else 2):
        return None
    if np.median(found.low) < _TRICKLE:
        return (found.step, False) if (found.low != found.low.round(2)).any() else None
    is_sure = found.strays <= _FEW_STRAYS and min(found.step.factor, 2 * found.jump) >= OTHER_FACTOR
    return found.step, is_sure
