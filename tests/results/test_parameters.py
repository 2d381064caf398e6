from dataclasses import replace

import numpy as np
import plain_formulas as plain
import pytest
from known_shop import CURVES, exact_run, reconfigured, shop_run
from planning_cases import fitted, shapes_with

from mmm.results.parameters import DERIVED, parameter_table


def values(model, channel="tv"):
    return parameter_table(model).query("channel == @channel").set_index("parameter")["value"]


def with_kinds(adstock, saturation, **parameters):
    kinds = {"adstock": adstock, "saturation": saturation}
    model = reconfigured(exact_run(), media=dict.fromkeys(CURVES, kinds)).model
    model = replace(model, shapes=np.zeros((*model.coefficients.shape, model.structure.shape_size)))
    return replace(model, shapes=shapes_with(model, **parameters))


@pytest.mark.parametrize("channel", CURVES)
def test_geometric_hill_figures_are_the_closed_forms(channel):
    theta, alpha, half, _ = CURVES[channel]
    found = values(exact_run().model, channel)
    assert found["half_life"] == pytest.approx(np.log(0.5) / np.log(theta), abs=0.006)
    assert found["time_to_90_percent"] == pytest.approx(np.log(0.1) / np.log(theta), abs=0.006)
    shares = found[["share_at_once", "share_within_quarter", "share_after_quarter"]]
    assert list(shares) == pytest.approx([1 - theta, theta - theta**13, theta**13], abs=1e-5)
    assert found["half_saturation_spend"] == pytest.approx(half * (1 - theta))
    assert list(found[["theta", "alpha", "half_saturation"]]) == [theta, alpha, half]


def test_a_delayed_peak_and_a_logistic_curve_are_read_from_responses():
    found = values(with_kinds("weibull_pdf", "logistic", shape=2.0, scale=9.0, half_saturation=5_000))
    weights = plain.lag_weights("weibull_pdf", 2.0, 9.0, 130)
    arrived = weights.cumsum() / weights.sum()
    assert [found["share_at_once"], found["share_after_quarter"]] == pytest.approx(
        [arrived[0], 1 - arrived[12]], abs=1e-5
    )
    assert found["half_life"] == pytest.approx(np.interp(0.5, arrived, np.arange(1, 131)), abs=0.05)
    assert found["half_saturation_spend"] == pytest.approx(5_000 / weights.sum(), rel=0.03)


def test_no_transform_has_no_delay_and_no_half_saturation():
    found = values(with_kinds("none", "none"))
    assert (found["half_life"], found["share_at_once"]) == (0, 1)
    assert np.isnan(found["half_saturation_spend"])


def test_an_effect_that_swings_with_the_season_is_not_taken_for_carryover():
    model = exact_run().model
    swings = {"season_power": np.sin(np.arange(model.structure.baseline.last_row))[None]}
    model = replace(model, structure=replace(model.structure, profiles=swings))
    model = replace(model, shapes=np.zeros((*model.coefficients.shape, model.structure.shape_size)))
    model = replace(model, shapes=shapes_with(model, theta=0.5, alpha=1, half_saturation=900, season_power=1))
    assert list(values(model)[["half_life", "half_saturation_spend"]]) == pytest.approx([1, 450])


def test_a_fit_recovers_the_half_life_and_every_row_is_labelled():
    table = shop_run().tables()["channel_parameters"]
    row = table.query("channel == 'tv' and parameter == 'half_life'").squeeze()
    assert row["value_low"] < row["value"] < row["value_high"]
    assert (row["value"], row["unit"]) == (pytest.approx(np.log(0.5) / np.log(0.6), rel=0.1), "weeks")
    assert table["meaning"].str.endswith(".").all()


def test_a_ridge_model_lists_only_what_the_search_sets_each_with_an_interval():
    table = shop_run().using("pareto").parameters
    raw = table[~table["parameter"].isin(DERIVED)]
    assert list(raw["parameter"]) == ["theta", "alpha", "half_saturation"] * 3
    assert raw["value_low"].notna().all()


def test_a_parameter_counts_only_in_the_draws_in_which_it_acts():
    model, curve = exact_run().model, {"theta": 0.5, "alpha": 1, "half_saturation": 900}
    shapes = shapes_with(model, tail=[[0], [0], [1]], tail_theta=[[0.1], [0.2], [0.9]], drift_time=1, **curve)
    found = values(replace(model, shapes=shapes))
    assert (found["tail"], found["tail_theta"], found["drift"]) == (0, 0.9, 0)
    assert "drift_time" not in found


def test_swings_in_frequency_are_not_taken_for_carryover():
    model = exact_run().model
    swings = np.sin(np.arange(model.structure.baseline.last_row))[None]
    swings[:, -1] = 0  # a recent frequency of 1, at which an impression counts for a half
    model = replace(model, structure=replace(model.structure, profiles={"frequency of tv": swings}))
    model = replace(model, shapes=np.zeros((*model.coefficients.shape, model.structure.shape_size)))
    shapes, places = (
        shapes_with(model, theta=0.5, alpha=1, half_saturation=900),
        model.structure.layouts[0].places,
    )
    shapes[:, :, 0, [places["frequency_slope"], places["frequency_half"]]] = 0.5, 1
    assert list(
        values(replace(model, shapes=shapes))[["half_life", "half_saturation_spend"]]
    ) == pytest.approx([1, 900])


def test_a_panel_has_each_market_and_their_total():
    table = fitted(markets=3)[1].parameters
    usual = table[table["parameter"] == "usual_spend"].pivot_table("value", "market", "channel")
    np.testing.assert_allclose(usual.loc["all markets"], usual.drop("all markets").sum())
    assert table[table["parameter"] == "theta"]["market"].nunique() == 3
