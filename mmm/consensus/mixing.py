"""Rank-normalised split R-hat and effective sample size (Vehtari et al., 2021)."""

import numpy as np

from mmm.arrays import Floats


def r_hat_and_ess(samples: Floats) -> tuple[Floats, Floats]:
    """For (chains, draws, quantities). A quantity that never moves passes."""
    length = samples.shape[1] // 2
    halves = np.concatenate([samples[:, :length], samples[:, -length:]])
    r_hat, ess = _of_ranks(halves)
    # Distances from the median show a chain that has the right centre but the wrong spread.
    folded, _ = _of_ranks(np.abs(halves - np.median(samples, axis=(0, 1))))
    return np.maximum(r_hat, folded), ess


def _of_ranks(halves: Floats) -> tuple[Floats, Floats]:
    from scipy.special import ndtri

    length = halves.shape[1]
    total = len(halves) * length
    ranks = np.apply_along_axis(_ranks, 0, halves.reshape(total, -1)).reshape(halves.shape)
    scores = ndtri((ranks - 0.375) / (total + 0.25))
    centred = scores - scores.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(centred, 2 * length, axis=1)) ** 2
    autocovariance = np.fft.irfft(power, axis=1)[:, :length].mean(axis=0) / length
    within = autocovariance[0] * length / (length - 1)
    pooled = autocovariance[0] + scores.mean(axis=1).var(axis=0, ddof=1)
    moves = pooled > 1e-12
    pooled, within = np.where(moves, pooled, 1.0), np.where(moves, np.maximum(within, 1e-12), 1.0)
    correlation = 1 - (within - autocovariance) / pooled
    correlation[0] = 1.0
    # Geyer: sum adjacent pairs while they stay positive and keep falling.
    pairs = correlation[: length // 2 * 2].reshape(length // 2, 2, -1).sum(axis=1)
    time = 2 * np.minimum.accumulate(np.maximum(pairs, 0), axis=0).sum(axis=0) - 1
    return np.sqrt(pooled / within), total / np.maximum(time, 1.0)


def _ranks(values: Floats) -> Floats:
    """From 1, ties sharing their mean. scipy.stats has this, but is slow to import."""
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[place]
