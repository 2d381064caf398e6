"""What in the data will limit the model."""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mmm.arrays import Floats, Mask
from mmm.config import Config
from mmm.dataset import DAYS_PER_YEAR, Dataset, Finding
from mmm.formatting import counted, listed
from mmm.inputs.assembly.controls import control_width
from mmm.inputs.checks.collinearity import moving_together
from mmm.inputs.checks.doubts import doubtful_roles
from mmm.inputs.checks.lift_findings import lift_findings
from mmm.inputs.checks.units import odd_scales, out_of_scale
from mmm.inputs.parsing.date_parts import STAND_IN
from mmm.inputs.wording import loose, spans

_GRAVITY = ("fail", "review", "note", "pass")
_ROWS_PER_COLUMN = 7  # Robyn's guide asks for 7 to 10.
_STEADY = 0.1
_FEW_PERIODS = 5
_TINY_SHARE = 0.005
_FEW = 7.0  # a count with a lower mean is 0 on over one row in a thousand
_OUTLIER_DEVIATIONS = 8
_SPIKE = 10
UNMATCHED_SHARE = 0.02
_TOTALS = ("total", "all", "national", "grandtotal", "allmarkets", "allregions")


def review(dataset: Dataset, config: Config) -> tuple[Finding, ...]:
    """Findings about the data, the gravest first. Those from reading it are in `dataset.findings`."""
    findings = [
        *doubtful_roles(dataset, config),
        *_stand_in_dates(config),
        *_short_history(dataset, config),
        *_weak_channels(dataset),
        *moving_together(dataset, config.data.target),
        *_unmatched_exposure(dataset),
        *_odd_targets(dataset, config),
        *odd_scales(dataset, config),
        *_spend_spikes(dataset),
        *lift_findings(dataset),
        *_market_named_total(dataset),
    ]
    return tuple(sorted(findings, key=lambda finding: _GRAVITY.index(finding.status)))


def _stand_in_dates(config: Config) -> Iterator[Finding]:
    if config.data.first_date == "unknown":
        yield Finding(
            "review",
            "Stand-in dates",
            f"Period 1 is shown as {STAND_IN}, so no date, weekday or month in the results is a true one, "
            "and peaks such as Black Friday are harder to find. Give the true date in data.first_date.",
        )


def _short_history(dataset: Dataset, config: Config) -> Iterator[Finding]:
    rows = dataset.fitted.sum(axis=1)
    markets = len(rows) if config.pooling == "partial" else 1
    columns = len(dataset.channels) / markets + control_width(dataset)
    calendar = dataset.calendar
    length = counted(int(rows.max()), calendar.period_name)
    if rows.max() < _ROWS_PER_COLUMN * columns:
        yield Finding(
            "review",
            "Few rows",
            f"{length} is {rows.max() / columns:.1f} rows for each channel and control; {_ROWS_PER_COLUMN} "
            "or more is advisable. Expect wide intervals. Add history, merge small channels or drop "
            "controls.",
        )
    years = rows.max() * calendar.period_days / DAYS_PER_YEAR
    if config.baseline.season and years < 1.95:
        yield Finding(
            "review" if years < 0.95 else "note",
            "Short history",
            f"{length} is under two years, so the yearly season is hard to tell from media. Add "
            "history if you can.",
        )


def _weak_channels(dataset: Dataset) -> Iterator[Finding]:
    names, period = np.array(dataset.channels), dataset.calendar.period_name
    media = dataset.media * dataset.in_window[:, None]
    periods = media.any(axis=0).sum(axis=1)
    if (idle := periods == 0).any():
        yield Finding(
            "review",
            "Idle channel",
            "No spend or activity in the window, and so no effect or ROI: "
            f"{listed(names[idle], len(names))}. Check the column, or remove the channel.",
        )
    if (rare := ~idle & (periods < _FEW_PERIODS)).any():
        each = listed(
            f"{name} ({counted(count, period)})"
            for name, count in zip(names[rare], periods[rare], strict=True)
        )
        yield Finding(
            "review",
            "Rare channel",
            f"Too few active {period}s to measure well: {each}. A lift test would help.",
        )
    mean = media.sum(axis=2) / dataset.in_window.sum(axis=1)[:, None]
    squares = ((media - mean[..., None]) ** 2 * dataset.in_window[:, None]).sum(axis=(0, 2))
    if (steady := ~idle & (squares < _STEADY**2 * (media**2).sum(axis=(0, 2)))).any():
        yield Finding(
            "review",
            "Steady channel",
            f"Varies by under {_STEADY:.0%}, so the data can hardly tell its effect from the baseline: "
            f"{listed(names[steady])}. Vary the spend, or run a lift test.",
        )
    share = dataset.window_spend.sum(axis=0) / dataset.window_spend.sum()
    if (tiny := (share > 0) & (share < _TINY_SHARE) & ~np.isin(dataset.paid, out_of_scale(dataset))).any():
        yield Finding(
            "note",
            "Small channel",
            f"Under {_TINY_SHARE:.1%} of spend, so probably lost in the noise: "
            f"{listed(np.array(dataset.paid)[tiny])}. Consider merging with a similar channel.",
        )


def _unmatched_exposure(dataset: Dataset) -> Iterator[Finding]:
    spend, exposure = (
        values[:, : len(dataset.paid)] * dataset.in_window[:, None]
        for values in (dataset.spend, dataset.activity)
    )
    for amount, other, topic, effect in (
        (spend, exposure, "Spend without exposure", "That spend counts as a cost with no effect"),
        (exposure, spend, "Exposure without spend", "That exposure counts as free"),
    ):
        unmatched = (amount > 0) & (other == 0)
        shares = {
            index: (amount * unmatched)[:, index].sum() / amount[:, index].sum()
            for index in np.flatnonzero(unmatched.any(axis=(0, 2)) & spend.any(axis=(0, 2)))
        }
        if shares:
            cases = "; ".join(
                f"{dataset.paid[index]}, {spans(dataset.calendar, unmatched[:, index])} "
                f"({'under 0.1%' if share < 0.001 else f'{share:.1%}'} of its total)"
                for index, share in sorted(shares.items(), key=lambda item: -item[1])
            )
            yield Finding(
                "review" if max(shares.values()) > UNMATCHED_SHARE else "note",
                topic,
                f"{cases}. {effect}: fill the gaps, or remove `exposure` to model the spend.",
            )


def _odd_targets(dataset: Dataset, config: Config) -> Iterator[Finding]:
    name, calendar = config.data.target, dataset.calendar
    unusual = np.zeros_like(dataset.fitted)
    for market, rows in enumerate(dataset.fitted):
        least_sd = np.sqrt(dataset.counting_variances[market])
        unusual[market, rows] = _stands_out(
            dataset.target[market, rows], calendar.frequency == "daily", least_sd
        )
    if unusual.any():
        markets = (
            f" in {listed(np.array(dataset.markets)[unusual.any(axis=1)], 3)}" if dataset.is_panel else ""
        )
        yield Finding(
            "review",
            "Outliers",
            f"{name} is far from its neighbours on {spans(calendar, unusual)}{markets}. Unless a "
            "holiday, control or campaign explains that, correct it, add a control or list it in "
            "data.exclude.",
        )
    expects_zeros = dataset.is_net | ((dataset.counting_variances > 0) & (dataset.counting_variances < _FEW))
    if (empty := dataset.fitted & (dataset.target <= 0) & ~expects_zeros[:, None]).any():
        yield Finding(
            "note",
            "Zero target",
            f"{name} is 0 or less on {spans(calendar, empty)}, and is fitted as such. "
            "If it is unknown there, leave the cell blank.",
        )


def _stands_out(values: Floats, is_daily: bool, least_sd: float) -> Mask:
    """Far from the median of the neighbours, which in daily data are the same weekday's."""
    stride = 7 if is_daily else 1
    if len(values) <= 6 * stride:
        return np.zeros(len(values), bool)
    padded = np.pad(values, 3 * stride, constant_values=np.nan)
    around = sliding_window_view(padded, 6 * stride + 1)[:, ::stride]
    distance = np.abs(values - np.nanmedian(np.delete(around, 3, axis=1), axis=1))
    deviation = max(1.4826 * float(np.median(distance)), 0.02 * float(np.abs(values).mean()), least_sd)
    return distance > _OUTLIER_DEVIATIONS * deviation


def _spend_spikes(dataset: Dataset) -> Iterator[Finding]:
    spikes = []
    for name, spend in zip(dataset.paid, dataset.spend.sum(axis=0), strict=True):
        active = spend[spend > 0]
        if len(active) >= 20 and spend.max() > _SPIKE * np.quantile(active, 0.9):
            spikes.append(f"{name} on {dataset.calendar.dates[spend.argmax()]} ({spend.max():,.0f})")
    if spikes:
        yield Finding(
            "review",
            "Spend spike",
            f"Over {_SPIKE} times the channel's other high {dataset.calendar.period_name}s: "
            f"{listed(spikes)}. Look for a typing error, or an invoice that covers a longer time.",
        )


def _market_named_total(dataset: Dataset) -> Iterator[Finding]:
    if len(dataset.markets) > 1 and (totals := [name for name in dataset.markets if loose(name) in _TOTALS]):
        message = (
            f'The market "{totals[0]}" may be the sum of the others, which would count all twice. If '
            "so, delete it."
        )
        yield Finding("review", "Markets", message)
