"""What the markets of a panel go through together.

Each market's noise and baseline are its own, so a national campaign that met a national shock would count as
one experiment for each market. To prevent that, each market's baseline gets columns for every pattern that
national media could make, with so much doubt that all markets together have one market's worth of evidence
about them. What a market's media does apart from the others still counts in full.
"""

import numpy as np

from mmm.arrays import Floats, Mask
from mmm.dataset import Dataset
from mmm.model.baseline.blocks import BaselineColumn, BaselineSetting
from mmm.model.baseline.doubt import doubt_columns
from mmm.model.baseline.rough_media import rough_media
from mmm.model.baseline.survey import Survey
from mmm.model.scaling import Scaling
from mmm.transforms.modifiers.drift import progress

SHARED_SHOCKS = "shared_shocks"
_SLOW_BLOCKS = ("drift", "season", "growth")
_SLOW_SHARED = 0.5  # of their variance
# Times the markets: with less correlation between their noise, nothing is counted twice to speak of.
_MATERIAL = 0.5
_LAGS_DAYS, _BENDS = (0.0, 3.0, 10.0, 30.0), (0.5, 30.0)
_MOST_PATTERNS, _ROWS_PER_PATTERN = 32, 4
# A pattern that is left out still counts once for each market, so its share of a channel must be tiny.
_LEFT_OUT = 0.1


def shared_columns(
    setting: BaselineSetting, columns: list[BaselineColumn], surveys: list[Survey]
) -> list[BaselineColumn]:
    """`columns` are the surveyed ones."""
    dataset, count = setting.dataset, len(surveys)
    misses = np.zeros(dataset.fitted.shape)
    for own, rows, survey in zip(misses, dataset.fitted, surveys, strict=True):
        own[rows] = survey.misses / survey.outliers
    sds = np.sqrt((misses**2).sum(axis=1) / dataset.fitted.sum(axis=1)) + 1e-9
    repeats = mean_correlation(misses / sds[:, None], dataset.fitted) * (count - 1)
    if repeats < _MATERIAL:
        return []
    longest = int(dataset.fitted.sum(axis=1).argmax())
    survey, rows = surveys[longest], dataset.fitted[longest]
    national = _national_patterns(dataset, rows, _LEFT_OUT / (count * repeats))
    reading, _ = survey.reading_of(national[:, rows])
    slow = survey.design[: len(columns)][[column.block.name in _SLOW_BLOCKS for column in columns]]
    # How the weights that one market would read are moved by its noise, and by its seasons and drift.
    by_noise = reading.T * np.sqrt(survey.noise_variance * repeats) * np.median(sds) / sds[longest]
    by_slow = survey.white(slow) @ reading.T * np.sqrt(_SLOW_SHARED * (count - 1))
    patterns = np.linalg.qr(np.vstack([by_noise, by_slow]), mode="r") @ national
    own = [patterns * Scaling.of(dataset, market).unit for market in range(count)]
    return doubt_columns(setting, SHARED_SHOCKS, SHARED_SHOCKS, own, len(patterns))


def mean_correlation(scores: Floats, known: Mask) -> float:
    """Between two markets, of standard `scores` (markets, rows) that are 0 where they aren't `known`."""
    counts = known.sum(axis=0)
    pairs = (counts * (counts - 1)).sum()
    return float(np.clip(((scores.sum(axis=0) ** 2).sum() - (scores**2).sum()) / max(pairs, 1), 0, 1))


def _national_patterns(dataset: Dataset, rows: Mask, least: float) -> Floats:
    """(patterns, the data's rows), each with an SD of 1 on `rows`: the main ways in which the markets' mean
    response could vary. Each holds at least the `least` share of some channel's variance in a market.
    """
    means = variances = np.zeros(1)
    times = progress(dataset.window, len(rows)) - 0.5
    for market, fitted in enumerate(dataset.fitted):
        responses = np.hstack([rough_media(dataset, market, _LAGS_DAYS, bend) for bend in _BENDS]) * fitted
        responses = np.hstack([responses, responses[:, [1]] * times])  # as when an effect changes
        means, variances = means + responses, variances + (responses**2).sum(axis=2, keepdims=True)
    means = (
        means / np.maximum(dataset.fitted.sum(axis=0), 1) / np.sqrt(variances / len(dataset.markets) + 1e-300)
    )
    flat = means.reshape(-1, len(rows)) / np.sqrt(means.shape[1])
    mixes, sizes, _ = np.linalg.svd(flat[:, rows], full_matrices=False)
    count = min(max((sizes**2 > least).sum(), 1), _MOST_PATTERNS, rows.sum() // _ROWS_PER_PATTERN)
    return (mixes / (sizes + 1e-12))[:, :count].T @ flat * np.sqrt(rows.sum())
