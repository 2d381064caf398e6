"""One total, written again in every market, or in every row of its week or month."""

from dataclasses import replace

import numpy as np

from mmm.arrays import Floats, Ints, Mask
from mmm.config import Config
from mmm.config.fields import as_tuple
from mmm.dataset import Calendar, Finding
from mmm.formatting import in_full
from mmm.inputs.assembly.feeds import Feed
from mmm.inputs.assembly.spreading import shared_among_markets

_NEARLY_ALWAYS = 0.9
_FEWEST_CASES = 6
_UNEQUAL_SIZES = 1.5


def stated_repeats(config: Config, channel: str) -> tuple[str, ...]:
    return as_tuple(config.media[channel].repeated_over) if channel in config.media else ()


def repeats_setting(channel: str) -> str:
    return f"media.{channel}.repeated_over"


def counted_once(feed: Feed, config: Config, calendar: Calendar, sizes: Floats, problems: list[str]) -> Feed:
    """Share out what the config calls a repeated total. Exposure follows, if it is repeated too."""
    values = feed.values
    for kind in stated_repeats(config, feed.channel):
        if kind == "markets" and _same_in_markets(values).all():
            shared = shared_among_markets(np.nan_to_num(values).max(axis=0), sizes * (values > 0))
            values = np.where(values > 0, shared, values)
        elif kind in ("week", "month") and (
            found := _constant_spans(_with_zeros(feed, values), calendar, kind)
        ):
            values = values / found[1]
        elif kind not in ("rows", "none") and feed.is_spend:
            where = "in every market" if kind == "markets" else f"in all the rows of each {kind}"
            problems.append(
                f"{feed.place}: it isn't the same {where}. Correct it, or remove {kind} from "
                f"{repeats_setting(feed.channel)}."
            )
    return replace(feed, values=values)


def unexplained_repeats(
    feed: Feed, config: Config, calendar: Calendar, sizes: Floats, problems: list[str]
) -> list[Finding]:
    """Refuse spend that looks like a repeated total, unless the config says what it is."""
    stated, setting = stated_repeats(config, feed.channel), repeats_setting(feed.channel)
    if not feed.is_spend or feed.is_spread or "none" in stated:
        return []
    values, findings = feed.values, []
    same = _same_in_markets(values)
    if "markets" not in stated and len(same) >= _FEWEST_CASES and same.mean() >= _NEARLY_ALWAYS:
        spending = (values > 0).any(axis=1)
        size = sizes[spending].max(axis=1)
        differ = size.max() > _UNEQUAL_SIZES * size.min()
        message = (
            f"{feed.place}: it is identical in all {spending.sum()} "
            f"markets{', whose sizes differ widely' * bool(differ)}, and may be one national figure. If so, "
            f"set {setting}: markets, and {in_full(np.nan_to_num(values).max(axis=0).sum())} is shared "
            f"among them. If each market spent that much, {in_full(np.nansum(values))} in all, set "
            f"{setting}: none."
        )
        if differ:
            problems.append(message)
        else:
            findings.append(Finding("review", "Repeated total", message))
    for kind in () if {"week", "month"} & set(stated) else ("month", "week"):
        if (found := _constant_spans(_with_zeros(feed, values), calendar, kind)) and _look_like_totals(
            values, *found
        ):
            problems.append(
                f"{feed.place}: it is the same in all the rows of each {kind}, and may be the {kind}'s "
                f"total. If so, set {setting}: {kind}. If each {calendar.period_name} cost that much, "
                f"{in_full(np.nansum(values))} in all, set {setting}: none."
            )
            break
    return findings


def _same_in_markets(values: Floats) -> Mask:
    """For each period in which several markets spend: whether they all spend the same."""
    spending = values > 0
    low, high = np.where(spending, values, np.inf).min(axis=0), np.where(spending, values, 0).max(axis=0)
    return (low == high)[spending.sum(axis=0) > 1]


def _constant_spans(values: Floats, calendar: Calendar, kind: str) -> tuple[Ints, Ints] | None:
    """If no week or month holds two figures: each period's span, and how many periods a whole one has."""
    step = int(calendar.period_days)
    if step >= (7 if kind == "week" else 28):
        return None
    # Beyond the data too, so that part of a month gets part of its total.
    margin, periods = 31, len(calendar)
    days = calendar.dates[0] + np.arange(-margin, periods + margin) * step
    if kind == "week":
        choices = [(days.astype(int) + weekday) // 7 for weekday in range(7)]
    else:
        starts = days - (calendar.dates[0] - calendar.starts[0])
        choices = [each.astype("datetime64[M]").astype(int) for each in (days, starts, starts + step // 2)]
    for spans in choices:
        inside = spans[margin:-margin] - spans[0]
        firsts = np.unique(inside, return_index=True)[1]
        if not (np.fmax.reduceat(values, firsts, axis=1) > np.fmin.reduceat(values, firsts, axis=1)).any():
            return inside, np.bincount(spans - spans[0])[inside]
    return None


def _with_zeros(feed: Feed, values: Floats) -> Floats:
    """A figure in just one of a month's rows isn't repeated, so the empty ones must count."""
    return np.where(feed.blank if feed.reach is None else feed.blank | (feed.absent & feed.reach), 0, values)


def _look_like_totals(values: Floats, spans: Ints, lengths: Ints) -> bool:
    """Whether the figure is new in most spans, and shows no sign of having been divided by their length."""
    firsts = np.unique(spans, return_index=True)[1]
    figures, length = np.nan_to_num(values[:, firsts]), lengths[firsts]
    spent = figures > 0
    is_new = (np.diff(figures, axis=1) != 0) & spent[:, 1:]
    if is_new.any(axis=0).sum() < _FEWEST_CASES or is_new.sum() < 0.5 * spent.sum():
        return False
    whole = figures * length
    is_divided = (np.abs(whole - whole.round()) <= 0.00501 * length)[spent & (figures % 1 != 0)]
    return not (len(is_divided) >= 0.25 * spent.sum() and is_divided.mean() >= _NEARLY_ALWAYS)
