"""Small fitted markets for the planning tests, and models with curves of the test's own choosing."""

from dataclasses import replace
from functools import cache

import numpy as np
import plain_formulas as plain

import mmm

QUICK = {
    "search": {"iterations": 60, "trials": 1, "polish": False},
    "consensus": {"chains": 2, "sweeps": 200, "draws": 100},
}


@cache
def fitted(**options):
    """A simulated market, and its run."""
    market = mmm.simulate("plain", 1, **{"channels": 3, "periods": 130, "future_periods": 30} | options)
    return market, mmm.run(market.config | QUICK, market.data)


def with_curves(run, theta, alpha, half, size):
    """The run with other consensus draws. Each argument is (draws, channels).

    `half` is a multiple of the channel's usual stock, and `size` the ceiling, as a multiple of usual spend.
    """
    theta, alpha, half, size = np.broadcast_arrays(*map(np.atleast_2d, (theta, alpha, half, size)))
    usual = run.dataset.media[0].mean(axis=1)
    model = replace(
        run.consensus.model.take(np.zeros(len(theta), int)),
        shapes=np.stack([theta, np.ones_like(theta), alpha, half * usual / (1 - theta)], axis=-1)[:, None],
        coefficients=(size * usual)[:, None],
    )
    return replace(run, consensus=replace(run.consensus, model=model))


def plain_response(run, channel, multipliers, rows):
    """(multipliers, draws, the data's rows) when the spend on `rows` is multiplied, by textbook formulas."""
    model, media = run.model, run.dataset.media[0, channel]
    is_planned = np.isin(np.arange(len(media)), np.arange(len(media))[rows])
    responses = []
    for (theta, _, alpha, half), size in zip(
        model.shapes[:, 0, channel], model.coefficients[:, 0, channel], strict=True
    ):
        weights = theta ** np.arange(len(media))
        kept, moved = (plain.adstock(media * part, weights) for part in (~is_planned, is_planned))
        responses.append(size * plain.hill(kept + np.outer(multipliers, moved), alpha, half))
    return np.stack(responses, axis=1)
