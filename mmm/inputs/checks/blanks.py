"""Tell blanks that mean "nothing ran" from a feed that broke."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mmm.arrays import Mask
from mmm.config import Config
from mmm.config.data import Blanks
from mmm.dataset import Calendar, Dataset, Finding
from mmm.formatting import counted, listed
from mmm.inputs.assembly.feeds import Feed
from mmm.inputs.wording import in_markets, spans

BLANK_SPEND = "Blank spend"
_LONG_DAYS, _QUARTER_DAYS, _HALF_YEAR_DAYS = 28, 91, 182
_CARRYOVER_DAYS = 21
_HABIT = 3
_OUT_OF_LINE = 4


def stated_blanks(config: Config, channel: str) -> Blanks | None:
    return config.channels[channel].blanks or config.data.blanks


def unexplained(feed: Feed, dataset: Dataset) -> Mask:
    """The feed's blanks, but for exposure that is blank because nothing was spent."""
    if not feed.role.endswith(".exposure"):
        return feed.blank
    return feed.blank & (dataset.spend[:, dataset.paid.index(feed.channel)] > 0)


def broken_feeds(feeds: list[Feed], dataset: Dataset, fitted: Mask, config: Config) -> Iterator[str]:
    """The problems: long blank blocks, among the `fitted` rows, in channels that otherwise have figures."""
    for feed in (feed for feed in feeds if not stated_blanks(config, feed.channel)):
        blocks = _odd_blocks(feed, unexplained(feed, dataset), fitted, dataset.calendar)
        if blocks.any():
            length = counted(int(blocks.any(axis=0).sum()), dataset.calendar.period_name)
            setting = _setting(config, feed.channel)
            yield (
                f"{feed.place}: it is blank on {spans(dataset.calendar, blocks)} ({length})"
                f"{in_markets(dataset, blocks)}, unlike the rest of it. If the channel didn't "
                f"run then, write 0 or set {setting}: zero. If the figures are missing, fill them in or set "
                f"{setting}: unknown, which leaves those dates out of the fit."
            )


def settle_blanks(feeds: list[Feed], dataset: Dataset, fitted: Mask, config: Config) -> Dataset:
    """The dataset without a target where media is unknown, and with findings about its blanks."""
    calendar, findings = dataset.calendar, []
    unknown = np.zeros_like(fitted)
    zeros: dict[str, int] = {}
    for feed in feeds:
        stated = stated_blanks(config, feed.channel)
        beyond = np.zeros_like(fitted) if feed.reach is None else feed.absent & ~feed.reach
        holes = _odd_blocks(feed, feed.absent, fitted, calendar) & ~beyond
        if stated == "unknown":
            unknown |= unexplained(feed, dataset) | holes | beyond
            continue
        if count := int(feed.blank.sum()):
            zeros[feed.channel] = zeros.get(feed.channel, 0) + count
        if not stated and not feed.role.endswith(".exposure") and holes.any():
            message = (
                f"{feed.place}: there is no row on {spans(calendar, holes)}{in_markets(dataset, holes)}, "
                f"which is taken as no spend. If rows are missing, set {_setting(config, feed.channel)}: "
                "unknown; if not, zero."
            )
            findings.append(Finding("review", "Missing spend", message))
    if zeros:
        each = listed(f"{name} ({count:,})" for name, count in zeros.items())
        message = f"{counted(sum(zeros.values()), 'blank cell')} read as no spend or activity, in {each}."
        findings.append(Finding("note", BLANK_SPEND, message))
    left_out = unknown.copy()
    for lag in range(1, calendar.periods_in(_CARRYOVER_DAYS) + 1):
        left_out[:, lag:] |= unknown[:, :-lag]
    if (left_out := left_out & fitted).any():
        message = (
            f"Some media is unknown on {spans(calendar, unknown)}. So {spans(calendar, left_out)}, which "
            "allows for its carryover, is left out of the fit."
        )
        findings.append(Finding("note", "Unknown spend", message))
    target = np.where(left_out, np.nan, dataset.target)
    return replace(dataset, target=target, findings=(*dataset.findings, *findings))


def runs_of(cells: Mask) -> list[slice]:
    edges = np.flatnonzero(np.diff(cells, prepend=False, append=False))
    return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]


def _setting(config: Config, channel: str) -> str:
    return f"{'media' if channel in config.media else 'organic'}.{channel}.blanks"


def _odd_blocks(feed: Feed, empty: Mask, fitted: Mask, calendar: Calendar) -> Mask:
    blocks = np.zeros_like(empty)
    for market in np.flatnonzero((empty & fitted).any(axis=1) & (feed.values > 0).any(axis=1)):
        rows = np.flatnonzero(fitted[market])
        for run in _odd_runs(empty[market, rows], calendar):
            blocks[market, rows[run]] = True
    return blocks


def _odd_runs(empty: Mask, calendar: Calendar) -> list[slice]:
    """Where empty runs are the habit, the few that dwarf the rest; otherwise any long one."""
    runs = sorted(runs_of(empty), key=lambda run: run.start - run.stop)
    lengths = [run.stop - run.start for run in runs]
    written = max((run.stop - run.start for run in runs_of(~empty)), default=0)
    is_steady = empty.mean() <= 0.5 or written >= calendar.periods_in(_HALF_YEAR_DAYS)
    long = max(2, calendar.periods_in(_LONG_DAYS))
    if len(runs) < _HABIT:
        return [run for run, length in zip(runs, lengths, strict=True) if is_steady and length >= long]
    for count in range(1, _HABIT):
        # Single blanks here and there are slips, not flights, so a month's block stands out from them.
        is_flighted = sum(lengths[count:]) > 0.1 * (len(empty) - sum(lengths[:count]))
        shortest = max(long, calendar.periods_in(_QUARTER_DAYS) * is_flighted, _OUT_OF_LINE * lengths[count])
        if lengths[count - 1] >= shortest and (is_steady or len(runs) - count >= _HABIT):
            return runs[:count]
    return []
