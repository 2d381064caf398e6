"""Spend from files of its own: exports, campaigns, other frequencies, national spend, and the accounts."""

import numpy as np
import pandas as pd
import pytest

import mmm
from tests.inputs.market import ROOT, config, findings, panel, read, refusal, saved, table

DAYS = table(140, freq="D")
SALES = DAYS[["date", "revenue"]]
WEEKS = table()[["date", "revenue", "search"]]


def export(column, spend="Cost", **others):
    return pd.DataFrame({"Day": DAYS["date"], **others, spend: DAYS[column]})


def files(folder, **frames):
    return [saved(folder, frame, f"{name}.csv") for name, frame in frames.items()]


def accounts(source, data, **sections):
    found = mmm.check(config(data, **sections), source).reconciliation
    np.testing.assert_allclose(found["used"] + found["dropped"], found["total"])
    return found.set_index("file")


def test_each_platforms_export_is_a_channel(tmp_path):
    meta = export("search", "Amount spent (EUR)").rename(columns={"Day": "Reporting starts"})
    tv, other = files(tmp_path, TV=export("tv"), report=meta)
    dataset = read(SALES, {"spend_file": [tv, {"path": other, "name": "search"}]})
    np.testing.assert_allclose(dataset.spend[0].T, DAYS[["tv", "search"]])


def test_a_file_may_have_a_column_for_each_channel(tmp_path):
    (path,) = files(tmp_path, media=DAYS[["date", "tv", "search", "price"]])
    dataset = read(SALES, {"spend_file": path}, media={"tv": {"exposure": "price"}, "search": {}})
    np.testing.assert_allclose(dataset.spend[0].T, DAYS[["tv", "search"]])
    np.testing.assert_allclose(dataset.activity[0, 0], DAYS["price"])


def test_a_channel_adds_up_columns_and_files_with_their_own_exposure(tmp_path):
    paths = files(tmp_path, youtube=export("tv", Views=2.0), ctv=export("search", Impressions=3.0))
    video = {"spend": ["youtube", "ctv"], "exposure": ["Views", "Impressions"]}
    dataset = read(SALES, {"spend_file": paths}, media={"video": video})
    np.testing.assert_allclose(dataset.spend[0, 0], DAYS["tv"] + DAYS["search"])
    assert (dataset.activity == 5).all()
    lacking = {"video": video | {"exposure": "Views"}}
    assert "ctv.csv has spend for video" in refusal(SALES, {"spend_file": paths}, media=lacking)[0]
    mixed = read(DAYS, {"spend_file": paths[0]}, media={"video": {"spend": ["youtube", "search", "tv"]}})
    np.testing.assert_allclose(mixed.spend[0, 0], 2 * DAYS["tv"] + DAYS["search"])


def test_campaigns_map_by_pattern_and_the_rest_is_reported_with_its_spend(tmp_path):
    names = {"[DE] Non-Brand": "tv", "[DE] brand": "search", "Shopping?": "price"}
    (path,) = files(tmp_path, ads=pd.concat(export(column, Campaign=name) for name, column in names.items()))
    block = {"path": path, "campaigns": {"tv": "[de] *non-brand*", "search": ["*Brand"]}}
    np.testing.assert_allclose(read(SALES, {"spend_file": block}).spend[0].T, DAYS[["tv", "search"]])
    assert (
        f"Shopping? ({DAYS['price'].sum():,.2f})" in findings(SALES, {"spend_file": block})["Unmapped spend"]
    )
    assert accounts(SALES, {"spend_file": block})["dropped"]["ads.csv"] == pytest.approx(DAYS["price"].sum())
    assert "Unmapped spend" not in findings(SALES, {"spend_file": block | {"ignore": "shop*"}})


@pytest.mark.parametrize(
    "totals",
    [
        export("tv", Campaign="Total: Account"),
        pd.DataFrame({"Day": [None], "Campaign": [None], "Cost": [DAYS["tv"].sum()]}),
    ],
)
def test_an_exports_own_totals_are_dropped(tmp_path, totals):
    (path,) = files(tmp_path, tv=pd.concat([totals, export("tv", Campaign="Total Gym")]))
    row = accounts(DAYS.drop(columns="tv"), {"spend_file": path}).loc["tv.csv"]
    assert [row["used"], row["dropped"]] == pytest.approx([DAYS["tv"].sum()] * 2)


def test_a_channel_whose_only_campaign_is_called_total_keeps_its_spend(tmp_path):
    rows = [export("tv", channel="tv", Campaign="Total"), export("search", channel="search", Campaign="A")]
    dataset = read(SALES, {"spend_file": files(tmp_path, ads=pd.concat(rows))})
    np.testing.assert_allclose(dataset.spend[0].T, DAYS[["tv", "search"]])


def test_copied_rows_are_added_only_if_tiny_or_stated(tmp_path):
    main, rows = DAYS.drop(columns="tv"), export("tv")
    (path,) = files(tmp_path, tv=pd.concat([rows, rows[:2].assign(Cost=0.01), rows[:2].assign(Cost=0.01)]))
    assert read(main, {"spend_file": path}).spend[0, 0].sum() == pytest.approx(rows["Cost"].sum() + 0.04)
    (path,) = files(tmp_path, tv=pd.concat([rows, rows[:3]]))
    assert "repeated_rows" in refusal(main, {"spend_file": path})[0]
    for choice, extra in (("drop", 0), ("add", rows["Cost"][:3].sum())):
        dataset = read(main, {"spend_file": {"path": path, "repeated_rows": choice}})
        assert dataset.spend[0, 0].sum() == pytest.approx(rows["Cost"].sum() + extra)


def test_a_campaigns_total_on_each_of_its_ads_counts_once_when_stated(tmp_path):
    ads = [export(column, Campaign=column, Ad=ad) for column in ("tv", "search") for ad in "ab"]
    data = {"spend_file": files(tmp_path, meta=pd.concat(ads))}
    assert "media.meta.repeated_over: rows" in refusal(SALES, data, media=["meta"])[0]
    dataset = read(SALES, data, media={"meta": {"repeated_over": "rows"}})
    np.testing.assert_allclose(dataset.spend[0, 0], DAYS["tv"] + DAYS["search"])


@pytest.mark.parametrize("overlap", [0, 1, 30])
def test_one_export_may_follow_another_but_not_overlap_it(tmp_path, overlap):
    paths = files(tmp_path, old=export("tv")[: 70 + overlap], new=export("tv")[70:])
    main, data = DAYS.drop(columns="tv"), {"spend_file": [{"path": path, "name": "tv"} for path in paths]}
    if overlap:
        assert "count twice" in refusal(main, data)[0]
    else:
        np.testing.assert_allclose(read(main, data).spend[0, 0], DAYS["tv"])
        assert "Spend file" not in findings(main, data)


def test_currencies_must_agree_or_be_converted(tmp_path):
    tv, search = files(
        tmp_path, tv=export("tv", "Amount spent (USD)"), search=export("search", Currency="EUR")
    )
    assert "tv.csv is in USD and search.csv is in EUR" in refusal(SALES, {"spend_file": [tv, search]})[0]
    dataset = read(SALES, {"spend_file": [{"path": tv, "multiply": 0.9}, search]})
    np.testing.assert_allclose(dataset.spend[0, 0], 0.9 * DAYS["tv"])


def test_a_file_that_no_channel_uses_is_refused(tmp_path):
    assert (
        "radio, which no channel uses"
        in refusal(DAYS, {"spend_file": files(tmp_path, radio=export("tv"))})[0]
    )


def by_day(first, last, amounts):
    spans = zip(first, last, amounts, strict=True)
    days = [pd.Series(amount / len(at := pd.date_range(a, b)), at) for a, b, amount in spans]
    return pd.concat(days).groupby(level=0).sum()


def by_period(daily, calendar):
    return [
        daily[str(first) : str(last)].sum()
        for first, last in zip(calendar.starts, calendar.ends, strict=True)
    ]


@pytest.mark.parametrize(
    ("period", "label", "freq"),
    [
        ("M", "start", "7D"),
        ("M", "end", "D"),
        ("Q", "end", "7D"),
        ("Q", "start", "MS"),
        ("W", "start", "D"),
        ("W", "end", "MS"),
    ],
)
def test_coarser_spend_is_spread_by_day(tmp_path, period, label, freq):
    periods = pd.period_range("2021-06-01", "2024-12-31", freq=period)
    first, last = periods.start_time, periods.end_time.normalize()
    amounts = np.random.default_rng(1).uniform(1e4, 9e4, len(periods))
    invoices = pd.DataFrame({"date": first if label == "start" else last, "spend": amounts})
    main = table({"D": 300, "7D": 100, "MS": 30}[freq], "2022-01-10", freq).drop(columns="tv")
    data = {"spend_file": {"path": saved(tmp_path, invoices, "tv.csv"), "date_marks": label}}
    dataset = read(main, data)
    np.testing.assert_allclose(dataset.spend[0, 0], by_period(by_day(first, last, amounts), dataset.calendar))
    assert accounts(main, data)["used"]["tv.csv"] == pytest.approx(dataset.spend[0, 0].sum())


@pytest.mark.parametrize("seed", range(3))
def test_flights_with_an_end_are_spread_over_their_days(tmp_path, seed):
    rng = np.random.default_rng(seed)
    first = pd.Timestamp("2022-01-03") + pd.to_timedelta(rng.integers(0, 650, 40), "D")
    flights = pd.DataFrame({"date": first, "to": first + pd.to_timedelta(rng.integers(0, 60, 40), "D")})
    flights["spend"] = rng.uniform(1e3, 9e3, 40)
    dataset = read(WEEKS, {"spend_file": {"path": saved(tmp_path, flights, "tv.csv"), "end": "to"}})
    np.testing.assert_allclose(
        dataset.spend[0, 0], by_period(by_day(*flights.T.to_numpy()), dataset.calendar)
    )


def test_monthly_rows_among_weekly_ones_keep_their_total(tmp_path):
    months = table(24, "2022-01-01", "MS").assign(channel="tv", spend=lambda rows: rows["tv"])
    weeks = table().assign(channel="search", spend=lambda rows: rows["search"])
    path = saved(tmp_path, pd.concat([weeks, months])[["date", "channel", "spend"]], "spend.csv")
    spend = read(WEEKS.drop(columns="search"), {"spend_file": path}).spend[0]
    assert spend[0].all()
    assert spend[0].sum() == pytest.approx(months["tv"].sum())
    np.testing.assert_allclose(spend[1], weeks["search"])


def test_rare_rows_among_daily_ones_need_the_configs_word(tmp_path):
    rows = pd.concat([export("tv", channel="tv")[::7], export("search", channel="search")])
    (path,) = files(tmp_path, ads=rows)
    assert "period: {tv: week}" in refusal(SALES, {"spend_file": path})[0]
    spread, kept = (
        read(SALES, {"spend_file": {"path": path, "period": {"tv": period}}}).spend[0, 0]
        for period in ("week", "day")
    )
    np.testing.assert_allclose(spread, np.repeat(DAYS["tv"][::7] / 7, 7))
    np.testing.assert_allclose(kept, DAYS["tv"].where(DAYS.index % 7 == 0, 0))


def test_fortnightly_rows_are_not_taken_for_bursts(tmp_path):
    path = saved(tmp_path, table(52, freq="14D")[["date", "tv"]], "tv.csv")
    assert "about 14 days apart" in refusal(WEEKS, {"spend_file": path})[0]


def test_national_spend_is_shared_among_the_markets_that_are_trading(tmp_path):
    frame = panel(north=104, south=80).drop(columns="tv")
    frame["people"] = frame["region"].map({"north": 3, "south": 1})
    path, data = (
        saved(tmp_path, table()[["date", "tv"]], "tv.csv"),
        {"market": "region", "population": "people"},
    )
    assert "national: true" in refusal(frame, data | {"spend_file": path})[0]
    spend = read(frame, data | {"spend_file": {"path": path, "national": True}}).spend[:, 0]
    np.testing.assert_allclose(spend.sum(axis=0), table()["tv"])
    np.testing.assert_allclose(spend[1], table()["tv"] * 0.25 * (np.arange(104) < 80))


def test_national_rows_add_to_a_markets_own(tmp_path):
    frame, tv = panel(north=104, south=104).drop(columns="tv"), table()[["date", "tv"]]
    path = saved(tmp_path, pd.concat([tv.assign(region="UK"), tv.assign(region="south", tv=1.0)]), "tv.csv")
    spend = read(frame, {"market": "region", "spend_file": {"path": path, "national": "UK"}}).spend[:, 0]
    sizes = frame.groupby("region").head(52).groupby("region")["revenue"].mean()
    np.testing.assert_allclose(spend, np.outer(sizes / sizes.sum(), tv["tv"]) + np.array([[0], [1]]))


def test_days_without_sales_keep_their_spend_and_the_note_says_so(tmp_path):
    data = {"spend_file": files(tmp_path, media=DAYS[["date", "tv", "search"]]), "missing_periods": "zero"}
    assert read(SALES.drop(index=9), data).spend[0, 0, 9] == DAYS["tv"][9]
    assert "keep their spend" in findings(SALES.drop(index=9), data)["Missing periods"]


def test_the_accounts_follow_the_window_and_the_weeks(tmp_path):
    days = table(400, "2022-01-05", "D")
    path = saved(tmp_path, table(420, "2021-12-26", "D")[["date", "tv"]], "tv.csv")
    data = {"spend_file": path, "sum_into": "weeks", "window": ["2022-02-07", None]}
    found, inside = accounts(days.drop(columns="tv"), data), days["date"].between("2022-02-07", "2023-02-05")
    assert found["used"]["the data"].tolist() == pytest.approx(
        days[inside][["revenue", "search"]].sum().tolist()
    )
    assert "outside the main table's dates" in found["reason"]["tv.csv"]


def test_the_tutorials_exports_are_read_to_the_cent():
    folder = ROOT / "data" / "exports"
    checked = mmm.check(mmm.init(sorted(folder.glob("*.csv"))).config)
    google = float((folder / "google_ads.csv").read_text().split('"')[-2].replace(",", ""))
    meta = pd.read_csv(folder / "meta_ads.csv")["Amount spent (EUR)"].sum()
    assert checked.channels["spend"].sum() == pytest.approx(google + meta, abs=0.01)
    assert checked.target_total == pytest.approx(
        pd.read_csv(folder / "shopify.csv")["Net sales"].sum(), abs=0.01
    )


def test_weeks_that_start_on_another_day_are_shared_by_day(tmp_path):
    sundays = table(105, "2022-01-02")
    path = saved(tmp_path, sundays[["date", "tv"]], "tv.csv")
    checked = mmm.check(config({"spend_file": path}), WEEKS)
    assert any("each Sunday" in each.message and each.status == "review" for each in checked.findings)
    spend = read(WEEKS, {"spend_file": {"path": path, "date_marks": "start"}}).spend[0, 0]
    np.testing.assert_allclose(spend, (6 * sundays["tv"][:-1].to_numpy() + sundays["tv"][1:]) / 7)


def test_a_blank_among_a_dates_rows_is_counted(tmp_path):
    rows = pd.concat([export("tv", Campaign="a"), export("search", Campaign="b")], ignore_index=True)
    rows.loc[3, "Cost"] = None
    assert (
        "1 blank cell"
        in findings(SALES, {"spend_file": files(tmp_path, ads=rows)}, media=["ads"])["Blank rows"]
    )


def test_an_end_column_counts_only_where_it_ends_the_row(tmp_path):
    whole = {"Reporting starts": DAYS["date"].min(), "Reporting ends": DAYS["date"].max()}
    main, rows = DAYS.drop(columns="tv"), export("tv", **whole).rename(columns={"Day": "Date"})
    np.testing.assert_allclose(read(main, {"spend_file": files(tmp_path, tv=rows)}).spend[0, 0], DAYS["tv"])
    spend = read(main, {"spend_file": files(tmp_path, tv=rows.drop(columns="Date"))}).spend[0, 0]
    np.testing.assert_allclose(spend, DAYS["tv"].mean())
    plan = files(tmp_path, tv=export("tv", end=DAYS["date"].max()).iloc[[0, 9, 50, 139]])
    assert "`end: end`" in findings(main, {"spend_file": plan})["Spend file"]


def test_a_setting_for_a_channel_that_is_not_there_is_refused(tmp_path):
    block = {"path": files(tmp_path, tv=export("tv"))[0], "period": {"tvv": "month"}}
    assert 'Did you mean "tv"' in refusal(DAYS.drop(columns="tv"), {"spend_file": block})[0]
    assert 'Did you mean "revenue"' in refusal(DAYS, {"real_jumps": "revenu"})[0]
    assert 'Did you mean "markets"' in refusal(DAYS, media={"tv": {"repeated_over": "market"}})[0]
