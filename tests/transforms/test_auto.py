"""The default adstock and the modifiers, against plain formulas."""

import numpy as np
import plain_formulas as plain
import pytest
from scipy.special import expit

from mmm.config import load_config
from mmm.transforms.layout import MODIFIERS, Layout, Profiles
from mmm.transforms.response import unit_response
from mmm.transforms.transform import Scale, natural

ROWS, EVERYTHING = 80, slice(None)


@pytest.mark.parametrize("seed", range(12))
def test_the_response_with_every_modifier_equals_the_formulas(seed):
    rng = np.random.default_rng(seed)
    media = rng.lognormal(8, 1, ROWS) * (rng.random(ROWS) < 0.6)
    named = {
        "theta": rng.uniform(0, 0.9),
        "delay": rng.uniform(0, 9) * (seed % 2),
        "tail": rng.uniform(0, 3) * (seed % 3 > 0),
        "tail_theta": rng.uniform(0.85, 0.99),
        "alpha": rng.uniform(1, 3),
        "half_saturation": rng.uniform(1e3, 1e4),
        "drift": rng.normal() * (seed % 4 > 0),
        "drift_middle": rng.random(),
        "drift_time": rng.uniform(0.02, 0.4),
        "frequency_slope": rng.uniform(0.5, 4),
        "frequency_half": rng.uniform(1, 6),
        "size_power": rng.random(),
        "season_power": rng.random(),
    }
    frequency, size, season = rng.uniform(1, 9, ROWS), rng.uniform(0.5, 2, ROWS), rng.uniform(0.5, 2, ROWS)
    times = np.linspace(0, 1, ROWS)
    values = {
        "drift": times,
        "frequency": np.log(frequency),
        "size_power": np.log(size),
        "season_power": np.log(season),
    }
    layout = Layout("auto", "hill", tuple(MODIFIERS[name] for name in values))
    profiles = Profiles(np.array(list(values.values())), layout.uses([0, 1, 2, 3]))
    shapes = np.array([[named[key] for key in layout.places]])

    weights = plain.auto_weights(*(shapes[:, [place]] for place in range(4)), ROWS)[0]
    half, stretch = named["frequency_half"], size ** named["size_power"]
    counted = media * plain.hill(frequency, named["frequency_slope"], half) * half / frequency
    change = np.exp(named["drift"] * expit((times - named["drift_middle"]) / named["drift_time"]))
    for carryover_only, lags in ((False, weights), (True, np.r_[0, weights[1:]])):
        curve = plain.hill(plain.adstock(counted, lags) / stretch, named["alpha"], named["half_saturation"])
        found = unit_response(
            layout, shapes, media, ROWS, EVERYTHING, profiles, carryover_only=carryover_only
        )
        np.testing.assert_allclose(
            found[0], curve * stretch * season ** named["season_power"] * change, atol=1e-9
        )


def test_the_delay_is_the_mean_wait_and_the_tail_a_multiple_of_the_prompt_effect():
    pulse = 1.0 * (np.arange(900) == 0)
    shapes = np.array([[0, 5, 0, 0.9], [0.5, 0, 0, 0.9], [0.5, 0, 1.5, 0.9]])
    late, prompt, lasting = unit_response(Layout("auto", "none"), shapes, pulse, 1, EVERYTHING)
    assert np.average(np.arange(900), weights=late) == pytest.approx(5)
    assert lasting.sum() == pytest.approx(2.5 * prompt.sum())
    np.testing.assert_allclose(prompt[:40], 0.5 ** np.arange(40))


@pytest.mark.parametrize("scale", [Scale.SELDOM, Scale.SELDOM_SIGNED])
def test_a_seldom_scale_is_zero_over_a_stretch_and_can_be_undone(scale):
    values = np.array([0, 0.1, 2.5, -1.2 if scale == Scale.SELDOM_SIGNED else 7])
    np.testing.assert_allclose(natural(scale, scale.unbounded(values)), values)
    assert not natural(scale, np.array([-0.9, -0.1])).any()


@pytest.mark.parametrize(
    ("adstock", "kind"),
    [
        ({}, "auto"),
        ({"theta": [0, 0.3]}, "geometric"),
        ({"theta": 0.3, "tail": 1}, "auto"),
        ("geometric", "geometric"),
    ],
)
def test_a_limit_on_the_decay_alone_rules_out_longer_carryover(adstock, kind):
    config = load_config({"data": {"date": "day", "target": "y"}, "media": {"tv": {"adstock": adstock}}})
    assert config.media["tv"].adstock.kind == kind
