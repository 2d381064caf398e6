"""`design_test`."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
from threadpoolctl import threadpool_limits

from mmm.config.geo_test import GeoTestConfig, GeoTestSource, load_geo_test
from mmm.dataset import Calendar
from mmm.errors import InputError
from mmm.experiments.comparison.comparison import POWER
from mmm.experiments.design.layout import DesignLayout
from mmm.experiments.design.options import Menu, Option
from mmm.experiments.design.outlook import Outlook, recent_spend
from mmm.experiments.design.result import GeoDesign
from mmm.experiments.design.sizing import long_lengths, size_finding, widened
from mmm.experiments.regions import LONGEST_TEST, Regions, read_regions
from mmm.inputs import TableSource
from mmm.planning.dates import PERIODS_A_YEAR
from mmm.results import Run, RunSource, load

_FURTHEST_DAYS = 730
_WORTHWHILE_POWER = 0.1  # what a larger test must add


def design_test(
    config: GeoTestSource, data: TableSource | None = None, *, run: RunSource | None = None
) -> GeoDesign:
    """Choose a geo test's markets, dates and change of spend, and say what it could detect.

    Args:
        config: The test's YAML file, or the same as a dict.
        data: A DataFrame or file in place of `data.path`. Without either, a panel run's own data.
        run: A run, or its folder. The power is then against what it believes of `test.channel`.
    """
    config, fitted = load_geo_test(config), None if run is None else load(run)
    regions = _regions(config, data, fitted)
    calendar, first = _ahead(regions, config)
    outlook = Outlook.of(fitted, config, regions, calendar, first) if fitted else None
    planned = outlook.planned(calendar) if outlook else recent_spend(regions, first, len(calendar))
    _refuse_unknown_money(config, planned is not None)
    layout = DesignLayout.of(
        regions, config, first, None if planned is None else planned[:, first:].sum(axis=1) > 0
    )
    menu = Menu(config, layout, calendar, first, planned, outlook)
    with threadpool_limits(1):
        usual = _designed(menu)
        if usual.chosen.power >= POWER or config.test.end or not menu.has_belief:
            return usual
        config, layout = widened(config, layout)
        large = _designed(
            replace(menu, config=config, layout=layout, further_lengths=long_lengths(calendar, layout))
        )
    if large.chosen.power < min(POWER, usual.chosen.power + _WORTHWHILE_POWER):
        return usual
    return replace(large, notes=(size_finding(usual.chosen.power, "design.lengths"),))


def _designed(menu: Menu) -> GeoDesign:
    options = menu.options()
    return GeoDesign(menu, _chosen(options), options)


def _regions(config: GeoTestConfig, data: TableSource | None, run: Run | None) -> Regions:
    if data is None and config.data.path is None and run and run.dataset.is_panel:
        return Regions.of(run.dataset, config.test.channel)
    return read_regions(config, data)


def _ahead(regions: Regions, config: GeoTestConfig) -> tuple[Calendar, int]:
    """A calendar with room for any test, and the first row on which one could start."""
    test, calendar = config.test, regions.calendar
    last = calendar.ends[regions.now - 1].item()
    if test.start and not calendar.first_day <= test.start <= (test.end or test.start) <= last + timedelta(
        _FURTHEST_DAYS
    ):
        raise InputError(
            f"test: its dates are far from the data, {calendar.first_day} to {last}. A test is designed "
            "on the rows before it, at most two years ahead: correct the dates, or add rows."
        )
    if (
        test.start
        and test.end
        and calendar.periods_in((test.end - test.start).days + test.cooldown) > LONGEST_TEST
    ):
        raise InputError(f"test: it is over the limit of {LONGEST_TEST} {calendar.period_name}s. Shorten it.")
    waiting = calendar.periods_in(max(((test.end or test.start or last) - last).days, 0) + test.cooldown)
    calendar = calendar.resized(regions.now + waiting + PERIODS_A_YEAR[calendar.frequency] + 2)
    if not test.start:
        return calendar, regions.now
    return calendar, int(calendar.period_of(np.datetime64(test.start)))


def _refuse_unknown_money(config: GeoTestConfig, is_planned: bool) -> None:
    stated = [f"design.{key}" for key in ("budget", "roi") if getattr(config.design, key)]
    if stated and not is_planned and not isinstance(config.test.spend, float):
        raise InputError(
            f"{stated[0]} needs the channel's spend, and the data shows none lately. In test.spend, name its "
            "column or give the money to move; or give a run."
        )


def _chosen(options: list[Option]) -> Option:
    """The cheapest that has enough power, or else the most powerful.

    A holdout comes first, since it measures the spend that there is and needs no new money.
    """
    if strong := [option for option in options if option.power >= POWER]:
        return min(
            strong, key=lambda option: (option.change > 0, np.nan_to_num(option.spend), option.span.periods)
        )
    return max(options, key=lambda option: option.power)
