"""R Robyn's numbers for 28 models, reached from a config through the product's own path."""

import json
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import plain_formulas as plain
import pytest

from mmm.config import load_config
from mmm.inputs import read_dataset
from mmm.model import Structure
from mmm.results.tables import channel_table, contribution_table
from mmm.search.objectives import time_split
from mmm.search.scoring import ERRORS, Scorer
from mmm.transforms.layout import Layout
from mmm.transforms.response import anchored_response, unit_response

FIXTURES = Path(__file__).parents[1] / "fixtures" / "robyn"
CANDIDATES = json.loads((FIXTURES / "candidates.json").read_text())
TRANSFORMS = json.loads((FIXTURES / "transforms.json").read_text())
LIFTS = pd.read_csv(FIXTURES / "lift.csv", parse_dates=["liftStartDate", "liftEndDate"])
PAID = ["tv", "search", "social", "video", "display", "radio"]
CHANNELS = [*PAID, "newsletter"]
TOLERANCE = 1e-6


def assert_agrees(ours, robyns):
    """Each value on its own, relatively. A zero must be a zero."""
    np.testing.assert_allclose(ours, robyns, rtol=TOLERANCE, atol=0)


def in_order(by_robyns_name, names):
    return [by_robyns_name[robyns_name(name)] for name in names]


def robyns_name(name):
    return {"social": "social_impressions", "intercept": "(Intercept)"}.get(name, name)


@dataclass
class Case:
    """Robyn's Prophet columns enter as controls with its limits, so that both fit the same design."""

    robyn: dict

    @cached_property
    def scorer(self):
        config = load_config(self.settings)
        return Scorer.build(Structure.build(config, read_dataset(config, self.table)))

    @cached_property
    def point(self):
        """Lambda is the only dimension left to search."""
        return np.array([[self.robyn["lambda_hp"]]], dtype=float)

    @cached_property
    def model(self):
        return self.scorer.models(self.point)

    @cached_property
    def errors(self):
        return dict(zip(ERRORS, self.scorer.errors(self.point)[0], strict=True))

    @cached_property
    def table(self):
        design = pd.read_csv(FIXTURES / "design.csv")
        altered = {
            "plain": {},
            "flipped": {"revenue": design["flipped_revenue"], "price": design["flipped_price"]},
            "negative_trend": {"trend": design["negative_trend"]},
        }
        return pd.read_csv(FIXTURES / "data.csv").assign(**{**design, **altered[self.robyn["design"]]})

    @property
    def settings(self):
        robyn = self.robyn
        controls = {name: {"limits": [0, 1]} for name in ("trend", "season", "holiday")}
        if robyn["design"] == "negative_trend":
            controls["trend"] = {"limits": [-1, 0]}
        controls |= {
            name: {"sign": s.replace("default", "any")} for name, s in robyn["context_signs"].items()
        }
        media = {name: self.channel(name) for name in PAID}
        media["social"]["exposure"] = "social_impressions"
        intercept = robyn["intercept_sign"].replace("unconstrained", "free")
        return {
            "data": {"date": "date", "target": "revenue", "window": ["2022-03-14", "2025-06-23"]},
            "media": media,
            "organic": {"newsletter": self.channel("newsletter")},
            "controls": {
                name: control | self.penalty(name) | {"reference": 0} for name, control in controls.items()
            },
            "baseline": "none",
            "ridge": {"lambda_scale": "linear", "intercept": intercept if robyn["fit_intercept"] else "none"},
            "search": {"train_size": robyn["train_size"]},
            "lift_tests": self.whole_week_tests,
        }

    def channel(self, name):
        def value(parameter):
            return self.robyn["hyperparameters"][f"{robyns_name(name)}_{parameter}s"]

        adstock = {"kind": self.robyn["adstock"]}
        if adstock["kind"] == "geometric":
            adstock["theta"] = value("theta")
        else:
            adstock |= {"shape": value("shape"), "scale": round(1 + (len(self.table) - 1) * value("scale"))}
        saturation = {"alpha": value("alpha"), "gamma": value("gamma")}
        return {"adstock": adstock, "saturation": saturation} | self.penalty(name)

    def penalty(self, name):
        factors = self.robyn["penalty_factors"]
        return {"penalty": factors[robyns_name(name)]} if factors else {}

    @property
    def whole_week_tests(self):
        """Robyn sums whole rows, whichever day a test starts on."""
        return [
            {
                "channel": stated.channel,
                "start": found["decomp_start"],
                "end": date.fromisoformat(found["decomp_end"]) + timedelta(6),
                "lift": stated.liftAbs,
                "scope": stated.calibration_scope,
            }
            for stated, found in zip(LIFTS.itertuples(), self.robyn["lift"], strict=True)
        ]

    def robyns_lifts(self, key):
        """With Robyn's day-count inflation undone."""
        found = pd.DataFrame(self.robyn["lift"])
        summed = pd.to_datetime(found["decomp_end"]) - pd.to_datetime(found["decomp_start"])
        inflation = (LIFTS["liftEndDate"] - LIFTS["liftStartDate"]) / summed
        return (found[key].astype(float) / inflation).to_numpy()

    def immediate_lifts(self, robyns_weights):
        tests = [test for test in self.model.dataset.lift_tests if test.scope == "immediate"]
        return [sum(self.lost(test, name, robyns_weights) for name in test.channels) for test in tests]

    def lost(self, test, name, robyns_weights):
        """Robyn takes its Weibull scale as a share of the test's rows, in place of the data's."""
        dataset, kind = self.model.dataset, self.robyn["adstock"]
        channel, rows = dataset.channel_index(name), dataset.calendar.rows_between(test.start, test.end)
        fitted = {key: values.item() for key, values in self.model.parameters(channel).items()}
        shape, scale, alpha, half = (fitted[key] for key in ("shape", "scale", "alpha", "half_saturation"))
        media = dataset.media[0, channel]
        weights = own_weights = plain.lag_weights(kind, shape, scale, len(media))
        if robyns_weights:
            count, share = len(media[rows]), self.robyn["hyperparameters"][f"{robyns_name(name)}_scales"]
            own_weights = plain.lag_weights(kind, shape, round(1 + (count - 1) * share), count)
        stock = plain.adstock(media, weights)[rows]
        reduced = stock - plain.adstock(media[rows], own_weights)
        if not robyns_weights:
            reduced = plain.adstock(np.r_[media[: rows.start], 0 * media[rows]], weights)[rows]
        with np.errstate(invalid="ignore"):  # a negative stock is how Robyn loses a test to NaN
            lost = plain.hill(stock, alpha, half) - plain.hill(reduced, alpha, half)
        return self.model.coefficients[0, 0, channel] * lost.sum()


@pytest.fixture(scope="module", params=CANDIDATES, ids=lambda robyn: robyn["id"])
def case(request):
    return Case(request.param)


def test_lambda_range(case):
    space = case.scorer.space
    assert_agrees(space.spans[-1], [1e-4 * case.robyn["lambda_max"], case.robyn["lambda_max"]])
    assert_agrees(space.values(case.point)[0, -1], case.robyn["lambda"])


def test_half_saturation(case):
    halves = [case.model.parameters(channel)["half_saturation"].item() for channel in range(len(CHANNELS))]
    assert_agrees(halves, in_order(case.robyn["inflexions"], CHANNELS))


def test_coefficients(case):
    robyns = case.robyn["coefficients"] | {"(Intercept)": case.robyn["intercept"]}
    terms = [term.name for term in case.model.structure.baseline.terms]
    assert_agrees(case.model.coefficients[0, 0], in_order(robyns, CHANNELS))
    assert_agrees(case.model.baseline_coefficients[0, 0], in_order(robyns, terms))


def test_split_and_errors(case):
    parts = time_split(case.model.dataset.fitted[0], case.robyn["train_size"])
    assert [part.sum() for part in parts] == [case.robyn[key] for key in ("n_train", "n_val", "n_test")]
    names = ["nrmse", "nrmse_train", "nrmse_test", "decomp_rssd"]
    assert_agrees([case.errors[name] for name in names], np.array(in_order(case.robyn, names), dtype=float))


def test_lift_predictions(case):
    robyns, ours = case.robyns_lifts("predicted"), case.model.lifts()[0]
    if case.robyn["adstock"] != "geometric":
        # With Weibull adstock and the immediate scope, Robyn gives the test's spend other lag weights than
        # the model's. One formula gives Robyn's figure with those weights, and ours with the model's.
        immediate = LIFTS["calibration_scope"].eq("immediate").to_numpy()
        assert_agrees(case.immediate_lifts(robyns_weights=True), robyns[immediate])
        robyns = robyns.copy()
        robyns[immediate] = case.immediate_lifts(robyns_weights=False)
    np.testing.assert_allclose(ours, robyns, rtol=TOLERANCE, atol=1e-9)
    assert_agrees(case.errors["mape_lift"], np.abs(robyns / LIFTS["liftAbs"] - 1).mean())


def test_lift_predictions_with_carryover(case):
    tests = [replace(test, scope="total") for test in case.model.dataset.lift_tests]
    assert_agrees(case.model.lifts(tests)[0], case.robyns_lifts("predicted_total"))


def test_decomposition(case):
    totals = contribution_table(case.model).drop(columns=["date", "actual", "predicted"]).sum()
    assert len(totals) == len(case.robyn["decomp_total"])
    assert_agrees(totals, in_order(case.robyn["decomp_total"], totals.index))


def test_channel_table(case):
    table = channel_table(case.model)
    for column in ("effect_share", "roi", "immediate", "carryover"):
        assert_agrees(table[column], in_order(case.robyn[column], PAID))


@pytest.mark.parametrize("kind", ["geometric", "weibull_cdf", "weibull_pdf"])
def test_adstock(kind):
    layout, media = Layout(kind, "none"), np.array(TRANSFORMS["x"], dtype=float)
    for robyn in TRANSFORMS[kind]:
        scale = robyn["scale_periods"] if robyn.get("scale") else 0
        shapes = np.array([plain.shape_of(kind, robyn.get("theta", robyn.get("shape")), scale)], dtype=float)
        total, carryover = (
            unit_response(layout, shapes, media, len(media), slice(None), carryover_only=only)[0]
            for only in (False, True)
        )
        np.testing.assert_allclose(total, robyn["x_decayed"], rtol=1e-9, atol=1e-10)
        np.testing.assert_allclose(total - carryover, robyn.get("x_imme", media), rtol=1e-9, atol=1e-10)


@pytest.mark.parametrize("robyn", TRANSFORMS["hill"], ids=lambda robyn: f"alpha {robyn['alpha']}")
def test_hill(robyn):
    layout, everything = Layout("none", "hill"), slice(None)
    media, others = (np.array(TRANSFORMS[key], dtype=float) for key in ("x", "x_marginal"))
    relative = np.array([[robyn["alpha"], robyn["gamma"]]], dtype=float)
    response, shapes = anchored_response(layout, relative, media, everything)
    assert_agrees(response[0], robyn["x_saturated"])
    assert_agrees(shapes[0, layout.places["half_saturation"]], robyn["inflexion"])
    assert_agrees(unit_response(layout, shapes, others, len(others), everything)[0], robyn["at_x_marginal"])
