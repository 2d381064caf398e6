"""Small counts, such as a few orders a day. Chance alone gives each the variance of a Poisson count."""

import numpy as np

from mmm.arrays import Floats

_LARGEST_MEAN = 100.0
_LEAST_DISPERSION = 0.7  # rounded amounts, such as revenue in millions, are steadier than any count
_LEAST_RATE = 0.05


def counting_variance(series: Floats) -> float:
    """What chance alone gives a row of a series of small counts: their mean. 0 for any other series."""
    if len(series) < 2 or series.min() < 0 or (series % 1).any() or series.mean() > _LARGEST_MEAN:
        return 0.0
    is_rough = (np.diff(series) ** 2).mean() / 2 >= _LEAST_DISPERSION * series.mean()
    return float(series.mean() * is_rough)


def count_misses(counts: Floats, rates: Floats) -> Floats:
    """The misses that would be as unlikely under normal noise of the same variance: Poisson's deviance.

    Four orders on a day that expects one are three SDs out, but happen several times a year.
    """
    rates = np.maximum(rates, _LEAST_RATE)
    deviance = 2 * (counts * np.log(np.maximum(counts, 1) / rates) - (counts - rates))
    return np.sign(counts - rates) * np.sqrt(np.maximum(deviance, 0) * rates)


def drawn_counts(rates: Floats, rng: np.random.Generator) -> Floats:
    return rng.poisson(np.maximum(rates, 0)).astype(np.float64)
