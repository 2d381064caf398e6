"""Files with the columns that shops, ad platforms and suppliers really give them."""

import numpy as np
import pandas as pd
import pytest

import mmm
from mmm.inputs.parsing.dates import parse_dates
from tests.inputs.roles.business import business, jitter
from tests.onboarding.test_money import SPEND, spend_of

WEEKS = business()
NUMBERED = WEEKS.drop(columns="date").assign(week=range(1, len(WEEKS) + 1))
SHOP = WEEKS[["date", "revenue"]]
META = pd.DataFrame({"date": WEEKS.date, "Amount spent": WEEKS.social_spend})
MONTHS = pd.date_range(WEEKS.date.min(), periods=22, freq="MS")
NET = np.random.default_rng(0).uniform(1e3, 9e3, len(MONTHS)).round()


@pytest.fixture
def init(tmp_path):
    def from_frames(**frames):
        for name, frame in frames.items():
            frame.to_csv(tmp_path / f"{name}.csv", index=False)
        return mmm.init([tmp_path / f"{name}.csv" for name in frames])

    return from_frames


def spent(proposal):
    return mmm.check(proposal.config).channels.set_index("channel").spend.to_dict()


@pytest.mark.parametrize(
    ("file", "headers"),
    [
        ("invoices", ["Invoice date", "Supplier", "Gross amount", "Net amount"]),
        ("facturas", ["Fecha", "Medio", "Importe total", "Base imponible"]),
        ("Rechnungen", ["Monat", "Lieferant", "Bruttobetrag", "Nettobetrag"]),
    ],
)
def test_invoices_are_spend_without_their_tax(init, file, headers):
    invoices = pd.DataFrame(dict(zip(headers, [MONTHS, "Acme", 1.2 * NET, NET], strict=True)))
    proposal = init(**{file: invoices}, shop=SHOP)
    assert proposal.config.data.target == "revenue"
    assert spent(proposal) == pytest.approx({"Acme": NET.sum()})


def test_an_invoice_counts_for_the_period_that_it_bills(init):
    ends = MONTHS + pd.offsets.MonthEnd(0)
    dates = {"Invoice date": ends + pd.Timedelta(days=5), "Period start": MONTHS, "Period end": ends}
    file = init(shop=SHOP, radio=pd.DataFrame(dates | {"Amount": NET})).config.data.spend_files[0]
    assert (file.date, file.end) == ("Period start", "Period end")


def test_a_campaigns_budget_is_not_its_cost_in_spanish_either(init):
    google = pd.DataFrame(
        {"Día": WEEKS.date, "Campaña": "Marca", "Presupuesto": 800, "Coste": WEEKS.search_spend}
    )
    assert spent(init(shop=SHOP, google=google)) == pytest.approx({"google": WEEKS.search_spend.sum()})


def test_metas_result_code_is_no_channel(init):
    export = META.assign(**{"Result indicator": "actions:offsite_conversion.fb_pixel_purchase"})
    assert list(spent(init(shop=SHOP, acme=export))) == ["acme"]


def test_a_channel_in_two_files_is_added_up_with_a_comment(init):
    proposal = init(
        shop=SHOP, a=META.assign(channel="Video"), b=META.assign(channel="video", **{"Amount spent": 7})
    )
    assert spent(proposal) == pytest.approx({"Video": WEEKS.social_spend.sum() + 7 * len(WEEKS)})
    assert "several files" in proposal.text


@pytest.mark.parametrize(
    "headers",
    [
        ("Gross sales", "Discounts", "Returns", "Net sales"),
        ("Ventas brutas", "Descuentos", "Devoluciones", "Ventas netas"),
    ],
)
def test_a_shops_deductions_are_no_controls(init, headers):
    given, back = ((WEEKS.revenue * 0.1 * jitter(WEEKS, 0.5, seed)).round(2) for seed in (1, 2))
    columns = dict(zip(headers, [WEEKS.revenue + given + back, -given, -back, WEEKS.revenue], strict=True))
    config = init(shop=pd.DataFrame({"date": WEEKS.date} | columns), meta=META).config
    assert (config.data.target, list(config.controls)) == (headers[-1], [])


def test_an_orders_subtotal_comes_before_its_total_with_tax(init):
    orders = pd.DataFrame({"date": WEEKS.date, "Total": 1.2 * WEEKS.revenue, "Subtotal": WEEKS.revenue})
    assert init(orders=orders, meta=META).config.data.target == "Subtotal"


def test_revenue_is_the_target_whichever_file_comes_first(init):
    counts = {"Purchases": WEEKS.revenue // 80, "Key events": (900 * jitter(WEEKS, 0.3)).round()}
    proposal = init(analytics=pd.DataFrame({"date": WEEKS.date} | counts), shop=SHOP, meta=META)
    assert (proposal.config.data.target, list(proposal.config.controls)) == ("revenue", [])
    assert "(--target): Purchases" in proposal.text


@pytest.mark.parametrize(
    ("names", "is_total"),
    [
        (("tv", "search", "social"), False),
        (("social", "tv", "radio"), False),
        (("channel_1", "channel_2", "channel_3"), False),
        (("digital", "search", "social"), True),
        (("meta", "facebook", "instagram"), True),
        (("search", "brand_search", "generic_search"), True),
    ],
)
def test_names_tell_half_of_a_fixed_split_from_a_subtotal(names, is_total):
    whole = WEEKS[SPEND].sum(axis=1)
    split = {
        f"{name}_spend": (share * whole).round() for name, share in zip(names, (0.5, 0.3, 0.2), strict=True)
    }
    frame = WEEKS.drop(columns=SPEND).assign(**split)
    assert spend_of(mmm.init(frame), frame) == pytest.approx(whole.sum() / (1 + is_total), rel=1e-3)


def test_stand_in_dates_are_pointed_out_and_take_no_holidays():
    config = mmm.init(NUMBERED).config
    assert "Stand-in dates" in [finding.topic for finding in mmm.check(config, NUMBERED).findings]
    config = config.changed(baseline={"holidays": "US"})
    with pytest.raises(mmm.InputError, match=r"data\.first_date"):
        mmm.check(config, NUMBERED)
    checked = mmm.check(config.changed(data={"first_date": "2023-01-02"}), NUMBERED)
    assert "Stand-in dates" not in [finding.topic for finding in checked.findings]


def test_stand_in_dates_are_never_matched_with_true_ones(init):
    assert "meta.csv has true dates" in init(shop=NUMBERED, meta=META).problems[0]
    numbered = META.drop(columns="date").assign(week=NUMBERED.week)
    assert "meta.csv has stand-in dates" in init(shop=SHOP, meta=numbered).problems[0]
    weather = pd.DataFrame({"date": WEEKS.date, "temperature": jitter(WEEKS, 0.3)})
    assert "starts after" in init(shop=NUMBERED, weather=weather).left_out["temperature"]


@pytest.mark.parametrize(
    ("header", "numbers"),
    [
        ("week", [*range(27, 53), *range(1, 27)]),
        ("week", [*range(2301, 2353), *range(2401, 2453)]),
        ("week_day", range(1, 105)),
    ],
)
def test_numbers_that_may_not_count_these_periods_are_no_dates(header, numbers):
    with pytest.raises(mmm.InputError, match="--date"):
        mmm.init(WEEKS.drop(columns="date").head(len(numbers)).assign(**{header: numbers}))


def test_the_days_of_a_numbered_week_are_no_markets():
    frame = pd.concat(NUMBERED.assign(day=day, revenue=NUMBERED.revenue * day) for day in range(1, 8))
    data = mmm.init(frame).config.data
    assert (data.market, data.sum_rows) == (None, True)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("März 2024", "2024-03-01"),
        ("5 de enero de 2023", "2023-01-05"),
        ("3 juil. 2023", "2023-07-03"),
        ("jui 2023", "NaT"),
    ],
)
def test_month_names_in_other_languages(text, day):
    assert str(parse_dates(np.array([text], object)).days[0]) == day
