"""The sampler against a plain Metropolis sampler of the dense joint density.

If the chain's states follow that density, a plain Metropolis step from each leaves their distribution as it
was: as much flows one way as the other. That is checked along every parameter, along every principal axis
(where a fault in a joint move would show), and for every switch.
"""

from copy import copy
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import chi2, kstest

from mmm.config import load_config
from mmm.consensus.chains import advance, guided, start_chain
from mmm.consensus.guide import learned_guide
from mmm.consensus.kernels.state import LOG_ROI, MARKET_SPREAD, Draws
from mmm.consensus.posterior import Posterior
from mmm.consensus.sampling import _empty_model
from mmm.inputs import read_dataset
from mmm.model import Structure

from .dense_posterior import SETTINGS, DensePosterior, quadratic

ROWS, STATES, PILOT_STATES, BATCHES = 56, 1000, 200, 40
SWEEPS_PER_STATE = 50  # enough for each of the background's settings to have its turn
STEP = 1.3  # SDs
# In standard errors. There are several hundred comparisons, and any change of a prior deals them anew.
MOST_FLOW = 4.5
CASES = {
    "national": {
        "media": {"a": {}, "b": {"roi_prior": [0.3, 1.5], "saturation": {"gamma": [0.3, 1]}}, "c": {}},
    },
    "weibull, organic and modifiers": {
        "media": {"a": {"adstock": "weibull_pdf"}, "b": {"saturation": "logistic"}},
        "organic": {"c": {"adstock": "weibull_cdf"}},
    },
    "panel": {
        "media": {
            "a": {},
            "b": {"saturation": "logistic", "adstock": "geometric", "drift": False},
            "c": {"saturation": "logistic", "adstock": "none", "drift": False},
        }
    },
}


def table(market, rng):
    """Two channels that move together and one that does nothing, with a trend, a season and a gap."""
    weeks, a = np.arange(ROWS), rng.gamma(1.5, 6, ROWS)
    b, c = 0.7 * a + rng.gamma(1.5, 2, ROWS), rng.gamma(2, 3, ROWS) * (weeks % 5 < 2) * (market == 0)
    price, echo = rng.normal(size=ROWS), a + rng.normal(0, 1.5, ROWS)
    noise = lfilter([1], [1, -0.6], rng.normal(0, 6, ROWS)) + rng.normal(0, 6, ROWS)
    sales = 150 + 0.4 * weeks + 15 * np.sin(weeks / 8.3) + 1.6 * a + 0.6 * b + 6 * price + noise
    sales[[20, 21, 40 + market]] = np.nan
    days = pd.date_range("2023-01-02", periods=ROWS, freq="7D")
    columns = {"day": days, "y": sales, "a": a, "b": b, "c": c, "price": price, "echo": echo}
    return pd.DataFrame(columns | {"m": market})


def structure_of(name):
    markets, rng = 2 if name == "panel" else 1, np.random.default_rng(5)
    data = {"date": "day", "target": "y", "date_marks": "start", "window": [date(2023, 1, 16), None]}
    test = {"channel": "a", "start": date(2023, 3, 13), "end": date(2023, 4, 23), "books": "planned"}
    config = load_config(
        {
            "data": data | {"market": "m" if markets > 1 else None},
            "controls": {"price": {"sign": "positive"}, "echo": {"limits": [0, 1.5]}},
            "baseline": {"holidays": "DE", "scaling": False, "hidden_demand": False},
            "lift_tests": [test | {"lift": 35.0 * markets, "standard_error": 20.0 * markets, "share": 0.5}],
        }
        | CASES[name]
    )
    dataset = read_dataset(config, pd.concat(table(market, rng) for market in range(markets)))
    structure = Structure.build(config, dataset)
    if "modifiers" not in name:
        return structure
    weeks = np.arange(structure.baseline.last_row)[None]
    profiles = {
        key: np.sin(weeks / (15 / number))
        for number, key in enumerate(["size_power", "season_power", "frequency of a"], start=1)
    }
    return replace(structure, profiles=structure.profiles | profiles)


def posterior_of(structure):
    """Whatever the survey found, it has a crowd of switchable terms, an outlier, and a rival to a channel."""
    posterior = Posterior.build(structure, structure.groundwork, np.arange(len(structure.dataset.markets)))
    basis = posterior.basis
    blocks = np.array([structure.baseline.terms[term].block for term in posterior.free_terms])
    crowd = np.flatnonzero(blocks == "holiday")[:4]
    log_odds, crowds, outliers = basis.log_odds.copy(), basis.crowds.copy(), basis.outliers.copy()
    log_odds[:, crowd], crowds[crowd], outliers[:, 7] = -1.0, crowds.max() + 1, 3.0
    basis = basis._replace(
        log_odds=log_odds,
        crowds=crowds,
        outliers=outliers,
        switchable=np.argsort(~np.isfinite(log_odds), axis=1, kind="stable"),
        switchable_counts=np.isfinite(log_odds).sum(axis=1),
    )
    is_echo = np.array([structure.baseline.terms[term].name == "echo" for term in posterior.limited_terms])
    limited = posterior.limited._replace(
        log_odds=np.where(is_echo, 0.5, posterior.limited.log_odds),
        rivals=np.where(is_echo, list(posterior.channels).index(0), -1),
    )
    return replace(posterior, basis=basis, limited=limited)


def state_of(position):
    included = np.zeros(position.background.terms.shape)
    for market, count in enumerate(position.term_counts):
        included[market, position.background.terms[market, :count]] = 1
    others = {"settings": position.background.settings, "limited": position.limited_amounts}
    return position.parameters._asdict() | others | {"included": included}


@dataclass
class Chain:
    dense: DensePosterior
    pilot: dict
    """Earlier states, which set the plain sampler's steps."""
    state: dict
    draws: Draws


@cache
def chain_of(name, seed=1):
    structure = structure_of(name)
    posterior = posterior_of(structure)
    position, pilot = advance(
        posterior, start_chain(posterior, np.random.default_rng(seed)), 300, 5, tune=True
    )
    position = guided(position, learned_guide(posterior.prior, posterior.media.scales, pilot.centres))
    position, _ = advance(posterior, position, 1, 500, tune=True)
    states, draws = [], []
    for _ in range(PILOT_STATES + STATES):
        position, draw = advance(posterior, position, 1, SWEEPS_PER_STATE, tune=False)
        states.append(state_of(position))
        draws.append(draw)
    pilot, state = (
        {key: np.stack([each[key] for each in part]) for key in part[0]}
        for part in (states[:PILOT_STATES], states[PILOT_STATES:])
    )
    fields = map(np.concatenate, zip(*draws[PILOT_STATES:], strict=True))
    return Chain(DensePosterior(structure, posterior), pilot, state, Draws(*fields))


def net_flow(log_ratios, changes):
    """The mean change that Metropolis steps would make, in its standard errors."""
    flows = np.exp(np.minimum(np.nan_to_num(log_ratios, nan=-np.inf), 0)) * changes
    batched = flows.reshape(BATCHES, -1).mean(axis=1).std(ddof=1) / np.sqrt(BATCHES)
    return flows.mean() / max(batched, flows.std() / np.sqrt(len(flows)), 1e-12)


def flows_along(label, log_ratios, places, steps):
    """Of the location and of the spread. `places` and `steps` are in SDs."""
    widening = np.abs(places + steps) - np.abs(places)
    return {
        f"{label}: location": net_flow(log_ratios, steps),
        f"{label}: spread": net_flow(log_ratios, widening),
    }


def flipped(state, key, *index):
    moved = state | {key: state[key].copy()}
    moved[key][(slice(None), *index)] = 1 - state[key][(slice(None), *index)]
    return moved, (moved[key] - state[key])[(slice(None), *index)]


def free_parameters(dense):
    """Where the parameters of media and of the limited terms lie in a state."""
    prior, limits = dense.posterior.prior, dense.posterior.limited.limits
    is_free = prior.bounds[..., 0] < prior.bounds[..., 1]
    masks = {
        "centres": is_free,
        "hypers": prior.hypers[..., 1] > 0,
        "limited": limits[..., 0] < limits[..., 1],
    }
    if len(dense.markets) > 1:
        varies = is_free & prior.by_market
        masks |= {"values": varies & dense.ran[..., None], "log_spreads": varies}
        masks["hypers"][MARKET_SPREAD] &= np.isin(range(prior.hypers.shape[1]), prior.parameters[varies])
    return [(key, *index) for key, mask in masks.items() for index in np.argwhere(mask).tolist()]


def rivals_flows(state, posterior, market, term, gain):
    """A limited term is drawn afresh, or is 0, and its rival makes up for it: a ridge too bent for a step."""
    own, rival, rng = posterior.by_market[market], posterior.limited.rivals[term], np.random.default_rng(4)
    (low, high), old = posterior.limited.limits[market, term], state["limited"][:, market, term]
    assert 0.03 < np.mean(old == 0) < 0.97
    key, index = ("values", (market, rival)) if len(posterior.markets) > 1 else ("centres", (rival,))
    place, spend = (slice(None), *index, LOG_ROI), posterior.media.series[market, rival]
    roi_per_amount = own.scaling.unit / spend.std()
    log_ratios, changes = [], []
    for _ in range(8):
        moved = state | {name: state[name].copy() for name in (key, "limited")}
        moved["limited"][:, market, term] = new = rng.uniform(low, high, STATES) * (rng.random(STATES) < 0.5)
        shift = np.log1p(-(new - old) * roi_per_amount / np.exp(state[key][place])) * state["on"][:, rival]
        moved[key][place] += shift
        log_ratios.append(gain(moved) - shift + (np.sign(new) - np.sign(old)) * np.log(high - low))
        changes.append([new - old, np.sign(new) - np.sign(old)])
    return {
        f"limited term {term} in market {market}: {label}": net_flow(
            np.ravel(log_ratios, "F"), np.ravel(each, "F")
        )
        for label, each in zip(("amount", "presence"), np.swapaxes(changes, 0, 1), strict=True)
    }


@np.errstate(all="ignore")
def media_flows(chain, dense):
    state, rng, free = chain.state, np.random.default_rng(2), free_parameters(dense)
    precisions = [
        dense.background(state, market, dense.noise(state, market)[0])[0] for market in dense.markets
    ]

    def score(state):
        residuals, own = dense.media(state)
        return own + sum(map(dense.fit, precisions, residuals))

    def points(state):
        return np.column_stack([state[key][(slice(None), *index)] for key, *index in free])

    pilot = points(chain.pilot)
    before, sds = score(state), pilot.std(axis=0)
    assert np.isfinite(before).all() and (sds > 0).all()
    inverse, axes = np.linalg.inv(np.cov(pilot.T)), np.linalg.eigh(np.corrcoef(pilot.T))[1].T * sds
    labels, flows = [*free, *(f"axis {number}" for number in range(len(free)))], {}
    for label, direction in zip(labels, [*np.eye(len(free)), *axes], strict=True):
        direction = direction / np.sqrt(direction @ inverse @ direction)
        steps, moved = rng.choice([-STEP, STEP], STATES), {key: each.copy() for key, each in state.items()}
        for (key, *index), part in zip(free, direction, strict=True):
            moved[key][(slice(None), *index)] += part * steps
        moved["limited"] *= state["limited"] != 0  # only a leap leaves 0
        old, new = ((points(each) - pilot.mean(axis=0)) @ inverse @ direction for each in (state, moved))
        flows |= flows_along(label, score(moved) - before, old, new - old)
    for market, term in np.argwhere(np.isfinite(dense.posterior.limited.log_odds)):
        flows |= rivals_flows(state, dense.posterior, market, term, lambda moved: score(moved) - before)
    for index in np.flatnonzero(np.isfinite(dense.posterior.prior.log_odds_on)):
        moved, changes = flipped(state, "on", index)
        if np.ptp(changes):
            flows[f"channel {index} on"] = net_flow(score(moved) - before, changes)
    return flows


def background_flows(chain, dense, market):
    state, rng, flows = chain.state, np.random.default_rng(3), {}
    residuals, noise = dense.media(state)[0][market], dense.noise(state, market)[0]

    def score(state, noise):
        precision, own = dense.background(state, market, noise)
        return own + dense.fit(precision, residuals)

    before, pilot = score(state, noise), chain.pilot["settings"][:, market]
    for setting, (mean, sd) in enumerate(zip(pilot.mean(axis=0), pilot.std(axis=0), strict=True)):
        assert sd > 0
        steps, moved = rng.choice([-STEP, STEP], STATES), state | {"settings": state["settings"].copy()}
        moved["settings"][:, market, setting] += sd * steps
        after = score(moved, dense.noise(moved, market)[0] if setting >= pilot.shape[1] - SETTINGS else noise)
        places = (state["settings"][:, market, setting] - mean) / sd
        flows |= flows_along(f"setting {setting}", after - before, places, steps)
    for term in np.flatnonzero(np.isfinite(dense.posterior.basis.log_odds[market])):
        moved, changes = flipped(state, "included", market, term)
        if 0.03 < np.mean(changes > 0) < 0.97:  # rarer flows are too skewed for a standard error
            flows[f"term {term} in"] = net_flow(score(moved, noise) - before, changes)
    assert sum(label.endswith(" in") for label in flows) >= 3
    return flows


def excessive(flows):
    return {label: round(float(flow), 1) for label, flow in flows.items() if not abs(flow) < MOST_FLOW}


@pytest.fixture(params=CASES)
def chain(request):
    return chain_of(request.param)


@pytest.mark.parametrize("name", CASES)
def test_channels_and_limited_terms_follow_the_posterior(name):
    chain = chain_of(name)
    flows = media_flows(chain, chain.dense)
    assert any(label.endswith(" on") for label in flows)
    # Rounding sends the chain elsewhere on each machine. A fault shows in a second chain too; chance doesn't.
    if excessive(flows):
        chain = chain_of(name, 2)
        assert not excessive(media_flows(chain, chain.dense))


def test_the_baselines_strengths_its_switches_and_the_noise_follow_the_posterior(chain):
    assert not excessive(background_flows(chain, chain.dense, chain.dense.markets[-1]))


def test_the_check_notices_priors_that_are_a_little_out():
    chain = chain_of("national")
    other, prior = copy(chain.dense), chain.dense.posterior.prior
    normals, log_odds_on = prior.normals.copy(), prior.log_odds_on - 1
    normals[0, 1, 0] += 0.5 * normals[0, 1, 1]
    normals[1, slope := 5, 1] *= 2
    other.posterior = replace(other.posterior, prior=prior._replace(normals=normals, log_odds_on=log_odds_on))
    noticed = excessive(media_flows(chain, other))
    assert {"('centres', 0, 1): location", f"('centres', 1, {slope}): spread"} <= set(noticed)
    assert any(label.endswith(" on") for label in noticed)


def test_the_model_holds_the_chains_effects_and_exact_draws_of_the_baseline_and_noise(chain):
    dense, state, posterior = chain.dense, chain.state, chain.dense.posterior
    model, lifts = _empty_model(dense.structure, STATES), 0.0
    posterior.write_into(model, chain.draws)
    for market, index in np.argwhere(dense.ran):
        effect, lift, _ = dense.channel(state, market, index)
        np.testing.assert_allclose(model.response(market, posterior.channels[index]), effect, atol=1e-3)
        lifts += lift
    np.testing.assert_allclose(model.lifts()[:, 0], lifts, rtol=3e-4, atol=1e-3)

    for market, (own, residuals) in enumerate(zip(posterior.by_market, dense.media(state)[0], strict=True)):
        (noise, typical), variances = dense.noise(state, market), dense.variances(state, market)
        size = chain.draws.noise_sd[:, market] ** 2 / typical
        least = quadratic(dense.background(state, market, noise)[0], residuals)
        assert kstest(least / size, chi2(len(own.rows) - 1).cdf).pvalue > 1e-4
        # A normal draw adds a chi-square to the least that the penalised sum of squares can be.
        terms, errors = chain.draws.baseline[:, market, 1:], model.residuals(market)[:, own.rows]
        assert not terms[variances == 0].any()
        squares = quadratic(np.linalg.inv(noise), errors / own.scaling.unit)
        squares += (terms**2 / np.where(variances > 0, variances, 1)).sum(axis=1)
        levels = chi2.cdf((squares - least) / size, 1 + (variances > 0).sum(axis=1))
        assert kstest(levels, "uniform").pvalue > 1e-4
