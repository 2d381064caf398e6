"""What the consensus promises, on markets with a known truth."""

from datetime import timedelta

import numpy as np
import pytest
import small_markets

import mmm
from mmm.consensus import rounds
from mmm.dataset import LiftTest
from mmm.results.curves import period_table, response_curves

QUICK = {
    "search": {"iterations": 30, "trials": 1, "polish": False},
    "consensus": {"chains": 2, "sweeps": 1200, "draws": 400},
}


def fit(market, data=None, lift_tests=None, **sections):
    config = market.config | QUICK | sections
    return mmm.run(config, market.data if data is None else data, lift_tests)


def error(run, market):
    truth = market.totals["contribution"].to_numpy()
    return np.abs(run.channels["contribution"] - truth).sum() / truth.sum()


def width(run, channel):
    row = run.channels.set_index("channel").loc[channel]
    return row["roi_high"] - row["roi_low"]


@pytest.fixture(scope="module")
def market():
    return mmm.simulate("plain", 3, periods=130, channels=4)


@pytest.fixture(scope="module")
def run(market):
    return fit(market)


def test_intervals_hold_most_true_contributions():
    held, errors = [], []
    for seed in range(8):
        market = mmm.simulate("mixed", 200 + seed, periods=130)
        run = fit(market)
        truth = market.totals["roi"].to_numpy()
        held += list((run.channels["roi_low"] <= truth) & (truth <= run.channels["roi_high"]))
        errors.append(error(run, market))
    assert np.mean(held) > 0.75
    assert np.mean(errors) < 0.45


def test_the_headline_is_the_median_and_every_table_agrees_with_it(run):
    table, paid = run.channels, list(run.dataset.paid)
    headline = table["contribution"].to_numpy()
    low, high = np.quantile(run.model.window_totals[:, 0], [0.499, 0.6], axis=0)
    assert ((low <= headline) & (headline <= high)).all()
    assert run.contributions[paid].sum().to_numpy() == pytest.approx(headline)
    assert run.contributions.iloc[:, 3:].sum(axis=1).to_numpy() == pytest.approx(
        run.contributions["predicted"]
    )
    assert run.contributions["predicted"].sum() == pytest.approx(run.contributions["actual"].sum(), rel=0.01)
    by_year = period_table(run.model, "year").groupby("channel", sort=False)["contribution"].sum()[:-1]
    assert by_year.to_numpy() == pytest.approx(headline)
    below, today, above = response_curves(run.model, [0.99, 1, 1.01])["response"].to_numpy().reshape(-1, 3).T
    assert today == pytest.approx(headline)
    assert (above - below) / (0.02 * table["spend"].to_numpy()) == pytest.approx(
        table["marginal_roi"], rel=1e-3
    )


def test_stated_ranges_fixed_values_and_signs_hold_in_every_draw(market):
    first, second, third, _ = market.channels
    media = market.config["media"] | {
        first: {"adstock": {"theta": [0.1, 0.2]}, "saturation": {"alpha": 2, "gamma": 0.5}},
        second: {"adstock": "none", "saturation": {"alpha": [2, 3], "gamma": [0.3, 0.4]}},
        third: {"adstock": {"theta": 0}, "saturation": "none", "drift": False},
    }
    controls = {"price": {"sign": "positive"}, "promo": {"limits": [-5, 5]}}
    model = fit(market, media=media, controls=controls).model
    ranged, steep, spend = model.parameters(0), model.parameters(1), model.dataset.spend[0]

    assert 0.1 <= ranged["theta"].min() < ranged["theta"].max() <= 0.2
    assert ranged["alpha"] == pytest.approx(2)
    theta = ranged["theta"][0, 0]
    assert ranged["half_saturation"][0, 0] == pytest.approx(
        0.5 * np.convolve(spend[0], theta ** np.arange(130))[:130].max()
    )
    assert 2 <= steep["alpha"].min() < steep["alpha"].max() <= 3
    gammas = steep["half_saturation"] / spend[1].max()
    assert 0.3 <= gammas.min() < gammas.max() <= 0.4
    assert model.response(0, 2) == pytest.approx(model.coefficients[:, 0, 2, None] * spend[2])
    price, promo = model.baseline_coefficients[:, 0, -2:].T
    assert price.min() >= 0
    assert np.abs(promo).max() <= 5


def test_a_lift_test_counts_by_its_precision(market, run):
    channel = run.channels["channel"][run.channels["data_weight"].idxmin()]
    start, end = market.data["date"][30], market.data["date"][70] - timedelta(days=1)
    test = {"channel": channel, "start": start.date(), "end": end.date()}
    usual = run.model.lifts([LiftTest((channel,), test["start"], test["end"], 1.0)])
    measured = float(np.quantile(usual, 0.85))

    def given(standard_error):
        stated = test | {"lift": measured, "standard_error": standard_error}
        return mmm.run(market.config | QUICK | {"lift_tests": [stated]}, market.data)

    precise, vague = given(0.03 * measured), given(20 * measured)
    assert precise.lift_tests["modelled"][0] == pytest.approx(measured, rel=0.04)
    assert vague.lift_tests["modelled"][0] == pytest.approx(np.median(usual), rel=0.2)
    assert width(precise, channel) < 0.6 * width(vague, channel)


@pytest.mark.parametrize(("target_type", "stated"), [("revenue", [4, 9]), ("conversions", [1 / 9, 1 / 4])])
def test_a_channel_too_small_to_measure_keeps_its_stated_prior(market, target_type, stated):
    data = market.data.assign(tiny=np.random.default_rng(0).gamma(2, 0.5, len(market.data)))
    media = market.config["media"] | {"tiny": {"roi_prior": stated}}
    config = (
        market.config | QUICK | {"media": media, "data": market.config["data"] | {"target_type": target_type}}
    )
    tiny = mmm.run(config, data).channels.iloc[-1]
    assert [tiny["roi_low"], tiny["roi_high"]] == pytest.approx([4, 9], rel=0.1)
    assert tiny["data_weight"] < 0.3


@pytest.mark.parametrize("stated", [["tv"], ["tv", "search"]])
def test_a_prior_on_some_channels_does_not_drain_the_others(stated):
    true_roi = small_markets.TRUE_ROI
    media = {
        name: {"roi_prior": [roi / 1.5, roi * 1.5]} if name in stated else {}
        for name, roi in true_roi.items()
    }
    run = small_markets.fit(small_markets.market(1, noise=4000), media=media, consensus={"sweeps": 6000})
    radio = run.channels.iloc[-1]
    assert 0.5 < radio["roi"] < true_roi["radio"] < radio["roi_high"]


def test_the_baseline_stays_above_zero_when_the_fit_would_have_it_below(market):
    spend = market.data[market.channels[1]]
    # Linear in an always-on channel, with a negative intercept.
    data = market.data.assign(revenue=(5 * (spend - 0.8 * spend.min())))
    media = {market.channels[1]: {"adstock": "none", "saturation": "none"}}
    run = fit(market, data, media=media, controls={})
    by_month = range(0, len(data), 4)
    media_effect = np.add.reduceat(run.model.response(0, 0), by_month, axis=1)
    assert (media_effect <= np.add.reduceat(data["revenue"].to_numpy(), by_month) * (1 + 1e-9)).all()
    assert any(check.topic == "Baseline" and check.status != "pass" for check in run.health)


def test_a_shuffled_placebo_gets_far_less_than_the_real_channels():
    ratios = []
    for seed in range(4):
        market = mmm.simulate("flighted", seed, periods=156, channels=4)
        largest = market.totals["spend"].idxmax()
        data = market.data.assign(placebo=np.random.default_rng(seed).permutation(market.data[largest]))
        table = fit(market, data, media=[*market.channels, "placebo"]).channels
        ratios.append(table["roi"].iloc[-1] / (table["contribution"][:-1].sum() / table["spend"][:-1].sum()))
    assert np.mean(ratios) < 0.25


def test_allowing_for_hidden_demand_helps_where_budgets_follow_it():
    markets = [mmm.simulate("follows_demand", 100 + seed) for seed in range(10)]
    allowed = [error(fit(market), market) for market in markets]
    ignored = [error(fit(market, baseline={"hidden_demand": False}), market) for market in markets]
    assert np.mean(allowed) < 0.9 * np.mean(ignored)


def test_sampling_goes_on_until_the_checks_pass_and_says_when_they_cannot(market, monkeypatch):
    monkeypatch.setattr(rounds, "_NATIONAL_SWEEPS", 1500)
    continued = fit(market, consensus={})
    assert continued.consensus.converged
    assert continued.consensus.sweeps > 1600

    cut_short = fit(market, consensus={"sweeps": 100})
    (check,) = [check for check in cut_short.health if check.topic == "Sampling"]
    assert check.status != "pass"
    assert "consensus.sweeps" in check.message


def test_pooling_helps_small_markets_and_totals_add_up():
    panel = mmm.simulate("flighted", 1, markets=8, channels=3, periods=104, market_spread=0.1)
    truth = panel.market_totals["contribution"]
    errors = {}
    for pooling in ("partial", "none"):
        run = fit(panel, pooling=pooling, consensus={"chains": 2, "sweeps": 400, "draws": 200})
        found = run.markets.set_index(["market", "channel"])["contribution"]
        true = truth[found.index].to_numpy()
        errors[pooling] = np.abs(found[true > 0] / true[true > 0] - 1).mean()
        totals = found.groupby("channel", sort=False).sum()
        assert totals.to_numpy() == pytest.approx(run.channels["contribution"])
        assert (found[true == 0] == 0).all()
    assert errors["partial"] < 0.8 * errors["none"]


@pytest.mark.parametrize(
    "media",
    [{"big": {}}, {"big": {}, "small": {}}, {"big": {"roi_prior": [1, 3]}, "small": {"roi_prior": [1, 3]}}],
)
def test_spend_that_never_varies_earns_no_data_weight(market, media):
    rng, dates = np.random.default_rng(0), market.data["date"]
    noise = rng.normal(size=(3, len(dates)))
    data = market.data.assign(
        revenue=25_000 + 1500 * noise[0], big=2000 + 5 * noise[1], small=100 + noise[2] / 4
    )
    window = {"window": [str(dates[40])[:10], None]}
    run = mmm.run(QUICK | {"data": {"date": "date", "target": "revenue"} | window, "media": media}, data)
    assert run.channels["data_weight"].max() < 0.3
    assert run.consensus.share_data_weight < 0.3


def test_a_freak_week_barely_moves_the_answer(market, run):
    data = market.data.copy()
    data.loc[data[market.channels[0]].idxmax(), "revenue"] *= 2
    freak = fit(market, data)
    moved = (freak.channels["contribution"] - run.channels["contribution"]).abs().sum()
    assert freak.contributions["predicted"].sum() == pytest.approx(data["revenue"].sum())
    assert moved < 0.15 * run.channels["contribution"].sum()


def test_a_target_that_media_does_not_move_is_flagged(market):
    noise = np.random.default_rng(0).normal(1e6, 4e4, len(market.data))
    (check,) = [
        each for each in fit(market, market.data.assign(revenue=noise)).health if "share" in each.topic
    ]
    assert "doesn't show that media has any effect" in check.message


def test_many_weak_channels_add_up_to_a_total_that_the_draws_find_plausible():
    wide = mmm.simulate("plain", 0, periods=104, channels=40)
    run = fit(wide, consensus={"chains": 2, "sweeps": 300, "draws": 300})
    draws = run.model.window_totals[:, 0]
    assert np.median(draws, axis=0).sum() < np.quantile(draws.sum(axis=1), 0.35)
    assert run.channels["contribution"].sum() == pytest.approx(np.quantile(draws.sum(axis=1), 0.35))
