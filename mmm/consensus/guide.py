"""A normal approximation of each channel's shape, learned from earlier draws, along which the chains move.

Where the data is clear, a curve's slope and bend, or a decay and a tail, can only change together.
"""

import numpy as np

from mmm.arrays import Floats, Ints
from mmm.consensus.kernels.state import LOG_ROI, SHAPE, Guide, Prior
from mmm.transforms.transform import natural

# A smaller correlation may be chance, and following it would cost a new column for each idle move.
_LEAST_CORRELATION = 0.2
_LEAST_SHARE, _LEAST_LEAP = 0.03, 0.5  # of the draws; in SDs
_WIDENING = 1.1
_NARROWEST = 0.01  # of the prior's SD


def first_guide(prior: Prior) -> Guide:
    """The prior."""
    means, sds = np.moveaxis(prior.normals, 2, 0)
    return _guide(
        prior,
        means,
        sds,
        np.tile(np.eye(means.shape[1]), (len(means), 1, 1)),
        np.zeros(means.shape + means.shape[-1:]),
    )


def learned_guide(prior: Prior, scales: Ints, centres: Floats) -> Guide:
    """From draws of the centres (draws, channels, places). `scales` are `Media.scales`."""
    means = centres.mean(axis=0)
    sds = np.maximum(centres.std(axis=0), _NARROWEST * prior.normals[..., 1]) + 1e-12
    scores = (centres - means) / sds
    correlations = np.einsum("dcp,dcq->cpq", scores, scores) / len(centres)
    is_clear = np.abs(correlations) > _LEAST_CORRELATION
    is_free = (prior.bounds[..., 0] < prior.bounds[..., 1]) & (np.arange(means.shape[1]) != LOG_ROI)
    correlations *= is_clear & is_free[:, :, None] & is_free[:, None, :]
    identity = np.eye(means.shape[1])
    correlations = correlations * (1 - identity) + identity
    # Leaving some out can make a matrix improper.
    lacking = np.maximum(0.03 - np.linalg.eigvalsh(correlations)[:, :1, None], 0)
    return _guide(
        prior,
        means,
        _WIDENING * sds,
        (correlations + lacking * identity) / (1 + lacking),
        _leaps(prior, centres, scales, sds),
    )


def _leaps(prior: Prior, centres: Floats, scales: Ints, sds: Floats) -> Floats:
    """A short decay with a tail and a long one without may both fit, while nothing between them does."""
    leaps = np.zeros(sds.shape + sds.shape[-1:])
    for channel, place in np.argwhere(prior.masters[:, SHAPE:] == np.arange(SHAPE, sds.shape[1])):
        own = centres[:, channel]
        acts = np.not_equal(natural(scales[channel, place], own[:, SHAPE + place]), 0)  # type: ignore[arg-type]
        if _LEAST_SHARE < acts.mean() < 1 - _LEAST_SHARE:
            leap = own[acts].mean(axis=0) - own[~acts].mean(axis=0)
            leaps[channel, SHAPE + place, SHAPE:] = (leap * (np.abs(leap) > _LEAST_LEAP * sds[channel]))[
                SHAPE:
            ]
    return leaps


def _guide(prior: Prior, means: Floats, sds: Floats, correlations: Floats, leaps: Floats) -> Guide:
    """The seldom values come first in the factor, so that the ordinary ones can move without them."""
    directions, sds = np.zeros(correlations.shape), np.where(sds > 0, sds, 1.0)
    for channel, masters in enumerate(prior.masters):
        order = np.ix_(*[np.argsort(masters == 0, kind="stable")] * 2)
        directions[channel][order] = np.linalg.cholesky(correlations[channel][order]).T
    directions *= sds[:, None, :]
    return Guide(
        np.ascontiguousarray(means),
        directions,
        np.ascontiguousarray(np.linalg.inv(directions).swapaxes(1, 2)),
        leaps,
    )
