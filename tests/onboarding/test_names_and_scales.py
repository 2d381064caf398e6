"""Rivals' names, amounts in thousands, counts, and tables with a row for each variable."""

import pandas as pd
import pytest

import mmm
from tests.inputs.roles.business import business, jitter
from tests.onboarding.test_money import SPEND, saved, spend_of

FRAME = business(4)
TOTAL = FRAME[SPEND].sum().sum()


@pytest.mark.parametrize("name", ["Nike_tv_spend", "tv_spend_adidas", "puma_radio_spend", "Nike_spend"])
def test_a_rivals_spend_is_left_out_and_doubted(name):
    frame = FRAME.assign(**{name: 5e3 * jitter(FRAME, 0.5)})
    proposal = mmm.init(frame)
    assert list(proposal.left_out) == [name]
    by_hand = proposal.config.changed(media={each: {} for each in [*SPEND, name]})
    assert "Not your spend" in [finding.topic for finding in mmm.check(by_hand, frame).findings]
    assert not mmm.init(frame, spend=name).left_out


@pytest.mark.parametrize("name", ["local_tv_spend", "brand_search_spend", "sampling_spend", "AMS_spend"])
def test_tactics_and_unknown_channels_are_the_advertisers_own(name):
    assert not mmm.init(FRAME.assign(**{name: 5e3 * jitter(FRAME, 0.5)})).left_out


def test_named_parts_of_one_channel_are_kept_with_a_note():
    parts = {f"{name}_radio_spend": 5e3 * jitter(FRAME, 0.5, len(name)) for name in ("heart", "capital")}
    proposal = mmm.init(FRAME.assign(**parts))
    assert not proposal.left_out and "if one is a rival's" in proposal.notes[0]


def test_the_advertisers_own_name_is_told_from_a_rivals():
    frame = FRAME.rename(columns={name: f"acme_{name}" for name in SPEND})
    assert list(mmm.init(frame.assign(nike_tv_spend=5e3 * jitter(FRAME, 0.5))).left_out) == ["nike_tv_spend"]


@pytest.mark.parametrize(
    ("column", "header", "factor"),
    [
        ("tv_spend", "TV spend (k€)", 1e3),
        ("tv_spend", "tv_spend_keur", 1e3),
        ("tv_spend", "TV cost ($000s)", 1e3),
        ("revenue", "Umsatz in Tsd. EUR", 1e3),
        ("revenue", "Revenue (£m)", 1e6),
    ],
)
def test_money_in_thousands_is_converted_and_refused_until_it_is(column, header, factor):
    frame = FRAME.assign(**{column: FRAME[column] / factor}).rename(columns={column: header})
    config = mmm.init(frame).config
    check = mmm.check(config, frame)
    assert (check.channels["spend"].sum(), check.target_total) == pytest.approx((TOTAL, FRAME.revenue.sum()))
    assert list(config.media) == ["tv", "search", "social"]
    with pytest.raises(mmm.InputError, match=f"units of {factor:,.0f}, unlike"):
        mmm.check(config.changed(data={"multiply": {}}), frame)


def test_a_scale_that_only_one_header_states_may_hold_for_all():
    frame = FRAME.rename(columns={"revenue": "revenue (k€)"})
    assert spend_of(mmm.init(frame), frame) == pytest.approx(TOTAL)
    assert mmm.init(frame).config.data.multiply == {}


def test_one_column_in_thousands_among_a_spend_files_channels_is_refused(tmp_path):
    spend = FRAME[["date", *SPEND]].eval("tv_spend = tv_spend / 1000").rename(columns={"tv_spend": "tv_keur"})
    (problem,) = mmm.init(saved(tmp_path, sales=FRAME.drop(columns=SPEND), media=spend)).problems
    assert '"tv_keur": its header puts it in units of 1,000' in problem and "Convert it" in problem


def test_a_spend_file_in_thousands_is_converted(tmp_path):
    export = pd.DataFrame({"date": FRAME.date, "Cost (k€)": FRAME.tv_spend / 1e3})
    proposal = mmm.init(saved(tmp_path, sales=FRAME.drop(columns="tv_spend"), tv=export))
    assert spend_of(proposal) == pytest.approx(TOTAL)


@pytest.mark.parametrize(
    ("name", "digits", "kind"),
    [
        ("Quotes", 2, "conversions"),
        ("Rides", 2, "conversions"),
        ("kpi", 0, "conversions"),
        ("kpi", 2, "revenue"),
    ],
)
def test_a_target_is_a_count_by_its_name_or_its_whole_numbers(name, digits, kind):
    frame = FRAME.round({"revenue": digits}).rename(columns={"revenue": name})
    assert mmm.init(frame, target=name).config.data.target_type == kind


def test_other_versions_of_the_target_and_fitted_parts_are_no_controls():
    extra = {"target_seasonal": jitter(FRAME, 0.2, 1), "holiday_contribution": jitter(FRAME, 0.2, 2)}
    extra["brand_search_index"] = jitter(FRAME, 0.2, 3)
    assert list(mmm.init(FRAME.rename(columns={"revenue": "target"}).assign(**extra)).config.controls) == [
        "price"
    ]


def test_impressions_that_move_the_target_are_a_channel_under_any_name():
    views = 1e5 * jitter(FRAME, 0.4)
    frame = FRAME.assign(impressions_x4=views, revenue=FRAME.revenue + views / 5)
    assert list(mmm.init(frame).config.organic) == ["impressions_x4"]


def test_numbered_columns_share_a_role():
    frame = FRAME.rename(columns=dict(zip(SPEND, ("x1", "x2", "x3"), strict=True)))
    assert list(mmm.init(frame).config.media) == ["x1", "x2", "x3"]


def test_a_row_for_each_variable_reads_as_a_column_for_each(tmp_path):
    wide = pd.concat([business(seed).assign(region=name) for seed, name in enumerate("ab")])
    long = wide.melt(["date", "region"], var_name="Metric", value_name="Figure").sample(
        frac=1, random_state=0
    )
    long.loc[[0, 1], "Metric"] = ["REVENUE", "revenue."]
    config = mmm.init(saved(tmp_path, long=long)).config
    ours, theirs = mmm.check(config), mmm.check(mmm.init(wide).config, wide)
    pd.testing.assert_frame_equal(
        *(each.channels.set_index("channel").sort_index() for each in (ours, theirs))
    )
    assert (ours.dataset.target == theirs.dataset.target).all()
    with pytest.raises(mmm.InputError, match="more than one row"):
        mmm.check(config, pd.concat([long, long.head(1)]))


@pytest.mark.parametrize(
    ("header", "label", "last"),
    [("week", "{}", "2002-12-23"), ("Día", "{}", "2001-04-14"), ("Month", "Month {}", "2009-08-01")],
)
def test_numbered_periods_are_dated_from_a_stand_in(header, label, last):
    frame = business().drop(columns="date").assign(**{header: [label.format(row) for row in range(1, 105)]})
    proposal = mmm.init(frame)
    dataset = mmm.check(proposal.config, frame).dataset
    assert "stand-in" in proposal.text
    assert (str(dataset.calendar.dates[0]), str(dataset.calendar.dates[-1])) == ("2001-01-01", last)
    assert dataset.target[0].tolist() == frame.revenue.tolist()


@pytest.mark.parametrize("column", [{"week": [*range(1, 53)] * 2}, {"period": range(1, 105)}])
def test_numbers_that_start_again_or_name_no_period_are_no_dates(column):
    with pytest.raises(mmm.InputError, match="is not a date"):
        mmm.init(business().drop(columns="date").assign(**column))


def test_channels_too_large_to_be_money_get_no_roi():
    frame = business()
    frame = frame.assign(tv=frame.tv_spend // 0.002, social=frame.social_spend // 0.002).drop(columns=SPEND)
    dataset = mmm.check(mmm.init(frame).config, frame).dataset
    assert (dataset.channels, dataset.has_spend) == (("tv", "social"), False)
    stated = mmm.check(mmm.init(frame, spend=["tv", "social"]).config, frame)
    assert stated.channels["spend"].sum() == frame.tv.sum() + frame.social.sum()
    assert "Not money" in [finding.topic for finding in stated.findings]


def test_a_channels_name_with_an_unknown_word_is_no_second_budget():
    frame = business()
    frame["tv_lift"] = frame.tv_spend.ewm(alpha=0.2).mean() * jitter(frame, 0.1)
    proposal = mmm.init(frame)
    assert "tv_lift" in proposal.left_out
    assert spend_of(proposal, frame) == pytest.approx(frame[SPEND].sum().sum())


@pytest.mark.parametrize("header", ["week", "year,month", "Reporting starts"])
def test_dates_in_numbers_may_have_decimals_and_a_row_of_units(header, tmp_path):
    cells = {
        "week": [f"{row + 1}.0" for row in range(36)],
        "year,month": [f"{2001 + row // 12}.0,{row % 12 + 1}.0" for row in range(36)],
        "Reporting starts": [36892 + 7 * row for row in range(36)],
    }[header]
    frame = business(rows=36)
    rows = [
        f"{cell},{row.revenue},{row.tv_spend}" for cell, row in zip(cells, frame.itertuples(), strict=True)
    ]
    units = "-," * len(header.split(",")) + "$,$"
    (tmp_path / "data.csv").write_text("\n".join([f"{header},revenue,tv_spend", units, *rows]))
    dataset = mmm.check(mmm.init(tmp_path / "data.csv").config).dataset
    assert (str(dataset.calendar.dates[0]), dataset.target[0].tolist()) == (
        "2001-01-01",
        frame.revenue.tolist(),
    )


def test_a_budget_stays_out_even_where_its_spend_is_left_out():
    frame = business()
    frame = frame.assign(digital_spend=frame.search_spend + frame.social_spend, digital_budget=5e5)
    assert spend_of(mmm.init(frame), frame) == pytest.approx(frame[SPEND].sum().sum())


def test_the_volume_of_an_unknown_paid_channel_is_no_control():
    frame = business().assign(zorp_spend=900.0)
    frame["zorp_volume"] = (4e4 * jitter(frame, 0.1)).round()
    assert mmm.init(frame).left_out["zorp_volume"] == "is another measure of zorp_spend"


def test_a_total_that_counts_a_subtotal_twice_doesnt_bring_it_back():
    frame = business().eval("digital_spend = search_spend + social_spend")
    frame["spend"] = frame.filter(like="_spend").sum(axis=1)
    assert spend_of(mmm.init(frame), frame) == pytest.approx(frame[SPEND].sum().sum())


def test_the_total_shows_that_half_of_a_fixed_split_is_no_subtotal():
    frame = business()
    whole = frame[SPEND].sum(axis=1)
    frame = frame.assign(
        tv_spend=0.5 * whole, search_spend=0.3 * whole, social_spend=0.2 * whole, spend=whole
    )
    proposal = mmm.init(frame)
    assert list(proposal.left_out) == ["spend"]
    assert spend_of(proposal, frame) == pytest.approx(whole.sum())
