"""A shop whose every driver is known, for the tests of what a run answers."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import plain_formulas as plain
from planning_cases import shapes_with
from small_markets import fit

ROWS = 130
CURVES = {
    "tv": (0.6, 1.0, 3_000, 9_000),
    "search": (0.1, 1.0, 1_500, 4_000),
    "radio": (0.5, 1.3, 2_000, 5_000),
}
"""Theta, alpha, half-saturation and ceiling."""
PRICE_EFFECT, PROMO_EFFECT, MARGIN = -1_000, 2_500, 0.4


def true_stock(name, spend):
    return plain.adstock(spend, CURVES[name][0] ** np.arange(len(spend)))


def true_response(name, spend):
    _, alpha, half, ceiling = CURVES[name]
    return ceiling * plain.hill(true_stock(name, spend), alpha, half)


@cache
def shop():
    """The table, and each driver's true effect. In the last year, prices rise and tv doubles.

    Radio has a burst that ends with 2023, and then next to nothing.
    """
    rng = np.random.default_rng(7)
    table = pd.DataFrame({"date": pd.date_range("2022-01-03", periods=ROWS, freq="7D")})
    is_late = np.arange(ROWS) >= ROWS - 52
    table["price"] = rng.normal(10, 0.5, ROWS) + is_late
    table["promo"] = 1.0 * (rng.random(ROWS) < 0.2)
    for name in CURVES:
        table[name] = rng.lognormal(7, 0.4, ROWS) * (rng.random(ROWS) < 0.6)
    table["tv"] *= 1 + is_late
    table.loc[100:, "radio"] = [3_000] * 4 + [50] + [0] * (ROWS - 105)
    truth = pd.DataFrame({name: true_response(name, table[name].to_numpy()) for name in CURVES})
    truth = truth.assign(price=PRICE_EFFECT * table["price"], promo=PROMO_EFFECT * table["promo"])
    return table.assign(revenue=30_000 + truth.sum(axis=1) + rng.normal(0, 150, ROWS)), truth


def fit_shop(table=None, **sections):
    usual = {"controls": ["price", "promo"], "margin": MARGIN, "groups": {"broadcast": ["tv", "radio"]}}
    return fit(shop()[0] if table is None else table, **usual | sections)


@cache
def shop_run():
    return fit_shop()


@cache
def exact_run():
    """`shop_run`, with the true curves in every draw."""
    run = shop_run()
    model, (theta, alpha, half, ceiling) = run.model.take(slice(3)), zip(*CURVES.values(), strict=True)
    shapes = shapes_with(model, theta=theta, alpha=alpha, half_saturation=half)
    model = replace(model, shapes=shapes, coefficients=np.broadcast_to(np.array(ceiling, float), (3, 1, 3)))
    return replace(run, consensus=replace(run.consensus, model=model))


def reconfigured(run, **sections):
    """The same fit under settings that don't bear on it."""
    structure = replace(run.structure, config=run.config.changed(**sections))
    model = replace(run.consensus.model, structure=structure)
    return replace(run, structure=structure, consensus=replace(run.consensus, model=model))
