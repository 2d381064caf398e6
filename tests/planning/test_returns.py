from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from known_shop import (
    CURVES,
    MARGIN,
    ROWS,
    exact_run,
    reconfigured,
    shop,
    shop_run,
    true_response,
    true_stock,
)

import mmm
from mmm.dataset import Calendar
from mmm.errors import InputError
from mmm.results.earnings import earnings, earnings_of_each
from mmm.results.periods import periods_of


def line(table, name):
    return table[table["channel"] == name].squeeze()


def carried_on(name):
    spend = shop()[0][name].to_numpy()
    return np.append(spend, np.full(52, spend[-13:].mean()))


def test_all_media_and_groups_add_up_draws_not_interval_ends():
    run = shop_run()
    table, (data, truth) = mmm.roi(run), shop()
    assert list(table["channel"]) == [*CURVES, "broadcast", "all media"]
    assert list(table["level"]) == ["channel"] * 3 + ["group", "total"]
    for name, members in {"broadcast": [0, 2], "all media": [0, 1, 2]}.items():
        row, own = line(table, name), table.iloc[members]
        spend = data[own["channel"]].sum(axis=None)
        draws = run.model.window_totals[:, 0, members].sum(axis=1) / spend
        assert row["roi"] == pytest.approx(truth[own["channel"]].sum(axis=None) / spend, rel=0.1)
        assert [row["roi_low"], row["roi_high"]] == pytest.approx(np.quantile(draws, [0.05, 0.95]))
        assert row["marginal_roi"] == pytest.approx(np.average(own["marginal_roi"], weights=own["spend"]))
        assert row["effect_share"] == pytest.approx(own["effect_share"].sum())
    np.testing.assert_allclose(table["roi"][:3], run.channels["roi"])
    np.testing.assert_allclose(run.tables()["channel_groups"]["roi"], table["roi"][3:])


def test_a_periods_return_is_that_of_its_own_spend():
    table, dates = mmm.roi(exact_run(), by="quarter"), shop()[0]["date"]
    for row in table[table["level"] == "channel"].query("spend > 0").itertuples():
        spend, inside = carried_on(row.channel), np.append(dates.between(row.start, row.end), np.zeros(52))
        stock = np.maximum(true_stock(row.channel, spend), 1e-300)
        earned = true_response(row.channel, spend) @ (true_stock(row.channel, spend * inside) / stock)
        more, less = (true_response(row.channel, spend * (1 + step * inside)).sum() for step in (1e-4, -1e-4))
        assert row.roi == pytest.approx(earned / row.spend, rel=1e-4)
        assert row.marginal_roi == pytest.approx((more - less) / 2e-4 / row.spend, rel=1e-4)
    stopped = line(table[table["period"] == "2024Q1"], "radio")
    assert stopped["contribution"] / stopped["spend"] > 50
    assert stopped["roi"] < 3
    assert np.isnan(line(table[table["period"] == "2024Q2"], "radio")["roi"])


@pytest.mark.parametrize("by", ["month", "quarter", "year"])
def test_periods_share_out_the_whole_effect(by):
    table = mmm.roi(exact_run(), by=by).query("channel == 'radio'")
    total = shop()[1]["radio"].sum()
    assert [table["contribution"].sum(), table["earned"].sum()] == pytest.approx([total, total], rel=1e-4)


def test_a_fiscal_year_is_named_for_its_end():
    run = shop_run()
    table = mmm.roi(run, by="year", fiscal_year_starts="Apr").query("level == 'total'").set_index("period")
    assert table["whole_period"].to_dict() == {
        "FY2022": False,
        "FY2023": True,
        "FY2024": True,
        "FY2025": False,
    }
    assert list(table.loc["FY2024", ["start", "end"]]) == list(pd.to_datetime(["2023-04-03", "2024-03-25"]))
    named = mmm.roi(reconfigured(run, fiscal_year_starts=4), "fy2024")
    assert named["roi"].iloc[-1] == table.loc["FY2024", "roi"]
    for name, first in {"Q1 FY2024": "2023-04-03", "2023": "2023-01-02", "2023-11": "2023-11-06"}.items():
        assert mmm.roi(run, name, fiscal_year_starts=4)["start"][0] == pd.Timestamp(first)


@pytest.mark.parametrize(
    ("frequency", "first", "length", "marks", "whole"),
    [
        ("daily", "2023-01-01", 89, "start", [True, True, False]),
        ("daily", "2023-01-02", 89, "start", [False, True, True]),
        ("weekly", "2023-01-02", 9, "start", [True, True]),
        ("weekly", "2023-01-02", 8, "end", [False, True]),
        ("monthly", "2023-01-01", 2, "end", [True, True]),
    ],
)
def test_a_period_is_whole_if_the_window_has_all_its_rows(frequency, first, length, marks, whole):
    calendar = Calendar(frequency, pd.Timestamp(first).date(), length, marks)
    dataset = replace(shop_run().dataset, calendar=calendar, window=slice(0, length))
    assert [period.is_whole for period in periods_of(dataset, "month", "january")] == whole


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dates": "2019"}, "2022 to 2024"),
        ({"dates": "FY2023"}, "fiscal_year_starts"),
        ({"by": "months"}, 'mean "month"'),
        ({"by": "year", "fiscal_year_starts": 13}, "fiscal_year_starts"),
        ({"margin": 35}, "write 0.35"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        mmm.roi(shop_run(), **options)


@pytest.mark.parametrize(
    ("groups", "message"), [({"tv": ["radio"]}, "also a channel"), ({"air": ["radoi"]}, 'mean "radio"')]
)
def test_a_group_holds_paid_channels_and_has_its_own_name(groups, message):
    with pytest.raises(InputError, match=message):
        shop_run().config.changed(groups=groups)


def test_profit_reaches_tables_and_curves():
    run, (data, truth) = exact_run(), shop()
    profit = MARGIN * truth["tv"].sum() - data["tv"].sum()
    for table in (run.channels, mmm.roi(run), mmm.curves(run, multipliers=[1])):
        assert line(table, "tv")["profit"] == pytest.approx(profit)
        assert line(table, "tv")["profit_roi"] == pytest.approx(1 + profit / data["tv"].sum())
    assert line(mmm.roi(run, margin="80%"), "tv")["profit"] == pytest.approx(2 * profit + data["tv"].sum())
    assert "Profit ROI" in repr(run)
    assert "profit" not in mmm.roi(reconfigured(run, margin=None))


def test_the_curve_for_some_dates_counts_their_carryover_out_and_not_in():
    spend, inside = carried_on("tv"), np.isin(np.arange(ROWS + 52), np.arange(ROWS - 4, ROWS))
    doubled, none = (true_response("tv", spend * np.where(inside, times, 1)).sum() for times in (2, 0))
    today, twice = mmm.curves(exact_run(), "last 4", multipliers=[1, 2]).query("channel == 'tv'").itertuples()
    assert twice.profit == pytest.approx(MARGIN * (doubled - none) - 2 * spend @ inside)
    assert today.marginal_roi == pytest.approx(mmm.roi(exact_run(), "last 4")["marginal_roi"][0], rel=1e-4)


def test_periods_that_are_traced_together_earn_what_each_does_alone(small_run):
    model, stop = small_run.model, small_run.dataset.window.stop
    periods = [slice(stop - 13, stop), slice(20, 33), slice(25, 90)]
    for rows, together in zip(periods, earnings_of_each(model, periods), strict=True):
        np.testing.assert_allclose(together, earnings(model, rows), rtol=1e-9, atol=1e-6)
