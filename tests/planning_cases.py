"""Small fitted markets for the planning tests, and models with curves of the test's own choosing."""

from dataclasses import fields, replace
from functools import cache

import numpy as np
import pandas as pd
import plain_formulas as plain
from scipy.special import expit

import mmm
from mmm.model.noise import Noise
from mmm.planning.estimates import model_findings
from mmm.results.trust import ChannelTrust, Trust

QUICK = {
    "search": {"iterations": 60, "trials": 1, "polish": False},
    "consensus": {"chains": 2, "sweeps": 200, "draws": 100},
}


@cache
def fitted(**options):
    """A simulated market, and its run."""
    market = mmm.simulate("plain", 1, **{"channels": 3, "periods": 130, "future_periods": 30} | options)
    return market, mmm.run(market.config | QUICK, market.data)


def shapes_with(model, **parameters):
    """Shapes for a model's draws, from values that broadcast to (draws, channels). Modifiers are off."""
    shapes = np.zeros(model.shapes.shape)
    for key, values in parameters.items():
        values = np.broadcast_to(values, (model.draws, len(model.dataset.channels)))
        for channel, layout in enumerate(model.structure.layouts):
            shapes[:, :, channel, layout.places[key]] = values[:, channel, None]
    return shapes


def with_noise(model, sd, persistence, persistent_share=1.0, unevenness=0.0):
    """The model with the same noise in every draw: by default, a plain autoregression."""
    settings = (sd, persistence, persistent_share, unevenness)
    return replace(model, noise=Noise(*(np.full(model.noise.sd.shape, float(each)) for each in settings)))


def with_curves(run, theta, alpha, half, size):
    """The run with other consensus draws. Each argument is (draws, channels).

    `half` is a multiple of the channel's usual stock, and `size` the ceiling, as a multiple of usual spend.
    """
    theta, alpha, half, size = np.broadcast_arrays(*map(np.atleast_2d, (theta, alpha, half, size)))
    usual = run.dataset.media[0].mean(axis=1)
    model = run.consensus.model.take(np.zeros(len(theta), int))
    shapes = shapes_with(model, theta=theta, alpha=alpha, half_saturation=half * usual / (1 - theta))
    model = replace(model, shapes=shapes, coefficients=(size * usual)[:, None])
    return believed(replace(run, consensus=replace(run.consensus, model=model)))


def believed(run, credence=1.0, low=()):
    """The run with a verdict of the test's choosing. Curves that weren't fitted would fail every check."""
    credences = np.broadcast_to(credence, len(run.dataset.paid))
    channels = {
        name: ChannelTrust("low" if name in low else "high", "", each)
        for name, each in zip(run.dataset.paid, credences, strict=True)
    }
    judged = type("Believed", (type(run),), {"trust": Trust((), channels)})
    return judged(**{field.name: getattr(run, field.name) for field in fields(run)})


def own_findings(result):
    """Without those about the model, which go with every result."""
    return [each for each in result.findings if each not in model_findings(result.run)]


def plain_response(run, channel, multipliers, rows):
    """(multipliers, draws, the data's rows) when the spend on `rows` is multiplied, by textbook formulas."""
    model, media = run.model, run.dataset.media[0, channel]
    is_planned = np.isin(np.arange(len(media)), np.arange(len(media))[rows])
    responses = []
    draws = pd.DataFrame({key: values[:, 0] for key, values in model.parameters(channel).items()})
    times = np.linspace(0, 1, len(media))
    for own, size in zip(draws.itertuples(), model.coefficients[:, 0, channel], strict=True):
        lags = np.array([[own.theta, own.delay, own.tail, own.tail_theta]]).T[..., None]
        weights = plain.auto_weights(*lags, len(media))[0]
        kept, moved = (plain.adstock(media * part, weights) for part in (~is_planned, is_planned))
        change = np.exp(own.drift * expit((times - own.drift_middle) / own.drift_time)) if own.drift else 1
        responses.append(
            size * change * plain.hill(kept + np.outer(multipliers, moved), own.alpha, own.half_saturation)
        )
    return np.stack(responses, axis=1)
