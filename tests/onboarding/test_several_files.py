import shutil

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import mmm
from mmm.cli.app import build_app
from mmm.config import load_config
from tests.inputs.roles.business import business, jitter
from tests.onboarding.exports import DAYS, google, meta, rows, save, shop


def totals(data, folder, **options):
    """What a run would read from the proposal's text."""
    proposal = mmm.init(data, folder=folder, **options)
    assert not proposal.problems
    (folder / "run.yaml").write_text(proposal.text, encoding="utf-8")
    assert load_config(folder / "run.yaml") == proposal.config
    checked = mmm.check(folder / "run.yaml")
    return {"target": checked.target_total, **checked.channels.set_index("channel")["spend"]}


def sums(frame, by):
    return frame.groupby(by)["amount"].sum().to_dict()


def daily_sales():
    return shop().groupby("Day", as_index=False)["Net sales"].sum()


SALES = {"target": shop()["Net sales"].sum()}


def test_raw_exports_need_no_edit_in_any_order(tmp_path):
    files = save(tmp_path, **{"Google Ads report": google(), "shop": shop(), "meta_2024": meta()})
    right = SALES | {"google": google()["Cost"].sum(), "meta": meta()["Amount spent (EUR)"].sum()}
    assert totals(files, tmp_path) == pytest.approx(right)
    assert totals(files[1], tmp_path, spend_file=[files[2], files[0]]) == pytest.approx(right)


def test_campaigns_go_to_the_channels_that_they_name(tmp_path):
    spend = rows(
        "Campaign", ["DE_Search_Brand", "search generic", "TV spring", "CTV [test]", "DE_TV_fall"], 3
    )
    each = sums(spend, "Campaign")
    right = {
        "search": each["DE_Search_Brand"] + each["search generic"],
        "tv": each["TV spring"] + each["DE_TV_fall"],
        "ctv": each["CTV [test]"],
    }
    assert totals(save(tmp_path, sales=daily_sales(), costs=spend), tmp_path) == pytest.approx(SALES | right)


def test_a_total_among_a_files_channels_is_not_counted(tmp_path):
    spend = rows("Platform", ["Meta", "TikTok"], 4)
    both = spend.groupby("Day", as_index=False)["amount"].sum().assign(Platform="Social")
    files = save(tmp_path, sales=daily_sales(), costs=pd.concat([spend, both]))
    assert totals(files, tmp_path) == pytest.approx(SALES | sums(spend, "Platform"))


def test_a_spend_file_may_have_a_column_for_each_channel(tmp_path):
    frame = business()
    spend = frame.filter(regex="date|spend").eval("total_spend = tv_spend + search_spend + social_spend")
    files = save(tmp_path, sales=frame[["date", "revenue"]], plan=spend)
    right = {name: frame[f"{name}_spend"].sum() for name in ("tv", "search", "social")}
    assert totals(files, tmp_path) == pytest.approx({"target": frame.revenue.sum(), **right})


def test_micros_and_monthly_invoices_keep_their_totals(tmp_path):
    days = pd.date_range("2024-01-01", "2024-04-30")
    sales = rows("Shop", ["all"], 0, 900, 3000, days).rename(columns={"amount": "Revenue"})
    search = rows("Campaign", ["a"], 1, days=days)
    micros = search.assign(cost_micros=(search.pop("amount") * 1e6).round())
    radio = pd.DataFrame({"Month": ["2024-01", "2024-02", "2024-03", "2024-04"], "Cost": [900, 0, 2500, 700]})
    right = {"target": sales.Revenue.sum(), "bing": micros.cost_micros.sum() / 1e6, "radio": 4100}
    assert totals(save(tmp_path, sales=sales, bing=micros, radio=radio), tmp_path) == pytest.approx(right)


def test_a_market_is_never_the_channel_and_national_spend_is_shared(tmp_path):
    sales = rows("Campaign Geo", ["North", "South"], 0, 900, 3000).rename(columns={"amount": "revenue"})
    local = pd.concat(
        rows("Area", ["North", "South"], seed).assign(Channel=name) for seed, name in enumerate(("a", "b"), 1)
    )
    tv = rows("Station", ["One"], 5)
    files = save(tmp_path, sales=sales, local=local, tv=tv)
    right = {"target": sales.revenue.sum(), **sums(local, "Channel"), "tv": tv.amount.sum()}
    assert totals(files, tmp_path) == pytest.approx(right)
    assert mmm.init(files).config.data.market == "Campaign Geo"


def test_one_long_table_is_its_own_spend_file(tmp_path):
    frame = rows("Channel", ["tv", "search"], 6)
    (file,) = save(
        tmp_path, all=frame.assign(Revenue=900 * jitter(frame, 0.2)).rename(columns={"amount": "Spend"})
    )
    right = {"target": (900 * jitter(frame, 0.2)).sum(), **sums(frame, "Channel")}
    assert totals(file, tmp_path) == pytest.approx(right)


def test_a_target_that_is_written_on_each_channels_row_counts_once(tmp_path):
    spend = rows("Channel", ["tv", "search"], 6)
    (file,) = save(tmp_path, all=spend.rename(columns={"amount": "Spend"}).merge(daily_sales()))
    assert totals(file, tmp_path) == pytest.approx(SALES | sums(spend, "Channel"))


def test_spend_that_is_copied_to_every_market_is_left_for_the_user_to_explain():
    frames = [
        business(seed)
        .eval(f"revenue = revenue * {3**seed}")
        .assign(geo=f"g{seed}", tv_spend=business().tv_spend)
        for seed in range(3)
    ]
    assert "media.tv.repeated_over: markets" in mmm.init(pd.concat(frames)).problems[0]


@pytest.mark.parametrize(("period", "step"), [("KW", "7D"), ("Month", "MS")])
def test_a_year_beside_a_week_or_month_dates_the_rows(tmp_path, period, step):
    dates = pd.Series(pd.date_range("2024-01-01", periods=60, freq=step))
    year, number = (
        (dates.dt.year, dates.dt.month) if step == "MS" else dates.dt.isocalendar().T.to_numpy()[:2]
    )
    (file,) = save(
        tmp_path, sales=business(rows=60).drop(columns="date").assign(Year=year, **{period: number})
    )
    assert (mmm.check(mmm.init(file).config).dataset.calendar.dates == dates).all()


def test_a_file_of_controls_is_judged_like_any_other_columns(tmp_path):
    sales = daily_sales()
    other = pd.DataFrame(
        {
            "date": DAYS,
            "temperature": 15 * jitter(sales, 0.2),
            "k1": sales["Net sales"] * jitter(sales, 0.02, 1),
        }
    )
    files = save(tmp_path, sales=sales, google=google(), other=other)
    assert totals(files, tmp_path)["target"] == pytest.approx(SALES["target"])
    proposal = mmm.init(files)
    assert (list(proposal.config.controls), list(proposal.left_out)) == (["temperature"], ["k1"])


def test_too_many_channels_are_grouped_and_no_spend_is_lost(tmp_path):
    frame, rng = business(rows=52)[["date", "revenue"]], np.random.default_rng(2)
    names = ["tv", *(f"{site}_{kind}" for site in ("meta", "google") for kind in "abcdefgh")]
    spend = pd.DataFrame(rng.uniform(0, 900, (52, 17)).round(2), columns=[f"{name}_cost" for name in names])
    (file,) = save(tmp_path, wide=pd.concat([frame, spend], axis=1))
    right = {site: spend.filter(like=site).sum().sum() for site in ("tv", "meta", "google")}
    assert totals(file, tmp_path) == pytest.approx({"target": frame.revenue.sum(), **right})


def test_files_in_two_currencies_are_not_added_up_in_silence(tmp_path):
    files = save(tmp_path, shop=shop(), meta=meta(), google=google().assign(**{"Currency code": "USD"}))
    assert "google.csv is in USD" in mmm.init(files).problems[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "Orders", "--target", "Net sales"], "--target is given 2 times"),
        (["--sheet", "Weekly"], "--sheet is for a workbook"),
        (["--spend-file", "google.csv"], "google.csv is given twice"),
        (["--spend", "Cots"], 'no column "Cots"'),
        (["--target", "Orders", "--spend", "Orders"], "two roles"),
        (["--target", "Product title"], "it holds text"),
    ],
)
def test_no_option_is_dropped_in_silence(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    save(tmp_path, shop=shop(), google=google())
    assert message in str(
        CliRunner().invoke(build_app(), ["init", "shop.csv", "google.csv", *options]).exception
    )


@pytest.mark.parametrize(
    ("folder", "files", "right"),
    [
        (
            "one-spend-file-per-platform",
            "sales google meta tv",
            {"google": 428_528, "meta": 335_707, "tv": 546_002},
        ),
        ("sales-by-product-rows", "sales spend", {"target": 12_442_839}),
        ("year-week-integers", "data", {"target": 10_876_234}),
        ("monthly-spend-weekly-sales", "data spend", {"partner": 330_098}),
        ("monthly-rows-in-weekly-spend-file", "data spend", {"partner": 330_098}),
    ],
)
def test_the_known_faults(shared, tmp_path, folder, files, right):
    copies = [shutil.copy(shared / "faults" / folder / f"{name}.csv", tmp_path) for name in files.split()]
    found = totals(copies, tmp_path)
    assert {name: found[name] for name in right} == pytest.approx(right, rel=0.01)


def test_a_list_of_orders_and_exports_in_other_languages_are_read(tmp_path):
    rng = np.random.default_rng(7)
    times = DAYS.repeat(12) + pd.to_timedelta(rng.integers(0, 86_400, 12 * len(DAYS)), unit="s")
    orders = pd.DataFrame({"Name": range(len(times)), "Created at": times, "Source": "web"})
    orders = orders.assign(
        Total=rng.uniform(9, 99, len(times)).round(2), Quantity=rng.integers(1, 4, len(times))
    )
    german = rows("Kampagnenname", ["a", "b"], 8)
    export = german.rename(columns={"Day": "Tag", "amount": "Ausgegebener Betrag (EUR)"})
    bookings = pd.DataFrame({"Start date": ["2024-01-08"], "End date": ["2024-02-04"], "Net cost": [9000]})
    files = save(
        tmp_path, orders=orders, facebook=export, **{"TV bookings with a long name for the file": bookings}
    )
    right = {"target": orders.Total.sum(), "facebook": german.amount.sum(), "tv": 9000}
    assert totals(files, tmp_path) == pytest.approx(right)


def test_an_export_without_its_spend_is_not_taken_for_controls(tmp_path):
    files = save(
        tmp_path, shop=shop(), google=google(), meta=meta()[["Reporting starts", "Campaign name", "Reach"]]
    )
    with pytest.raises(mmm.InputError, match=r"meta\.csv: no column looks like spend"):
        mmm.init(files)


def test_products_that_each_have_one_channel_are_no_markets(tmp_path):
    spend = rows("Channel", ["tv", "search"], 6)
    frame = spend.assign(
        Product=spend.Channel.map({"tv": "Soap", "search": "Tea"}), Sales=900 * jitter(spend, 0.2)
    )
    (file,) = save(tmp_path, all=frame.rename(columns={"amount": "Spend"}))
    assert totals(file, tmp_path) == pytest.approx({"target": frame.Sales.sum(), **sums(spend, "Channel")})
