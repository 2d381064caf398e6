"""How much of each figure comes from the data, and how much from the prior."""

import numpy as np

from mmm.arrays import Floats
from mmm.consensus.posterior import Posterior
from mmm.kernels.sampler.state import LOG_ROI_SPREAD, ROI, TYPICAL_ROI, Draws


def evidence(posterior: Posterior, draws: Draws) -> tuple[Floats, float]:
    """The share of the prior's variance that the data removed: for each channel, and for paid media's total.

    A channel is compared with what the *other* channels would have told us about it, so that it gets no
    credit for their data.
    """
    from scipy.special import ndtri, stdtrit

    prior, media = posterior.prior, posterior.media
    roi = posterior.contributions(draws) / (posterior.fit.scales @ media.sizes)
    # The draws are shuffled, so even quantiles pair with them as well as random numbers would.
    quantiles = (np.arange(len(roi)) + 0.5) / len(roi)
    spread = np.exp(draws.hypers[:, LOG_ROI_SPREAD]) * stdtrit(prior.tail_weight, quantiles)
    means, sds = prior.normals[:, ROI].T
    stated = means + sds * ndtri(quantiles)[:, None]
    prior_roi = np.exp(np.where(sds > 0, stated, (draws.hypers[:, TYPICAL_ROI] + spread)[:, None]))
    # Near zero, differences matter rather than ratios: a channel that is surely tiny is well measured.
    offset = 0.5 * np.median(prior_roi, axis=0)
    by_channel = 1 - (_width(np.log(roi + offset)) / _width(np.log(prior_roi + offset))) ** 2

    share = np.einsum("dmc,mc->d", draws.amounts[:, :, : roi.shape[1]], media.paid_weights)
    prior_width = min(prior.share[1], 1.0) * _width(ndtri(quantiles))
    overall = 1 - (_width(np.log(share / (1 - share))) / prior_width) ** 2
    return np.clip(by_channel, 0, 1), float(np.clip(overall, 0, 1))


def _width(samples: Floats) -> Floats:
    low, high = np.quantile(samples, [0.1, 0.9], axis=0)
    return high - low
