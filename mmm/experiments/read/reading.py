"""`read_test`."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
from threadpoolctl import threadpool_limits

from mmm.arrays import Mask
from mmm.config.fields import as_tuple
from mmm.config.geo_test import ExperimentConfig, GeoTestSource, load_geo_test
from mmm.dataset import Finding
from mmm.errors import InputError, refuse
from mmm.experiments.comparison import GeoSeries, compare
from mmm.experiments.read.broken_rows import broken_rows
from mmm.experiments.read.money import money_of
from mmm.experiments.read.result import Reading
from mmm.experiments.regions import LONGEST_TEST, Regions, read_regions
from mmm.experiments.span import Span
from mmm.formatting import listed
from mmm.inputs import TableSource
from mmm.inputs.wording import spans

_LASTING_DAYS = 3  # real markets lose a day or two to a storm


def read_test(config: GeoTestSource, data: TableSource | None = None) -> Reading:
    """What a change of spend in some markets did to their target, judged from the other markets.

    Args:
        config: The test's YAML file, or the same as a dict.
        data: A DataFrame or file in place of `data.path`.
    """
    config = load_geo_test(config)
    test = config.test
    needs = {"markets": "where spend changed", "start": "its first day", "end": "its last day"}
    refuse(f"test.{key} is missing. Give {what}." for key, what in needs.items() if not getattr(test, key))
    regions = read_regions(config, data)
    tested, named, left_out = regions.groups(
        {"test.markets": test.markets, "test.controls": test.controls, "test.leave_out": test.leave_out}
    )
    span = _span(regions, test)
    refuse(_gaps_in_the_test(regions, tested, span))
    offered = named if named.any() else ~tested & ~left_out
    past = regions.past_rows(span.measured.start, tested, offered)
    rows = past.copy()
    rows[span.measured] = True
    controls, findings = regions.usable(offered, past, rows)
    refuse(_nothing_to_compare(regions, tested, controls, past))
    if config.data.target not in as_tuple(config.data.real_jumps):
        controls, notes = _unbroken(regions, config.data.target, tested, controls, past, span)
        findings += notes
        refuse(_nothing_to_compare(regions, tested, controls, past))
    sales = regions.adjusted(test.adjust_for, tested | controls, past)[:, rows]
    series = GeoSeries.build(
        sales[tested], sales[controls], int(past.sum()), np.flatnonzero(rows), regions.calendar.frequency
    )
    with threadpool_limits(1):
        comparison = compare(series)
    money = money_of(regions, test, span, tested, controls, past)
    return Reading(config, regions, tested, controls, span, comparison, money, tuple(findings))


def _span(regions: Regions, test: ExperimentConfig) -> Span:
    assert test.start and test.end
    calendar, known = regions.calendar, regions.known
    first, last = calendar.starts[known.start].item(), calendar.ends[known.stop - 1].item()
    span = (
        Span.of(calendar, test.start, test.end, test.cooldown)
        if first <= test.start <= test.end <= last
        else None
    )
    if span is None or span.end + timedelta(test.cooldown) > last:
        cooldown = f" and a cooldown of {test.cooldown} days" if test.cooldown else ""
        raise InputError(
            f"test: {test.start} to {test.end}{cooldown} is not within the data, {first} to {last}. "
            "Correct the dates, or add the missing rows."
        )
    if span.measured_periods > LONGEST_TEST:
        raise InputError(
            f"test: it covers {span.measured_periods:,} {calendar.period_name}s, and the limit is "
            f"{LONGEST_TEST}. Check the dates, or set data.sum_into: weeks."
        )
    return span


def _gaps_in_the_test(regions: Regions, tested: Mask, span: Span) -> Iterator[str]:
    missing = np.zeros_like(regions.sales, bool)
    missing[tested, span.measured] = np.isnan(regions.sales[tested, span.measured])
    if missing.any():
        yield (
            f"test.markets: {listed(regions.names(missing.sum(axis=1) > 0))} has no target on "
            f"{spans(regions.calendar, missing)}, within the test. Add those rows, take them off "
            "data.exclude, or move the market to test.leave_out."
        )


def _unbroken(
    regions: Regions, target: str, tested: Mask, controls: Mask, past: Mask, span: Span
) -> tuple[Mask, list[Finding]]:
    """The controls whose rows can be trusted. In a tested market, such rows would pass for an effect."""
    broken, used = np.zeros_like(regions.sales, bool), tested | controls
    broken[used] = broken_rows(regions.sales[used], past, span.measured)

    def described(markets: Mask) -> str:
        return (
            f"{target} in {listed(regions.names(markets & broken.any(axis=1)))} is ten times beyond its "
            f"earlier range on {spans(regions.calendar, broken & markets[:, None])}, as when a feed stops"
        )

    lasting = broken.sum(axis=1) >= regions.calendar.periods_in(_LASTING_DAYS)
    if (tested & lasting).any():
        raise InputError(
            f"test.markets: {described(tested & lasting)}. Correct those rows, or move the market to "
            f"test.leave_out. If the test did that, set data.real_jumps: [{target}]."
        )
    notes = [Finding("review", "Left out", f"{described(lasting)}.")] if lasting.any() else []
    if broken[tested].any():
        message = f"{described(tested)}. That counts as the test's effect: if it wasn't, use test.leave_out."
        notes.append(Finding("review", "Tested markets", message))
    return controls & ~lasting, notes


def _nothing_to_compare(regions: Regions, tested: Mask, controls: Mask, past: Mask) -> Iterator[str]:
    if not controls.any():
        yield (
            "No market is left to compare with. A control needs a target in every row, before and during the "
            "test: add such markets, or test fewer."
        )
    if (idle := tested & ~regions.sales[:, past].any(axis=1)).any():
        yield (
            f"test.markets: {listed(regions.names(idle))} has a target of 0 throughout the past, so nothing "
            "predicts it. Move it to test.leave_out."
        )
