"""Summed rows, repeated totals, and controls from files of their own."""

import numpy as np
import pandas as pd
import pytest

from tests.inputs.market import findings, panel, read, refusal, saved, table

SUMMED = {"sum_rows": True}
BASE = table()


def products(**shares):
    """A row for each product, with the columns that aren't named repeated on each."""
    parts = zip("abc", (0.6, 0.3, 0.1), strict=True)
    return pd.concat(
        BASE.assign(product=name, **{key: BASE[key] * part for key in shares}) for name, part in parts
    )


def test_rows_are_summed_and_controls_averaged():
    frame = products(revenue=1, tv=1, search=1, price=1)
    assert "data.sum_rows: true" in refusal(frame)[0]
    dataset = read(pd.concat([frame, BASE.assign(product="Total")]), SUMMED, controls=["price"])
    np.testing.assert_allclose(dataset.target[0], BASE["revenue"])
    np.testing.assert_allclose(dataset.spend[0].T, BASE[["tv", "search"]])
    np.testing.assert_allclose(dataset.controls["price"][0], BASE["price"] / 3)


def test_orders_fall_on_the_shops_own_day():
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2023-02-01", tz="UTC") + pd.to_timedelta(rng.uniform(0, 90, 3000), "D")
    orders = pd.DataFrame({"date": times.strftime("%Y-%m-%dT%H:%M:%SZ"), "revenue": rng.uniform(9, 99, 3000)})
    orders = orders.assign(tv=rng.uniform(1, 9, 3000), search=rng.uniform(1, 9, 3000))
    dataset = read(orders, SUMMED | {"time_zone": "America/New_York"})
    expected = orders.groupby(times.tz_convert("America/New_York").date)["revenue"].sum()
    assert dataset.calendar.dates.tolist() == expected.index.tolist()
    np.testing.assert_allclose(dataset.target[0], expected)


@pytest.mark.parametrize(("stated", "times"), [("rows", 1), ("none", 3)])
def test_a_figure_on_each_of_a_dates_rows_needs_the_configs_word(stated, times):
    frame = products(revenue=1, search=1)
    assert "media.tv.repeated_over: rows" in refusal(frame, SUMMED)[0]
    dataset = read(frame, SUMMED, media={"tv": {"repeated_over": stated}})
    np.testing.assert_allclose(dataset.spend[0, 0], times * BASE["tv"])
    frame = products(tv=1, search=1)
    assert "data.repeated_over: rows" in refusal(frame, SUMMED)[0]
    np.testing.assert_allclose(
        read(frame, SUMMED | {"repeated_over": stated}).target[0], times * BASE["revenue"]
    )


def test_a_subtotal_among_summed_rows_is_not_added_in_silence():
    frame = products(revenue=1, tv=1, search=1)
    assert "sum of the others" in refusal(pd.concat([frame, BASE.assign(product="All products")]), SUMMED)[0]
    assert (
        "sum of the others"
        in findings(pd.concat([frame, BASE.assign(product="d")]), SUMMED)["Repeated total"]
    )


def test_sales_pasted_twice_are_refused_or_dropped():
    frame = pd.concat([BASE, BASE[:3]])
    assert "data.repeated_rows" in refusal(frame, SUMMED)[0]
    np.testing.assert_allclose(read(frame, SUMMED | {"repeated_rows": "drop"}).target[0], BASE["revenue"])


def test_national_spend_copied_to_each_market():
    frame, data = panel(north=104, south=104), {"market": "region"}
    frame["tv"] = np.tile(BASE["tv"], 2)
    assert "identical in all 2 markets" in findings(frame, data)["Repeated total"]
    frame.loc[frame["region"] == "north", "revenue"] *= 4
    assert "media.tv.repeated_over: markets" in refusal(frame, data)[0]
    shared = read(frame, data, media={"tv": {"repeated_over": "markets"}}).spend[:, 0]
    np.testing.assert_allclose(shared.sum(axis=0), BASE["tv"])
    np.testing.assert_allclose(shared[0] / shared[1], 4, rtol=0.05)
    np.testing.assert_allclose(
        read(frame, data, media={"tv": {"repeated_over": "none"}}).spend[1, 0], BASE["tv"]
    )
    assert "isn't the same" in refusal(frame, data, media={"search": {"repeated_over": "markets"}})[0]


@pytest.mark.parametrize(
    ("kind", "rule", "freq", "rows"), [("month", "M", "7D", 104), ("week", "W", "D", 140)]
)
def test_a_longer_periods_total_on_each_of_its_rows(kind, rule, freq, rows):
    frame = table(rows, freq=freq)
    spans = frame["tv"].round().groupby(frame["date"].dt.to_period(rule))
    repeated = frame.assign(tv=spans.transform("first"))
    assert f"media.tv.repeated_over: {kind}" in refusal(repeated)[0]
    divided = repeated["tv"] / spans.transform("size")
    np.testing.assert_allclose(read(repeated, media={"tv": {"repeated_over": kind}}).spend[0, 0], divided)
    np.testing.assert_allclose(read(frame.assign(tv=divided.round(2))).spend[0, 0], divided.round(2))


def test_exposure_without_spend_has_two_remedies():
    frame = BASE.rename(columns={"tv": "grps"})
    assert not read(frame, media={}, organic=["grps"]).has_spend
    assert "under `organic`" in refusal(frame, media={"tv": {"exposure": "grps"}})[0]
    dataset = read(frame, media={"tv": {"exposure": "grps", "unit_cost": 2.5}})
    np.testing.assert_allclose([dataset.spend[0, 0] / 2.5, dataset.activity[0, 0]], [BASE["tv"]] * 2)


@pytest.mark.parametrize("freq", ["D", "7D", "MS"])
def test_a_controls_file_gives_each_week_the_mean_of_its_days(tmp_path, freq):
    dates = pd.date_range("2021-11-01", "2024-02-01", freq=freq)
    weather = pd.Series(np.random.default_rng(0).normal(10, 5, len(dates)), dates, name="heat")
    path = saved(tmp_path, weather.rename_axis("Date").reset_index(), "weather.csv")
    dataset = read(
        panel(north=104, south=104), {"market": "region", "controls_file": path}, controls=["heat", "price"]
    )
    daily = weather.resample("D").ffill()["2022-01-03":].to_numpy()[:728]
    np.testing.assert_allclose(dataset.controls["heat"], [daily.reshape(-1, 7).mean(axis=1)] * 2)


def test_a_controls_file_by_market_and_its_problems(tmp_path):
    frame = panel(north=104, south=104).assign(event=["none", "none", "fair", "none"] * 52)
    own, names = frame[["date", "region", "price", "event"]], {"controls": ["price", "event"]}

    def data(rows):
        return {"market": "region", "controls_file": saved(tmp_path, rows, "other.csv")}

    main = frame.drop(columns=names["controls"])
    dataset, whole = read(main, data(own[::-1]), **names), read(frame, {"market": "region"}, **names)
    np.testing.assert_equal(dataset.controls, whole.controls)
    assert (
        'other.csv, column "price": it is blank on 2023-12-25 in south'
        in refusal(main, data(own[:-1]), **names)[0]
    )
    assert "has a row already" in refusal(main, data(own.drop(columns="region")), **names)[0]
    assert "also a column" in refusal(frame, data(own), **names)[0]
