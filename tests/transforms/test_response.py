"""The compiled transforms against numpy and scipy."""

import numpy as np
import plain_formulas as plain
import pytest

from mmm.transforms.layout import Layout
from mmm.transforms.response import anchored_response, unit_response

KINDS = ["none", "geometric", "weibull_cdf", "weibull_pdf"]
WEIBULLS = ["weibull_cdf", "weibull_pdf"]
EVERYTHING = slice(None)


def weights_of(kind, shape, scale, lags=60):
    impulse = 1.0 * (np.arange(lags) == 0)
    shapes = np.array([[shape, scale]], dtype=float)
    return unit_response(Layout(kind, "none"), shapes, impulse, lags, EVERYTHING)[0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(10))
def test_response_equals_the_formulas(kind, seed):
    rng = np.random.default_rng(seed)
    media = rng.lognormal(rng.uniform(-10, 20), 1, 90) * (rng.random(90) < 0.6)
    first = rng.uniform(0, 0.99) if kind == "geometric" else rng.uniform(0.1, 6)
    second, alpha, gamma = rng.uniform(0.8, 30), rng.uniform(0.3, 4), rng.uniform(0.05, 1)
    layout, rows = Layout(kind, "hill"), slice(15, 80)
    weights = plain.lag_weights(kind, first, second, len(media))
    stock = plain.adstock(media, weights)[rows]
    earlier = plain.adstock(media, np.r_[0, weights[1:]])[rows]

    relative = np.array([plain.shape_of(kind, first, second, alpha, gamma)])
    response, shapes = anchored_response(layout, relative, media, rows)
    carryover = unit_response(layout, shapes, media, len(media), rows, carryover_only=True)

    # A slope below 1 magnifies the lag weights under 1e-14 that the product leaves out.
    tolerance = max(2 * (1e-14 / gamma) ** alpha, 1e-11)
    np.testing.assert_allclose(response[0], plain.hill(stock, alpha, gamma * stock.max()), atol=tolerance)
    np.testing.assert_allclose(carryover[0], plain.hill(earlier, alpha, gamma * stock.max()), atol=tolerance)


@pytest.mark.parametrize("kind", WEIBULLS)
@pytest.mark.parametrize(("shape", "scale"), [(0, 5), (2, 0), (0, 0)])
def test_a_zero_shape_or_scale_means_no_carryover(kind, shape, scale):
    assert weights_of(kind, shape, scale).tolist() == [1] + [0] * 59


@pytest.mark.parametrize("kind", WEIBULLS)
@pytest.mark.parametrize("shape", [1e-12, 1e-4, 0.5, 1, 1 + 1e-12, 2, 20, 500, 1e6])
@pytest.mark.parametrize("scale", [1e-300, 1e-6, 0.3, 1, 7.5, 59, 1e3, 1e12])
def test_extreme_weibull_weights_stay_between_0_and_1(kind, shape, scale):
    weights = weights_of(kind, shape, scale)
    assert weights.min() >= 0
    assert weights.max() == pytest.approx(1, abs=1e-12)
    after_peak = weights[weights.argmax() :]
    assert (np.diff(after_peak) <= 1e-12).all()


def test_a_density_that_underflows_still_has_its_peak():
    assert weights_of("weibull_pdf", 10, 0.3).tolist() == [1] + [0] * 59
    assert weights_of("weibull_pdf", 500, 7).argmax() == 6


@pytest.mark.parametrize("kind", WEIBULLS)
def test_more_rows_leave_the_past_alone(kind):
    media, shapes = np.random.default_rng(3).random(80), np.array([[0.6, 9, 1.5, 2]])
    past = unit_response(Layout(kind, "hill"), shapes, media[:50], 50, EVERYTHING)
    longer = unit_response(Layout(kind, "hill"), shapes, media, 50, EVERYTHING)
    np.testing.assert_allclose(longer[:, :50], past, rtol=1e-13)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("saturation", ["hill", "logistic", "none"])
def test_no_media_gives_no_response(kind, saturation):
    response, _ = anchored_response(Layout(kind, saturation), np.full((1, 4), 0.5), np.zeros(20), EVERYTHING)
    assert not response.any()
