from dataclasses import replace

import numpy as np
import pytest
from known_shop import PRICE_EFFECT, PROMO_EFFECT, fit_shop, reconfigured, shop, shop_run

import mmm
from mmm.errors import InputError


def test_a_price_is_measured_from_its_mean_and_a_promotion_from_none():
    run, data = shop_run(), shop()[0]
    price, promo = run.tables()["control_effects"].itertuples()
    assert (price.reference_rule, promo.reference_rule) == ("mean", "off")
    assert [price.reference, promo.reference] == pytest.approx([data["price"].mean(), 0])
    assert [price.effect_per_unit, promo.effect_per_unit] == pytest.approx(
        [PRICE_EFFECT, PROMO_EFFECT], rel=0.08
    )
    assert price.elasticity == pytest.approx(
        PRICE_EFFECT * data["price"].sum() / data["revenue"].sum(), rel=0.08
    )
    assert price.elasticity_low < price.elasticity < price.elasticity_high
    assert np.isnan(promo.elasticity)
    expected = PRICE_EFFECT * (data["price"] - data["price"].mean())
    np.testing.assert_allclose(run.contributions["price"], expected, atol=150)
    assert run.contributions["intercept"].mean() == pytest.approx(
        30_000 + PRICE_EFFECT * price.mean, rel=0.03
    )


@pytest.mark.parametrize(("reference", "level"), [(12.5, lambda _: 12.5), ("min", min), ("max", max)])
def test_a_reference_moves_only_what_the_baseline_keeps(reference, level):
    usual, prices = shop_run(), shop()[0]["price"]
    run = reconfigured(usual, controls={"price": {"reference": reference}, "promo": {}})
    np.testing.assert_allclose(run.contributions["predicted"], usual.contributions["predicted"])
    expected = PRICE_EFFECT * (prices - level(prices)).sum()
    assert run.controls["contribution"][0] == pytest.approx(expected, rel=0.1)
    assert run.controls["contribution"][0] == pytest.approx(run.contributions["price"].sum())


@pytest.fixture(scope="module")
def tangled():
    """A price that bends, a promotion with a dip after it, a category, and a control that never moves."""
    data = shop()[0].assign(stores=40.0, weather=np.resize(["dry", "dry", "wet", "dry", "snow"], 130))
    extra = -700 * (data["price"] - 10) ** 2 - 1_200 * data["promo"].shift(fill_value=0)
    data["revenue"] += extra - 900 * (data["weather"] == "snow")
    return fit_shop(data, controls=["price", "promo", "weather", "stores"])


def test_effects_are_differences_of_predictions(tangled):
    model, dataset, table = tangled.model, tangled.dataset, tangled.controls.set_index("control")
    assert sum(bool(term.variant) for term in tangled.structure.baseline.terms) >= 2

    def predicted(name, values):
        columns = tangled.structure.baseline.columns(0, dataset.controls | {name: values}, 130)
        return model.predict(0, replace(tangled.structure.inputs(0), columns=columns)).mean(axis=0)

    for name in ("price", "promo"):
        values, row = dataset.controls[name], table.loc[name]
        effect = predicted(name, values) - predicted(name, np.full_like(values, row["reference"]))
        np.testing.assert_allclose(tangled.contributions[name], effect, atol=1e-6)
        slope = (predicted(name, values + 0.01) - predicted(name, values - 0.01)).mean() / 0.02
        assert row["effect_per_unit"] == pytest.approx(slope)
    assert table.loc["promo", "effect_per_unit"] == pytest.approx(PROMO_EFFECT - 1_200, rel=0.15)
    np.testing.assert_allclose(tangled.contributions["predicted"], sum(model.components(0).values()))


def test_categories_are_measured_from_the_commonest_and_a_constant_has_no_known_effect(tangled):
    weather = tangled.controls.query("control == 'weather'").set_index("category")
    assert set(weather["reference"]) == {"dry"}
    assert weather["effect_per_unit"].to_dict() == pytest.approx({"wet": 0, "snow": -900}, abs=160)
    assert (
        tangled.controls.query("control == 'stores'")[["effect_per_unit", "elasticity"]].isna().all(axis=None)
    )
    with pytest.raises(InputError, match="commonest"):
        tangled.config.changed(controls={"weather": {"categorical": True, "reference": 1}})


def test_a_forecast_uses_the_same_references(tangled):
    found = mmm.forecast(tangled, dates="last 9").periods
    for name in ("price", "intercept", "trend"):
        np.testing.assert_allclose(found[name], tangled.contributions[name].tail(9))
