"""The transforms as a textbook states them, sharing no code with the product."""

import numpy as np
from scipy.stats import weibull_min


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
