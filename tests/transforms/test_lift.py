"""What a model says a lift test would measure, against a day-by-day count."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import plain_formulas as plain
import pytest
from small_markets import market, settings

from mmm.config import load_config
from mmm.dataset import LiftTest
from mmm.inputs import read_dataset
from mmm.model import Structure

SHAPES = {"none": (1, 1), "geometric": (0.6, 1), "weibull_cdf": (1.3, 4), "weibull_pdf": (2.5, 3.5)}
SLOPE, HALF, COEFFICIENT = 1.7, 1500.0, 900.0
MONDAY = date(2022, 6, 6)


def structure_of(kind, saturation="hill", table=None, **data):
    channel = {"adstock": kind, "saturation": saturation, "drift": False}
    config = load_config(settings(media={"tv": channel, "radio": channel}, data=data, baseline="none"))
    return Structure.build(config, read_dataset(config, market() if table is None else table))


def predicted(structure, *tests):
    cells = (1, *structure.dataset.active.shape)
    kind = structure.config.media["tv"].adstock.kind
    shapes = np.tile(plain.shape_of(kind, *SHAPES[kind], SLOPE, HALF), (*cells, 1))
    return structure.lifts(shapes, np.full(cells, COEFFICIENT), tests)[0]


def counted(structure, test, market_index=0):
    """Each measured day loses its share of its period's response, at the spend that was left on that day."""
    dataset, channel = structure.dataset, structure.config.media["tv"]
    calendar, media = dataset.calendar, dataset.media[market_index, dataset.channel_index(test.channels[0])]
    weights = plain.lag_weights(channel.adstock.kind, *SHAPES[channel.adstock.kind], len(media))
    days = np.arange(calendar.edges[0], calendar.edges[-1])
    rows, lengths = np.searchsorted(calendar.edges, days, "right") - 1, np.diff(calendar.edges).astype(int)
    start, end = np.datetime64(test.start), np.datetime64(test.end)
    is_off = (days <= end) & ((days >= start) | (test.scope == "total"))
    left_on = 1 - test.withheld * is_off
    earlier = plain.adstock(media * np.bincount(rows, left_on) / lengths, np.r_[0, weights[1:]])
    stocks = plain.adstock(media, weights)[rows], earlier[rows] + weights[0] * media[rows] * left_on
    full, reduced = (plain.hill(s, SLOPE, HALF) if channel.saturation.kind == "hill" else s for s in stocks)
    is_measured = (days >= start) & (days <= end + np.timedelta64(test.cooldown, "D"))
    return COEFFICIENT * test.share * ((full - reduced) / lengths[rows])[is_measured].sum()


def random_test(rng, scope, *, ends_with_its_week):
    start = MONDAY + timedelta(int(rng.integers(0, 300)))
    end = start + timedelta(int(rng.choice([0, 2, 9, 30, 60])))
    if ends_with_its_week:
        end += timedelta(6 - end.weekday())
    share, withheld = rng.choice([1, 0.3], 2)
    return {"channels": ("tv",), "start": start, "end": end, "lift": 1.0, "scope": scope} | {
        "share": share,
        "withheld": withheld,
    }


@pytest.mark.parametrize("scope", ["immediate", "total"])
@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize(
    ("saturation", "has_cooldown", "ends_with_its_week"),
    # Where a week is part test and part cooldown, the product saturates its average spend and the count
    # each day's, so only a straight response makes them equal.
    [("hill", False, False), ("hill", True, True), ("none", True, False)],
)
def test_predictions_equal_the_count(kind, scope, saturation, has_cooldown, ends_with_its_week):
    structure, rng = structure_of(kind, saturation), np.random.default_rng(1000)
    tests = [
        LiftTest(
            **random_test(rng, scope, ends_with_its_week=ends_with_its_week),
            cooldown=int(rng.integers(1, 40)) * has_cooldown,
        )
        for _ in range(25)
    ]
    expected = [counted(structure, test) for test in tests]
    assert np.count_nonzero(expected) > 15
    np.testing.assert_allclose(predicted(structure, *tests), expected, rtol=1e-9, atol=1e-6)


@pytest.mark.parametrize(
    ("frequency", "start", "data"),
    [
        ("D", "2022-05-01", {}),
        ("MS", "2020-01-01", {}),
        ("ME", "2020-01-31", {}),
        ("7D", "2022-01-02", {"date_marks": "end"}),
    ],
)
def test_other_calendars(frequency, start, data):
    structure = structure_of("geometric", table=market(frequency=frequency, start=start), **data)
    test = LiftTest(("tv",), date(2022, 5, 11), date(2022, 7, 20), 1.0)
    assert predicted(structure, test)[0] == pytest.approx(counted(structure, test), rel=1e-9)


@pytest.mark.parametrize("scope", ["immediate", "total"])
def test_spend_that_resumes_in_the_cooldown_is_no_part_of_the_lift(scope):
    structure = structure_of("none")
    short, long = (
        LiftTest(("tv",), MONDAY, MONDAY + timedelta(27), 1.0, scope=scope, cooldown=days) for days in (0, 28)
    )
    without, with_cooldown = predicted(structure, short, long)
    assert with_cooldown == pytest.approx(without) != 0


def test_channels_and_markets_add_up():
    table = pd.concat([market(seed).assign(region=name) for seed, name in enumerate(["north", "south"])])
    structure = structure_of("geometric", table=table, market="region")

    def test(*channels, markets=()):
        return LiftTest(channels, MONDAY, MONDAY + timedelta(45), 1.0, markets=markets)

    parts = np.array(
        [[counted(structure, test(name), index) for name in ("tv", "radio")] for index in range(2)]
    )
    found = predicted(structure, test("tv", "radio"), test("radio"), test("tv", markets=("south",)))
    np.testing.assert_allclose(found, [parts.sum(), parts[:, 1].sum(), parts[1, 0]], rtol=1e-9)


@pytest.mark.parametrize("scope", ["immediate", "total"])
@pytest.mark.parametrize(("share", "cut"), [(0.35, 1), (1, 0.5), (0.4, 0.6), (0.3, -0.5), (1, -2)])
def test_books_that_show_the_test_give_the_lift_of_the_planned_spend(scope, share, cut):
    planned = structure_of("weibull_pdf")
    told = LiftTest(("tv",), MONDAY + timedelta(3), MONDAY + timedelta(39), 1.0, scope=scope, share=share)
    calendar, table = planned.dataset.calendar, market()
    since = calendar.first_day if scope == "total" else told.start
    table["tv"] *= 1 - share * cut * calendar.coverage(since, told.end)
    actual = replace(told, books="actual", **{"withheld": cut} if cut > 0 else {"added": -cut})
    expected = np.sign(cut) * counted(planned, replace(told, withheld=cut))
    assert predicted(structure_of("weibull_pdf", table=table), actual)[0] == pytest.approx(expected)
    assert expected > 0


def test_a_switch_off_is_given_back_its_stated_spend():
    table = market().assign(tv=1000.0)
    told = LiftTest(("tv",), MONDAY + timedelta(3), MONDAY + timedelta(39), 1.0, spend=37 / 7 * 1000)
    planned = structure_of("geometric", table=table)
    table["tv"] *= 1 - planned.dataset.calendar.coverage(told.start, told.end)
    found = predicted(structure_of("geometric", table=table), replace(told, books="actual"))
    assert found[0] == pytest.approx(counted(planned, told))
