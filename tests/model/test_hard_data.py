"""Awkward tables end in a right answer or a clear error."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

import mmm
from mmm.errors import InputError

MARKET = mmm.simulate("plain", 3, periods=130, channels=4, lift_tests=0)
DATA, CHANNELS, TRUE_ROI = MARKET.data, list(MARKET.channels), MARKET.totals["roi"].to_numpy()
QUICK = {
    "search": {"iterations": 90, "trials": 2, "polish": False},
    "consensus": {"chains": 2, "sweeps": 1500, "draws": 400},
}


def fit(table, **settings):
    run = mmm.run(MARKET.config | QUICK | settings, table)
    parts = run.contributions.drop(columns=["date", "actual", "predicted"]).sum(axis=1)
    np.testing.assert_allclose(parts, run.contributions["predicted"], atol=1e-9 * parts.abs().max())
    assert np.isfinite(run.channels[["roi", "roi_low", "roi_high", "marginal_roi"]]).all(axis=None)
    return run


def warnings_of(run):
    return {one.topic: one for one in run.findings + run.health if one.status in ("review", "fail")}


def holds(run, truth):
    return run.channels["roi_low"].le(truth) & run.channels["roi_high"].ge(truth)


@pytest.fixture(scope="module")
def plain():
    return fit(DATA)


@pytest.mark.parametrize("value", [0.0, 5.0])
def test_a_constant_target_is_refused(value):
    with pytest.raises(InputError, match="nothing to explain"):
        fit(DATA.assign(revenue=value))


def test_more_columns_than_rows_are_refused():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(len(DATA), 140))).add_prefix("x")
    with pytest.raises(InputError, match=r"130 weeks.*140 control columns"):
        fit(DATA.join(noise), controls=list(noise))


@pytest.mark.parametrize("idle", [slice(0, 30), slice(100, 130)])
def test_zeros_before_a_market_opens_or_after_it_closes_count_as_no_rows(idle):
    panel = pd.concat([DATA.assign(region="north"), DATA.assign(region="south")], ignore_index=True)
    rows, data = panel.index[idle], MARKET.config["data"] | {"market": "region"}
    padded = panel.copy()
    padded.loc[rows, ["revenue", *CHANNELS]] = 0.0
    run = fit(padded, data=data, consensus={"chains": 2, "sweeps": 100})
    dropped = fit(panel.drop(rows), data=data, consensus={"chains": 2, "sweeps": 100})
    pd.testing.assert_frame_equal(run.channels, dropped.channels)
    assert "Not trading" in [finding.topic for finding in run.findings]


def test_duplicate_channels_are_named_and_together_get_what_one_would(plain):
    run = fit(DATA.assign(copy=DATA["tv"]), media=[*CHANNELS, "copy"])
    assert "tv and copy" in warnings_of(run)["Identical columns"].message
    pair, alone = run.channels.set_index("channel").loc[["tv", "copy"]], plain.channels.iloc[0]
    assert alone["contribution_low"] < pair["contribution"].sum() < alone["contribution_high"]


@pytest.mark.parametrize(("money", "controls"), [(1e-12, 1e10), (1e6, 1e-7)])
def test_values_from_a_millionth_to_a_trillion_change_no_roi(plain, money, controls):
    scaled = DATA.copy()
    scaled[["revenue", *CHANNELS]] *= money
    scaled[list(MARKET.config["controls"])] *= controls
    columns = ["roi", "roi_low", "roi_high", "pareto_roi"]
    np.testing.assert_allclose(fit(scaled).channels[columns], plain.channels[columns], rtol=1e-4, atol=1e-9)


def test_a_target_full_of_zeros_that_media_never_moved_moves_no_money():
    counts = np.random.default_rng(0).poisson(0.2, len(DATA))
    run = fit(DATA.assign(revenue=counts), data=MARKET.config["data"] | {"target_type": "conversions"})
    assert "Chance in such small counts" in warnings_of(run)["Fit"].message
    assert mmm.allocate(run).summary.keeps_mix
    assert "assumed" in warnings_of(run)["Media share"].message


def test_a_blank_stretch_is_left_out_of_the_fit_but_not_of_the_totals(plain):
    blank = DATA.index.to_series().between(40, 79)
    run = fit(DATA.assign(revenue=DATA["revenue"].mask(blank)))
    assert holds(run, TRUE_ROI).all()
    assert run.channels["spend"].equals(plain.channels["spend"])
    assert run.contributions["actual"].isna().equals(blank)
    assert (run.contributions["predicted"] / DATA["revenue"])[blank].mean() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(("rows", "slump"), [(129, slice(128, 128)), (130, slice(48, 55))])
def test_an_unfinished_last_week_or_a_lockdown_does_not_cap_the_returns(plain, rows, slump):
    table = DATA.iloc[:rows].copy()
    table.loc[slump, "revenue"] *= 0.03
    assert fit(table).channels["contribution"].sum() > 0.7 * plain.channels["contribution"].sum()


def test_an_almost_noise_free_target_gives_the_planted_returns():
    spend = DATA[CHANNELS].to_numpy()
    stock = lfilter([1], [1, -0.2], spend, axis=0)
    effects = stock / (stock + 0.6 * stock.max(axis=0)) * spend.mean(axis=0) * [4, 6, 8, 10]
    noise = 1 + 1e-5 * np.random.default_rng(0).normal(size=len(DATA))
    run = fit(DATA.assign(revenue=(effects.sum(axis=1) + 5e6) * noise), consensus={})
    np.testing.assert_allclose(run.channels["roi"], effects.sum(axis=0) / spend.sum(axis=0), rtol=0.05)
