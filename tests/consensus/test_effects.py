"""Effects that change, wait, linger, pass through a funnel or depend on frequency, with a known truth."""

import numpy as np
import pandas as pd
import plain_formulas as plain
import pytest
from scipy.signal import lfilter
from scipy.stats import gamma

import mmm
from mmm.errors import InputError
from mmm.model_comparison.linear_refit import linear_refit

ROWS = 156
WEEKS = pd.date_range("2022-01-03", periods=ROWS, freq="7D")
QUICK = {
    "search": {"iterations": 20, "trials": 1, "polish": False},
    "consensus": {"chains": 2, "sweeps": 700, "draws": 300},
}


def shop(seed=0):
    """tv in flights, and an always-on search with an ROI of 2, before any effect of tv's."""
    rng = np.random.default_rng(seed)
    tv = 50_000 * rng.lognormal(0, 0.3, ROWS) * np.repeat(rng.random(ROWS // 4) < 0.45, 4)
    search = 20_000 * rng.lognormal(0, 0.3, ROWS)
    revenue = 700_000 + 2 * search + rng.normal(0, 8000, ROWS)
    return pd.DataFrame({"date": WEEKS, "revenue": revenue, "tv": tv, "search": search})


def fit(table, data=None, **sections):
    config = {"data": {"date": "date", "target": "revenue"} | (data or {}), "media": ["tv", "search"]}
    return mmm.run(config | QUICK | sections, table)


def row_of(table, channel="tv"):
    return table.set_index("channel").loc[channel]


def reloaded(run, folder):
    run.save(folder)
    loaded = mmm.load(folder)
    for name, table in run.tables().items():
        if name != "candidates":
            pd.testing.assert_frame_equal(loaded.tables()[name], table)
    return loaded


@pytest.mark.parametrize("seed", [4, 5])
def test_the_flights_of_a_channel_that_was_once_stronger_are_not_set_apart_as_episodes(seed):
    table = shop(seed)
    effect = table["tv"] * np.where(np.arange(ROWS) < 80, 6, 1)
    tv = row_of(fit(table.assign(revenue=table["revenue"] + effect)).channels)
    assert tv["contribution"] == pytest.approx(effect.sum(), rel=0.15)


def test_a_fall_from_6_to_1_is_found_and_plans_use_the_recent_level(tmp_path):
    table = shop()
    table["revenue"] += table["tv"] * np.where(np.arange(ROWS) < 80, 6, 1)
    run = reloaded(fit(table), tmp_path)
    tv = row_of(run.efficiency_changes)
    assert (tv["verdict"], row_of(run.efficiency_changes, "search")["verdict"]) == ("fell", "no clear change")
    assert tv["change_low"] < -5 / 6 < tv["change_high"] < -0.7
    recent = run.contributions["tv"].tail(52).sum() / table["tv"].tail(52).sum()
    assert recent == pytest.approx(1, abs=0.2)
    coming = run.model.response(0, 0, np.r_[table["tv"], np.full(13, 50_000)], slice(ROWS + 4, ROWS + 13))
    assert np.median(coming) / 50_000 == pytest.approx(1, abs=0.25)
    assert any("tv fell by about 8" in finding.message for finding in run.health)
    assert "Efficiency over time" in run.charts

    undated, past = mmm.allocate(run, bold=True), mmm.allocate(run, dates=f"last {ROWS}", bold=True)
    assert row_of(undated.channels)["response"] / table["tv"].sum() == pytest.approx(1, abs=0.25)
    assert (
        row_of(undated.channels)["planned_spend"] < table["tv"].sum() < row_of(past.channels)["planned_spend"]
    )
    assert any("Past dates are valued as they were" in finding.message for finding in past.findings)


def test_markets_that_are_fitted_apart_all_count_in_a_change():
    steady, falling = shop(1).assign(region="a"), shop(2).assign(region="b")
    steady["revenue"] += 0.3 * steady["tv"]
    falling["revenue"] += falling["tv"] * np.where(np.arange(ROWS) < 80, 6, 1)
    run = fit(pd.concat([steady, falling]), {"market": "region"}, pooling="none")
    tv = row_of(run.efficiency_changes)
    assert (tv["verdict"], tv["change"]) == ("fell", pytest.approx(1.3 / 6.3 - 1, abs=0.08))


def test_a_range_from_0_allows_none_and_a_stated_tail_reaches_the_search():
    table = shop()
    table["revenue"] += 3 * table["tv"]
    run = fit(table, media={"tv": {"adstock": {"delay": [0, 2]}}, "search": {"adstock": {"tail": 0.5}}})
    delays = run.model.parameters(0)["delay"]
    assert np.mean(delays == 0) > 0.8 and delays.max() <= 2
    assert (run.model.parameters(1)["tail"] == pytest.approx(0.5)) and run.config.changed() == run.config
    assert run.search.models.parameters(1)["tail_theta"].min() > 0.8


@pytest.mark.parametrize(
    ("weights", "found"),
    [
        (gamma.pdf(np.arange(ROWS) + 0.5, 4, scale=1.6), "delay"),
        (0.4 * (np.arange(ROWS) == 0) + 0.6 * 0.06 * 0.94 ** np.arange(ROWS), "tail"),
    ],
)
def test_a_delay_or_a_tail_is_found_where_geometric_carryover_misses_it(weights, found):
    table = shop()
    effect = 4 * plain.adstock(table["tv"].to_numpy(), weights)
    table["revenue"] += effect
    auto, geometric = (
        fit(table, media={"tv": {"adstock": kind}, "search": {}}) for kind in ("auto", "geometric")
    )
    assert np.mean(auto.model.parameters(0)[found] > 0) > 0.95
    assert np.mean(auto.model.parameters(1)[found] > 0) < 0.5
    misses = [np.abs(run.contributions["tv"] - effect).sum() / effect.sum() for run in (auto, geometric)]
    assert misses[0] < min(0.25, 0.6 * misses[1])


def funnel_shop():
    """Of tv's ROI of 3, 2 comes through queries. Search is bought by the query, and returns 1."""
    table, rng = shop(), np.random.default_rng(1)
    demand = plain.adstock(rng.normal(0, 3000, ROWS), 0.7 ** np.arange(ROWS))
    table["queries"] = 40_000 + demand + 0.2 * table["tv"]
    table["search"] = 0.5 * table["queries"] * rng.lognormal(0, 0.2, ROWS)
    table["revenue"] = (
        300_000 + 10 * table["queries"] + table["tv"] + table["search"] + rng.normal(0, 4000, ROWS)
    )
    return table


def test_the_funnel_leaves_tv_its_total_and_search_only_its_own(tmp_path):
    table = funnel_shop()
    run = reloaded(fit(table, media={"tv": {}, "search": {"follows": "queries"}}), tmp_path)
    tv, search = (row_of(run.channels, name) for name in ("tv", "search"))
    assert tv["roi"] == pytest.approx(3, rel=0.15) and tv["roi_low"] < 3 < tv["roi_high"]
    assert search["roi"] < 1.7 < 3 < row_of(fit(table).channels, "search")["roi"]
    assert row_of(fit(table, controls=["queries"]).channels)["roi"] < 1.5

    paths = run.funnel.set_index(["channel", "path"])
    assert paths["share"]["tv", "queries"] == pytest.approx(2 / 3, abs=0.1)
    assert paths["share"]["search"].to_dict() == {"direct": 1}
    assert paths["contribution"]["tv"].sum() == pytest.approx(tv["contribution"])
    assert "Through queries" in (tmp_path / "report.html").read_text()


def test_a_follower_that_is_not_marked_as_one_is_named():
    findings = [each for each in fit(funnel_shop(), funnel=["queries"]).health if each.topic == "Funnel"]
    assert [each.status for each in findings] == ["review"]
    assert "media.search.follows: queries" in findings[0].message


def test_a_funnel_with_blanks_is_refreshed_backtested_and_forecast():
    table = funnel_shop()
    table.loc[[5, 90], "queries"] = np.nan
    old = fit(table[:-13], media={"tv": {}, "search": {"follows": "queries"}})
    coming = mmm.forecast(old, table[-13:].drop(columns="revenue"))
    assert (
        table["revenue"][-13:]
        .between(*coming.periods[["predicted_low", "predicted_high"]].to_numpy().T)
        .mean()
        > 0.7
    )
    with pytest.raises(InputError, match=r"queries goes from .* other units"):
        mmm.refresh(old, table[-13:].assign(queries=table["queries"] / 1000))
    with pytest.raises(InputError, match=r'"queries": .* change of units'):
        fit(table.assign(queries=table["queries"] * np.where(table.index < 70, 1000, 1)), funnel=["queries"])
    new = mmm.refresh(old, table[-13:]).run
    np.testing.assert_allclose(new.dataset.gauges["queries"][0], table["queries"])
    backtest = mmm.validate(new, checks=["backtest"], folds=1).backtest
    # The comparison's quick refit mustn't see the coming queries either, or it would look far better.
    quick = linear_refit(new.model, 0, [slice(ROWS - 13, ROWS)])[-13:]
    misses = [np.abs(each - backtest["actual"]).mean() for each in (quick, backtest["predicted"])]
    assert misses[0] == pytest.approx(misses[1], rel=0.4)


def reach_shop():
    """An impression does most at a frequency of 3: that is where this Hill curve over the frequency peaks."""
    table = shop()
    frequency = np.exp(np.random.default_rng(2).uniform(0, 2.2, ROWS))
    reach = table["tv"] / 0.01 / frequency
    effect = reach * plain.hill(frequency, 3, 3 / 2 ** (1 / 3))
    table["revenue"] += effect * 3 * table["tv"].sum() / effect.sum()
    return table.assign(people=reach, times=frequency.round(6) * (reach > 0))


BY_REACH = {"tv": {"reach": "people", "frequency": "times"}, "search": {}}


def test_the_best_frequency_is_found_and_survives_a_refresh(tmp_path):
    table = reach_shop()
    refreshed = mmm.refresh(fit(table[:-20], media=BY_REACH), table[-20:])
    # New periods are scored at their own frequency, which leaves only the noise.
    scored = refreshed.score.periods
    assert (scored["predicted"] - scored["actual"]).std() < 1.5 * 8000
    run = reloaded(refreshed.run, tmp_path)
    best = row_of(run.frequencies)
    assert best["best_frequency"] == pytest.approx(3, abs=0.3)
    assert best["best_frequency_low"] < 3 < best["best_frequency_high"]
    assert row_of(run.channels)["roi"] == pytest.approx(3, rel=0.1)
    np.testing.assert_allclose(run.dataset.activity[0, 0], table["tv"] / 0.01, rtol=1e-5)
    again = run.model.response(0, 0, np.tile(run.dataset.media[0, 0], 2)[: ROWS + 52], slice(ROWS, ROWS + 52))
    on_air = table[table["tv"] > 0].tail(13)
    effects = run.contributions["tv"][on_air.index].sum() / on_air["tv"].sum()
    assert np.median(again.sum(axis=1)) / table["tv"][:52].sum() == pytest.approx(effects, rel=0.1)
    assert "What an impression is worth, by frequency" in run.charts


def test_the_prior_alone_gives_no_verdict_on_frequency():
    table, rng = shop(), np.random.default_rng(0)
    table["times"] = rng.uniform(8, 10, ROWS)
    table["people"] = table["tv"] / 0.01 / table["times"]
    table["revenue"] += 0.5 * table["tv"] + rng.normal(0, 60_000, ROWS)
    assert row_of(fit(table, media=BY_REACH).frequencies)["verdict"] == "can't tell"


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"media": {"tv": {"reach": "people"}}}, "`reach` and `frequency` together"),
        ({"media": {"tv": {"reach": "times", "frequency": "people"}}}, "aren't swapped"),
        ({"media": {"tv": {"reach": "people", "frequency": "time"}}}, "times"),
        ({"funnel": {"people": {"driven_by": "radio"}}}, '"radio" is no channel'),
        ({"funnel": ["people"], "controls": ["people"]}, "listed twice"),
        ({"media": BY_REACH, "controls": ["times"]}, "is the frequency of tv"),
        ({"funnel": ["revenue"]}, "The target can't explain itself"),
        ({"funnel": ["flat"]}, "never changes"),
        ({"media": {"tv": {"follows": "people"}}, "funnel": {"people": {"driven_by": "tv"}}}, "both follows"),
        ({"baseline": {"holidays": {"north": "DE"}}}, '"north" is no market'),
    ],
)
def test_a_mistaken_setting_is_refused_with_its_cause(sections, message):
    with pytest.raises(InputError, match=message):
        fit(reach_shop().assign(flat=1), **sections)


def test_a_stated_long_term_multiplier_is_shown_as_the_users_and_changes_nothing_else():
    table = shop()
    plain_run, run = fit(table), fit(table, media={"tv": {}, "search": {"long_term_multiplier": 1.5}})
    pd.testing.assert_frame_equal(run.channels[plain_run.channels.columns], plain_run.channels)
    assert (
        row_of(run.channels, "search")["stated_long_term_roi"] == 1.5 * row_of(run.channels, "search")["roi"]
    )
    assert "The multipliers are yours" in mmm.report(run).html()


def regions(shock):
    """Eight markets with one national tv plan, whose ROI is 2, and searches of their own."""
    national, tables = shop(), []
    shocks = np.random.default_rng(7).normal(0, shock, ROWS)
    for number in range(8):
        own = shop(number + 1).assign(tv=national["tv"], region=f"r{number}")
        tables.append(own.assign(revenue=own["revenue"] + 2 * own["tv"] + shocks))
    return pd.concat(tables)


def test_a_national_campaign_is_one_experiment_however_many_markets_share_its_shocks():
    table, straight = regions(40_000), {"adstock": "none", "saturation": "none", "drift": False}
    run = fit(table, {"market": "region"}, media={"tv": straight, "search": straight})
    tv, search = (row_of(run.channels, name) for name in ("tv", "search"))
    # What one regression on the markets' mean would give.
    width = 2 * 1.645 * 40_000 / table["tv"].std() / np.sqrt(ROWS)
    assert 0.75 * width < tv["roi_high"] - tv["roi_low"] < 1.5 * width
    assert search["roi_low"] < 2 < search["roi_high"] < search["roi_low"] + 1.2
    coming = mmm.forecast(
        run,
        table[table["date"] == WEEKS[-1]].assign(date=WEEKS[-1] + pd.Timedelta(weeks=1))[
            ["date", "region", "tv", "search"]
        ],
    )
    spread = (coming.periods["predicted_high"] - coming.periods["predicted_low"]).item() / 2 / 1.645
    assert spread == pytest.approx(8 * 40_000, rel=0.25)


def test_an_always_on_channel_is_not_credited_with_the_growth_that_markets_share():
    market = mmm.simulate("eventful", 6, markets=12, periods=130, channels=4)
    quick = QUICK | {"consensus": {"chains": 2, "sweeps": 200, "draws": 100}}
    search = row_of(mmm.run(market.config | quick, market.data).channels, "search")
    assert search["roi"] < 3 * market.totals["roi"]["search"]


def test_shared_shocks_are_noise_and_keep_their_persistence():
    table = regions(0)
    shocks = lfilter([1], [1, -0.6], np.random.default_rng(3).normal(0, 30_000, ROWS))
    table["revenue"] += np.tile(shocks, 8)
    run = fit(table, {"market": "region"}, consensus={"chains": 2, "sweeps": 100, "draws": 50})
    errors = (run.contributions["actual"] - run.contributions["predicted"]) / 8
    assert errors.std() > 0.6 * shocks.std()
    assert run.model.noise.correlation(np.array([1])).mean() > 0.3


def test_a_season_that_markets_share_is_forecast():
    table, season = regions(5000), 150_000 * np.sin(2 * np.pi * np.arange(ROWS + 26) / 52.18)
    drift = np.random.default_rng(3).normal(0, 4000, ROWS).cumsum()
    table["revenue"] += np.tile(season[:ROWS] + drift, 8)
    run = fit(table, {"market": "region"}, consensus={"chains": 2, "sweeps": 100, "draws": 50})
    assert any(term.block == "free_wave" for term in run.structure.baseline.terms)
    coming = mmm.forecast(run, dates="next 26").periods["season"] / 8
    assert np.ptp(coming - season[ROWS:]) < 40_000


def test_each_market_has_the_holidays_of_its_own_country():
    table = regions(0).query("region < 'r2'")
    run = fit(table, {"market": "region"}, baseline={"holidays": {"r0": "DE", "r1": "US"}, "sharp": False})
    names = [term.name for term in run.structure.baseline.terms]
    july = run.structure.baseline.time_columns[:, names.index("Independence Day"), :ROWS]
    assert not july[0].any()
    assert list(WEEKS[july[1] > 0].strftime("%m-%d")) == ["07-04", "07-03", "07-01"]
