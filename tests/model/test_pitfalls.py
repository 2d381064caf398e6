"""Conditions under which other MMM tools gave their users wrong answers, for both of a run's models."""

from functools import cache

import holidays
import numpy as np
import pandas as pd
import plain_formulas as plain
import pytest
from small_markets import TRUE_ROI, fit, market

import mmm
from mmm.results.tables import channel_table

TABLE = market()
FIGURES = ["spend_share", "effect_share", "roi", "roi_low", "roi_high", "marginal_roi"]
# Fit alone, because DECOMP.RSSD pulls the pareto model away from a truth with unequal ROIs.
FOR_TRUTH = {"objectives": {"decomp_rssd": 0}, "search": {"iterations": 450}}

cached = pytest.fixture(scope="module")


@pytest.fixture(params=["consensus", "pareto"])
def model(request):
    return request.param


@cache
def base():
    return fit(TABLE)


def figures(run, model):
    return run.using(model).channels.set_index("channel")


def assert_same_figures(run, other, model, order=slice(None)):
    ours, theirs = figures(run, model).loc[order, FIGURES], figures(other, model)[FIGURES]
    np.testing.assert_allclose(ours, theirs, rtol=1e-6)


def assert_sound(run):
    """Finite figures that add up."""
    ran = run.channels[run.channels["spend"] > 0]
    parts = run.contributions.drop(columns=["date", "actual", "predicted"])
    assert np.isfinite(ran[FIGURES].to_numpy(float)).all()
    assert np.isfinite(run.search.front[["nrmse", "decomp_rssd"]].to_numpy()).all()
    np.testing.assert_allclose(parts.sum(axis=1), run.contributions["predicted"])
    np.testing.assert_allclose(parts[ran["channel"]].sum(), ran["contribution"])


NEW_NAMES = {"tv": "Vidéo", "search": "Vidéo à la demande", "radio": "Vid"}


@cached
def renamed():
    table = TABLE.rename(columns=NEW_NAMES | {"price": "A price"})
    return fit(table[table.columns[::-1]], media=list(NEW_NAMES.values())[::-1], controls=["A price"])


def test_names_and_order_change_only_labels_and_order(renamed, model):
    assert list(renamed.channels["channel"]) == list(NEW_NAMES.values())[::-1]
    assert_same_figures(renamed, base(), model, list(NEW_NAMES.values()))


@cached
def controls_in_both_orders():
    rng = np.random.default_rng(5)
    table = TABLE.assign(
        rain=rng.random(len(TABLE)), event=rng.choice(["none", "none", "fair", "sale"], len(TABLE))
    )
    other = table.assign(event=table["event"].map({"none": "z", "fair": "y", "sale": "a"}))
    ridge = {"penalty": [0, 1]}
    return fit(table, controls=["price", "rain", "event"], ridge=ridge), fit(
        other, controls=["event", "rain", "price"], ridge=ridge
    )


def test_the_order_of_controls_and_the_names_of_categories_change_nothing(controls_in_both_orders, model):
    assert_same_figures(*controls_in_both_orders, model)


@cached
def on_impressions():
    views = TABLE["tv"] * np.random.default_rng(1).uniform(80, 120, len(TABLE))
    media = {"tv": {"exposure": "views"}, "search": {}, "radio": {}}
    return [fit(TABLE.assign(views=views * factor), media=media) for factor in (1, 1000)]


def test_impressions_have_no_units_and_money_stays_money(on_impressions, model):
    assert_same_figures(*on_impressions, model)
    tv = figures(on_impressions[1], model).loc["tv"]
    assert tv["spend"] == pytest.approx(TABLE["tv"].sum())
    assert tv["roi"] == pytest.approx(tv["contribution"] / TABLE["tv"].sum())


@cached
def in_other_money():
    return fit(
        TABLE.assign(
            **{name: TABLE[name] * 1000 for name in [*TRUE_ROI, "revenue"]}, price=TABLE["price"] / 1e6
        )
    )


def test_the_currency_and_a_controls_units_leave_roi_alone(in_other_money, model):
    assert_same_figures(in_other_money, base(), model)


@cached
def on_one_and_three_workers():
    runs = []
    for workers in (1, 3):
        with mmm.compute(workers=workers):
            runs.append(fit(TABLE, search={"trials": 3, "iterations": 40}, consensus={"chains": 3}))
    return runs


def test_the_worker_count_changes_nothing(on_one_and_three_workers, model):
    one, three = (run.using(model).tables() for run in on_one_and_three_workers)
    for name in one:
        pd.testing.assert_frame_equal(one[name], three[name], check_exact=True)


def test_adjacent_seeds_share_no_trial_and_no_draw():
    runs = [fit(TABLE, search={"trials": 3, "iterations": 30, "seed": seed}) for seed in (123, 124)]
    tried = [set(map(tuple, run.candidates.filter(like="_theta").to_numpy())) for run in runs]
    assert len(tried[0]) > 80 and not tried[0] & tried[1]
    assert not np.isin(runs[0].model.coefficients, runs[1].model.coefficients).any()


def assert_survives_saving(run, folder, model):
    run.save(folder)
    before, after = run.using(model), mmm.load(folder, model)
    np.testing.assert_array_equal(after.model.coefficients, before.model.coefficients)
    pd.testing.assert_frame_equal(after.channels, before.channels, rtol=1e-12)
    pd.testing.assert_frame_equal(after.contributions, before.contributions, rtol=1e-12)


def test_saving_keeps_coefficients_and_predictions(controls_in_both_orders, model, tmp_path):
    assert_survives_saving(controls_in_both_orders[0], tmp_path, model)
    last = controls_in_both_orders[0].search.front["id"].iloc[-1]
    pd.testing.assert_frame_equal(
        mmm.load(tmp_path, last).channels, controls_in_both_orders[0].using(last).channels
    )


ONE_TEST = [{"channel": "tv", "start": "2022-06-06", "end": "2022-08-28", "lift": 20_000}]
SMALL_MODELS = {
    "one channel": {"media": ["tv"]},
    "no control": {"controls": []},
    "one lift test": {"lift_tests": ONE_TEST},
    "nothing else": {"media": ["tv"], "controls": [], "baseline": "none", "lift_tests": ONE_TEST},
}


@cache
def small(name):
    return fit(TABLE, **SMALL_MODELS[name])


@pytest.mark.parametrize("name", SMALL_MODELS)
def test_small_models_complete(name, model):
    assert_sound(small(name).using(model))
    assert 1 < figures(small(name), model).loc["tv", "roi"] < 6


def test_rssd_ranks_nothing_with_one_channel():
    assert "RSSD" not in small("one channel").search.reason
    assert "RSSD" in base().search.reason


@cached
def with_zeros():
    """Radio stops as the window starts, and one week sold nothing."""
    table = TABLE.assign(
        radio=TABLE["radio"] * (TABLE.index < 10), revenue=TABLE["revenue"] * (TABLE.index != 50)
    )
    return fit(table, data={"window": [TABLE["date"][10].date(), None]})


def test_zeros_give_no_infinite_figure_and_an_idle_channel_is_named(with_zeros, model):
    assert_sound(with_zeros.using(model))
    radio = figures(with_zeros, model).loc["radio"]
    assert radio["contribution"] == 0 and radio[["roi", "roi_low", "roi_high"]].isna().all()
    assert any("radio" in finding.message for finding in with_zeros.findings)


LATE_LIFT = 16_000


@cache
def with_late_channel(train_size):
    late = 2000.0 * (TABLE.index >= len(TABLE) - 4)
    table = TABLE.assign(late=late, revenue=TABLE["revenue"] + LATE_LIFT * late / late.sum())
    start, end = table["date"].iloc[-4], table["date"].iloc[-1] + pd.Timedelta(days=6)
    test = {"channel": "late", "start": start.date(), "end": end.date(), "lift": LATE_LIFT}
    search = {"iterations": 450, "train_size": train_size}
    return fit(table, media=[*TRUE_ROI, "late"], lift_tests=[test], search=search)


@pytest.mark.parametrize("train_size", [1, 0.7])
def test_a_late_channel_gets_its_effect(train_size, model):
    found = figures(with_late_channel(train_size), model).loc["late", "contribution"]
    assert found == pytest.approx(LATE_LIFT, rel=0.25)


@cached
def with_useless_channel():
    rng = np.random.default_rng(2)
    useless = rng.lognormal(7, 0.4, len(TABLE)) * (rng.random(len(TABLE)) < 0.5)
    table = TABLE.assign(useless=useless, revenue=(TABLE["revenue"] - 0.1 * useless) / 50)
    return fit(table, media=[*TRUE_ROI, "useless"], data={"target_type": "conversions"}, **FOR_TRUTH)


def test_a_channel_without_effect_has_no_upper_cpa_to_speak_of(with_useless_channel, model):
    table = figures(with_useless_channel, model)
    assert (table["cpa_low"] <= table["cpa"]).all() and (table["cpa"] <= table["cpa_high"]).all()
    assert table.loc["useless", "cpa_high"] > 100 * table.loc["tv", "cpa"]
    assert table.loc["tv", "cpa"] == pytest.approx(50 / TRUE_ROI["tv"], rel=0.2)


def test_models_without_effect_count_toward_the_upper_cpa(with_useless_channel):
    models = with_useless_channel.search.models
    assert (models.coefficients[:, 0, -1] == 0).mean() > 0.5
    assert channel_table(models)["cpa_high"].iloc[-1] == np.inf


@cached
def with_delayed_peak():
    spend = np.random.default_rng(3).lognormal(7, 0.5, len(TABLE)) * (TABLE.index % 9 < 2)
    effect = plain.adstock(spend, plain.lag_weights("weibull_pdf", 3, 4, len(spend)))
    media = {name: {} for name in TRUE_ROI} | {"post": {"adstock": "weibull_pdf"}}
    table = TABLE.assign(post=spend, revenue=TABLE["revenue"] + effect)
    return fit(table, media=media, **FOR_TRUTH)


def test_a_delayed_peak_splits_into_parts_that_add_up(with_delayed_peak, model):
    table, fitted = figures(with_delayed_peak, model), with_delayed_peak.using(model).model
    assert (table[["immediate", "carryover"]] >= 0).all(axis=None)
    np.testing.assert_allclose(table["immediate"] + table["carryover"], table["contribution"])
    assert table.loc["post", "carryover"] > 0.8 * table.loc["post", "contribution"]
    carryover, total = fitted.response(0, 3, carryover_only=True), fitted.response(0, 3)
    assert (carryover >= 0).all() and (carryover <= total + 1e-9).all()


HOLIDAY_EFFECT = 6000


@cache
def with_holidays(first_day, marks):
    table = market(rows=156, start=first_day)
    days = pd.to_datetime(
        list(holidays.country_holidays("US", years=range(2022, 2026)).get_named("Independence"))
    )
    days = days[days.day == 4]
    has_one = np.array(
        [((week <= days) & (days < week + pd.Timedelta(days=7))).any() for week in table["date"]]
    )
    table["revenue"] += HOLIDAY_EFFECT * has_one
    table["date"] += pd.Timedelta(days=0 if marks == "start" else 6)
    data = {"date_marks": "auto" if marks == "unstated end" else marks}
    return fit(table, data=data, baseline={"holidays": "US"}, objectives=FOR_TRUTH["objectives"]), has_one


@pytest.mark.parametrize(
    ("first_day", "marks"),
    [
        ("2022-01-03", "start"),
        ("2022-01-05", "start"),
        ("2022-01-08", "start"),
        ("2022-01-03", "end"),
        ("2022-01-06", "unstated end"),
    ],
)
def test_a_planted_holiday_is_recovered(first_day, marks, model):
    run, has_one = with_holidays(first_day, marks)
    found = run.using(model).contributions["holidays"]
    assert has_one.sum() == 3
    np.testing.assert_allclose(found[has_one], HOLIDAY_EFFECT, rtol=0.2)
    assert found[~has_one].abs().max() < 0.2 * HOLIDAY_EFFECT


@cache
def monthly(frequency):
    table = market(rows=60, frequency=frequency, start="2019-01-01")
    return fit(table, **FOR_TRUTH), table


@pytest.mark.parametrize("frequency", ["MS", "ME"])
def test_months_by_their_first_or_last_day(frequency, model, tmp_path):
    run, table = monthly(frequency)
    assert list(run.using(model).contributions["date"]) == list(table["date"])
    np.testing.assert_allclose(figures(run, model)["roi"], list(TRUE_ROI.values()), rtol=0.3)
    assert_same_figures(run, monthly("MS")[0], model)
    assert_survives_saving(run, tmp_path, model)


EVENTS = np.random.default_rng(4).choice(["quiet", "sale", "strike"], len(TABLE), p=[0.7, 0.2, 0.1])
EVENT_EFFECTS = pd.Series(EVENTS).map({"quiet": 0, "sale": 4000, "strike": -5000})


@cache
def with_categories(baseline):
    table = TABLE.assign(event=EVENTS, revenue=TABLE["revenue"] + EVENT_EFFECTS)
    return fit(table, controls=["price", "event"], baseline=baseline, **FOR_TRUTH)


@pytest.mark.parametrize("baseline", [True, "none"])
def test_a_text_control_works_with_or_without_a_baseline(baseline, model):
    run = with_categories(baseline).using(model)
    assert_sound(run)
    np.testing.assert_allclose(run.contributions["event"], EVENT_EFFECTS, atol=400)
