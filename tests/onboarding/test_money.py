"""Tables whose figures would add up to the wrong budget."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import mmm
from mmm.cli.app import build_app
from mmm.config import load_config
from tests.inputs.roles.business import business, jitter

SPEND = ["tv_spend", "search_spend", "social_spend"]
NO_NEW_MONEY = {
    "cost_of_sales": lambda b: 4e4 * jitter(b, 0.2),
    "staff_cost": lambda b: 9e3 * jitter(b, 0.1),
    "xq_cost": lambda b: 0.4 * b.revenue * jitter(b, 0.04),
    "digital_spend": lambda b: b.search_spend + b.social_spend + 500 * jitter(b, 0.4),
    "gross_tv_spend": lambda b: 1.6 * b.tv_spend * jitter(b, 0.08),
    "search_spend_usd": lambda b: 1.1 * b.search_spend * jitter(b, 0.02),
    "radio_spend": lambda b: pd.Series(900 * jitter(b, 0.4)).groupby(b.date.dt.year).cumsum(),
}


def spend_of(proposal, frame=None):
    return mmm.check(proposal.config, frame).channels["spend"].sum()


def saved(folder, **frames):
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in frames]


@pytest.mark.parametrize("name", NO_NEW_MONEY)
def test_money_that_is_no_further_channel_is_left_out_and_doubted(name):
    frame = business(3)
    frame[name] = NO_NEW_MONEY[name](frame)
    proposal = mmm.init(frame)
    assert list(proposal.left_out) == [name]
    assert spend_of(proposal, frame) == pytest.approx(frame[SPEND].sum().sum())
    by_hand = proposal.config.changed(media={each: {} for each in [*SPEND, name]})
    doubts = [each.message for each in mmm.check(by_hand, frame).findings if each.message.startswith(name)]
    assert any("count it once" in doubt or "Remove it" in doubt for doubt in doubts)


@pytest.mark.parametrize("seed", range(10))
def test_shares_of_one_budget_and_a_growing_budget_are_all_channels(seed):
    frame = business(seed)
    budget = 2e4 * jitter(frame, 0.4, seed)
    for index, (name, share) in enumerate(zip(SPEND, (0.53, 0.27, 0.2), strict=True)):
        frame[name] = budget * share * jitter(frame, 0.02, 100 * seed + index + 20)
    frame["radio_spend"] = 50 * 1.03 ** np.arange(len(frame))
    assert list(mmm.init(frame).config.media) == ["tv", "search", "social", "radio"]


def test_a_share_or_an_index_of_spend_is_not_spend():
    frame = business()
    frame = frame.assign(
        radio_share_of_spend=0.2 * jitter(frame, 0.2), spend_index=99 * jitter(frame, 0.2, 1)
    )
    assert list(mmm.init(frame).config.media) == ["tv", "search", "social"]


def test_whole_numbers_under_an_unknown_word_are_not_money_beside_cents():
    frame = business().rename(columns=lambda name: name.replace("spend", "harcama"))
    frame["meta_tiklama"] = (4e3 * jitter(frame, 0.4)).round()
    assert list(mmm.init(frame).left_out) == ["meta_tiklama"]


def test_negative_spend_is_refused_and_is_no_control():
    proposal = mmm.init(business().eval("tv_spend = -tv_spend"))
    assert list(proposal.config.controls) == ["price"]
    assert "is negative" in proposal.problems[0]


def test_an_index_of_searches_is_a_control_unless_spend_moves_it():
    frame = business()
    demand = 10 * jitter(frame, 0.3)
    frame["revenue"] += 2e3 * demand
    assert "search_index" in mmm.init(frame.assign(search_index=demand)).config.controls
    assert "search_index" in mmm.init(frame.assign(search_index=demand + frame.tv_spend / 2e3)).left_out


def test_spend_in_both_the_table_and_a_file_counts_once(tmp_path):
    frame = business()
    export = frame[["date", "social_spend"]].set_axis(["Day", "Amount spent"], axis=1)
    proposal = mmm.init(saved(tmp_path, sales=frame, facebook=export))
    assert spend_of(proposal) == pytest.approx(frame[SPEND].sum().sum())


def test_headers_in_different_currencies_are_refused(tmp_path):
    frame = business().rename(columns={"revenue": "Revenue (EUR)"})
    assert not mmm.init(
        frame.rename(columns={"tv_spend": "aud_spend", "search_spend": "sem_spend_eur"})
    ).problems
    (problem,) = mmm.init(frame.rename(columns={"tv_spend": "tv_spend_sek"})).problems
    assert "is in EUR" in problem
    assert "is in SEK. Convert" in problem
    export = pd.DataFrame({"Day": frame.date, "Amount spent (USD)": 900 * jitter(frame, 0.4)})
    (problem,) = mmm.init(saved(tmp_path, sales=frame, meta=export)).problems
    assert "`multiply`" in problem


@pytest.mark.parametrize("labels", [("Actual", "Plan"), ("Ist", "Budget"), ("spend", "impressions")])
def test_rows_of_unlike_kinds_are_not_added(tmp_path, labels):
    frame = business()
    long = frame.melt("date", SPEND, "channel", "value").replace("_spend", "", regex=True)
    one, other = (
        long.assign(kind=labels[0]),
        long.assign(kind=labels[1], value=long.value * jitter(long, 0.2)),
    )
    sales = frame[["date", "revenue"]]
    (problem,) = mmm.init(saved(tmp_path, sales=sales, spend=pd.concat([one, other]))).problems
    assert "line 2 and line 314" in problem
    assert not mmm.init(saved(tmp_path, sales=sales, spend=one)).problems


def test_a_market_that_is_the_sum_of_the_others_is_refused_whatever_its_name():
    parts = pd.concat([business(seed).assign(region=name) for seed, name in enumerate("abc")])
    whole = parts.groupby("date", as_index=False).sum(numeric_only=True).assign(region="Deutschland")
    assert not mmm.init(parts).problems
    assert '"Deutschland" is the sum of the others' in mmm.init(pd.concat([parts, whole])).problems[0]


def test_french_week_numbers_are_dates():
    frame = business()
    weeks = frame.assign(date=frame.date.dt.strftime("%G-S%V"))
    assert mmm.check(mmm.init(weeks).config, weeks).dataset.calendar.dates[-1] == frame.date.iloc[-1]


def test_the_command_prices_an_exposure(tmp_path):
    (path,) = saved(tmp_path, data=business().rename(columns=lambda name: name.replace("spend", "grps")))
    command = ["init", str(path), "--out", str(tmp_path / "config.yaml"), "--unit-cost"]
    assert "one price" in str(CliRunner().invoke(build_app(), [*command, "tv_grps=1,5"]).exception)
    assert CliRunner().invoke(build_app(), [*command, "tv_grps=1.5"]).exit_code == 0
    assert load_config(tmp_path / "config.yaml").media["tv"].unit_cost == 1.5


def test_a_file_that_was_mended_is_read_afresh(tmp_path):
    assert mmm.init(saved(tmp_path, data=business().eval("tv_spend = -tv_spend"))).problems
    assert not mmm.init(saved(tmp_path, data=business())).problems


def test_a_column_of_channels_splits_the_spend_even_if_no_date_repeats(tmp_path):
    frame = business()[["date", "revenue", "search_spend"]].rename(columns={"search_spend": "spend"})
    frame["channel"] = np.random.default_rng(0).choice(["radio", "search"], len(frame))
    config = mmm.init(saved(tmp_path, data=frame)).config
    assert (config.controls, config.data.repeated_over) == ({}, None)
    spend = mmm.check(config).channels["spend"]
    assert spend.tolist() == pytest.approx(frame.groupby("channel").spend.sum().tolist())
