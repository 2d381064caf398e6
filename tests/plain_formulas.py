"""The transforms as a textbook states them, sharing no code with the product."""

import numpy as np
from scipy.signal import fftconvolve
from scipy.stats import nbinom, weibull_min


def shape_of(kind, first, second, *saturation):
    """A channel's parameters in the product's order: as many as that kind of adstock has, then the rest."""
    return [*(first, second)[: {"none": 0, "geometric": 1}.get(kind, 2)], *saturation]


def lag_weights(kind, first, second, lags):
    """`first` is theta or the Weibull shape; `second` is the Weibull scale."""
    times = np.arange(1, lags + 1)
    if kind == "geometric":
        return first ** (times - 1.0)
    if kind == "none" or first == 0 or second == 0:
        return 1.0 * (times == 1)
    if kind == "weibull_cdf":
        return np.cumprod(np.r_[1, weibull_min.sf(times[:-1], first, scale=second)])
    density = weibull_min.pdf(times, first, scale=second)
    return (density - density.min()) / np.ptp(density) if np.ptp(density) else 1.0 * (times == 1)


def adstock(media, weights):
    return np.convolve(media, weights)[: len(media)]


def hill(stock, alpha, half):
    return stock**alpha / (stock**alpha + half**alpha)


def logistic(stock, half):
    return np.tanh(np.arctanh(0.5) * stock / half)


def noise_covariance(rows, persistence, share, loudness=1.0, outliers=1.0):
    """An autoregression with `share` of the variance, plus white noise. Leading axes of settings are kept.

    `loudness` scales each row's fresh shocks. An outlier's excess variance is all white.
    """
    persistence, share = (np.asarray(each, float)[..., None] for each in (persistence, share))
    distances = np.subtract.outer(rows, rows)
    carried = np.tril((persistence ** np.arange(distances.max() + 1))[..., np.abs(distances)])
    fresh = share * loudness**2 * (1 - persistence ** (2 * np.diff(rows, prepend=rows[0])) * (rows > rows[0]))
    passing = ((outliers**2 - share) * loudness**2)[..., None] * np.eye(len(rows))
    return carried * fresh[..., None, :] @ np.swapaxes(carried, -1, -2) + passing


def auto_weights(theta, delay, tail, tail_theta, lags):
    """(sets, lags), for parameters (sets, 1): a decay after a negative binomial wait, and a slow decay."""
    times = np.arange(lags)
    waits = nbinom.pmf(times, 4, 4 / (4 + delay))
    prompt = fftconvolve(waits, theta**times, axes=1)[:, :lags].clip(0)
    return prompt + tail / (1 - theta) * (1 - tail_theta) * tail_theta**times
